"""The figures of `oracles stats`. The fields are its JSON keys: never rename or remove one."""

import json
import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from oracles.core.finding import Severity
from oracles.state.event_log import LogEntry, Trouble
from oracles.state.finding_log import ReportedFinding, Resolution

NOISY_MINIMUM = 5
"""A rule with fewer incidents than this is never reported as noisy."""
_FINDS_BREAKAGE = frozenset(
    ("mypy", "pyright", "ty", "imports", "tsc", "vue-tsc", "cargo", "go-vet", "lsp", "tests")
)
"""What these report is broken code, however often an agent leaves it."""


@dataclass(frozen=True)
class HookFigures:
    hook: str
    calls: int
    median_ms: float | None
    p95_ms: float | None
    failed: int
    agent: str | None
    """`None` for calls that release 0.1.0 logged."""
    blocked: int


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
    incidents: int
    """The replies that reported it. One rename that breaks six callers is one."""
    incidents_fixed: int


@dataclass(frozen=True)
class Figures:
    project: str | None
    """`None` means all projects."""
    days: int
    hooks: list[HookFigures]
    oracles: list[OracleFigures]
    rules: list[RuleFigures]


def of_hooks(events: Iterable[LogEntry]) -> list[HookFigures]:
    by_hook: defaultdict[tuple[str, str], list[LogEntry]] = defaultdict(list)
    for event in events:
        by_hook[event.agent, event.hook].append(event)
    rows = []
    for (agent, hook), calls in sorted(by_hook.items()):
        times = [call.ms for call in calls if call.ms is not None]
        failed, blocked = sum(call.failed for call in calls), sum(call.blocked for call in calls)
        if times or failed or blocked:
            counts = (len(times), _median(times), _p95(times), failed)
            rows.append(HookFigures(hook, *counts, agent or None, blocked))
    return rows


def of_oracles(events: Sequence[LogEntry]) -> list[OracleFigures]:
    times: defaultdict[tuple[str, str], list[float]] = defaultdict(list)
    for event in events:
        for oracle, tempo, ms in event.runs:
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
    for finding in findings:
        by_rule[finding.oracle, finding.rule, finding.blocks].append(finding)
    rows = map(_rule, by_rule.values())
    return sorted(rows, key=lambda row: (-row.incidents, -row.fired, row.oracle, row.rule))


def _rule(findings: Sequence[ReportedFinding]) -> RuleFigures:
    first, resolutions = findings[0], Counter(finding.resolution for finding in findings)
    fixed = [finding for finding in findings if finding.resolution is Resolution.FIXED]
    delays = [finding.ended - finding.at for finding in fixed if finding.ended]
    incidents = {finding.at for finding in findings}
    unfixed = {finding.at for finding in findings if finding.resolution is not Resolution.FIXED}
    cries_wolf = len(incidents) >= NOISY_MINIMUM and len(unfixed) > len(incidents) / 2
    return RuleFigures(
        first.oracle,
        first.rule,
        Severity.BLOCK if first.blocks else Severity.ADVISE,
        fired=len(findings),
        fixed=len(fixed),
        suppressed=resolutions[Resolution.SUPPRESSED],
        left=resolutions[Resolution.LEFT],
        median_seconds_to_fix=_median(delays),
        cries_wolf=cries_wolf,
        cure=_hint(first.oracle, first.rule) if cries_wolf else None,
        incidents=len(incidents),
        incidents_fixed=len(incidents - unfixed),
    )


def _hint(oracle: str, rule: str) -> str:
    table = f"under [oracle.{oracle}] in oracles.toml"
    if oracle == "secrets":
        # Ignoring a whole kind of secret would let the real ones through.
        return f"add the fingerprints of harmless values to `allow`, or `exclude` fixtures, {table}"
    if oracle == "tamper":
        return "see which checks are being silenced, and fix or drop those"
    if oracle in _FINDS_BREAKAGE:
        return "see why agents leave these, since CI will refuse them too"
    narrow = "narrow its `rule` or `files`" if oracle == "rules" else "`exclude` where it is wrong"
    return f"add {json.dumps(rule, ensure_ascii=False)} to `ignore` {table}, or {narrow}"


def _median(values: Sequence[float]) -> float | None:
    return round(statistics.median(values), 1) if values else None


def _p95(values: Sequence[float]) -> float | None:
    """Use the nearest rank, so that the result is a time that was actually measured."""
    return sorted(values)[math.ceil(len(values) * 0.95) - 1] if values else None
