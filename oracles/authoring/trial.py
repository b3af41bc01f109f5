"""Puts one rule to ast-grep: whether it compiles, and what it makes of its examples."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from oracles.authoring.listing import Entry
from oracles.checks.project import Plan, Project
from oracles.checks.rules import temp_project
from oracles.checks.rules.rule_files import shown
from oracles.system.process import Completed

_TEST = ("test", "--test-dir=../examples", "--include-off", "--color=never")
_FAILED_CASE = re.compile(r"^\[(?:Noisy|Missing|Error)\].*?(?=^\S|\Z)", re.MULTILINE | re.DOTALL)


def breakage(entry: Entry, project: Project) -> str | None:
    """Why ast-grep cannot load the rule, or `None` if it can."""
    with _bench(entry, project) as tree:
        # A rule that is off would not have its globs compiled.
        completed = _run(entry, tree, project, "scan", f"--warning={entry.rule.id}")
    return temp_project.broken(entry.rule, completed, project) if completed.status else None


def failed_cases(entry: Entry, project: Project) -> list[str]:
    """In ast-grep's words: each valid example that is flagged, and each invalid one that is not."""
    with _bench(entry, project) as tree:
        completed = _run(entry, tree, project, *_TEST, "--skip-snapshot-tests")
    if not completed.status:
        return []
    cases = [
        re.sub(r":\n\n", ":\n", case, count=1) for case in _FAILED_CASE.findall(completed.text)
    ]
    files = ", ".join(dict.fromkeys(shown(each.document.file, project) for each in entry.examples))
    unread = f"{files}: ast-grep cannot run these examples: {temp_project.cause(completed)}"
    return [case.rstrip() for case in cases] or [unread]


def snapshot(entry: Entry, project: Project) -> str:
    """ast-grep's record of what the rule flags in each invalid example."""
    with _bench(entry, project) as tree:
        _run(entry, tree, project, *_TEST, "--update-all").expect()
        return "".join(file.read_text("utf-8") for file in tree.parent.glob("examples/*/*.yml"))


@contextmanager
def _bench(entry: Entry, project: Project) -> Iterator[Path]:
    with temp_project.laid_out(entry.setting, project) as tree:
        for number, examples in enumerate(entry.examples):
            temp_project.write(tree.parent / f"examples/{number}.yml", examples.document.text)
        yield tree


def _run(entry: Entry, tree: Path, project: Project, *arguments: str) -> Completed:
    near = str(entry.rule.base.relative_to(project.root) / entry.rule.file.name)
    return project.run(
        Plan(temp_project.program(near, project), folder=tree),
        *arguments,
        temp_project.CONFIG_OPTION,
    )
