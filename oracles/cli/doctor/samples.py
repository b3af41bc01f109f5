"""A few files that stand for a project of any size."""

import os
from collections import defaultdict

from oracles.checks.project import Project
from oracles.engine import scope, selection

_FOLDERS_PER_KIND = 50


def paths(project: Project) -> list[str]:
    """All of them, those nearest to the root first."""

    def listed() -> list[str]:
        return sorted(selection.all_paths(project), key=lambda path: (path.count("/"), path))

    return project.memo("all paths", listed)


def samples(project: Project) -> list[str]:
    """One linted file of each kind in each folder, since tools and configs go by those two."""
    kinds: defaultdict[str, dict[str, str]] = defaultdict(dict)
    left_out = scope.unlinted(paths(project), (), project)
    for path in paths(project):
        kind = kinds[os.path.splitext(path)[1]]
        if path not in left_out and len(kind) < _FOLDERS_PER_KIND:
            kind.setdefault(os.path.dirname(path), path)
    return [path for kind in kinds.values() for path in kind.values()]
