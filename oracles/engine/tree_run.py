"""Works out which packages some changes lead a `TreeOracle` to."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from oracles.checks import dependencies
from oracles.checks.base import TreeOracle
from oracles.checks.tools import Plan
from oracles.core.change import Change, paths_of
from oracles.core.finding import Tempo
from oracles.engine import mentions
from oracles.engine.oracle_run import Run


@dataclass(frozen=True, eq=False)
class TreeRun(Run[TreeOracle]):
    changes: Sequence[Change] = ()

    def plan(self, path: str) -> Plan | None:
        """Return a plan that a change to `path` bears on, even one that the change has ended."""
        plan = self.own_plan(path)
        if plan or self.tempo is not Tempo.STOP:
            return plan
        plans = map(self.own_plan, self._readers.get(path, ()))
        return next(filter(None, plans), None) or self.before.plan(path)

    def own_plan(self, path: str) -> Plan | None:
        return super().plan(path)

    def paths_by_plan(self) -> dict[Plan, list[str]]:
        """Group the changed files, and the sources that read them, by the plan that checks them."""
        paths = paths_of(self.changes)
        if self.tempo is Tempo.STOP:
            paths += [reader for readers in self._readers.values() for reader in readers]
        by_plan: defaultdict[Plan, list[str]] = defaultdict(list)
        for path in dict.fromkeys(paths):
            if plan := self.own_plan(path):
                by_plan[plan].append(path)
        return by_plan

    @cached_property
    def before(self) -> Run[TreeOracle]:
        return self.as_before(self.changes)

    @cached_property
    def _readers(self) -> dict[str, list[str]]:
        """Map each changed manifest or input to the sources that depend on it."""
        oracle, context = self.oracle, self.context
        if context.from_scratch:
            return {}
        inputs = [
            path
            for path in paths_of(self.changes)
            if path.endswith(oracle.embeds)
            and not (path.endswith(oracle.sources) and self.own_plan(path))
        ]
        readers = mentions.of_files(inputs, oracle.sources, context)
        for upgrade in dependencies.upgrades(self.changes, context):
            if oracle.reads_packages and not upgrade.keeps_versions:
                importers = mentions.importers(upgrade, context)
                readers[upgrade.manifest] = readers.get(upgrade.manifest, []) + importers
        return readers
