"""What would have blocked in the last commits, by rule."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from oracles.core.finding import Finding, Outcome, Status, Verdict
from oracles.git.log import DEEPEN, Commit
from oracles.report.json import fields, outcome_fields
from oracles.report.lines import plural, qualified_rule, skip_notices, table

_MOST_TROUBLES = 10

_Hits = list[tuple[Commit, Finding]]


@dataclass(frozen=True)
class Replay:
    asked: int
    is_shallow: bool
    commits: Sequence[tuple[Commit, Verdict]]
    """Newest first."""

    @cached_property
    def findings(self) -> _Hits:
        return [(commit, each) for commit, verdict in self.commits for each in verdict.findings]

    @cached_property
    def verdict(self) -> Verdict:
        """With one outcome of each kind, however many commits it came up in."""
        ms: Counter[tuple[str, Status, str | None]] = Counter()
        for each in (outcome for _, verdict in self.commits for outcome in verdict.outcomes):
            ms[each.oracle, each.status, each.reason] += each.ms
        outcomes = tuple(Outcome(*kind, total) for kind, total in ms.items())
        return Verdict(tuple(each for _, each in self.findings), outcomes)

    @property
    def blocked(self) -> int:
        return sum(verdict.blocks for _, verdict in self.commits)

    @property
    def by_rule(self) -> list[_Hits]:
        """What blocks. The rule that stops the most commits comes first."""
        hits: defaultdict[str, _Hits] = defaultdict(list)
        for commit, finding in self.findings:
            if finding.blocks:
                hits[qualified_rule(finding)].append((commit, finding))
        return sorted(hits.values(), key=lambda each: (-len(_ids(each)), -len(each)))


def as_text(replay: Replay) -> str:
    rows = [
        (qualified_rule(finding), len(hits), len(_ids(hits)), _place(commit, finding))
        for hits in replay.by_rule
        for commit, finding in hits[:1]
    ]
    heads = ("RULE", "FINDINGS", "COMMITS", "LATEST")
    lines = [*table([heads, *rows], right=(1, 2)), ""] if rows else []
    return "\n".join([*lines, *_caveats(replay), _summary(replay)])


def as_json(replay: Replay) -> str:
    rules = [
        {
            "oracle": finding.oracle,
            "rule": finding.rule,
            "count": len(hits),
            "commits": _ids(hits),
            "example": {"commit": commit.id, **fields(finding)},
        }
        for hits in replay.by_rule
        for commit, finding in hits[:1]
    ]
    report = {
        "asked": replay.asked,
        "replayed": len(replay.commits),
        "blocked": replay.blocked,
        "shallow": replay.is_shallow,
        "rules": rules,
        "findings": [{"commit": commit.id, **fields(each)} for commit, each in replay.findings],
        "outcomes": [outcome_fields(outcome) for outcome in replay.verdict.outcomes],
    }
    return json.dumps(report, indent=2)


def _ids(hits: _Hits) -> list[str]:
    return list(dict.fromkeys(commit.id for commit, _ in hits))


def _place(commit: Commit, finding: Finding) -> str:
    return f"{commit.short_id} {finding.path}:{finding.span.line}"


def _caveats(replay: Replay) -> Iterator[str]:
    # Failures first, since they decide the exit status.
    outcomes = sorted(replay.verdict.outcomes, key=lambda each: each.status is not Status.FAILED)
    lines = list(skip_notices(outcomes).values())
    yield from lines[:_MOST_TROUBLES]
    if len(lines) > _MOST_TROUBLES:
        yield f"and {len(lines) - _MOST_TROUBLES} more, which `--format json` lists"
    if len(replay.commits) < replay.asked:
        held = f"The history has only {plural(len(replay.commits), 'commit')} to replay"
        yield f"{held}; {DEEPEN}." if replay.is_shallow else f"{held}."


def _summary(replay: Replay) -> str:
    verdict, commits = replay.verdict, plural(len(replay.commits), "commit")
    if not verdict.outcomes:
        return f"Nothing to check in {commits}."
    blocking = sum(finding.blocks for finding in verdict.findings)
    summary = f"{replay.blocked} of {commits} would have been blocked"
    if blocking:
        summary += f", by {plural(blocking, 'finding')}"
    if advice := len(verdict.findings) - blocking:
        summary += f"; {plural(advice, 'finding')} would have been advice"
    if verdict.incomplete_oracles:
        summary += "; not everything was checked"
    return f"{summary}."
