"""Works out what a call of `apply_patch`, the editing tool of GPT models, does to each file.

The reading is lenient: the client refuses a malformed patch, and so nothing is written.
"""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from oracles.hosts.payload_fields import resolve
from oracles.session.events import Write

_HEADER = re.compile(r"\*\*\* (Add|Update|Delete) File: *(\S.*)")
_MOVE = "*** Move to:"
_END_OF_FILE = "*** End of File"
_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2015\u2212", "-")
    | dict.fromkeys("\u2018\u2019\u201a\u201b", "'")
    | dict.fromkeys("\u201c\u201d\u201e\u201f", '"')
    | dict.fromkeys("\u00a0\u2009\u202f\u3000", " ")
)
_LOOSENINGS: tuple[Callable[[str], str], ...] = (
    str,
    str.rstrip,
    str.strip,
    lambda line: line.strip().translate(_TYPOGRAPHY),
)
"""The ways in which a hunk's lines may match the file's, strictest first."""


@dataclass
class _Hunk:
    anchor: str = ""
    """A line that comes before it, such as its function's first."""
    rows: list[str] = field(default_factory=list)
    ends_file: bool = False

    def lines(self, marks: str) -> list[str]:
        return [row[1:] for row in self.rows if row[0] in marks]


@dataclass
class _Section:
    verb: str
    path: str
    moved_to: str = ""
    hunks: list[_Hunk] = field(default_factory=lambda: [_Hunk()])

    @property
    def added(self) -> str:
        return "".join(f"{line}\n" for hunk in self.hunks for line in hunk.lines("+"))


def writes(patch: str, cwd: Path, read: Callable[[Path], Write]) -> list[Write]:
    """Return one write for each file. `read` gives one that leaves a file as it is."""
    result: dict[Path, Write] = {}
    for section in _sections(patch):
        if section.verb == "Delete" and os.path.islink(cwd / section.path):
            continue  # The file behind the link stays.
        file = resolve(section.path, cwd)
        write = result.pop(file, None) or read(file)
        if section.verb == "Delete":
            write = Write(write.moved_from or file, write.before, unread=write.unread, deletes=True)
        else:
            text = section.added if section.verb == "Add" else _updated(write.after, section)
            write = replace(write, after=text, deletes=False)
        if section.moved_to and (target := resolve(section.moved_to, cwd)) != file:
            write = replace(write, file=target, moved_from=write.moved_from or file)
        result[write.file] = write
    return list(result.values())


def names_a_file(patch: str) -> bool:
    return bool(_sections(patch))


def _sections(patch: str) -> list[_Section]:
    sections: list[_Section] = []
    for line in patch.rstrip("\n").split("\n"):
        # In an update, an indented header is a line of the file.
        in_update = bool(sections) and sections[-1].verb == "Update"
        if header := _HEADER.match(line if in_update else line.lstrip()):
            sections.append(_Section(header[1], header[2].strip()))
        elif not sections:
            continue
        elif line.startswith(_MOVE):
            sections[-1].moved_to = line.removeprefix(_MOVE).strip()
        elif line.startswith(_END_OF_FILE):
            sections[-1].hunks[-1].ends_file = True
        elif line.startswith("@@"):
            sections[-1].hunks.append(_Hunk(line[2:].strip()))
        elif line[:1] in " +-":
            sections[-1].hunks[-1].rows.append(line or " ")
    return sections


def _updated(text: str, section: _Section) -> str:
    """Apply the hunks. Append the new lines of one that fits nowhere, so that they are read."""
    lines = text.removesuffix("\n").split("\n") if text else []
    done: list[str] = []
    appended: list[str] = []
    position = cursor = 0
    for hunk in section.hunks:
        if hunk.anchor:
            cursor = next((at + 1 for at in _matches([hunk.anchor], lines, cursor)), cursor)
        start = _place(hunk, lines, cursor)
        if start is None and hunk.rows[-1:] == [" "]:
            # A blank line at its end may only set it apart from what follows.
            hunk.rows.pop()
            start = _place(hunk, lines, cursor)
        if start is None:
            appended += hunk.lines("+")
        else:
            done += lines[position:start] + hunk.lines(" +")
            position = cursor = start + len(hunk.lines(" -"))
    return "".join(f"{line}\n" for line in [*done, *lines[position:], *appended])


def _place(hunk: _Hunk, lines: list[str], cursor: int) -> int | None:
    old = hunk.lines(" -")
    earliest = max(cursor, len(lines) - len(old)) if hunk.ends_file else cursor
    return next(_matches(old, lines, earliest), None) if old else None


def _matches(wanted: list[str], lines: list[str], earliest: int) -> Iterator[int]:
    for loosen in _LOOSENINGS:
        pattern = list(map(loosen, wanted))
        for start in range(earliest, len(lines) - len(pattern) + 1):
            if all(loosen(lines[start + index]) == line for index, line in enumerate(pattern)):
                yield start
