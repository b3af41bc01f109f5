"""Classifies a shell command by its text. When in doubt, it assumes that the command writes."""

import os
import re
import shlex
from dataclasses import dataclass
from itertools import dropwhile, pairwise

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

_PUNCTUATION = "();<>|&\n"
_HARMLESS_REDIRECTION = re.compile(r"(?<![\w\\])[\d&]?(>>? ?/dev/null|>&[12])(?![^\s;|&)])")
_OPAQUE = re.compile(r"\$\(|`|<\(|<<")
_HEREDOC = re.compile(r"""(?<!<)<<-? ?['"\\]?([A-Za-z_]\w*)""")
_ASSIGNMENT = re.compile(r"\w+=")
_MAX_CHARS = 20_000


@dataclass(frozen=True)
class Command:
    steps: tuple[tuple[str, ...], ...]
    """Its simple commands, as words."""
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
    bare = _without_heredocs(text)
    plain = _HARMLESS_REDIRECTION.sub("", bare[:_MAX_CHARS])
    lexer = shlex.shlex(plain, posix=True, punctuation_chars=_PUNCTUATION)
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    opaque = len(bare) > _MAX_CHARS or bool(_OPAQUE.search(text))
    steps: list[list[str]] = [[]]
    detaches = False
    try:
        for word in lexer:
            if not word or word.strip(_PUNCTUATION):
                steps[-1].append(word)
                # An apostrophe in a comment reads as a quote, which may swallow the next command.
                opaque = opaque or word.startswith("#")
            elif ">" in word:
                opaque = True
            elif word != "<":
                steps.append([])
                detaches = detaches or word.strip("()\n") == "&"
    except ValueError:  # An open quote. The rest may do anything.
        opaque = True
    programs = (tuple(dropwhile(_ASSIGNMENT.match, step)) for step in steps)
    return Command(tuple(filter(None, programs)), opaque, detaches)


def _without_heredocs(text: str) -> str:
    """Remove the bodies of here-documents, which are not shell syntax."""
    kept = []
    delimiter = None
    for line in text.split("\n"):
        if delimiter is None:
            kept.append(line)
            delimiter = opening[1] if (opening := _HEREDOC.search(line)) else None
        elif line.strip() == delimiter:
            delimiter = None
    return "\n".join(kept)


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
