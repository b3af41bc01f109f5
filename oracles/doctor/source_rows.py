"""Reports each source's last success and last error. It connects to nothing."""

from collections.abc import Iterator

from oracles.checks.context import RunContext
from oracles.memory.sources import cache
from oracles.report.doctor_report import Level, Row, problem


def examine(context: RunContext) -> Iterator[Row]:
    for status in cache.statuses(context.root, context.settings, context.env):
        if status.is_failing:
            yield problem(status.name, status.summary, "fix that, and run `oracles memory sync`")
        elif status.last_success:
            yield Row(Level.OK, status.name, status.summary)
        else:
            yield Row(
                Level.NOTE, status.name, "never synced to the end", "run `oracles memory sync`"
            )
