"""Classifies a shell command by its text. When in doubt, it assumes that the command writes."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

from oracles.session import shell_steps

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_READERS = {
    *(":", "[", "basename", "cat", "cd", "cmp", "column", "comm", "cut", "df", "diff"),
    *("dirname", "du", "echo", "egrep", "false", "fgrep", "file", "grep", "head", "id", "jq"),
    *("ls", "md5sum", "nl", "od", "printf", "ps", "pwd", "readlink", "realpath", "sha1sum"),
    *("sha256sum", "sleep", "stat", "tail", "test", "tr", "true", "type", "uname", "wc"),
    *("which", "whoami", "date", "find", "fd", "rg", "sort", "tree"),
}
_WRITING_OPTION = {
    "find": re.compile(r"-(exec|ok|delete|fprint|fls)"),
    "fd": re.compile(r"--exec|-[a-zA-Z]*[xX]"),
    "rg": re.compile(r"--pre"),
    "sort": re.compile(r"--o|--compress|-[a-zA-Z]*o"),
    "tree": re.compile(r"-[a-zA-Z]*o"),
    "git": re.compile(r"--output|--exec|-x$"),
}
_PRINTS_LINES = re.compile(r"[\d,$;p ]+")

_GIT_READERS = {
    *("blame", "branch", "cat-file", "describe", "diff", "fetch", "grep", "log", "ls-files"),
    *("merge-base", "reflog", "remote", "rev-list", "rev-parse", "shortlog", "show", "status"),
    *("tag", "add"),
}
"""These leave the work tree alone. `commit` and `push` may not, as they run hooks."""

_PLAIN_SYNTAX = {
    *("program", "list", "pipeline", "subshell", "redirected_statement", "file_descriptor"),
    *("command_name", "word", "number", "string", "string_content", "raw_string", "concatenation"),
    *("variable_assignment", "variable_name", "simple_expansion", "special_variable_name"),
}
_HARMLESS_REDIRECTION = re.compile(r"[\d&]?(>>? ?/dev/null|>&[12]|< ?[\w./-]+)")


@dataclass(frozen=True)
class Command:
    steps: tuple[tuple[str, ...], ...]
    """Its simple commands as words, and its redirections and assignments if it may write."""
    opaque: bool
    """It redirects to a file, or holds more than its steps show."""
    detaches: bool
    """It leaves something running, with `&`."""

    @property
    def is_read_only(self) -> bool:
        return not self.opaque and all(map(_is_read_only, self.steps))

    @property
    def makes_a_work_tree(self) -> bool:
        commands = map(_git_words, self.steps)
        return any(words[0] == "clone" or words[:2] == ["worktree", "add"] for words in commands)

    @property
    def names(self) -> set[str]:
        """The names of the programs and the files that it may mention."""
        return {os.path.basename(word) for step in self.steps for word in step}

    @property
    def paths(self) -> list[str]:
        """The words that may name a path outside the folder that it starts in."""
        return [
            word
            for step in self.steps
            for previous, word in pairwise(step)
            if "/" in word or previous in {"cd", "pushd", "-C"}
        ]


def parse(text: str) -> Command:
    nodes = [shell_steps.parse(text)]
    for node in nodes:
        nodes += node.children()
    steps = [_words(node) for node in nodes if node.kind() == "command"]
    waits = ("wait",) in steps
    detaches = not waits and any(node.kind() == "&" for node in nodes)
    command = Command(tuple(steps), not all(map(_is_plain, nodes)), detaches)
    if command.is_read_only:
        return command
    targets = (node.field("destination") or node.field("value") for node in nodes)
    steps += [("", _unquoted(target)) for target in targets if target]
    return Command(tuple(steps), command.opaque, detaches)


def _words(command: SgNode) -> tuple[str, ...]:
    name = command.field("name")
    return (_unquoted(name) if name else "", *map(_unquoted, command.field_children("argument")))


def _unquoted(word: SgNode) -> str:
    return shell_steps.QUOTING.sub("", word.text())


def _is_plain(node: SgNode) -> bool:
    if node.kind() == "file_redirect":
        return bool(_HARMLESS_REDIRECTION.fullmatch(node.text()))
    if node.kind() == "command":
        # The grammar can run two lines together where a backslash is near their ends.
        return "\n" not in node.text()
    return node.kind() in _PLAIN_SYNTAX or not node.is_named()


def _is_read_only(step: tuple[str, ...]) -> bool:
    program, *args = step
    if _has_writing_option(step):
        return False
    if program == "sed":
        plain = not any(word.startswith("-") for word in args[1:])
        return plain and args[:1] == ["-n"] and bool(_PRINTS_LINES.fullmatch("".join(args[1:2])))
    return program in _READERS or _git_words(step)[0] in _GIT_READERS


def _has_writing_option(step: tuple[str, ...]) -> bool:
    pattern = _WRITING_OPTION.get(step[0])
    return bool(pattern and any(map(pattern.match, step[1:])))


def _git_words(step: tuple[str, ...]) -> list[str]:
    """Return a git command's words from the subcommand on, or `[""]` for another program."""
    words = list(step[1:]) if os.path.basename(step[0]) == "git" else []
    while words and words[0].startswith("-"):
        del words[: 2 if words[0] in {"-C", "-c"} else 1]
    return words or [""]
