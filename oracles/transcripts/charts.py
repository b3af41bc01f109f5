"""Lays out the page's charts. Every position and size is a percentage of the chart."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta

from oracles.state.finding_log import Resolution
from oracles.transcripts import wording
from oracles.transcripts.events import Tokens
from oracles.transcripts.summary import Session
from oracles.transcripts.timeline import Step, Timeline

_COLUMNS = 60
_MARK_WIDTH = 2.5
"""The room that a mark needs on a phone, however short its time."""
_MAX_ROWS = 8
_LANES = ("Prompts", "Tool calls", "Subagents", "Compactions", "Findings")


@dataclass(frozen=True)
class Mark:
    left: float
    width: float
    style: str
    label: str = ""
    target: str = ""
    """The id of the element that it links to."""
    row: int = 0


@dataclass(frozen=True)
class Lane:
    name: str
    marks: list[Mark]

    @property
    def rows(self) -> int:
        return max(mark.row for mark in self.marks) + 1


def days(sessions: Sequence[Session]) -> list[Lane]:
    """Give each day a lane from midnight to midnight, the latest first."""
    marks: defaultdict[date, list[Mark]] = defaultdict(list)
    for number, session in enumerate(sessions):
        style = "left" if session.left else "session"
        label = f"{wording.moment(session.started, '%H:%M')} {session.first_prompt[:80]}"
        for stretch in session.stretches:
            start, end = map(datetime.fromtimestamp, stretch)
            for offset in range((end.date() - start.date()).days + 1):
                midnight = datetime.combine(start.date() + timedelta(offset), time())
                left = max(0, (start - midnight) / timedelta(1)) * 100
                right = min(1, (end - midnight) / timedelta(1)) * 100
                marks[midnight.date()].append(Mark(left, right - left, style, label, f"s{number}"))
    return [Lane(f"{day:%a %d %b}", _stacked(marks[day])) for day in sorted(marks, reverse=True)]


def lanes(timeline: Timeline, seconds: float, *, linked: bool) -> list[Lane]:
    """Lay out a session's steps over `seconds` of its clock."""
    scale = 100 / (seconds or 1)
    marks: dict[str, list[Mark]] = {name: [] for name in _LANES}
    for number, step in enumerate(timeline.steps):
        left = min(round(step.clock * scale, 1), 100)
        width = min(round(_length(step, timeline) * scale, 1), 100 - left)
        target = f"t{number}" if linked else ""
        if step.kind in ("prompt", "compaction"):
            name = step.kind.capitalize()
            marks[f"{name}s"].append(Mark(left, 0, step.kind, f"{name}: {step.text[:80]}", target))
        elif step.catch and step.catch.blocks:
            label = f"{step.name} in {step.catch.place}: {wording.resolution(step)}"
            style = step.catch.resolution or "unknown"
            marks["Findings"].append(Mark(left, width, style, label, target))
        elif step.kind in ("tool", "subagent", "failure"):
            lane = "Subagents" if step.agent or step.kind == "subagent" else "Tool calls"
            marks[lane].append(Mark(left, width, "failure" if step.error else step.kind))
    marks["Findings"] = _stacked(marks["Findings"])
    return [Lane(name, list(dict.fromkeys(found))) for name, found in marks.items() if found]


def spending(timeline: Timeline, seconds: float) -> list[Tokens]:
    """Sum the tokens in each of the equal parts of `seconds`."""
    columns = [Tokens()] * _COLUMNS
    for clock, tokens in timeline.spending:
        index = min(int(clock / (seconds or 1) * _COLUMNS), _COLUMNS - 1)
        columns[index] = columns[index].plus(tokens)
    return columns


def _length(step: Step, timeline: Timeline) -> float:
    if step.catch is None:
        return step.seconds or 0
    if step.catch.resolution is Resolution.LEFT:
        return timeline.steps[-1].clock - step.clock
    return step.catch.ended - step.at if step.catch.ended else 0


def _stacked(marks: Iterable[Mark]) -> list[Mark]:
    """Put each mark in the first row that has room for it."""
    ends = [0.0] * _MAX_ROWS
    placed = []
    for mark in sorted(marks, key=lambda mark: mark.left):
        free = (row for row, end in enumerate(ends) if end <= mark.left)
        row = next(free, ends.index(min(ends)))
        ends[row] = mark.left + max(mark.width, _MARK_WIDTH)
        placed.append(replace(mark, row=row))
    return placed
