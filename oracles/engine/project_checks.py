"""Runs a `TreeOracle` on the tree after and before some changes, and keeps the new findings."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from oracles.checks.base import Problem, Tree, TreeOracle
from oracles.checks.tools import Plan
from oracles.core import globs, new_findings
from oracles.core.change import Change, Source, paths_of
from oracles.core.errors import CrashError, OraclesError, OutOfTimeError
from oracles.core.finding import Finding, Status
from oracles.core.span import Span
from oracles.engine import exclusions
from oracles.engine.oracle_run import Run, mask_finding
from oracles.git import baseline_tree
from oracles.leaks.mask import mask
from oracles.state import prune, result_cache
from oracles.state.cache import digest
from oracles.system import dirs, files, locks, threads

_Found = dict[Source, list[Finding]]


def check(changes: Sequence[Change], run: Run[TreeOracle]) -> list[Finding]:
    by_plan: defaultdict[Plan, list[str]] = defaultdict(list)
    for path in paths_of(changes):
        if plan := run.plan(path):
            by_plan[plan].append(path)
    jobs = [_Job(run, plan, tuple(paths), changes) for plan, paths in by_plan.items()]
    results = threads.map_parallel(_Job.check, jobs)
    # Two packages may both report a file that they share.
    return list(dict.fromkeys(finding for findings in results for finding in findings))


@dataclass(frozen=True)
class _Job:
    """One oracle on one package."""

    run: Run[TreeOracle]
    plan: Plan
    paths: tuple[str, ...]
    changes: Sequence[Change]

    def check(self) -> list[Finding]:
        context = self.run.context
        slots = [f"slow-{number}" for number in range(context.settings.slow_oracles)]
        with self.run.noting_errors(), locks.acquire_any(slots, context.env, context.deadline):
            try:
                with self._tree("after", context.overlay) as (tree, _):
                    after = _by_source(self._inspect(replace(tree, changes=self.changes)), tree)
            except CrashError as crash:
                return [self._blame(crash)]
            new = self._new(after) if after else []
            return self.run.oracle.summarise(self._in_scope(new), tree)
        return []

    def _new(self, after: _Found) -> list[Finding]:
        if self.run.context.from_scratch:
            wanted = {"", *paths_of(self.changes)}
            return [item for source in after if source.path in wanted for item in after[source]]
        try:
            before = self._before() or {}
        except OraclesError as error:
            if isinstance(error, OutOfTimeError) and not self.run.context.deadline.remaining:
                raise
            return self._guess(after, f"it did not run on the code as it was before ({error})")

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

    def _blame(self, crash: CrashError) -> Finding:
        """Turn a crash into a finding if the tool worked before the change. Else re-raise it."""
        try:
            worked = not self.run.context.from_scratch and self._before() is not None
        except OraclesError:
            worked = False
        if not worked:
            raise crash
        self.run.note(Status.RAN)
        name = self.run.oracle.name
        message = f"{name} worked before this change, but now {mask(str(crash))}"
        remedy = "Look for what breaks it in this change, such as an import that it has to load."
        return Finding(name, "crash", self.paths[0], Span.at(1), message, remedy)

    def _before(self) -> _Found | None:
        """Return the findings with the changes undone, or `None` if the package is new."""
        context = self.run.context
        undone = {change.path: None for change in self.changes if change.after}
        restored = {change.before.path: change.before for change in self.changes if change.before}
        with self._tree("before", {**context.overlay, **undone, **restored}) as (tree, state):
            if not tree.locate(self.plan.folder or context.root).is_dir():
                return None
            key = digest(state, self.run.key(self.plan), *self.paths)
            findings = result_cache.get(key, context.env)
            if findings is None:
                findings = self._inspect(tree)
                result_cache.put(key, findings, context.env)
            return _by_source(findings, tree)

    @contextmanager
    def _tree(
        self, side: str, overrides: Mapping[str, Source | None]
    ) -> Iterator[tuple[Tree, str]]:
        """Yield the work tree, or a copy with `overrides` applied and a hash of its content."""
        context = self.run.context
        try:
            home = prune.tree_folder(context.root, context.env)
            name = f"{side if overrides else 'live'}-{digest(self.run.oracle.name)[:12]}"
            cache = dirs.private(home / name)
        except OSError as error:
            raise OraclesError(f"{error.filename} cannot be used: {error.strerror}") from error
        if not overrides:
            yield Tree(context.root, context.root, cache, self.paths), ""
            return
        copy, deadline = home / side, context.deadline
        synced = baseline_tree.synced(context.root, copy, overrides, context.git, deadline)
        with (
            locks.acquire_any([f"{side}-{home.name}"], context.env, deadline),
            synced as (state, lacks),
        ):
            # Only a finding leads to the "before" tree, so a clean run stays quiet.
            if lacks and side == "before":
                doubt = "findings may be wrongly called new or old"
                self.run.note(Status.SKIPPED, f"{doubt}: the copy to compare with lacks {lacks}")
            yield Tree(copy, context.root, cache, self.paths, overrides), state

    def _inspect(self, tree: Tree) -> list[Finding]:
        plan = replace(self.plan, folder=tree.locate(self.plan.folder or tree.live))
        findings = []
        inspect = self.run.oracle.inspect
        for item in self.run.call(lambda context: list(inspect(tree, plan, context)), plan):
            if isinstance(item, Problem):
                self.run.note(item.status, item.reason)
            elif item.rule not in self.run.settings.ignore:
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
