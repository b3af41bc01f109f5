"""Finds the tool that a command line runs, behind launchers such as `uv run` or `npx`."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence

from oracles.checks import launchers

_PYTHON_MODULE = re.compile(r"(python[\d.]*|py) -I?m")
_ASSIGNMENT = re.compile(r"\w+=")
_VERSION_SUFFIX = re.compile(r"(?<=\w)(@|==).*")
_COMMAND = re.compile(r"""(?:'[^'\n]*'|"[^"\n]*"|[^;|&\n]|(?<!&)&(?!&))++""")
"""The text between two of `;`, `|`, `&&` and line ends, where those are not in quotes."""


def unwrap(words: Sequence[str]) -> tuple[str, ...]:
    """Reduce a command to the tool's bare name and its arguments. Empty if it names no tool."""
    rest = list(words)
    while rest:
        if rest[0].startswith("-") or _ASSIGNMENT.match(rest[0]):
            del rest[0]
            continue
        rest[0] = os.path.basename(rest[0])
        if launch := launchers.find(rest, launchers.ALL):
            rest = launch.command
        elif _PYTHON_MODULE.fullmatch(" ".join(rest[:2])):
            del rest[:2]
        else:
            return (_VERSION_SUFFIX.sub("", rest[0]), *rest[1:])
    return ()


def split(line: str) -> list[str]:
    """Split a command into words. Return none if its quotes do not balance."""
    try:
        return shlex.split(line, comments=True)
    except ValueError:
        return []


def in_script(script: str) -> Iterator[tuple[str, ...]]:
    """Yield each command of a simple shell script, unwrapped."""
    for line in _COMMAND.findall(script.replace("\\\n", " ")):
        yield from in_words(split(line))


def in_words(words: Sequence[str]) -> Iterator[tuple[str, ...]]:
    """Yield the command, unwrapped, or those of the script that it passes to a shell."""
    command = unwrap(words)
    if len(command) > 2 and command[0] in launchers.SHELLS and re.fullmatch(r"-\w*c", command[1]):
        yield from in_script(command[2])
    elif command:
        yield command
