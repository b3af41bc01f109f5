"""Reads what a question is about: `FILE:LINE:COL`, `FILE:NAME`, `NAME` or `FILE`."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from oracles.core.errors import OraclesError
from oracles.engine import project_loader
from oracles.system import files

_POSITION = re.compile(r"(.+):([0-9]{1,9}):([0-9]{1,9}):?", re.DOTALL)
_NAME = re.compile(r"[.#]?[\w$-]+((\.#?|::)[\w$-]+)*")
_FORMS = "write FILE:LINE:COL, FILE:NAME or NAME"


@dataclass(frozen=True)
class Target:
    file: Path | None = None
    position: tuple[int, int] | None = None
    name: str = ""


def whole_file(written: str, cwd: Path) -> Target:
    if found := _find(written, cwd):
        return Target(found)
    raise OraclesError(f"there is no file {written}; give a path from {cwd}")


def symbol(written: str, cwd: Path) -> Target:
    if _find(written, cwd):
        raise OraclesError(f"{written} is a whole file; {_FORMS}")
    if match := _POSITION.fullmatch(written):
        return Target(whole_file(match[1], cwd).file, (int(match[2]), int(match[3])))
    # Both a file's name and a symbol's may hold colons, so the disk decides where the one ends.
    for colon in reversed(list(re.finditer(":", written))):
        if file := _find(written[: colon.start()], cwd):
            name = written[colon.end() :]
            if name.isdecimal() or not _NAME.fullmatch(name):
                raise OraclesError(f"{written} names no place in that file; {_FORMS}")
            return Target(file, name=name)
    if not _NAME.fullmatch(written):
        raise OraclesError(f'"{written}" is no name, and starts with no file in {cwd}; {_FORMS}')
    return Target(name=written)


def either(written: str, cwd: Path) -> Target:
    """A whole file, or else a name."""
    is_name = _NAME.fullmatch(written) and not _find(written, cwd)
    return Target(name=written) if is_name else whole_file(written, cwd)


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
        raise OraclesError(
            f"line {line} of {file.name} has no column {column}; its columns are 1 to {end}"
        )


def _find(written: str, cwd: Path) -> Path | None:
    # Answers give paths from the root, and should be good for the next question from any folder.
    candidates = (folder / written for folder in (cwd, project_loader.root_of(cwd, cwd)))
    return next((each.resolve() for each in candidates if os.path.isfile(each)), None)
