"""The `stop` tempo: judges all that the agent has changed in one work tree."""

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
from oracles.engine import runner
from oracles.engine.runner import enabled_oracles, prepare_runs, run_oracles
from oracles.git import diffs
from oracles.state import result_cache
from oracles.state.cache import digest
from oracles.state.ledger import Ledger, Work
from oracles.state.stamp_cache import StampCache
from oracles.system import dirs, locks
from oracles.system.search_path import PROJECT_FOLDERS

_ATTEMPTS = 3
_WATCHED_FOLDERS = (OWN_FOLDER, f"{OWN_FOLDER}/{RULES_FOLDER}", *PROJECT_FOLDERS)
"""In any folder above a file, these are where a rule or a tool for it could appear."""

_last_look: StampCache[Verdict] = StampCache()

Opener = Callable[[], RunContext]
"""Opens the project anew, since its config may change while the gate waits or runs."""


@dataclass(frozen=True)
class _GatePlan:
    """The agent's work, with what is known of it already and what has still to run."""

    context: RunContext
    files: Work
    fingerprints: dict[str, str]
    """For each oracle that applies, a hash of the files' content, its config and its tool."""
    remembered: Verdict
    pending: list[Oracle]
    consulted: set[Path]
    """The configs and tools that the fingerprints came from, and where others could appear."""


def check_work(context: RunContext, opener: Opener, ledger: Ledger) -> Verdict | None:
    """The verdict, or `None` if it was called off or the agent changed the files under it."""
    if (verdict := cached_result(context, ledger)) is not None:
        return verdict
    root = context.root
    with locks.one_of([f"gate-{digest(str(root))}"], context.env, context.deadline):
        _forget_ignored(context, ledger)
        for _ in range(_ATTEMPTS):
            last_edit = ledger.latest(root)
            agenda = _make_plan(opener(), ledger)
            verdict = _run(agenda)
            if context.deadline.abandoned.is_set():
                return None
            if _make_plan(opener(), ledger).fingerprints == agenda.fingerprints:
                _remember(agenda, verdict)
                return agenda.remembered + verdict
            # An agent that is at work again will stop again. After a person's edit, none may come.
            if ledger.latest(root) != last_edit:
                return None
    raise OraclesError("its files kept changing while they were checked; does a check rewrite one?")


def cached_result(context: RunContext, ledger: Ledger) -> Verdict | None:
    """The verdict, if it is known without running anything."""
    files = ledger.work(context.root, context.git)
    key = (ledger.session, context.root)
    state = digest(_content(files), repr(context.settings), context.env.get("PATH", ""))
    if (verdict := _last_look.get(key, state)) is not None:
        return verdict
    agenda = _make_plan(context, ledger)
    if agenda.pending:
        return None
    if not agenda.remembered.outcomes and agenda.files == files:
        watched = {each for file in agenda.consulted for each in (file, file.parent)}
        _last_look.put(key, watched, agenda.remembered, state)
    return agenda.remembered


def _content(files: Work) -> str:
    sides = [side for change in files.changes for side in (change.before, change.after)]
    return digest(repr(files.unread), *(digest(s.path, s.text) if s else "" for s in sides))


def _make_plan(context: RunContext, ledger: Ledger) -> _GatePlan:
    files = ledger.work(context.root, context.git)
    changes, unread, content = files.changes, files.unread, _content(files)
    paths = [*paths_of(changes), *(file.path for file in unread)]

    fingerprints, verdict, pending = {}, Verdict(), []
    consulted = {
        folder / name
        for path in paths
        for folder in context.parents(path)
        for name in _WATCHED_FOLDERS
    }
    consulted |= {dirs.config(context.env) / "rules", *context.settings.rule_dirs}
    for run in prepare_runs(enabled_oracles(context, Tempo.STOP), changes, context, Tempo.STOP):
        oracle = run.oracle
        plans = dict.fromkeys(filter(None, map(run.plan, paths)))
        if not plans:
            verdict += Verdict(outcomes=run.outcomes())
            continue
        consulted.update(file for plan in plans for file in (plan.program, *plan.configs) if file)
        key = digest(ledger.session, content, *map(run.key, plans))
        fingerprints[oracle.name] = key
        known = result_cache.get(key, context.env)
        if known is None:
            pending.append(oracle)
        else:
            verdict += Verdict(tuple(known))
    return _GatePlan(
        context, files, fingerprints, verdict, pending, consulted | context.files.paths_read()
    )


def _run(agenda: _GatePlan) -> Verdict:
    context, shared = agenda.context, agenda.files.shared

    def judged(changes: list[Change], oracles: list[Oracle]) -> Verdict:
        changes = diffs.follow_moves(changes)
        verdict = run_oracles(changes, context, Tempo.STOP, oracles, agenda.files.unread)
        return runner.run_fallbacks(verdict, changes, context, enabled_oracles(context, Tempo.STOP))

    # A file that others have changed too is judged between texts that really existed: all that is
    # new in it, less what is new since the agent left it.
    whole = [Change.between(each.first, each.after) for each in shared.values()]
    alone = [each for each in agenda.files.changes if each.path not in shared]
    verdict = judged(alone + whole, agenda.pending)
    if not shared or not verdict.findings:
        return verdict
    finders = {finding.oracle for finding in verdict.findings}
    since = [Change.between(each.before, each.after) for each in shared.values()]
    theirs = set(judged(since, [each for each in agenda.pending if each.name in finders]).findings)
    return replace(verdict, findings=tuple(each for each in verdict.findings if each not in theirs))


def _forget_ignored(context: RunContext, ledger: Ledger) -> None:
    """The agent may have fixed a leak by having git ignore the file."""
    present = [each.path for each in ledger.work(context.root, context.git).changes if each.after]
    if context.git and present:
        # Better to judge a file too many than to let a broken git stop every check.
        with suppress(OraclesError):
            ledger.forget(context.root, context.git.ignored(present))


def _remember(agenda: _GatePlan, verdict: Verdict) -> None:
    for oracle in agenda.pending:
        if oracle.name not in verdict.incomplete_oracles:
            findings = (each for each in verdict.findings if each.oracle == oracle.name)
            result_cache.put(agenda.fingerprints[oracle.name], findings, agenda.context.env)
