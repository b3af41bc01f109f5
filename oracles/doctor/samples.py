"""A few files that stand for a project of any size."""

import os
from collections import defaultdict
from dataclasses import dataclass

from oracles.checks.context import RunContext
from oracles.engine import exclusions, git_range

_FOLDERS_PER_KIND = 50


@dataclass(frozen=True)
class Samples:
    every: list[str]
    """Those nearest to the root first."""
    few: list[str]
    """One linted file of each kind in each folder, since tools and configs go by those two."""


def take(context: RunContext) -> Samples:
    every = sorted(git_range.all_paths(context), key=lambda path: (path.count("/"), path))
    left_out = exclusions.unlinted(every, (), context)
    kinds: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for path in every:
        kind = kinds[os.path.splitext(path)[1]]
        if path not in left_out and len(kind) < _FOLDERS_PER_KIND:
            kind.setdefault(os.path.dirname(path), path)
    return Samples(every, [path for kind in kinds.values() for path in kind.values()])
