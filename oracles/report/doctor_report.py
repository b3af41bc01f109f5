"""What `oracles doctor` finds, and how it is shown."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from oracles.core.phrases import list_some, plural
from oracles.leaks.mask import mask
from oracles.report.lines import one_line


class Level(StrEnum):
    OK = "ok"
    OFF = "off"
    NOTE = "note"
    """Worth knowing, but every check still runs."""
    PROBLEM = "problem"


@dataclass(frozen=True)
class Row:
    level: Level
    name: str
    detail: str
    hint: str = ""
    programs: tuple[Path, ...] = ()
    configs: tuple[Path, ...] = ()


@dataclass(frozen=True)
class Section:
    key: str
    title: str
    rows: Sequence[Row]


_STYLES = {Level.OK: "32", Level.OFF: "2", Level.NOTE: "1;33", Level.PROBLEM: "1;31"}
_LEVEL_WIDTH = max(map(len, Level))
_MAX_PATHS = 3
_WIDEST_NAME = 18


def problem(name: str, detail: str, hint: str) -> Row:
    return Row(Level.PROBLEM, name, detail, hint)


def problems(sections: Sequence[Section]) -> int:
    return sum(row.level is Level.PROBLEM for section in sections for row in section.rows)


def as_text(section: Section, root: Path, *, colour: bool) -> str:
    lines = [_safe(section.title)]
    width = min(_WIDEST_NAME, max((len(row.name) for row in section.rows), default=0))
    for row in section.rows:
        level = row.level.ljust(_LEVEL_WIDTH)
        level = f"\x1b[{_STYLES[row.level]}m{level}\x1b[0m" if colour else level
        parts = (row.detail, _paths(row.programs, root), _paths(row.configs, root, "reads "))
        detail = _safe("; ".join(part for part in parts if part))
        lines.append(f"  {level}  {_safe(row.name):{width}}  {detail}")
        if row.hint:
            lines.append(f"  {'':{_LEVEL_WIDTH}}  {'':{width}}  hint: {_safe(row.hint)}")
    return "\n".join(lines)


def summary(sections: Sequence[Section]) -> str:
    number = problems(sections)
    return f"{plural(number, 'problem')}." if number else "No problems."


def as_json(sections: Sequence[Section]) -> str:
    checks = [
        {
            "section": section.key,
            "name": mask(row.name),
            "status": row.level,
            "detail": mask(row.detail),
            "cure": mask(row.hint) or None,
            "programs": [mask(str(path)) for path in row.programs],
            "configs": [mask(str(path)) for path in row.configs],
        }
        for section in sections
        for row in section.rows
    ]
    return json.dumps({"problems": problems(sections), "checks": checks}, indent=2)


def _paths(paths: Sequence[Path], root: Path, label: str = "") -> str:
    shown = [str(path.relative_to(root) if root in path.parents else path) for path in paths]
    return label + list_some(shown, _MAX_PATHS) if shown else ""


def _safe(text: str) -> str:
    return one_line(mask(text))
