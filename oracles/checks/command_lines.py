"""Finds the tool that a command line runs, behind wrappers such as `uv run` or `npx`."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence

_WRAPPERS = re.compile(
    r"(uv tool|uv|poetry|pdm|pipenv|hatch|rye|pixi|pipx|npm|pnpm|yarn|bun|bundle) (run|exec|dlx|x) "
    r"|(python[\d.]*|py) -I?m "
    r"|(uvx|npx|bunx|pnpx|pnpm|yarn|env|exec|time) "
)
_WRAPPER_OPTIONS_WITH_VALUE = {
    *("--group", "--only-group", "--extra", "--with", "--from", "--python", "--project"),
    *("--package", "-p", "--directory", "--dir", "-C", "--filter", "--cwd", "--spec", "-e"),
}
_ASSIGNMENT = re.compile(r"\w+=")
_VERSION_SUFFIX = re.compile(r"(?<=\w)(@|==).*")
_SHELLS = ("sh", "bash", "zsh")
_SEPARATORS = re.compile(r"&&|\|\||[;|\n]")


def unwrap(words: Sequence[str]) -> tuple[str, ...]:
    """Reduce a command to the tool's bare name and its arguments. Empty if it names no tool."""
    rest = list(words)
    while rest:
        if rest[0] in _WRAPPER_OPTIONS_WITH_VALUE:
            del rest[:2]
        elif rest[0].startswith("-") or _ASSIGNMENT.match(rest[0]):
            del rest[0]
        else:
            rest[0] = os.path.basename(rest[0])
            wrapper = _WRAPPERS.match(" ".join(rest[:3]) + " ")
            if wrapper is None:
                return (_VERSION_SUFFIX.sub("", rest[0]), *rest[1:])
            del rest[: len(wrapper[0].split())]
    return ()


def split(line: str) -> list[str]:
    """Split a command into words. Return none if its quotes do not balance."""
    try:
        return shlex.split(line, comments=True)
    except ValueError:
        return []


def in_script(script: str) -> Iterator[tuple[str, ...]]:
    """Yield each command of a simple shell script, unwrapped."""
    for line in _SEPARATORS.split(script.replace("\\\n", " ")):
        yield from in_words(split(line))


def in_words(words: Sequence[str]) -> Iterator[tuple[str, ...]]:
    """Yield the command, unwrapped, or those of the script that it passes to a shell."""
    command = unwrap(words)
    if len(command) > 2 and command[0] in _SHELLS and re.fullmatch(r"-\w*c", command[1]):
        yield from in_script(command[2])
    elif command:
        yield command
