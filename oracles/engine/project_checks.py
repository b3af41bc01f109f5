"""Runs a `TreeOracle` on the tree after and before some changes, and keeps the new findings."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace

from oracles.checks import dependencies
from oracles.checks.base import Problem, Tree, TreeOracle, Uncompiled
from oracles.checks.tools import Plan
from oracles.core import globs, new_findings
from oracles.core.change import Change, Source, paths_of
from oracles.core.errors import OraclesError, OutOfTimeError
from oracles.core.finding import Finding, Status
from oracles.engine import exclusions, trees, uncompiled
from oracles.engine.oracle_run import Run, mask_finding
from oracles.engine.tree_run import TreeRun
from oracles.state import result_cache
from oracles.state.cache import digest
from oracles.system import files, threads

_Found = dict[Source, list[Finding]]


def check(run: TreeRun) -> list[Finding]:
    by_plan = run.paths_by_plan()
    jobs = [_Job(run, plan, tuple(paths), run.changes) for plan, paths in by_plan.items()]
    results = threads.map_parallel(_Job.check, jobs)
    # Two packages may both report a file that they share.
    return list(dict.fromkeys(finding for findings in results for finding in findings))


def ran_before(
    earlier: Run[TreeOracle], plan: Plan, paths: tuple[str, ...], changes: Sequence[Change]
) -> bool:
    """Return whether the package existed before the changes. Raise if the tool fails on it."""
    return _Job(earlier, plan, paths, changes).before(is_trial=True) is not None


@dataclass(frozen=True)
class _Job:
    """One oracle on one package."""

    run: Run[TreeOracle]
    plan: Plan
    paths: tuple[str, ...]
    changes: Sequence[Change]
    is_retry: bool = False
    _left_out: list[Uncompiled] = field(default_factory=list, init=False)

    def check(self) -> list[Finding]:
        with self.run.noting_errors(), trees.slot(self.run):
            with (
                trees.after(self.run, self.paths) as (tree, _),
                self.run.keeping_failures(self.paths, self.plan),
            ):
                opener = None if self.run.context.from_scratch else self._open_before
                tree = replace(tree, changes=self.changes, open_before=opener)
                found = self._inspect(tree)
                after = _by_source(found, tree)
            new = self._new(after) if found and not self.run.oracle.compares else found
            if self._left_out:
                new += uncompiled.check(self._left_out, self._retry, self.changes, self.run)
            return self.run.oracle.summarise(self._in_scope(new), tree)
        return []

    def _retry(self, plan: Plan) -> uncompiled.Result:
        """Check again under another plan. Raise unless that build is one that the project has."""
        # With a run of its own, its failures are neither blamed on the change nor reported twice.
        run = Run(self.run.oracle, self.run.context, self.run.tempo)
        plan = replace(self.plan, args=plan.args, env=plan.env)
        job = _Job(run, plan, self.paths, self.changes, is_retry=True)
        with trees.after(run, self.paths) as (tree, _):
            after = _by_source(job._inspect(replace(tree, changes=self.changes)), tree)
        new = job._new(after) if after else []
        errors = _parse_errors(after)
        if errors and (job._failed_before() or any(error not in new for error in errors)):
            raise OraclesError(f"{errors[0].path}: {errors[0].message}")
        return new, job._left_out

    def _failed_before(self) -> bool:
        with suppress(OraclesError):
            return not self.run.context.from_scratch and bool(_parse_errors(self.before() or {}))
        return False  # The feature or the package may be new.

    @contextmanager
    def _open_before(self) -> Iterator[Tree]:
        with trees.before(self.run, self.paths, self.changes) as (tree, _):
            yield tree

    def _new(self, after: _Found) -> list[Finding]:
        if self.run.context.from_scratch:
            wanted = {"", *paths_of(self.changes)}
            return [item for source in after if source.path in wanted for item in after[source]]
        upgrades = dependencies.upgrades(self.changes, self.run.context)
        upgrades = upgrades if self.run.oracle.reads_packages else []
        try:
            before = self.before() or {}
        except OraclesError as error:
            if isinstance(error, OutOfTimeError) and not self.run.context.deadline.remaining:
                raise
            new = self._guess(after, f"it did not run on the code as it was before ({error})")
            return new + self._from_upgrades(upgrades, after, set(new))
        new = self._compare(before, after)
        linked = [upgrade for upgrade in upgrades if not upgrade.keeps_versions]
        return new + self._from_upgrades(linked, after, set(new))

    def _compare(self, before: _Found, after: _Found) -> list[Finding]:
        new = new_findings.new_in_tree(self._sides(before, after), before, after)
        errors, old_errors = _parse_errors(after), _parse_errors(before)
        # Fixing one crate can reveal an old error in the next, which leaves the count the same.
        fixed = {error.path for error in old_errors} - {error.path for error in errors}
        if fixed or len(errors) < len(old_errors):
            guessed = set(self._guess(after, f"it could not see past {old_errors[0].path} before"))
            return [finding for finding in new if finding in guessed]
        if old := [error for error in errors if error not in new]:
            where = f"{old[0].path}:{old[0].span.line}"
            reason = f"it stopped at an existing error in {where}; fix that to get its checks back"
            self.run.note(Status.SKIPPED, reason)
        return new

    def _guess(self, after: _Found, why: str) -> list[Finding]:
        """Treat the findings on changed lines as new, when there is no baseline to compare with."""
        self.run.note(Status.SKIPPED, f"only changed lines were checked, as {why}")
        return new_findings.on_touched_lines(self._sides({}, after), after)

    def _from_upgrades(
        self, upgrades: list[dependencies.Upgrade], after: _Found, new: set[Finding]
    ) -> list[Finding]:
        """Return the findings that look old only because the earlier packages are gone."""
        oracle = self.run.oracle
        found: list[Finding] = []
        for upgrade in upgrades:
            is_own_tool = (oracle.package or oracle.name) in upgrade.packages
            doubtful = False
            for source, findings in after.items():
                old = [finding for finding in findings if finding not in new]
                blamed = upgrade.blame(old, source)
                new = new | blamed.keys()
                found += blamed.values()
                if len(blamed) < len(old):
                    doubtful |= is_own_tool or not source.path or upgrade.imported_by(source)
            if doubtful:
                reason = f"the packages that {upgrade.manifest} had before are not installed"
                self.run.note(Status.SKIPPED, f"some findings may be wrongly called old: {reason}")
        return found

    def before(self, *, is_trial: bool = False) -> _Found | None:
        """Return the findings with the changes undone, or `None` if the package is new."""
        context = self.run.context
        upgrades = dependencies.upgrades(self.changes, context)
        stale = frozenset(name for upgrade in upgrades for name in upgrade.packages)
        with trees.before(self.run, self.paths, self.changes) as (tree, state):
            if not tree.locate(self.plan.folder or context.root).is_dir():
                return None
            key = digest(state, self.run.key(self.plan), str(is_trial), *self.paths)
            findings = result_cache.get(key, context.env)
            if findings is None:
                findings = self._inspect(replace(tree, is_trial=is_trial, stale_packages=stale))
                result_cache.put(key, findings, context.env)
            return _by_source(findings, tree)

    def _inspect(self, tree: Tree) -> list[Finding]:
        plan = replace(self.plan, folder=tree.locate(self.plan.folder or tree.live))
        tree = replace(tree, is_retry=self.is_retry)
        findings = []
        inspect = self.run.oracle.inspect
        for item in self.run.call(lambda context: list(inspect(tree, plan, context)), plan):
            if isinstance(item, Problem):
                self.run.note_problem(item)
            elif isinstance(item, Uncompiled):
                self._left_out.append(item)
            elif item.rule not in self.run.settings.ignore:
                item = self.run.as_judged(item, plan)
                message = item.message.replace(f"{tree.root}/", "").replace(str(tree.root), ".")
                findings.append(replace(item, message=message, min_tempo=self.run.oracle.tempo))
        found = _by_source(findings, tree)
        return [mask_finding(finding, source) for source in found for finding in found[source]]

    def _sides(self, before: _Found, after: _Found) -> list[Change]:
        """Return the changes, plus a `Change` for each other file that has findings."""
        old, new = ({source.path: source for source in found} for found in (before, after))
        sides = [
            Change.between(
                change.before and old.get(change.before.path, change.before),
                change.after and new.get(change.after.path, change.after),
            )
            for change in self.changes
        ]
        for path in sorted((old.keys() | new.keys()) - set(paths_of(self.changes))):
            sides.append(Change.between(old.get(path) or new[path], new.get(path) or old[path]))
        return sides

    def _in_scope(self, findings: list[Finding]) -> list[Finding]:
        paths = list({finding.path for finding in findings if finding.path})
        excluded = exclusions.unlinted(paths, self.changes, self.run.context)
        excluded |= {path for path in paths if globs.matches(path, self.run.settings.exclude)}
        return [finding for finding in findings if finding.path not in excluded]


def _by_source(findings: Sequence[Finding], tree: Tree) -> _Found:
    by_path: defaultdict[str, list[Finding]] = defaultdict(list)
    for finding in findings:
        by_path[finding.path].append(finding)
    return {Source(path, files.text_or_empty(tree.root / path)): by_path[path] for path in by_path}


def _parse_errors(found: _Found) -> list[Finding]:
    return [finding for group in found.values() for finding in group if finding.is_parse_error]
