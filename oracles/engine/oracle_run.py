"""One oracle at work on one request: its plans, deadline, cache and troubles."""

import math
import os
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, Generic, TypeVar

from oracles.checks.base import Oracle, TreeOracle
from oracles.checks.context import RunContext
from oracles.checks.tools import Plan
from oracles.config.settings import OracleSettings
from oracles.core import globs
from oracles.core.change import Source
from oracles.core.errors import OraclesError, OutOfTimeError, UnavailableError
from oracles.core.finding import Finding, Outcome, Status, Tempo
from oracles.leaks.mask import mask, mask_message
from oracles.state import error_log
from oracles.state.cache import Cache, digest

T = TypeVar("T")
Shape = TypeVar("Shape", bound=Oracle)

Batch = tuple[Plan, list[Source]]

_BATCH = 200
_TEXT_SECONDS = 60
_TREE_SECONDS = 600

_results: Cache[Any] = Cache(capacity=4_000_000, weigh=lambda result: 200 + len(repr(result)))


@dataclass(frozen=True)
class Run(Generic[Shape]):
    oracle: Shape
    context: RunContext
    tempo: Tempo
    _started: float = field(default_factory=time.monotonic)
    _plans: dict[str, Plan | None] = field(default_factory=dict)
    _endings: dict[Outcome, None] = field(default_factory=dict)

    @property
    def settings(self) -> OracleSettings:
        return self.context.settings.of(self.oracle.name)

    def is_due(self, finding: Finding) -> bool:
        """Whether it is to be said at this tempo, and its rule is not ignored."""
        return finding.min_tempo <= self.tempo and finding.rule not in self.settings.ignore

    def plan(self, path: str) -> Plan | None:
        """How to run on a file, or `None` if it does not apply or, as noted, cannot run."""
        if path not in self._plans:
            self._plans[path] = self._plan(path)
        return self._plans[path]

    def _plan(self, path: str) -> Plan | None:
        if globs.matches(path, self.settings.exclude):
            return None
        with self.noting_errors():
            if self.tempo is Tempo.STOP and self.oracle.is_superseded(path, self.context):
                return None
            if plan := self.oracle.plan(path, self.context):
                args, env = plan.args + self.settings.args, plan.env + self.settings.env
                return replace(plan, args=args, env=env)
        return None

    def batches(self, sources: Iterable[Source]) -> list[Batch]:
        """The texts that it applies to, in groups that one run can take."""
        by_plan: defaultdict[Plan, list[Source]] = defaultdict(list)
        for source in dict.fromkeys(sources):
            if plan := self.plan(source.path):
                by_plan[plan].append(source)
        return [
            (plan, group[start : start + _BATCH])
            for plan, group in by_plan.items()
            for start in range(0, len(group), _BATCH)
        ]

    def call(
        self, work: Callable[[RunContext], T], plan: Plan, sources: Sequence[Source] = ()
    ) -> T:
        """Does the oracle's `work` within its time, unless the result for `sources` is known."""
        deadline = self.context.deadline.within(self._timeout)
        context = replace(self.context, deadline=deadline)

        def compute() -> T:
            try:
                with context.watch(self.oracle.name, len(sources)):
                    return work(context)
            except (ValueError, LookupError, TypeError, AttributeError) as error:
                if plan.program is None:
                    raise
                # Adapters read a tool's output as they expect it, and leave the doubting to us.
                error_log.log_fault(error, context.env)
                hint = f"see whether {plan.program} works, and report it if it does"
                raise OraclesError(
                    f"{plan.program.name} printed something unexpected; {hint}"
                ) from error

        if self.tempo is Tempo.STOP or self.oracle.reads_others or not sources:
            # A tool may also depend on what no key covers, such as which modules exist. An edit
            # can live with that; the last word cannot.
            result = compute()
        else:
            result = _results.get(self.key(plan, sources), compute, deadline)
        self.note(Status.RAN)
        return result

    @contextmanager
    def noting_errors(self) -> Iterator[None]:
        """Turns an error into an outcome, so that it passes neither for clean nor for a finding."""
        try:
            yield
        except OutOfTimeError:
            self.note_lateness()
        except UnavailableError as error:
            self.note(Status.SKIPPED, str(error))
        except OraclesError as error:
            self.note(Status.FAILED, str(error))
        except Exception as error:
            self.note(Status.FAILED, error_log.log_fault(error, self.context.env))

    def note(self, status: Status, reason: str | None = None, *, deferred: bool = False) -> None:
        outcome = Outcome(self.oracle.name, status, reason and mask(reason), deferred=deferred)
        self._endings[outcome] = None

    def note_lateness(self) -> None:
        budgeted = self.tempo is Tempo.EDIT and self.context.deadline.at < math.inf
        if budgeted and self.context.deadline.at <= self._started + self._timeout:
            budget = f"the edit budget of {self.context.settings.budget_ms} ms"
            reason = f"no answer within {budget}, so it is left to the end of the turn"
            self.note(Status.SKIPPED, reason, deferred=True)
        else:
            hint = f"`timeout_s` under [oracle.{self.oracle.name}] sets the limit"
            self.note(
                Status.FAILED, f"no answer within {self._timeout:g} s, so it was ended; {hint}"
            )

    def outcomes(self) -> tuple[Outcome, ...]:
        """Nothing if it applied to no file. It only counts as having run if nothing failed."""
        ms = round((time.monotonic() - self._started) * 1000)
        endings = list(self._endings)
        if any(outcome.status is Status.FAILED for outcome in endings):
            endings = [outcome for outcome in endings if outcome.status is not Status.RAN]
        endings.sort(key=lambda outcome: list(Status).index(outcome.status))
        return tuple(replace(outcome, ms=ms) for outcome in endings)

    @property
    def _timeout(self) -> float:
        usual = _TREE_SECONDS if isinstance(self.oracle, TreeOracle) else _TEXT_SECONDS
        return self.settings.timeout_s or usual

    def key(self, plan: Plan, sources: Sequence[Source] = ()) -> str:
        """A hash of the tool, the config and the content."""
        tool = os.stat(plan.program) if plan.program else None
        return digest(
            repr((self.oracle.name, self.context.root, self.settings, plan)),
            repr(self.context.settings.exclude),
            repr(tool and (tool.st_ino, tool.st_size, tool.st_mtime_ns)),
            *(self.context.files.text(config) for config in plan.configs),
            *(part for source in sources for part in (source.path, source.text)),
        )


def mask_finding(finding: Finding, source: Source) -> Finding:
    """Whichever oracle quotes a line, no secret or personal data in it gets any further."""
    place = finding.span
    # The line above too, since a value may stand below the name that gives it away.
    quoted = "\n".join(source.lines[max(0, place.line - 2) : place.end_line])
    return replace(
        finding, message=mask_message(finding.message, quoted), remedy=mask(finding.remedy, quoted)
    )
