"""Report what would have blocked the last commits, grouped by rule."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from oracles.core.finding import Finding, Outcome, Status, Verdict
from oracles.core.phrases import plural
from oracles.git.log import UNSHALLOW_HINT, Commit
from oracles.report.json import fields, outcome_fields
from oracles.report.lines import paragraphs, qualified_rule, replay_notices, table

_Hits = list[tuple[Commit, Finding]]


@dataclass(frozen=True)
class Replay:
    asked: int
    is_shallow: bool
    commits: Sequence[tuple[Commit, Verdict]]
    """Newest first."""

    @cached_property
    def findings(self) -> _Hits:
        return [(commit, found) for commit, verdict in self.commits for found in verdict.findings]

    @cached_property
    def verdict(self) -> Verdict:
        """Merge the commits' verdicts, with one outcome per oracle, status and reason."""
        ms: Counter[tuple[str, Status, str | None]] = Counter()
        for _, verdict in self.commits:
            for outcome in verdict.outcomes:
                ms[outcome.oracle, outcome.status, outcome.reason] += outcome.ms
        outcomes = tuple(Outcome(*key, total) for key, total in ms.items())
        return Verdict(tuple(finding for _, finding in self.findings), outcomes)

    @property
    def blocked(self) -> int:
        return sum(verdict.blocks for _, verdict in self.commits)

    @property
    def by_rule(self) -> list[_Hits]:
        """Group blocking findings by rule. The rule that blocks the most commits comes first."""
        hits: defaultdict[str, _Hits] = defaultdict(list)
        for commit, finding in self.findings:
            if finding.blocks:
                hits[qualified_rule(finding)].append((commit, finding))
        return sorted(hits.values(), key=lambda group: (-len(_ids(group)), -len(group)))


def as_text(replay: Replay) -> str:
    rows = []
    for hits in replay.by_rule:
        commit, finding = hits[0]
        latest = f"{commit.short_id} {finding.path}:{finding.span.line}"
        rows.append((qualified_rule(finding), len(hits), len(_ids(hits)), latest))
    header = ("RULE", "FINDINGS", "COMMITS", "LATEST")
    lines = table([header, *rows], right=(1, 2)) if rows else []
    return paragraphs(lines, [*_caveats(replay), _summary(replay)])


def as_json(replay: Replay) -> str:
    report = {
        "asked": replay.asked,
        "replayed": len(replay.commits),
        "blocked": replay.blocked,
        "shallow": replay.is_shallow,
        "rules": [_rule_fields(hits) for hits in replay.by_rule],
        "findings": [{"commit": commit.id, **fields(hit)} for commit, hit in replay.findings],
        "outcomes": [outcome_fields(outcome) for outcome in replay.verdict.outcomes],
    }
    return json.dumps(report, indent=2)


def _rule_fields(hits: _Hits) -> dict[str, object]:
    commit, finding = hits[0]
    return {
        "oracle": finding.oracle,
        "rule": finding.rule,
        "count": len(hits),
        "commits": _ids(hits),
        "example": {"commit": commit.id, **fields(finding)},
    }


def _ids(hits: _Hits) -> list[str]:
    return list(dict.fromkeys(commit.id for commit, _ in hits))


def _caveats(replay: Replay) -> Iterator[str]:
    yield from replay_notices(replay.verdict.outcomes)
    if len(replay.commits) < replay.asked:
        notice = f"The history has only {plural(len(replay.commits), 'commit')} to replay"
        yield f"{notice}; {UNSHALLOW_HINT}." if replay.is_shallow else f"{notice}."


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
