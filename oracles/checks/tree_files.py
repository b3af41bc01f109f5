"""Finding, reading and copying the files of a tree, for the tools that judge a whole one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from oracles.checks.project import Project
from oracles.checks.tree import Tree
from oracles.core import globs
from oracles.core.span import Place, column_in_characters
from oracles.git import baseline_tree
from oracles.state.cache import digest
from oracles.system import locks

_NOT_THE_PROJECT = {"node_modules", "vendor", "target", "dist", "testdata", "venv", "__pycache__"}


def named(tree: Tree, oracle: str, project: Project, *names: str) -> list[Path]:
    """The project's own files with one of `names`, but for those that `oracle` is to leave out."""
    paths: list[str] = []
    for parent, children, present in os.walk(tree.root):
        children[:] = sorted(
            child
            for child in set(children) - _NOT_THE_PROJECT
            if not child.startswith(".") and not os.path.exists(f"{parent}/{child}/.git")
        )
        paths += [os.path.relpath(f"{parent}/{n}", tree.root) for n in names if n in present]
    git, excluded = project.git, project.settings.of(oracle).exclude
    # A copy may lack an ignored folder, so what it holds must not count in the work tree.
    ignored = git.ignored(paths) if git and paths else set()
    return [tree.root / p for p in paths if p not in ignored and not globs.matches(p, excluded)]


def place(file: Path, line: int, column: int, encoding: str, project: Project) -> Place:
    """For a tool whose columns count the units of `encoding`."""
    lines = project.lines(file)
    return Place.at(max(1, line), column_in_characters(lines, line, column, encoding))


@contextmanager
def private_copy(tree: Tree, project: Project) -> Iterator[Tree]:
    """The same tree in a lasting folder that a tool may write in."""
    copy = tree.cache / "copy"
    with (
        locks.one_of([f"copy-{digest(str(copy))}"], project.env, project.deadline),
        baseline_tree.synced(tree.live, copy, tree.overrides, project.git, project.deadline),
    ):
        yield replace(tree, root=copy)
