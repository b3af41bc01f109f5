"""Runs one oracle for one request, handling its plans, deadline, cache and errors."""

import math
import os
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Generic, TypeVar

from oracles.checks.base import Formatter, Oracle, Problem, TreeOracle
from oracles.checks.context import RunContext
from oracles.checks.file_cache import FileCache
from oracles.checks.tools import Plan
from oracles.config.settings import OracleSettings
from oracles.core import globs
from oracles.core.change import Change, Source, undone
from oracles.core.errors import (
    CrashError,
    NotInstalledError,
    OraclesError,
    OutOfTimeError,
    UnavailableError,
    UnsupportedError,
)
from oracles.core.finding import Basis, Finding, Outcome, Severity, Status, Tempo
from oracles.leaks.mask import mask, mask_message
from oracles.state import error_log
from oracles.state.cache import Cache, digest

T = TypeVar("T")
OracleT = TypeVar("OracleT", bound=Oracle)

Batch = tuple[Plan, list[Source]]

_BATCH = 200
_TEXT_SECONDS = 60
_TREE_SECONDS = 600


def _weigh(result: str | list[Finding | Problem] | None) -> int:
    if isinstance(result, list):
        texts = (item.message if isinstance(item, Finding) else item.reason for item in result)
        return 200 + sum(400 + len(text) for text in texts)
    return 200 + len(result or "")


_results: Cache[Any] = Cache(capacity=4_000_000, weigh=_weigh)


@dataclass(frozen=True)
class Failure:
    """An error that kept an oracle from checking some files."""

    error: OraclesError
    paths: tuple[str, ...]
    plan: Plan | None = None


@dataclass(frozen=True, eq=False)
class Run(Generic[OracleT]):
    oracle: OracleT
    context: RunContext
    tempo: Tempo
    failures: list[Failure] = field(default_factory=list)
    """The skips and crashes that a change may have caused."""
    _started: float = field(default_factory=time.monotonic)
    _plans: dict[str, Plan | None] = field(default_factory=dict)
    _outcomes: dict[Outcome, None] = field(default_factory=dict)

    @property
    def settings(self) -> OracleSettings:
        return self.context.settings.of(self.oracle.name)

    def is_due(self, finding: Finding) -> bool:
        """Return whether to report the finding at this tempo, with these settings."""
        return finding.min_tempo <= self.tempo and finding.rule not in self.settings.ignore

    def plan(self, path: str) -> Plan | None:
        """Return the plan for a file. `None` if the oracle does not apply or cannot run."""
        if path not in self._plans:
            try:
                self._plans[path] = self._plan(path)
            except Exception:
                self._plans[path] = None
                with self.noting_errors(), self.keeping_failures([path]):
                    raise
        return self._plans[path]

    def _plan(self, path: str) -> Plan | None:
        settings = self.settings
        is_covered = self.oracle.applies_settings or settings.covers(path)
        if globs.matches(path, settings.exclude) or not is_covered:
            return None
        if self.tempo is Tempo.STOP and self.oracle.is_superseded(path, self.context):
            return None
        plan = self.oracle.plan(path, self.context)
        if plan is None:
            return None
        if plan.mismatch:
            self._announce_stand_in(plan)
            if isinstance(self.oracle, Formatter):
                return None
        added = () if self.oracle.applies_settings else settings.args
        return replace(plan, args=plan.args + added, env=plan.env + settings.env)

    def _announce_stand_in(self, plan: Plan) -> None:
        notice = (
            f"{plan.mismatch}, so it blocks only on certain bugs and formats nothing; "
            "install that version, or run `oracles init`"
        )
        if isinstance(self.oracle, Formatter) and not self.context.by_agent:
            # A report lists each oracle, and this one did not run.
            self.note(Status.SKIPPED, notice)
        else:
            self.context.notices.setdefault(plan.mismatch, notice)

    def as_judged(self, finding: Finding, plan: Plan) -> Finding:
        """Turn a stand-in's finding into advice, unless the pinned version would agree."""
        if not plan.mismatch:
            return finding
        if not (finding.is_parse_error or self.oracle.is_certain(finding)):
            return replace(finding, severity=Severity.ADVISE, basis=Basis.GUESS)
        return replace(finding, basis=Basis.PROOF) if finding.basis is Basis.PROJECT else finding

    def as_configured(self, finding: Finding) -> Finding:
        """Give a finding its oracle's basis, and the severity that the oracle or the user sets."""
        basis = self.oracle.basis if finding.basis is Basis.PROJECT else finding.basis
        if basis is Basis.GUESS and self.settings.severity is Severity.BLOCK:
            # The user has made our guess the project's word.
            basis = Basis.PROJECT
        severity = self.settings.severity or self.oracle.severity or finding.severity
        return replace(finding, severity=severity, basis=basis)

    def batches(self, sources: Iterable[Source]) -> list[Batch]:
        """Group the sources that the oracle applies to into batches of one plan each."""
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
        """Call `work` under the oracle's timeout, or return the cached result for `sources`."""
        deadline = self.context.deadline.within(self._timeout)
        context = replace(self.context, deadline=deadline)

        def compute() -> T:
            try:
                with context.watch(self.oracle.name, len(sources)):
                    return work(context)
            except (ValueError, LookupError, TypeError, AttributeError) as error:
                if plan.program is None:
                    raise
                # Adapters assume well-formed output, so these errors mean that it was not.
                error_log.log_fault(error, context.env)
                hint = f"see whether {plan.program} works, and report it if it does"
                raise OraclesError(
                    f"{plan.program.name} printed something unexpected; {hint}"
                ) from error

        with self.keeping_failures([source.path for source in sources], plan):
            is_cached = plan.is_cached and sources and not self.oracle.reads_others
            if self.tempo is Tempo.STOP or not is_cached:
                # A tool may also depend on what no key covers, such as which modules exist. That
                # is acceptable after an edit, but not for the final check of a turn.
                result = compute()
            else:
                result = _results.get(self.key(plan, sources), compute, deadline)
        self.note(Status.RAN)
        return result

    @contextmanager
    def keeping_failures(self, paths: Sequence[str], plan: Plan | None = None) -> Iterator[None]:
        """Add a skip or a crash to `failures`, and let it pass on."""
        try:
            yield
        except (UnavailableError, CrashError) as error:
            if paths and not isinstance(error, UnsupportedError):
                self.failures.append(Failure(error, tuple(paths), plan))
            raise

    @contextmanager
    def noting_errors(self) -> Iterator[None]:
        """Record an error as an outcome, so it looks neither like a pass nor like a finding."""
        try:
            yield
        except OutOfTimeError:
            self.note_timeout()
        except OraclesError as error:
            self._outcomes[self._outcome_of(error)] = None
        except Exception as error:
            self.note(Status.FAILED, error_log.log_fault(error, self.context.env))

    def _outcome_of(self, error: OraclesError) -> Outcome:
        status = Status.SKIPPED if isinstance(error, UnavailableError) else Status.FAILED
        can_fix = isinstance(error, NotInstalledError)
        return Outcome(self.oracle.name, status, mask(str(error)), agent_can_fix=can_fix)

    def note(self, status: Status, reason: str | None = None, *, deferred: bool = False) -> None:
        outcome = Outcome(self.oracle.name, status, reason and mask(reason), deferred=deferred)
        self._outcomes[outcome] = None

    def note_problem(self, problem: Problem) -> None:
        reason, can_fix = mask(problem.reason), problem.agent_can_fix
        outcome = Outcome(self.oracle.name, problem.status, reason, agent_can_fix=can_fix)
        self._outcomes[outcome] = None

    def note_blamed(self, errors: Sequence[OraclesError]) -> None:
        """Replace the errors' outcomes with one plain skip, now that a finding reports them."""
        for error in errors:
            self._outcomes.pop(self._outcome_of(error), None)
        self.note(Status.SKIPPED, str(errors[0]))

    def as_before(self, changes: Sequence[Change]) -> "Run[OracleT]":
        """Return a run that plans by the configs as they were, and keeps its own outcomes."""
        context = self.context
        overrides = {**context.overlay, **undone(changes)}
        files = FileCache({context.root / path: source for path, source in overrides.items()})
        return Run(self.oracle, replace(context, files=files), self.tempo)

    def note_timeout(self) -> None:
        budgeted = self.tempo is Tempo.EDIT and self.context.deadline.at < math.inf
        if budgeted and self.context.deadline.at <= self._started + self._timeout:
            budget = f"the edit budget of {self.context.settings.budget_ms} ms"
            reason = f"no answer within {budget}, so it is left to the end of the turn"
            self.note(Status.SKIPPED, reason, deferred=True)
        else:
            hint = f"`timeout_s` under [oracle.{self.oracle.name}] sets the limit"
            reason = f"no answer within {self._timeout:g} s, so it was ended; {hint}"
            self.note(Status.FAILED, reason)

    def outcomes(self) -> tuple[Outcome, ...]:
        """Return how the run ended: empty if no file applied, and no `RAN` if a part failed."""
        if not self._outcomes:
            return ()
        ms = round((time.monotonic() - self._started) * 1000)
        outcomes = list(self._outcomes)
        if any(outcome.status is Status.FAILED for outcome in outcomes):
            outcomes = [outcome for outcome in outcomes if outcome.status is not Status.RAN]
        outcomes.sort(key=lambda outcome: list(Status).index(outcome.status))
        return tuple(replace(outcome, ms=ms) for outcome in outcomes)

    @property
    def _timeout(self) -> float:
        default = _TREE_SECONDS if isinstance(self.oracle, TreeOracle) else _TEXT_SECONDS
        return self.settings.timeout_s or default

    def key(self, plan: Plan, sources: Sequence[Source] = ()) -> str:
        """Hash the program, the config and the sources into a cache key."""
        # The plan from before a change may name a script that is gone.
        tool = os.stat(plan.program) if plan.program and os.path.exists(plan.program) else None
        return digest(
            _described(self.oracle.name, self.context.root, plan),
            repr(self.context.settings.oracles.get(self.oracle.name)),
            repr(self.context.settings.exclude),
            repr(tool and (tool.st_ino, tool.st_size, tool.st_mtime_ns)),
            *(self.context.files.text(config) for config in plan.configs),
            *(part for source in sources for part in (source.path, source.text)),
        )


@lru_cache(maxsize=256)
def _described(oracle: str, root: Path, plan: Plan) -> str:
    return repr((oracle, root, plan))


def mask_finding(finding: Finding, source: Source) -> Finding:
    """Mask any secret or personal data that a finding quotes from its source."""
    span = finding.span
    # The line above too, since a value may be below the name that gives it away.
    quoted = "\n".join(source.lines[max(0, span.line - 2) : span.end_line])
    message, remedy = mask_message(finding.message, quoted), mask(finding.remedy, quoted)
    if (message, remedy) == (finding.message, finding.remedy):
        return finding
    return replace(finding, message=message, remedy=remedy)
