"""The figures of `oracles stats`. Their fields are its JSON, so they are only ever added to."""

import json
import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from oracles.core.finding import Severity
from oracles.state.event_log import LogEntry, Trouble
from oracles.state.finding_log import ReportedFinding, Resolution

WOLF_MINIMUM = 5
"""With fewer findings than this, a rule is given the benefit of the doubt."""


@dataclass(frozen=True)
class HookFigures:
    hook: str
    calls: int
    median_ms: float | None
    p95_ms: float | None
    failed: int


@dataclass(frozen=True)
class OracleFigures:
    oracle: str
    tempo: str
    runs: int
    median_ms: float | None
    p95_ms: float | None
    put_off: int
    skipped: int
    failed: int


@dataclass(frozen=True)
class RuleFigures:
    oracle: str
    rule: str
    severity: Severity
    fired: int
    fixed: int
    suppressed: int
    left: int
    median_seconds_to_fix: float | None
    cries_wolf: bool
    cure: str | None


@dataclass(frozen=True)
class Figures:
    project: str | None
    """`None` for all of them."""
    days: int
    hooks: list[HookFigures]
    oracles: list[OracleFigures]
    rules: list[RuleFigures]


def of_hooks(events: Iterable[LogEntry]) -> list[HookFigures]:
    waits: defaultdict[str, list[float]] = defaultdict(list)
    failed: Counter[str] = Counter()
    for event in events:
        if event.ms is not None:
            waits[event.hook].append(event.ms)
        if event.failed:
            failed[event.hook] += 1
    return [
        HookFigures(hook, len(waits[hook]), _median(waits[hook]), _p95(waits[hook]), failed[hook])
        for hook in sorted({*waits, *failed})
    ]


def of_oracles(events: Sequence[LogEntry]) -> list[OracleFigures]:
    times: defaultdict[tuple[str, str], list[float]] = defaultdict(list)
    for oracle, tempo, ms in (run for event in events for run in event.runs):
        times[oracle, tempo].append(ms)
    troubles = Counter(trouble for event in events for trouble in event.troubles)
    rows = [
        OracleFigures(
            oracle,
            tempo,
            runs=len(times[oracle, tempo]),
            median_ms=_median(times[oracle, tempo]),
            p95_ms=_p95(times[oracle, tempo]),
            put_off=troubles[oracle, tempo, Trouble.DEFERRED],
            skipped=troubles[oracle, tempo, Trouble.SKIPPED],
            failed=troubles[oracle, tempo, Trouble.FAILED],
        )
        for oracle, tempo in sorted({*times, *(key[:2] for key in troubles)})
    ]
    order = {"write": 0, "edit": 1}
    return sorted(rows, key=lambda row: (order.get(row.tempo, 2), -(row.median_ms or 0)))


def of_rules(findings: Iterable[ReportedFinding]) -> list[RuleFigures]:
    by_rule: defaultdict[tuple[str, str, bool], list[ReportedFinding]] = defaultdict(list)
    for told in findings:
        by_rule[told.oracle, told.rule, told.blocks].append(told)
    return sorted(map(_rule, by_rule.values()), key=lambda row: (-row.fired, row.oracle, row.rule))


def _rule(findings: Sequence[ReportedFinding]) -> RuleFigures:
    first, fates = findings[0], Counter(told.resolution for told in findings)
    delays = [
        told.ended - told.at
        for told in findings
        if told.resolution is Resolution.FIXED and told.ended
    ]
    cries_wolf = len(findings) >= WOLF_MINIMUM and fates[Resolution.FIXED] < len(findings) / 2
    return RuleFigures(
        first.oracle,
        first.rule,
        Severity.BLOCK if first.blocks else Severity.ADVISE,
        fired=len(findings),
        fixed=fates[Resolution.FIXED],
        suppressed=fates[Resolution.SUPPRESSED],
        left=fates[Resolution.LEFT],
        median_seconds_to_fix=_median(delays),
        cries_wolf=cries_wolf,
        cure=_cure(first.oracle, first.rule) if cries_wolf else None,
    )


def _cure(oracle: str, rule: str) -> str:
    table = f"under [oracle.{oracle}] in oracles.toml"
    if oracle == "secrets":
        # Ignoring a whole kind of secret would let the real ones through.
        return f"add the fingerprints of harmless values to `allow`, or `exclude` fixtures, {table}"
    if oracle == "tamper":
        return "see which checks are being silenced, and fix or drop those"
    narrow = "narrow its `rule` or `files`" if oracle == "rules" else "`exclude` where it is wrong"
    return f"add {json.dumps(rule, ensure_ascii=False)} to `ignore` {table}, or {narrow}"


def _median(values: Sequence[float]) -> float | None:
    return round(statistics.median(values), 1) if values else None


def _p95(values: Sequence[float]) -> float | None:
    """By nearest rank, so it is always a time that was measured."""
    return sorted(values)[math.ceil(len(values) * 0.95) - 1] if values else None
