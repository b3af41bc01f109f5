"""The tree that a whole-project tool is run on."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from oracles.core.change import Change, Source


@dataclass(frozen=True)
class Tree:
    """The work tree itself, or a copy of it with some files put back as they were."""

    root: Path
    live: Path
    """The root of the work tree itself."""
    cache: Path
    """A lasting folder outside the repository, for this oracle on this tree alone."""
    touched: tuple[str, ...]
    """The changed paths that led to this run. Any of them may be absent from this tree."""
    overrides: Mapping[str, Source | None] = field(default_factory=dict)
    """Where it differs from the work tree."""
    changes: Sequence[Change] = ()
    """What led to this tree. Empty for the tree as it was before."""

    @property
    def is_copy(self) -> bool:
        return self.root != self.live

    def locate(self, path: Path) -> Path:
        """Where a path of the work tree lies in this tree. One from elsewhere stays as it is."""
        return self.root / path.relative_to(self.live) if path.is_relative_to(self.live) else path

    def relative(self, reported: str, folder: Path) -> str | None:
        """The project's path for a file that a tool named from `folder`, if it is inside."""
        path = Path(os.path.normpath(folder / reported))
        roots = (root for root in (self.root, self.live) if path.is_relative_to(root))
        return next((str(path.relative_to(root)) for root in roots), None)
