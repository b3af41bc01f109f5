"""Test a rule against its examples, and check what `ast-grep test` does not."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from oracles.authoring import rule_folders, template
from oracles.authoring.listing import Entry, Inventory
from oracles.checks.context import RunContext
from oracles.checks.rules import scope, temp_project
from oracles.checks.rules.discover import Origin, Rule
from oracles.checks.rules.examples import TEST, failed_cases, test_project
from oracles.checks.rules.prefilter import language_of
from oracles.checks.rules.rule_files import listed, shown
from oracles.checks.workspace import Workspace
from oracles.core.tables import table

_OTHER_DIALECT = {"typescript": (".ts", "tsx", ".tsx"), "tsx": (".tsx", "typescript", ".ts")}
"""A language's suffix, then the language and the suffix that it leaves out."""


@dataclass(frozen=True)
class Result:
    entry: Entry
    failures: tuple[str, ...]
    remarks: tuple[str, ...]
    """Warnings that do not fail the test."""


def examine(entry: Entry, inventory: Inventory, context: RunContext) -> Result:
    rule = entry.rule
    defects = [defect.text for defect in inventory.defects if defect.id == rule.id]
    if error := load_error(entry, context):
        return Result(entry, (*defects, error), ())
    overrides = any(other.overridden_by == rule for other in inventory.entries)
    if overrides and rule.severity == "off" and not entry.examples:
        return Result(entry, tuple(defects), ("it only switches off another rule of this id",))
    failures = [*defects, *_gaps(entry, inventory, context)]
    failures = failures or failed_cases(entry, context)
    if template.is_unwritten(str(rule.fields.get("note"))):
        failures.append(f"{shown(rule.file, context)}: write its `note`, which is the remedy")
    remarks = [*_remarks(rule, inventory.project_files, context), *_other_dialect(entry, inventory)]
    return Result(entry, tuple(failures), tuple(remarks))


def record_snapshot(entry: Entry, context: RunContext) -> Path | None:
    """Write the rule's snapshot if it has none, and return its path.

    Plain `ast-grep test` fails without one, and only a finished rule can produce it.
    Only rules like those of `rule new` get one, since other authors may not want snapshots.
    """
    rule = entry.rule
    is_from_template = rule.base == context.root and template.is_postmortem(rule)
    if rule.origin is Origin.BUNDLED or not is_from_template or not entry.examples:
        return None
    path = entry.examples[0].folder.snapshots / f"{rule.id}-snapshot.yml"
    if not template.ID.fullmatch(rule.id) or os.path.lexists(path):
        return None
    with test_project(entry, context) as plan:
        assert plan.folder
        context.run(plan, *TEST, "--update-all", temp_project.CONFIG_OPTION).expect()
        snapshots = plan.folder.parent.glob("examples/*/*.yml")
        text = "".join(file.read_text("utf-8") for file in snapshots)
    rule_folders.create({path: text})
    return path


def _gaps(entry: Entry, inventory: Inventory, workspace: Workspace) -> Iterator[str]:
    rule = entry.rule
    if template.is_unfinished(rule):
        yield f"{shown(rule.file, workspace)}: the rule is unfinished; write its `rule:`"
    if not entry.examples:
        folder = rule_folders.home(workspace, personal=rule.origin is Origin.PERSONAL).examples.path
        yield (
            f"{shown(rule.file, workspace)}: it has no examples; add a file with its `id`, `valid` "
            f"and `invalid` to {shown(folder, workspace)}"
        )
        yield from (f"they may be in {defect}" for defect in inventory.unreadable)
        return
    documents = [examples.document for examples in entry.examples]
    for key in ("valid", "invalid"):
        cases = [str(case) for document in documents for case in listed(document.fields.get(key))]
        if not any(case.strip() and not template.is_placeholder(case) for case in cases):
            name = shown(documents[0].file, workspace)
            yield f"{name}: it needs an example listed under `{key}`"


def _remarks(rule: Rule, paths: Sequence[str], workspace: Workspace) -> Iterator[str]:
    if rule.severity == "off":
        yield "its severity is `off`, so it never fires"
    for glob, matches in scope.by_glob(rule, "files", paths, workspace).items():
        if not matches:
            yield f"`{glob}` under `files` matches no file in the project"


def _other_dialect(entry: Entry, inventory: Inventory) -> Iterator[str]:
    """Point out that TypeScript and TSX are two languages to ast-grep, unless both are covered."""
    rule = entry.rule
    language = language_of(rule.fields)
    if language not in _OTHER_DIALECT:
        return
    own_suffix, other, suffix = _OTHER_DIALECT[language]
    remapped = table(entry.catalogue.languages, "languageGlobs").values()
    if any(str(glob).endswith(suffix) for globs in remapped for glob in globs):
        return
    if rule.files and all(glob.endswith(own_suffix) for glob in rule.files):
        return
    twins = (twin.rule for twin in inventory.in_force if language_of(twin.rule.fields) == other)
    if not any(twin.fields.get("rule") == rule.fields.get("rule") for twin in twins):
        yield f"it does not cover {suffix} files; copy it with a new id and `language: {other}`"


def load_error(entry: Entry, context: RunContext) -> str | None:
    """Return why ast-grep cannot load the rule, or `None` if it can."""
    with test_project(entry, context) as plan:
        # A rule that is off would not have its globs compiled.
        completed = context.run(
            plan, "scan", f"--warning={entry.rule.id}", temp_project.CONFIG_OPTION
        )
    return temp_project.broken(entry.rule, completed, context) if completed.status else None
