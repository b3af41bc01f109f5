"""The `stop` tempo: checks all of the agent's changes in one work tree."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from oracles.checks.base import Oracle
from oracles.checks.context import RunContext
from oracles.checks.rules.discover import OWN_FOLDER, RULES_FOLDER
from oracles.core.change import Change, paths_of
from oracles.core.errors import OraclesError
from oracles.core.finding import Tempo, Verdict
from oracles.engine.runner import enabled_oracles, prepare_runs, run_fallbacks, run_oracles
from oracles.git import diffs
from oracles.state import result_cache
from oracles.state.cache import digest
from oracles.state.ledger import Ledger, Work
from oracles.state.stamp_cache import StampCache
from oracles.system import dirs, locks
from oracles.system.search_path import PROJECT_FOLDERS

_ATTEMPTS = 3
_WATCHED_FOLDERS = (OWN_FOLDER, f"{OWN_FOLDER}/{RULES_FOLDER}", *PROJECT_FOLDERS)
"""Where a rule or a tool for a file could appear, in any folder above that file."""

_verdict_cache: StampCache[Verdict] = StampCache()


@dataclass(frozen=True)
class _GatePlan:
    """The agent's changes, with the cached results and the oracles that still have to run."""

    context: RunContext
    work: Work
    fingerprints: dict[str, str]
    """For each oracle that applies, a hash of the files' content, its config and its tool."""
    cached: Verdict
    pending: list[Oracle]
    consulted: set[Path]
    """The configs and tools that the fingerprints came from, and where others could appear."""


def check_work(
    context: RunContext, reopen: Callable[[], RunContext], ledger: Ledger
) -> Verdict | None:
    """Run the gate. Return `None` if it was cancelled, or the agent edited during the run."""
    if (verdict := cached_result(context, ledger)) is not None:
        return verdict
    root = context.root
    with locks.acquire_any([f"gate-{digest(str(root))}"], context.env, context.deadline):
        _forget_ignored(context, ledger)
        for _ in range(_ATTEMPTS):
            last_edit = ledger.latest(root)
            # The config may have changed while the gate waited or ran.
            plan = _make_plan(reopen(), ledger)
            verdict = _run(plan)
            if context.deadline.abandoned.is_set():
                return None
            if _make_plan(reopen(), ledger).fingerprints == plan.fingerprints:
                _cache_results(plan, verdict)
                return plan.cached + verdict
            # An agent that is editing will end another turn. After a user's edit, retry here.
            if ledger.latest(root) != last_edit:
                return None
    raise OraclesError("its files kept changing while they were checked; does a check rewrite one?")


def cached_result(context: RunContext, ledger: Ledger) -> Verdict | None:
    """Return the verdict if it is known without running any tool."""
    work = ledger.work(context.root, context.git)
    key = (ledger.session, context.root)
    state = digest(_content_hash(work), repr(context.settings), context.env.get("PATH", ""))
    if (verdict := _verdict_cache.get(key, state)) is not None:
        return verdict
    plan = _make_plan(context, ledger)
    if plan.pending:
        return None
    if not plan.cached.outcomes and plan.work == work:
        watched = {path for file in plan.consulted for path in (file, file.parent)}
        _verdict_cache.put(key, watched, plan.cached, state)
    return plan.cached


def _content_hash(work: Work) -> str:
    sides = [side for change in work.changes for side in (change.before, change.after)]
    hashes = [digest(side.path, side.text) if side else "" for side in sides]
    return digest(repr(work.unread), *hashes)


def _make_plan(context: RunContext, ledger: Ledger) -> _GatePlan:
    work = ledger.work(context.root, context.git)
    changes, content = work.changes, _content_hash(work)
    paths = [*paths_of(changes), *(file.path for file in work.unread)]

    fingerprints, verdict, pending = {}, Verdict(), []
    folders = {folder for path in paths for folder in context.parents(path)}
    consulted = {folder / name for folder in folders for name in _WATCHED_FOLDERS}
    consulted |= {dirs.config(context.env) / "rules", *context.settings.rule_dirs}
    for run in prepare_runs(enabled_oracles(context, Tempo.STOP), changes, context, Tempo.STOP):
        tool_plans = dict.fromkeys(filter(None, map(run.plan, paths)))
        if not tool_plans:
            verdict += Verdict(outcomes=run.outcomes())
            continue
        for tool_plan in tool_plans:
            consulted.update(filter(None, (tool_plan.program, *tool_plan.configs)))
        key = digest(ledger.session, content, *map(run.key, tool_plans))
        fingerprints[run.oracle.name] = key
        known = result_cache.get(key, context.env)
        if known is None:
            pending.append(run.oracle)
        else:
            verdict += Verdict(tuple(known))
    consulted |= context.files.paths_read()
    return _GatePlan(context, work, fingerprints, verdict, pending, consulted)


def _run(plan: _GatePlan) -> Verdict:
    context, shared = plan.context, plan.work.shared

    def check(changes: list[Change], oracles: list[Oracle]) -> Verdict:
        changes = diffs.follow_moves(changes)
        verdict = run_oracles(changes, context, Tempo.STOP, oracles, plan.work.unread)
        return run_fallbacks(verdict, changes, context, enabled_oracles(context, Tempo.STOP))

    # For a file that others changed too, compare only texts that really existed: take all its new
    # findings, and subtract those that are new since the agent's last edit.
    overall = [Change.between(change.first, change.after) for change in shared.values()]
    unshared = [change for change in plan.work.changes if change.path not in shared]
    verdict = check(unshared + overall, plan.pending)
    if not shared or not verdict.findings:
        return verdict
    names = {finding.oracle for finding in verdict.findings}
    oracles = [oracle for oracle in plan.pending if oracle.name in names]
    by_others = [Change.between(change.before, change.after) for change in shared.values()]
    theirs = set(check(by_others, oracles).findings)
    agents = tuple(finding for finding in verdict.findings if finding not in theirs)
    return replace(verdict, findings=agents)


def _forget_ignored(context: RunContext, ledger: Ledger) -> None:
    """Drop the files that git now ignores, which is one way for the agent to fix a leak."""
    changes = ledger.work(context.root, context.git).changes
    present = [change.path for change in changes if change.after]
    if context.git and present:
        # Better to check one file too many than to let a broken git stop every check.
        with suppress(OraclesError):
            ledger.forget(context.root, context.git.ignored(present))


def _cache_results(plan: _GatePlan, verdict: Verdict) -> None:
    for oracle in plan.pending:
        if oracle.name not in verdict.incomplete_oracles:
            findings = (finding for finding in verdict.findings if finding.oracle == oracle.name)
            result_cache.put(plan.fingerprints[oracle.name], findings, plan.context.env)
