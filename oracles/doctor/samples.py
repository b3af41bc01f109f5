"""Picks a few files to represent a project of any size."""

import os
from collections import defaultdict
from dataclasses import dataclass

from oracles.checks.context import RunContext
from oracles.engine import exclusions, git_range

_FOLDERS_PER_SUFFIX = 50


@dataclass(frozen=True)
class Samples:
    all_paths: list[str]
    """Sorted with those nearest the root first."""
    representative: list[str]
    """One linted file per suffix and folder, since those two decide the tool and its config."""


def take(context: RunContext) -> Samples:
    paths = sorted(git_range.all_paths(context), key=lambda path: (path.count("/"), path))
    excluded = exclusions.unlinted(paths, (), context)
    by_suffix: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for path in paths:
        by_folder = by_suffix[os.path.splitext(path)[1]]
        if path not in excluded and len(by_folder) < _FOLDERS_PER_SUFFIX:
            by_folder.setdefault(os.path.dirname(path), path)
    return Samples(paths, [path for by_folder in by_suffix.values() for path in by_folder.values()])
