"""Resolves a package's dependencies, which decide whose code a tool will check."""

import os
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from oracles.checks import package_managers, project_env
from oracles.checks.base import Tree
from oracles.checks.context import RunContext
from oracles.checks.workspace import Workspace
from oracles.core import globs
from oracles.core.errors import NotInstalledError
from oracles.core.tables import strings, table
from oracles.git import baseline_tree
from oracles.system import dirs

MANIFEST = "package.json"
_LOCK_FILES = ("pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb", "package-lock.json")
INPUTS = (".json", ".jsonc", "pnpm-workspace.yaml", *_LOCK_FILES)
"""The files other than code that can change a tool's result for a package."""


def self_contained(
    tree: Tree, context: RunContext, *, writable: bool = False
) -> AbstractContextManager[Tree]:
    """Use `tree`, or a copy if it must be writable or borrows its `node_modules`.

    Borrowed modules link to the main checkout's workspace packages. A copy's link to its own.
    """
    borrows = not tree.is_copy and baseline_tree.node_modules_owner(tree.live)
    return project_env.private_copy(tree, context) if writable or borrows else nullcontext(tree)


@dataclass(frozen=True)
class Packages:
    """The packages of one tree, each identified by its folder."""

    tree: Tree
    oracle: str
    context: RunContext

    @cached_property
    def folders(self) -> list[Path]:
        manifests = project_env.find_files(self.tree, self.oracle, self.context, MANIFEST)
        return [manifest.parent for manifest in manifests]

    def enclosing(self, folder: Path, name: str = MANIFEST) -> Path | None:
        """Return the nearest folder, from `folder` upwards, that has a file called `name`."""
        above = dirs.upwards(folder, self.tree.root)
        return next((parent for parent in above if os.path.isfile(parent / name)), None)

    def declared(self, package: Path, *extra_keys: str) -> list[str]:
        manifest = self.context.files.json(package / MANIFEST)
        keys = ("dependencies", "devDependencies", *extra_keys)
        return [name for key in keys for name in table(manifest, key)]

    def members(self, root: Path) -> list[Path]:
        """List the packages of the workspace at `root`, if it is one."""
        patterns = []
        for pattern in workspace_patterns(root, self.context):
            negation = "!" if pattern.startswith("!") else ""
            patterns.append(f"{negation}/{os.path.normpath(pattern.lstrip('!'))}/{MANIFEST}")
        if not patterns:
            return []
        below = (folder.relative_to(root) for folder in self.folders if folder.is_relative_to(root))
        return [root / path for path in below if globs.matches(str(path / MANIFEST), patterns)]

    def siblings(self, package: Path) -> dict[str, Path]:
        """Map the package's dependencies that are, or should be, project code to their folders."""
        found = {}
        for name in self.declared(package, "peerDependencies"):
            installed = self._installed(name, package)
            if installed and "node_modules" in installed.parts:
                continue
            if installed and installed.is_relative_to(self.tree.root):
                found[name] = installed
            elif name in self._members:
                found[name] = self._members[name]
        return found

    def require_own_code(self, packages: Iterable[Path]) -> None:
        """Raise if a workspace package is not installed as a link into this tree."""
        for package in packages:
            for name, folder in self.siblings(package).items():
                if self._installed(name, package) != folder:
                    raise self._uninstalled(
                        name, package, "does not lead to this work tree's own code"
                    )

    def require_dependencies(self, packages: Iterable[Path]) -> None:
        """Raise if a dependency is missing, since a tool's errors then say nothing of the code."""
        for package in packages:
            for name in self.declared(package):
                if name not in self.tree.stale_packages and not self._installed(name, package):
                    raise self._uninstalled(name, package, "is not installed")

    @cached_property
    def _members(self) -> dict[str, Path]:
        return {
            str(self.context.files.json(package / MANIFEST).get("name")): package
            for root in self.folders
            for package in self.members(root)
        }

    def _installed(self, name: str, package: Path) -> Path | None:
        """Resolve `name` as Node does. A dangling link counts: the change deleted its target."""
        links = (folder / "node_modules" / name for folder in (package, *package.parents))
        return next((Path(os.path.realpath(link)) for link in links if os.path.lexists(link)), None)

    def _uninstalled(self, name: str, package: Path, reason: str) -> NotInstalledError:
        manifest = str((package / MANIFEST).relative_to(self.tree.root))
        command = package_managers.install_command("npm", manifest, self.context)
        return NotInstalledError(f"{name} {reason}; run `{command}` in this work tree", name)


def workspace_patterns(root: Path, workspace: Workspace) -> list[str]:
    config: object = workspace.files.json(root / MANIFEST).get("workspaces")
    if text := workspace.files.text(root / "pnpm-workspace.yaml"):
        from oracles.core import yaml_loader

        with suppress(ValueError):
            config = yaml_loader.load(text)
    patterns = config.get("packages") if isinstance(config, dict) else config
    return strings(patterns)
