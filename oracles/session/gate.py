"""The `stop` tempo: checks all of the agent's changes, in every work tree that it used."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from oracles.checks.base import Oracle
from oracles.checks.context import RunContext
from oracles.checks.rules.discover import OWN_FOLDER, RULES_FOLDER
from oracles.core import moves
from oracles.core.change import Change, paths_of
from oracles.core.errors import OraclesError
from oracles.core.finding import Tempo, Verdict
from oracles.engine import disabled
from oracles.engine.runner import enabled_oracles, prepare_runs, run_fallbacks, run_oracles
from oracles.git import repo
from oracles.session import gate_secrets, ignored_files, journals, own_work
from oracles.session.hook_call import Call
from oracles.session.own_work import Work
from oracles.state import result_cache
from oracles.state.cache import digest
from oracles.state.ledger import Ledger
from oracles.state.stamp_cache import StampCache
from oracles.system import dirs, files, locks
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
    tools: dict[str, str]
    """For each oracle that applies, a hash of its config and its tool."""
    fingerprints: dict[str, str]
    """The same, with the tree."""
    cached: Verdict
    pending: list[Oracle]
    consulted: set[Path]
    """The configs and tools that the fingerprints came from, and where others could appear."""


@dataclass(frozen=True)
class Results:
    projects: list[RunContext]
    verdicts: dict[Path, Verdict] = field(default_factory=dict)
    errors: dict[str, str] = field(default_factory=dict)
    """Notices of the work trees that were not checked."""

    @property
    def is_complete(self) -> bool:
        return len(self.verdicts) == len(self.projects)


def check_session(call: Call, seconds: float, *, only_cached: bool = False) -> Results:
    """Run the gate in each work tree, within `seconds` of the hook's start."""

    def open_project(root: Path) -> RunContext:
        context = call.open(root)
        deadline = replace(context.deadline, at=call.request.started + seconds)
        return replace(context, deadline=deadline)

    roots = call.state.ledger.roots()
    # A merge may have brought the work of another work tree here.
    if repo.common_folder(call.root) in map(repo.common_folder, roots):
        roots = list(dict.fromkeys([*roots, call.root]))
    results = Results([])
    for context in map(open_project, roots):
        if ignored_files.forget_hidden(context, call.state):
            context = open_project(context.root)
        results.projects.append(context)
        try:
            verdict = _cached_result(context, call.state.ledger)
            if verdict is None and not only_cached:
                verdict = _check_tree(context, partial(open_project, context.root), call)
            if verdict is not None:
                # The cached and the fresh results meet only here.
                verdict = disabled.without_echoes(verdict)
                results.verdicts[context.root] = gate_secrets.added_to(verdict, context, call)
        except OraclesError as error:
            line = f"the turn's work in {context.root} was not checked: {error}"
            results.errors[line] = line
            call.tally.failed = True
    return results


def _check_tree(
    context: RunContext, reopen: Callable[[], RunContext], call: Call
) -> Verdict | None:
    """Run the oracles. Return `None` if that was cancelled, or the agent edited during the run."""
    root, ledger = context.root, call.state.ledger
    with locks.acquire_any([f"gate-{digest(str(root))}"], context.env, context.deadline):
        # The config may have changed while the gate waited or ran.
        plan = _make_plan(reopen(), ledger)
        for attempts_left in reversed(range(_ATTEMPTS)):
            last_edit = ledger.latest(root)
            verdict = _run(plan)
            if context.deadline.abandoned.is_set():
                return None
            checked, plan = plan, _make_plan(reopen(), ledger)
            # A file that the agent never touched may be a log that keeps growing.
            may_be_fixed = verdict.findings and attempts_left
            if plan.fingerprints == checked.fingerprints:
                _cache_results(checked, verdict)
                return checked.cached + verdict
            if plan.work == checked.work and plan.tools == checked.tools and not may_be_fixed:
                return checked.cached + verdict
            # An agent that is editing will end another turn. After a user's edit, retry here.
            if ledger.latest(root) != last_edit:
                return None
    raise OraclesError("its files kept changing while they were checked; does a check rewrite one?")


def _cached_result(context: RunContext, ledger: Ledger) -> Verdict | None:
    """Return the verdict if it is known without running any tool."""
    key = (ledger.session, context.root)
    state = digest(_tree_hash(context, ledger), repr(context.settings), context.env.get("PATH", ""))
    if (verdict := _verdict_cache.get(key, state)) is not None:
        return verdict
    plan = _make_plan(context, ledger)
    if plan.pending:
        return None
    if not plan.cached.outcomes:
        watched = {path for file in plan.consulted for path in (file, file.parent)}
        _verdict_cache.put(key, watched, plan.cached, state)
    return plan.cached


def _tree_hash(context: RunContext, ledger: Ledger) -> str:
    """Hash the agent's changes, and all else in the tree that their findings may depend on."""
    work = own_work.current(context, ledger)
    changes = [*work.changes, *work.restored.values()]
    if not changes and not work.unread:
        return ""
    sides = [side for change in changes for side in (change.before, change.after)]
    hashes = [digest(side.path, side.text) if side else "" for side in sides]
    tree = own_work.tree(context, ledger)
    others = [
        f"{path} {version}"
        for path, version in sorted(tree.versions.items())
        if not journals.is_written_by_hooks(path, context)
    ]
    return digest(repr(work.unread), *hashes, *others, *tree.ignored)


def _make_plan(context: RunContext, ledger: Ledger) -> _GatePlan:
    work, content = own_work.current(context, ledger), _tree_hash(context, ledger)
    changes = [*work.changes, *work.restored.values()]
    paths = [*paths_of(changes), *(file.path for file in work.unread)]

    fingerprints, tools, verdict, pending = {}, {}, Verdict(), []
    folders = {folder for path in paths for folder in context.parents(path)}
    consulted = {folder / name for folder in folders for name in _WATCHED_FOLDERS}
    consulted |= {dirs.config(context.env) / "rules", *context.settings.rule_dirs}
    for run in prepare_runs(enabled_oracles(context, Tempo.STOP), changes, context, Tempo.STOP):
        tool_plans = dict.fromkeys(filter(None, map(run.plan, paths)))
        if not tool_plans:
            verdict += Verdict(outcomes=run.outcomes())
            continue
        programs = {tool_plan.program for tool_plan in tool_plans if tool_plan.program}
        # A tool's plugins and stubs are installed beside it, which may be outside the tree.
        environments = sorted({program.parent.parent for program in programs})
        packages = [found for env in environments for found in dirs.site_packages(env)]
        consulted.update(programs, packages, *(tool_plan.configs for tool_plan in tool_plans))
        name = run.oracle.name
        tools[name] = digest(*map(run.key, tool_plans), *map(files.stamp, packages))
        fingerprints[name] = digest(ledger.session, content, tools[name])
        known = result_cache.get(fingerprints[name], context.env)
        if known is None:
            pending.append(run.oracle)
        else:
            verdict += Verdict(tuple(known))
    consulted |= context.files.paths_read()
    return _GatePlan(context, work, tools, fingerprints, verdict, pending, consulted)


def _run(plan: _GatePlan) -> Verdict:
    context, work = plan.context, plan.work

    def check(changes: list[Change], oracles: list[Oracle]) -> Verdict:
        changes = moves.follow_moves(changes)
        verdict = run_oracles(changes, context, Tempo.STOP, oracles, work.unread)
        return run_fallbacks(verdict, changes, context, enabled_oracles(context, Tempo.STOP))

    def reporting(verdict: Verdict) -> list[Oracle]:
        names = {finding.oracle for finding in verdict.findings}
        return [oracle for oracle in plan.pending if oracle.name in names]

    # For a file that others changed too, compare only texts that really existed: take all its new
    # findings, and subtract those that are new since the agent's last edit.
    written = {change.path: change for change in work.changes}
    written |= {path: Change.between(c.first, c.after) for path, c in work.shared.items()}
    verdict = check(list((written | work.restored).values()), plan.pending)

    # The debt in a restored file is old, while what it breaks elsewhere is new.
    if any(finding.path in work.restored for finding in verdict.findings):
        own = check(list(written.values()), reporting(verdict)).findings
        kept = [finding for finding in verdict.findings if finding.path not in work.restored]
        kept += [finding for finding in own if finding.path in work.restored]
        verdict = replace(verdict, findings=tuple(kept))
    if work.shared and verdict.findings:
        by_others = [Change.between(c.before, c.after) for c in work.shared.values()]
        theirs = set(check(by_others, reporting(verdict)).findings)
        agents = tuple(finding for finding in verdict.findings if finding not in theirs)
        verdict = replace(verdict, findings=agents)
    return verdict


def _cache_results(plan: _GatePlan, verdict: Verdict) -> None:
    for oracle in plan.pending:
        if oracle.name not in verdict.incomplete_oracles:
            findings = (finding for finding in verdict.findings if finding.oracle == oracle.name)
            result_cache.put(plan.fingerprints[oracle.name], findings, plan.context.env)
