"""List a project's rules and their examples, across all of its sgconfig.yml files."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from oracles.authoring import rule_folders
from oracles.checks.context import RunContext
from oracles.checks.rules import discover
from oracles.checks.rules.discover import Catalogue, Origin, Rule
from oracles.checks.rules.examples import Examples, RuleTest, examples_by_origin
from oracles.checks.rules.rule_files import Defect, Reader
from oracles.config.schema import suggestion
from oracles.core.errors import OraclesError
from oracles.engine import exclusions, selections


@dataclass(frozen=True)
class Entry(RuleTest):
    overridden_by: Rule | None = None


@dataclass(frozen=True)
class Inventory:
    entries: tuple[Entry, ...]
    defects: tuple[Defect, ...]
    project_files: tuple[str, ...]

    @property
    def in_force(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.overridden_by is None]

    @property
    def unreadable(self) -> list[str]:
        return [defect.text for defect in self.defects if defect.id is None]

    @property
    def strays(self) -> list[str]:
        """Return the defects that belong to no known rule."""
        ids = {entry.rule.id for entry in self.entries}
        return [defect.text for defect in self.defects if defect.id not in ids]

    def named(self, rule_id: str) -> list[Entry]:
        """Return the active rules with this id. Packages with their own configs may share one."""
        found = [entry for entry in self.in_force if entry.rule.id == rule_id]
        if not found:
            ids = (entry.rule.id for entry in self.entries)
            hint = suggestion(rule_id, ids) or "; `oracles rule list` shows those that there are"
            raise OraclesError("\n".join([f'there is no rule "{rule_id}"{hint}', *self.unreadable]))
        return found


def take(context: RunContext) -> Inventory:
    paths = selections.all_paths(context)
    reader = Reader(context)
    entries: dict[tuple[Path, str], Entry] = {}
    examples: list[Examples] = []
    for sgconfig in _configs(paths, context):
        catalogue = discover.load(sgconfig, context)
        reader.defects.extend(catalogue.defects)
        by_origin = examples_by_origin(sgconfig, reader)
        examples += chain.from_iterable(by_origin.values())
        for entry in _entries(catalogue, by_origin, reader):
            # The root's config comes first, so its view of a rule is the one shown.
            entries.setdefault((entry.rule.file, entry.rule.id), entry)

    ids = {rule_id for _, rule_id in entries}
    for orphan in [test.document for test in examples if test.document.id not in ids]:
        problem = f"these examples are for `{orphan.id}`, but no rule has that id"
        reader.report(orphan.file, problem, orphan.id)
    ordered = sorted(entries.values(), key=lambda entry: entry.rule.id)
    return Inventory(tuple(ordered), tuple(dict.fromkeys(reader.defects)), tuple(paths))


def _configs(paths: Sequence[str], context: RunContext) -> list[Path | None]:
    configs = [path for path in paths if os.path.basename(path) in discover.CONFIG_NAMES]
    wanted = sorted(set(configs) - exclusions.unlinted(configs, [], context))
    folders = [context.root, *((context.root / path).parent for path in wanted)]
    return [rule_folders.config_in(folder) for folder in dict.fromkeys(folders)]


def _entries(
    catalogue: Catalogue, by_origin: dict[Origin, list[Examples]], reader: Reader
) -> Iterable[Entry]:
    winners = {rule.id: rule for rule in catalogue.rules}
    for rule in (*catalogue.overridden, *catalogue.rules):
        winner = winners[rule.id]
        if winner is not rule and winner.origin is rule.origin is Origin.PROJECT:
            reader.report(winner.file, discover.duplicate(winner, rule, reader.workspace), rule.id)
        entry = Entry.of(rule, catalogue, by_origin)
        yield entry if winner is rule else replace(entry, overridden_by=winner)
