import itertools

import pytest

from oracles.core.finding import Tempo
from oracles.state.event_log import LogEntry
from oracles.state.finding_log import ReportedFinding, Resolution
from oracles.stats import figures, stats_report

_moments = itertools.count(100)


def reported(resolution, seconds=1, oracle="ruff", rule="T201", at=None):
    at = at or next(_moments)
    return ReportedFinding(
        0, oracle, rule, "a.py", "", True, Tempo.EDIT, "", "", at, resolution, at + seconds
    )


def test_the_median_and_the_95th_percentile_leave_out_what_nobody_waited_for():
    calls = [LogEntry(0, "", "Stop", ms, (("mypy", "stop", ms or 0),)) for ms in range(1, 101)]
    (hook,) = figures.of_hooks([*calls, LogEntry(0, "", "Stop", None)])
    assert (hook.calls, hook.median_ms, hook.p95_ms) == (100, 50.5, 95)
    (oracle,) = figures.of_oracles(calls[:3])
    assert (oracle.runs, oracle.median_ms, oracle.p95_ms) == (3, 2, 3)


@pytest.mark.parametrize(
    ("fixed", "suppressed", "left", "cries_wolf"),
    [(0, 2, 2, False), (2, 2, 1, True), (3, 0, 3, False), (0, 0, 5, True)],
)
def test_a_noisy_rule_fires_often_and_is_mostly_not_fixed(fixed, suppressed, left, cries_wolf):
    resolutions = (
        [Resolution.FIXED] * fixed + [Resolution.SUPPRESSED] * suppressed + [Resolution.LEFT] * left
    )
    (rule,) = figures.of_rules(map(reported, resolutions))
    assert (rule.cries_wolf, bool(rule.cure)) == (cries_wolf, cries_wolf)


def test_only_fixes_count_towards_the_time_to_fix():
    (rule,) = figures.of_rules(
        [
            reported(Resolution.FIXED, 4),
            reported(Resolution.FIXED, 8),
            reported(Resolution.SUPPRESSED),
        ]
    )
    assert rule.median_seconds_to_fix == 6


@pytest.mark.parametrize("oracle", ["secrets", "mypy", "tsc", "tests"])
def test_a_secret_or_broken_code_is_never_to_be_ignored(oracle):
    (rule,) = figures.of_rules(reported(Resolution.LEFT, oracle=oracle) for _ in range(5))
    assert "`ignore`" not in rule.cure


def test_the_findings_of_one_edit_are_one_incident():
    (rule,) = figures.of_rules([reported(Resolution.LEFT, at=1)] * 10)
    assert (rule.incidents, rule.fired, rule.cries_wolf) == (1, 10, False)


def test_a_name_cannot_steer_the_terminal():
    rules = figures.of_rules(reported(Resolution.LEFT, rule="[bold]\x1b[2J") for _ in range(5))
    text = stats_report.render(figures.Figures("/\x1b[2J", 7, [], [], rules))
    assert "[bold]" in text
    assert "\x1b" not in text
