"""`oracles stats` for a person at a terminal."""

from collections.abc import Sequence

from oracles.core.finding import Severity
from oracles.report.lines import one_line, plural, table
from oracles.stats.figures import (
    WOLF_MINIMUM,
    Figures,
    HookFigures,
    OracleFigures,
    RuleFigures,
)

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
        _wolves(figures.rules),
    ]
    return "\n\n".join("\n".join(lines) for lines in parts if lines)


def _hooks(hooks: Sequence[HookFigures]) -> list[str]:
    rows = [(h.hook, h.calls, _ms(h.median_ms), _ms(h.p95_ms), h.failed) for h in hooks]
    return _table(("HOOK", "CALLS", "MEDIAN", "P95", "FAILED"), rows, names=1)


def _oracles(oracles: Sequence[OracleFigures]) -> list[str]:
    heads = ("ORACLE", "TEMPO", "RUNS", "MEDIAN", "P95", "DEFERRED", "SKIPPED", "FAILED")
    rows = [
        (o.oracle, o.tempo, o.runs, _ms(o.median_ms), _ms(o.p95_ms), o.put_off, o.skipped, o.failed)
        for o in oracles
    ]
    return _table(heads, rows, names=2)


def _rules(rules: Sequence[RuleFigures]) -> list[str]:
    heads = ("RULE", "FIRED", "FIXED", "SUPPRESSED", "LEFT", "TIME TO FIX")
    rows = [
        (_name(r), r.fired, r.fixed, r.suppressed, r.left, _duration(r.median_seconds_to_fix))
        for r in rules
    ]
    return _table(heads, rows, names=1) or ["No rule has fired."]


def _wolves(rules: Sequence[RuleFigures]) -> list[str]:
    criterion = f"fired {WOLF_MINIMUM} times or more, and fixed less than half the time"
    lines = [
        line
        for rule in rules
        if rule.cure
        for line in (
            f"  {one_line(_name(rule))}: {rule.fixed} of {plural(rule.fired, 'finding')} fixed",
            f"    Hint: {one_line(rule.cure)}.",
        )
    ]
    if lines:
        return [f"Crying wolf ({criterion}):", *lines]
    return [f"No rule cries wolf ({criterion})."] if rules else []


def _table(heads: Sequence[str], rows: Sequence[Sequence[object]], names: int) -> list[str]:
    return table([heads, *rows], right=range(names, len(heads))) if rows else []


def _name(rule: RuleFigures) -> str:
    return f"{rule.oracle}/{rule.rule}{' (advice)' * (rule.severity is Severity.ADVISE)}"


def _ms(ms: float | None) -> str:
    if ms is None:
        return _NOTHING
    return f"{ms:.{int(ms < 10)}f} ms" if ms < 1000 else _duration(ms / 1000)


def _duration(seconds: float | None) -> str:
    if seconds is None:
        return _NOTHING
    return f"{seconds:.{int(seconds < 10)}f} s" if seconds < 120 else f"{seconds / 60:.0f} min"
