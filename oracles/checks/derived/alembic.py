"""Finds a fork in Alembic's history by reading the revision files, without running them."""

import ast
import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from oracles.checks import graph
from oracles.checks.base import Tree, TreeOracle
from oracles.checks.context import RunContext
from oracles.checks.derived import forks
from oracles.checks.tools import Plan
from oracles.checks.workspace import Workspace
from oracles.core.errors import UnsupportedError
from oracles.core.finding import Finding
from oracles.system import files

_NAME = "alembic"
_MARK = "\ndown_revision"
_VARIABLES = ("revision", "down_revision", "branch_labels", "depends_on")


@dataclass(frozen=True)
class _Revision:
    parents: tuple[str, ...]
    labels: tuple[str, ...]
    needs: tuple[str, ...]
    folder: str
    """The top folder of revisions that holds it. Each database may have its own."""


def _plan(path: str, workspace: Workspace) -> Plan | None:
    if not path.endswith(".py"):
        return None
    marker = workspace.nearest(path, "script.py.mako", "env.py")
    if marker is None or marker.parent == (workspace.root / path).parent:
        return None
    top = (workspace.root / path).relative_to(marker.parent).parts[0]
    text = workspace.files.text(workspace.root / path)
    is_revision = "version" in top or _MARK in text
    return Plan(folder=marker.parent) if is_revision else None


def _inspect(tree: Tree, plan: Plan, context: RunContext) -> Iterator[Finding]:
    assert plan.folder
    revisions = dict(_revisions(plan.folder, tree))
    followed = {name for item in revisions.values() for name in (*item.parents, *item.needs)}
    parents = {name: item.parents for name, item in revisions.items()}
    # Branches with labels of their own are there on purpose.
    branches: defaultdict[tuple[str, frozenset[str]], list[str]] = defaultdict(list)
    for head in sorted(revisions.keys() - followed):
        history = graph.reach([head], parents).intersection(revisions)
        labels = frozenset(label for name in history for label in revisions[name].labels)
        branches[revisions[head].folder, labels].append(head)
    for (folder, _), heads in branches.items():
        yield from forks.findings(_NAME, folder, heads, "alembic merge heads")


def _revisions(folder: Path, tree: Tree) -> Iterator[tuple[str, _Revision]]:
    for file in sorted(folder.glob("*/**/*.py")):
        text = files.text_or_empty(file)
        if _MARK not in text:
            continue
        try:
            values = _variables(text)
        except (SyntaxError, ValueError, TypeError, RecursionError) as error:
            path = file.relative_to(tree.root)
            raise UnsupportedError(f"the revision in {path} cannot be read") from error
        top = os.path.relpath(folder / file.relative_to(folder).parts[0], tree.root)
        names, parents, labels, needs = (values.get(name, ()) for name in _VARIABLES)
        for name in names:
            yield name, _Revision(parents, labels, needs, top)


def _variables(text: str) -> dict[str, tuple[str, ...]]:
    values = {}
    for statement in ast.parse(text).body:
        match statement:
            case (
                ast.Assign(targets=[ast.Name(id=name)], value=node)
                | ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as node)
            ) if name in _VARIABLES:
                value = ast.literal_eval(node)
                values[name] = (value,) if isinstance(value, str) else tuple(value or ())
    return values


ORACLE = TreeOracle(
    name=_NAME,
    plan=_plan,
    inspect=_inspect,
    summarise=forks.summarise,
    reads_packages=False,
    config_keys={},
)
