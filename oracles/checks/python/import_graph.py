"""Lists the project's Python files and works out which import which."""

import os
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path, PurePosixPath

from oracles.checks.base import Tree
from oracles.checks.context import RunContext
from oracles.checks.python import import_statements
from oracles.core import languages
from oracles.system import files

_SKIPPED_FOLDERS = {"venv", "node_modules", "site-packages", "build", "__pycache__"}
"""Used where there is no git to say what is ignored."""


def in_tree(tree: Tree, context: RunContext) -> list[str]:
    """List the project's own Python files that exist in `tree`."""

    def existing() -> list[str]:
        listed = context.files.memo("python files", lambda: _list_files(context))
        paths = {*listed, *tree.touched, *context.overlay}
        python = (path for path in paths if path.endswith(languages.PYTHON))
        return sorted(path for path in python if os.path.isfile(f"{tree.root}/{path}"))

    return context.files.memo(("python files", tree.root, tree.touched), existing)


def imported(file: Path) -> set[str]:
    """Return the top-level names that a file imports."""
    found = import_statements.find(files.text_or_empty(file))
    return {item.package for item in found if item.package}


def names(path: PurePosixPath) -> set[str]:
    """Return the top-level names that could lead to `path`, from any import root."""
    return set(path.with_suffix("").parts)


def top_packages(paths: Collection[str]) -> dict[str, PurePosixPath]:
    """Map each file to its outermost package, or to itself if it is in none."""
    packages = {file.parent for file in map(PurePosixPath, paths) if file.stem == "__init__"}
    packages.discard(PurePosixPath())

    def top(file: PurePosixPath) -> PurePosixPath:
        return next((folder for folder in reversed(file.parents) if folder in packages), file)

    return {path: top(PurePosixPath(path)) for path in paths}


def affected(paths: Collection[str], tree: Tree) -> list[str]:
    """Keep the `paths` in a touched package or in one that imports it, however indirectly.

    Touched files count even if they are absent, so both trees give the same packages.
    """
    top = top_packages({*paths, *tree.touched})
    importers: defaultdict[str, set[PurePosixPath]] = defaultdict(set)
    for path in paths:
        above = PurePosixPath(path).parts[::-1]
        for item in import_statements.find(files.text_or_empty(tree.root / path)):
            # Without an `__init__.py`, only its relative imports tie a file to its folder.
            if item.level < len(above):
                importers[item.package or above[item.level]].add(top[path])
    reached = {top[path] for path in tree.touched if path.endswith(languages.PYTHON)}
    pending = list(reached)
    while pending:
        for name in names(pending.pop()):
            further = importers.pop(name, set()) - reached
            reached |= further
            pending += further
    return [path for path in paths if top[path] in reached]


def without_clashes(paths: Collection[str]) -> list[list[str]]:
    """Split `paths` so that no group has two modules of one name, such as two `conftest.py`."""
    by_folder: defaultdict[PurePosixPath, dict[str, str]] = defaultdict(dict)
    for path, top in top_packages(paths).items():
        by_folder[top.parent][path] = top.stem
    groups: list[dict[str, str]] = []
    # A folder stays together, as its files may import each other by their bare names.
    for modules in by_folder.values():
        for group in groups:
            if set(modules.values()).isdisjoint(group.values()):
                group.update(modules)
                break
        else:
            groups.append(modules)
    return [sorted(group) for group in groups]


def _list_files(context: RunContext) -> list[str]:
    if git := context.git:
        paths = git.list_files(*(f"*{suffix}" for suffix in languages.PYTHON))
        return [path for path in paths if "/site-packages/" not in path]
    paths = []
    for parent, children, filenames in os.walk(context.root):
        children[:] = [name for name in children if name[0] != "." and name not in _SKIPPED_FOLDERS]
        paths += [os.path.relpath(os.path.join(parent, name), context.root) for name in filenames]
    return paths
