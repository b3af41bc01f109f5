"""The project's Python files, and which of them import which."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path, PurePosixPath

from oracles.checks.base import Tree
from oracles.checks.context import RunContext
from oracles.core import languages
from oracles.system import files

_NOT_OURS = {"venv", "node_modules", "site-packages", "build", "__pycache__"}
"""Without git to say what is ignored."""

# Not `ast`: it is many times slower, and our Python may be older than the project's syntax.
_IMPORT = re.compile(
    r"^[ \t]*(?:from[ \t]+(\w[\w.]*)[ \t]+import\b"
    r"|import[ \t]+([\w.]+(?: as \w+)?(?:, *[\w.]+(?: as \w+)?)*)[ \t]*(?:[#;]|$))",
    re.MULTILINE,
)


def in_tree(tree: Tree, context: RunContext) -> list[str]:
    """The paths of the project's own Python files that `tree` has."""

    def present() -> list[str]:
        paths = {*context.files.memo("python files", lambda: _listed(context)), *tree.touched}
        python = (path for path in {*paths, *context.overlay} if path.endswith(languages.PYTHON))
        return sorted(path for path in python if os.path.isfile(f"{tree.root}/{path}"))

    return context.files.memo(("python files", tree.root, tree.touched), present)


def imported(file: Path) -> set[str]:
    """The top-level names that a file imports."""
    statements = (one or many for one, many in _IMPORT.findall(files.text_or_empty(file)))
    return {name.split()[0].split(".")[0] for each in statements for name in each.split(",")}


def names(path: PurePosixPath) -> set[str]:
    """The top-level names that could lead to `path`, whichever folder imports start from."""
    return set(path.with_suffix("").parts)


def tops(paths: Collection[str]) -> dict[str, PurePosixPath]:
    """For each file, the outermost package that it is in, or else the file itself."""
    packages = {file.parent for file in map(PurePosixPath, paths) if file.stem == "__init__"}
    packages.discard(PurePosixPath())

    def top(file: PurePosixPath) -> PurePosixPath:
        return next((each for each in reversed(file.parents) if each in packages), file)

    return {path: top(PurePosixPath(path)) for path in paths}


def affected(paths: Collection[str], tree: Tree) -> list[str]:
    """Those of `paths` in a touched package, or in one that imports it, however indirectly.

    Touched files count whether or not they are there, so both trees give the same packages.
    """
    top = tops({*paths, *tree.touched})
    importers: defaultdict[str, set[PurePosixPath]] = defaultdict(set)
    for path in paths:
        for name in imported(tree.root / path):
            importers[name].add(top[path])
    reached = {top[path] for path in tree.touched if path.endswith(languages.PYTHON)}
    waiting = list(reached)
    while waiting:
        for name in names(waiting.pop()):
            further = importers.pop(name, set()) - reached
            reached |= further
            waiting += further
    return [path for path in paths if top[path] in reached]


def without_clashes(paths: Collection[str]) -> list[list[str]]:
    """Splits `paths` so that no group has two modules of one name, such as two `conftest.py`."""
    by_folder: defaultdict[PurePosixPath, dict[str, str]] = defaultdict(dict)
    for path, top in tops(paths).items():
        by_folder[top.parent][path] = top.stem
    groups: list[dict[str, str]] = []
    # A folder stays together, as its files may import each other by their bare names.
    for modules in by_folder.values():
        own = set(modules.values())
        if group := next((each for each in groups if own.isdisjoint(each.values())), None):
            group.update(modules)
        else:
            groups.append(modules)
    return [sorted(group) for group in groups]


def _listed(context: RunContext) -> list[str]:
    if git := context.git:
        paths = git.listed(*(f"*{suffix}" for suffix in languages.PYTHON))
        return [path for path in paths if "/site-packages/" not in path]
    return list(_walked(context.root))


def _walked(root: Path) -> Iterator[str]:
    for parent, children, found in os.walk(root):
        children[:] = [each for each in children if each[0] != "." and each not in _NOT_OURS]
        yield from (os.path.relpath(os.path.join(parent, name), root) for name in found)
