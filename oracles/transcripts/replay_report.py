"""Reports what the hooks would have caught in past sessions."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property

from oracles.core.finding import Outcome, Status
from oracles.core.phrases import plural
from oracles.report.json import fields, outcome_fields
from oracles.report.lines import paragraphs, qualified_rule, replay_notices, table
from oracles.transcripts import recurring
from oracles.transcripts.json_report import timestamp
from oracles.transcripts.replay import Mistake, Replayed
from oracles.transcripts.safe_text import safe

_MESSAGE_CHARS = 100


@dataclass(frozen=True)
class Report:
    replays: Sequence[Replayed]

    @cached_property
    def mistakes(self) -> list[Mistake]:
        found = (mistake for replayed in self.replays for mistake in replayed.mistakes)
        return sorted(found, key=lambda mistake: mistake.at)

    @property
    def checked(self) -> int:
        return sum(replayed.checked for replayed in self.replays)

    @property
    def unchecked(self) -> Counter[str]:
        return sum((replayed.unchecked for replayed in self.replays), Counter())

    @property
    def unread_rows(self) -> int:
        return sum(replayed.unread_rows for replayed in self.replays)

    @property
    def gaps(self) -> list[Outcome]:
        return list(dict.fromkeys(gap for replayed in self.replays for gap in replayed.gaps))

    @property
    def failed(self) -> bool:
        return any(gap.status is Status.FAILED for gap in self.gaps)


def as_text(report: Report) -> str:
    header = ("SESSION", "CALL", "SOONER BY", "THEN", "RULE", "FINDING")
    rows = [_row(mistake) for mistake in report.mistakes]
    lines = table([header, *rows], right=(1, 2)) if rows else []
    return paragraphs(lines, _suggestions(report), _summary(report))


def as_json(report: Report) -> str:
    unchecked = report.unchecked
    document = {
        "sessions": [replayed.session for replayed in report.replays],
        "edits": report.checked + unchecked.total(),
        "checked": report.checked,
        "unchecked": unchecked.total(),
        "unchecked_by_reason": unchecked,
        "findings": [_fields(mistake) for mistake in report.mistakes],
        "recurring": [asdict(item) for item in recurring.find(report.replays)],
        "outcomes": [outcome_fields(gap) for gap in report.gaps],
        "unread_rows": report.unread_rows,
    }
    return json.dumps(document, indent=2)


def _row(mistake: Mistake) -> tuple[object, ...]:
    finding = mistake.finding
    place = safe(finding.path) + (f":{finding.span.line}" if mistake.has_line else "")
    return (
        mistake.session[:8],
        mistake.call,
        plural(mistake.calls_sooner, "call"),
        mistake.outcome,
        qualified_rule(finding),
        f"{place} {safe(finding.message, _MESSAGE_CHARS)}",
    )


def _fields(mistake: Mistake) -> dict[str, object]:
    found = fields(mistake.finding) | {"path": safe(mistake.finding.path)}
    if not mistake.has_line:
        found |= dict.fromkeys(asdict(mistake.finding.span))
    return {
        "session": mistake.session,
        "at": timestamp(mistake.at),
        "call": mistake.call,
        **found,
        "outcome": mistake.outcome,
        "calls_sooner": mistake.calls_sooner,
    }


def _suggestions(report: Report) -> Iterator[str]:
    found = recurring.find(report.replays)
    if found:
        yield "These recur. Consider a rule for each in the agent's instructions:"
    for item in found:
        yield f"  {item.what} ({item.count} times in {len(item.sessions)} sessions)"
        yield f"    {item.suggestion}"


def _summary(report: Report) -> Iterator[str]:
    yield from replay_notices(report.gaps)
    if report.unread_rows:
        yield f"Passed over {plural(report.unread_rows, 'unknown or broken row')}."
    unchecked = report.unchecked
    for reason, count in unchecked.most_common():
        yield f"{plural(count, 'edit')} could not be checked: {reason}."
    edits = plural(report.checked + unchecked.total(), "edit")
    yield (
        f"Checked {report.checked} of {edits} in {plural(len(report.replays), 'session')}: "
        f"{plural(len(report.mistakes), 'mistake')} would have been caught."
    )
    if report.replays:
        yield "The checks at the end of a turn, such as types and tests, are not replayed."
