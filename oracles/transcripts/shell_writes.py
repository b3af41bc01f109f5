"""Finds the files that a shell command plainly writes. What a program writes cannot be told."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from oracles.session import shell_steps
from oracles.transcripts.events import FileWrite, ShellRun

_MAY_WRITE = re.compile(r">|\b(tee|sed|perl)\b")
_IN_PLACE = re.compile(r"-[a-zE0-9]*i|--in-place")
_SCRIPT_OPTION = re.compile(r"-[a-zA-Z0-9]*[ef]$|--(expression|file)\b")


def find(run: ShellRun) -> Iterator[FileWrite]:
    """Yield a write for each file, with as much of the new text as the command itself holds."""
    if not _MAY_WRITE.search(run.command):
        return
    for step in shell_steps.read(run.command, Path(run.folder), {}, ("tee", "sed", "perl")):
        program, *args = step.words or ("",)
        operands = [word for word in args if not word.startswith("-")]
        names = [str(step.output)] if step.output else []
        if program == "tee":
            names += operands
        elif program in ("sed", "perl") and any(map(_IN_PLACE.match, args)):
            names += _edited_in_place(args)
        text = " ".join(operands) if program in ("echo", "printf") else step.input
        for name in names:
            yield FileWrite(os.path.normpath(step.folder / name), text)


def _edited_in_place(args: Sequence[str]) -> list[str]:
    """Tell the files from the script, which is the first operand unless an option gives it."""
    operands = [
        word
        for previous, word in pairwise(["", *args])
        # The empty word is the suffix in macOS's `sed -i ''`.
        if word and not word.startswith("-") and not _SCRIPT_OPTION.fullmatch(previous)
    ]
    return operands if any(map(_SCRIPT_OPTION.match, args)) else operands[1:]
