"""Finds the mistakes that recur in several sessions, and suggests a rule for each."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from oracles.report.lines import message_and_remedy, qualified_rule
from oracles.transcripts.replay import Replayed
from oracles.transcripts.safe_text import safe

_SEVERAL = 2
_NOT_FOUND = re.compile(r"([^\s:]+): (?:command )?not found$|command not found: (\S+)$")


@dataclass(frozen=True)
class Recurring:
    what: str
    sessions: list[str]
    count: int
    suggestion: str


def find(replays: Sequence[Replayed]) -> list[Recurring]:
    """List them, the most widespread first."""
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    suggestions: dict[str, str] = {}
    for replayed in replays:
        for what, suggestion in _mistakes(replayed):
            counts[what][replayed.session] += 1
            suggestions.setdefault(what, suggestion)
    found = [
        Recurring(what, list(sessions), sessions.total(), suggestions[what])
        for what, sessions in counts.items()
        if len(sessions) >= _SEVERAL
    ]
    return sorted(found, key=lambda item: (-len(item.sessions), -item.count))


def _mistakes(replayed: Replayed) -> Iterator[tuple[str, str]]:
    for mistake in replayed.mistakes:
        finding = mistake.finding
        example = safe(message_and_remedy(finding))
        yield safe(qualified_rule(finding)), f"Say how to avoid mistakes like this one: {example}"
    for command, reason in replayed.failures.elements():
        if missing := _NOT_FOUND.search(reason):
            program = missing[1] or missing[2]
            yield f"{program}: command not found", "Say what to run in its place, or install it."
        else:
            yield f"{command}: {reason}", "Say how to run it, or fix what makes it fail."
