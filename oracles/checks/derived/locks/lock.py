"""What the readers of lock files share."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from oracles.checks import project_env
from oracles.checks.base import Tree
from oracles.checks.context import RunContext
from oracles.core import globs, toml

NAME = "lock-file"


@dataclass(frozen=True)
class Difference:
    member: str
    """The folder of the manifest, relative to that of the lock file."""
    name: str
    """The package or key, as the manifest may spell it."""
    what: str
    is_tolerated: bool = False
    """The package manager would rewrite the lock file, but a frozen install accepts it."""


@dataclass(frozen=True)
class Lock:
    file: Path
    manifest_name: str
    tree: Tree
    context: RunContext

    @cached_property
    def text(self) -> str:
        return self.read(self.file.name)

    def read(self, *parts: str) -> str:
        """Return the text of a file beside the lock file or below it, or "" if there is none."""
        file = self.file.parent.joinpath(*parts)
        # A lock file may be over the limit for the files that are linted.
        return file.read_text("utf-8-sig") if file.is_file() else ""

    def manifest(self, member: str = ".") -> dict[str, Any]:
        text = self.read(member, self.manifest_name)
        is_json = self.manifest_name.endswith(".json")
        return dict(json.loads(text or "{}") if is_json else toml.loads(text))

    def members(self, patterns: Sequence[str], excluded: Sequence[str] = ()) -> list[str]:
        """List the folders of the workspace's manifests, the root first."""
        if not patterns:
            return ["."]
        patterns = [*patterns, *(f"!{pattern}" for pattern in excluded)]
        manifests = project_env.find_files(self.tree, NAME, self.context, self.manifest_name)
        folders = (os.path.relpath(file.parent, self.file.parent) for file in manifests)
        below = [folder for folder in folders if not folder.startswith(".")]
        return [".", *(folder for folder in below if globs.matches_folder(folder, patterns))]


def compare(
    member: str, declared: Mapping[str, object], locked: Mapping[str, object]
) -> Iterator[Difference]:
    """Compare what a manifest asks for with the lock file's record of it."""
    for name in sorted(declared.keys() | locked.keys()):
        if name not in locked:
            yield Difference(member, name, f"{name} is missing")
        elif name not in declared:
            yield Difference(member, name, f"{name} was removed")
        elif declared[name] != locked[name]:
            yield Difference(member, name, f"{name} has changed")
