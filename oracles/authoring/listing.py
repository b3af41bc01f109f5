"""Every rule that a project has, under all of its sgconfig.yml files, with its examples."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from oracles.authoring import rule_folders
from oracles.authoring.rule_folders import ExamplesFolder
from oracles.checks.context import RunContext
from oracles.checks.rules import discover
from oracles.checks.rules.discover import Catalogue, Origin, Rule
from oracles.checks.rules.rule_files import Defect, Document, Reader
from oracles.config.schema import suggestion
from oracles.core.errors import OraclesError
from oracles.engine import exclusions, git_range
from oracles.system import dirs


@dataclass(frozen=True)
class Examples:
    document: Document
    folder: ExamplesFolder


@dataclass(frozen=True)
class Entry:
    rule: Rule
    setting: Catalogue
    """This rule alone, with the utilities and languages that it runs under."""
    examples: tuple[Examples, ...]
    overridden_by: Rule | None


@dataclass(frozen=True)
class Inventory:
    entries: tuple[Entry, ...]
    defects: tuple[Defect, ...]
    paths: tuple[str, ...]
    """The project's files."""

    @property
    def in_force(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.overridden_by is None]

    @property
    def unreadable(self) -> list[str]:
        return [defect.text for defect in self.defects if defect.id is None]

    @property
    def strays(self) -> list[str]:
        """The defects that concern no rule in force."""
        ids = {entry.rule.id for entry in self.entries}
        return [defect.text for defect in self.defects if defect.id not in ids]

    def named(self, rule_id: str) -> list[Entry]:
        """More than one if packages with configs of their own use the same id."""
        found = [entry for entry in self.in_force if entry.rule.id == rule_id]
        if not found:
            ids = (entry.rule.id for entry in self.entries)
            hint = suggestion(rule_id, ids) or "; `oracles rule list` shows those that there are"
            raise OraclesError("\n".join([f'there is no rule "{rule_id}"{hint}', *self.unreadable]))
        return found


def take(context: RunContext) -> Inventory:
    paths = git_range.all_paths(context)
    reader = Reader(context)
    entries: dict[tuple[Path, str], Entry] = {}
    examples: list[Examples] = []
    for sgconfig in _configs(paths, context):
        known = discover.load(sgconfig, context)
        reader.defects.extend(known.defects)
        shelves = _shelves(sgconfig, reader)
        examples += (each for shelf in shelves.values() for each in shelf)
        for entry in _entries(known, shelves, reader):
            # The root comes first, and what holds there is what is shown.
            entries.setdefault((entry.rule.file, entry.rule.id), entry)

    ids = {rule_id for _, rule_id in entries}
    for orphan in (each.document for each in examples if each.document.id not in ids):
        problem = f"these examples are for `{orphan.id}`, but no rule has that id"
        reader.report(orphan.file, problem, orphan.id)
    ordered = sorted(entries.values(), key=lambda entry: entry.rule.id)
    return Inventory(tuple(ordered), tuple(dict.fromkeys(reader.defects)), tuple(paths))


def _configs(paths: Sequence[str], context: RunContext) -> list[Path | None]:
    named = [path for path in paths if os.path.basename(path) in discover.CONFIG_NAMES]
    wanted = sorted(set(named) - exclusions.unlinted(named, [], context))
    places = [context.root, *((context.root / path).parent for path in wanted)]
    return [rule_folders.config_in(folder) for folder in dict.fromkeys(places)]


def _shelves(sgconfig: Path | None, reader: Reader) -> dict[Origin, list[Examples]]:
    """A rule is tested by the examples of its own origin, not by those of one that it overrides."""
    context = reader.workspace
    own = [ExamplesFolder.under(context.root / discover.OWN_FOLDER)]
    if sgconfig:
        own = rule_folders.configured_examples(reader.config(sgconfig), sgconfig.parent) + own
    beside = [ExamplesFolder.under(folder.parent) for folder in context.settings.rule_dirs]
    return {
        Origin.BUNDLED: _examples([ExamplesFolder.under(dirs.bundled("rules"))], reader),
        Origin.PERSONAL: _examples([ExamplesFolder.under(dirs.config(context.env))], reader),
        Origin.PROJECT: _examples(own, reader),
        Origin.ADDED: _examples(own + beside, reader),
    }


def _examples(places: Iterable[ExamplesFolder], reader: Reader) -> list[Examples]:
    places = list(places)
    snapshots = {place.snapshots for place in places}
    found: dict[tuple[Path, str], Examples] = {}
    for place in (place for place in places if place.path.is_dir()):
        for document in reader.documents([place.path], passing_over=snapshots):
            found.setdefault((document.file, document.text), Examples(document, place))
    return list(found.values())


def _entries(
    known: Catalogue, shelves: dict[Origin, list[Examples]], reader: Reader
) -> Iterable[Entry]:
    winners = {rule.id: rule for rule in known.rules}
    for rule in (*known.overridden, *known.rules):
        winner = winners[rule.id]
        if winner is not rule and winner.origin is rule.origin is Origin.PROJECT:
            reader.report(winner.file, discover.duplicate(winner, rule, reader.workspace), rule.id)
        examples = tuple(each for each in shelves[rule.origin] if each.document.id == rule.id)
        setting = replace(known, rules=(rule,))
        yield Entry(rule, setting, examples, None if winner is rule else winner)
