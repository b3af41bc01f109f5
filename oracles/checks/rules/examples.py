"""Finds a rule's valid and invalid examples, and runs them with `ast-grep test`."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from oracles.checks.context import RunContext
from oracles.checks.rules import discover, temp_project
from oracles.checks.rules.discover import Catalogue, Origin, Rule
from oracles.checks.rules.rule_files import Document, Reader, listed, shown
from oracles.checks.tools import Plan
from oracles.system import dirs, temp_tree

TEST = ("test", "--test-dir=../examples", "--include-off", "--color=never")
_FAILED_CASE = re.compile(r"^\[(?:Noisy|Missing|Error)\].*?(?=^\S|\Z)", re.MULTILINE | re.DOTALL)
EXAMPLES_FOLDER = "rule-tests"
SNAPSHOTS_FOLDER = "__snapshots__"


@dataclass(frozen=True)
class ExamplesFolder:
    path: Path
    snapshots: Path

    @classmethod
    def under(cls, parent: Path) -> "ExamplesFolder":
        return cls(parent / EXAMPLES_FOLDER, parent / EXAMPLES_FOLDER / SNAPSHOTS_FOLDER)


@dataclass(frozen=True)
class Examples:
    document: Document
    folder: ExamplesFolder


@dataclass(frozen=True)
class RuleTest:
    """One rule, with all that is needed to test it."""

    rule: Rule
    catalogue: Catalogue
    """A catalogue of only this rule, with the utilities and languages that it needs."""
    examples: tuple[Examples, ...]

    @classmethod
    def of(
        cls, rule: Rule, catalogue: Catalogue, by_origin: Mapping[Origin, list[Examples]]
    ) -> Self:
        own = (test for test in by_origin[rule.origin] if test.document.id == rule.id)
        return cls(rule, replace(catalogue, rules=(rule,)), tuple(own))


def configured_examples(config: dict[str, Any], base: Path) -> list[ExamplesFolder]:
    found = []
    for entry in listed(config.get("testConfigs")):
        if isinstance(entry, dict) and entry.get("testDir"):
            path = base / str(entry["testDir"])
            snapshots = path / str(entry.get("snapshotDir") or SNAPSHOTS_FOLDER)
            found.append(ExamplesFolder(path, snapshots))
    return found


def examples_by_origin(sgconfig: Path | None, reader: Reader) -> dict[Origin, list[Examples]]:
    """Group examples by origin, so that a rule is not tested by those of one it overrides."""
    workspace = reader.workspace
    project = [ExamplesFolder.under(workspace.root / discover.OWN_FOLDER)]
    if sgconfig:
        config = reader.config(sgconfig)
        project = configured_examples(config, sgconfig.parent) + project
    added = [ExamplesFolder.under(folder.parent) for folder in workspace.settings.rule_dirs]
    return {
        Origin.BUNDLED: _examples([ExamplesFolder.under(dirs.bundled("rules"))], reader),
        Origin.PERSONAL: _examples([ExamplesFolder.under(dirs.config(workspace.env))], reader),
        Origin.PROJECT: _examples(project, reader),
        Origin.ADDED: _examples(project + added, reader),
    }


def _examples(folders: list[ExamplesFolder], reader: Reader) -> list[Examples]:
    snapshots = {folder.snapshots for folder in folders}
    found: dict[tuple[Path, str], Examples] = {}
    for folder in folders:
        if reader.has_folder(folder.path):
            for document in reader.documents([folder.path], passing_over=snapshots):
                found.setdefault((document.file, document.text), Examples(document, folder))
    return list(found.values())


def failed_cases(test: RuleTest, context: RunContext) -> list[str]:
    """Return ast-grep's report on each flagged valid example and each missed invalid one."""
    with test_project(test, context) as plan:
        completed = context.run(plan, *TEST, "--skip-snapshot-tests", temp_project.CONFIG_OPTION)
    if not completed.status:
        return []
    if cases := _FAILED_CASE.findall(completed.output_text):
        return [case.replace(":\n\n", ":\n", 1).rstrip() for case in cases]
    files = ", ".join(dict.fromkeys(shown(one.document.file, context) for one in test.examples))
    return [f"{files}: ast-grep cannot run these examples: {temp_project.cause(completed)}"]


@contextmanager
def test_project(test: RuleTest, context: RunContext) -> Iterator[Plan]:
    """Lay out the rule with its examples, and yield how to run ast-grep there."""
    near = str(test.rule.base.relative_to(context.root) / test.rule.file.name)
    with temp_project.laid_out(test.catalogue, context) as tree:
        for number, examples in enumerate(test.examples):
            temp_tree.write(tree.parent / f"examples/{number}.yml", examples.document.text)
        yield Plan(temp_project.program(near, context), folder=tree)
