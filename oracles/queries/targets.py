"""Parses a query's target: `FILE:LINE:COL`, `FILE:LINE`, `FILE:NAME`, `NAME` or `FILE`."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from oracles.core.errors import OraclesError
from oracles.engine import project_loader
from oracles.system import files

_POSITION = re.compile(r"(.+):([0-9]{1,9}):([0-9]{1,9}):?", re.DOTALL)
_NAME = re.compile(r"[.#]?[\w$-]+((\.#?|::)[\w$-]+)*")
_FORMS = "write FILE:LINE:COL, FILE:LINE, FILE:NAME or NAME"


@dataclass(frozen=True)
class Target:
    file: Path | None = None
    position: tuple[int, int] | None = None
    name: str = ""
    line: int | None = None
    """It stands for what this line defines."""


def whole_file(text: str, cwd: Path) -> Target:
    if found := _find(text, cwd):
        return Target(found)
    raise OraclesError(f"there is no file {text}; give a path from {cwd}")


def symbol(text: str, cwd: Path) -> Target:
    if _find(text, cwd):
        raise OraclesError(f"{text} is a whole file; {_FORMS}")
    if match := _POSITION.fullmatch(text):
        return Target(whole_file(match[1], cwd).file, (int(match[2]), int(match[3])))
    # Both a file's name and a symbol's may hold colons, so split where an existing file ends.
    for colon in reversed(list(re.finditer(":", text))):
        if file := _find(text[: colon.start()], cwd):
            name = text[colon.end() :]
            if re.fullmatch("[0-9]{1,9}", name):
                return Target(file, line=int(name))
            if name.isdecimal() or not _NAME.fullmatch(name):
                raise OraclesError(f"{text} names no place in that file; {_FORMS}")
            return Target(file, name=name)
    if not _NAME.fullmatch(text):
        raise OraclesError(f'"{text}" is no name, and starts with no file in {cwd}; {_FORMS}')
    return Target(name=text)


def file_or_name(text: str, cwd: Path) -> Target:
    is_name = _NAME.fullmatch(text) and not _find(text, cwd)
    return Target(name=text) if is_name else whole_file(text, cwd)


def check_readable(file: Path) -> None:
    try:
        files.read(file)
    except files.UnreadableError as error:
        raise OraclesError(f"{file}: {error}; ask about a source file") from error


def check_position(file: Path, text: str, line: int, column: int) -> None:
    lines = text.removesuffix("\n").split("\n")
    if not 1 <= line <= len(lines):
        raise OraclesError(f"{file.name} has no line {line}; its lines are 1 to {len(lines)}")
    end = len(lines[line - 1]) + 1
    if not 1 <= column <= end:
        valid = f"its columns are 1 to {end}"
        raise OraclesError(f"line {line} of {file.name} has no column {column}; {valid}")


def _find(text: str, cwd: Path) -> Path | None:
    # Answers give paths from the root, and those must work in the next query from any folder.
    candidates = (folder / text for folder in (cwd, project_loader.root_of(cwd, cwd)))
    return next((file.resolve() for file in candidates if os.path.isfile(file)), None)
