"""Render `oracles stats` for a terminal."""

from collections.abc import Sequence

from oracles.core.finding import Severity
from oracles.core.phrases import plural
from oracles.report.lines import one_line, paragraphs, table
from oracles.stats.figures import NOISY_MINIMUM, Figures, HookFigures, OracleFigures, RuleFigures

_NOTHING = "-"


def render(figures: Figures) -> str:
    where = one_line(figures.project or "any project")
    when = "the last day" if figures.days == 1 else f"the last {figures.days} days"
    if not (figures.hooks or figures.oracles or figures.rules):
        wider = "\n`oracles stats --all` covers every project." if figures.project else ""
        return (
            f"No hook has run in {where} in {when}.\n"
            f"Figures appear once an agent works with the hooks that `oracles install` adds.{wider}"
        )
    parts = [
        [f"In {where if figures.project else 'all projects'}, over {when}."],
        _hooks(figures.hooks),
        _oracles(figures.oracles),
        _rules(figures.rules),
        _noisy_rules(figures.rules),
    ]
    return paragraphs(*parts)


def _hooks(hooks: Sequence[HookFigures]) -> list[str]:
    header = ("AGENT", "HOOK", "CALLS", "MEDIAN", "P95", "BLOCKED", "FAILED")
    rows = []
    for row in hooks:
        times = (_ms(row.median_ms), _ms(row.p95_ms))
        rows.append((row.agent or _NOTHING, row.hook, row.calls, *times, row.blocked, row.failed))
    return _table(header, rows, names=2)


def _oracles(oracles: Sequence[OracleFigures]) -> list[str]:
    header = ("ORACLE", "TEMPO", "RUNS", "MEDIAN", "P95", "DEFERRED", "SKIPPED", "FAILED")
    rows = []
    for row in oracles:
        times = (_ms(row.median_ms), _ms(row.p95_ms))
        rows.append((row.oracle, row.tempo, row.runs, *times, row.put_off, row.skipped, row.failed))
    return _table(header, rows, names=2)


def _rules(rules: Sequence[RuleFigures]) -> list[str]:
    header = ("RULE", "INCIDENTS", "FINDINGS", "FIXED", "SUPPRESSED", "LEFT", "TIME TO FIX")
    rows = []
    for rule in rules:
        time_to_fix = _duration(rule.median_seconds_to_fix)
        counts = (rule.incidents, rule.fired, rule.fixed, rule.suppressed, rule.left)
        rows.append((_name(rule), *counts, time_to_fix))
    return _table(header, rows, names=1) or ["No rule has fired."]


def _noisy_rules(rules: Sequence[RuleFigures]) -> list[str]:
    criterion = f"{NOISY_MINIMUM} incidents or more, and less than half of them fixed"
    lines = []
    for rule in rules:
        if rule.cure:
            incidents = plural(rule.incidents, "incident")
            lines.append(f"  {one_line(_name(rule))}: {rule.incidents_fixed} of {incidents} fixed")
            lines.append(f"    Hint: {one_line(rule.cure)}.")
    if lines:
        return [f"Crying wolf ({criterion}):", *lines]
    return [f"No rule cries wolf ({criterion})."] if rules else []


def _table(header: Sequence[str], rows: Sequence[Sequence[object]], names: int) -> list[str]:
    return table([header, *rows], right=range(names, len(header))) if rows else []


def _name(rule: RuleFigures) -> str:
    return f"{rule.oracle}/{rule.rule}{' (advice)' if rule.severity is Severity.ADVISE else ''}"


def _ms(ms: float | None) -> str:
    if ms is None:
        return _NOTHING
    return f"{ms:.{int(ms < 10)}f} ms" if ms < 1000 else _duration(ms / 1000)


def _duration(seconds: float | None) -> str:
    if seconds is None:
        return _NOTHING
    return f"{seconds:.{int(seconds < 10)}f} s" if seconds < 120 else f"{seconds / 60:.0f} min"
