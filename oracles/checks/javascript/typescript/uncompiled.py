"""Finds the TypeScript files that no project includes or imports."""

import re
from collections.abc import Iterator, Sequence, Set
from pathlib import Path, PurePath

from oracles.checks import foreign_files
from oracles.checks.base import Tree, Uncompiled
from oracles.checks.context import RunContext
from oracles.checks.javascript.typescript.graph import CONFIG
from oracles.core import languages
from oracles.leaks.file_kinds import is_sample

_TOOL_CONFIG = re.compile(
    r"(^|/)\.|(^|/)([^/]*[.-](config|conf|setup|workspace)(\.\w+)?|\w+file|knip)\.[cm]?ts$"
)
"""Such as `vite.config.ts`, `gulpfile.ts` and `.storybook/main.ts`, which their tools load."""


def find(
    paths: Sequence[str], compiled: Set[Path], tree: Tree, context: RunContext
) -> Iterator[Uncompiled]:
    """Yield those of `paths` that were not compiled, unless the project means it that way."""
    for path in paths:
        file = tree.root / path
        if not file.is_file() or file in compiled or file.resolve() in compiled:
            continue
        if _TOOL_CONFIG.search(path) or foreign_files.is_fixture(PurePath(path)):
            continue
        if not (is_sample(path) and _is_habit(path, compiled, tree, context)):
            yield Uncompiled(path, f"no {CONFIG} includes it")


def _is_habit(path: str, compiled: Set[Path], tree: Tree, context: RunContext) -> bool:
    """Check whether the file's package already left out a test or an example, as many do."""
    manifest = context.nearest(path, "package.json")
    package = (manifest.parent if manifest else context.root).relative_to(context.root)

    def search() -> bool:
        new = {change.path for change in tree.changes}
        new -= {change.before.path for change in tree.changes if change.before}
        patterns = (f"*{suffix}" for suffix in languages.TYPESCRIPT + languages.TSX)
        listed = context.git.list_files(*patterns) if context.git else []
        old = (PurePath(other) for other in listed if other not in new and is_sample(other))
        return any(
            other.is_relative_to(package) and tree.root / other not in compiled
            for other in old
            if not foreign_files.is_fixture(other)
        )

    return context.files.memo(("leaves out tests", tree.root, package), search)
