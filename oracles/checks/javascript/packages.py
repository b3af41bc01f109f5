"""Where a package's dependencies lead, which decides whose code a tool will judge."""

import os
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from oracles.checks import project_env
from oracles.checks.base import Tree
from oracles.checks.context import RunContext
from oracles.checks.javascript import js_config
from oracles.checks.workspace import Workspace
from oracles.core import globs
from oracles.core.errors import UnavailableError
from oracles.git import baseline_tree
from oracles.system import dirs

MANIFEST = "package.json"
_INSTALLERS = {
    "pnpm-lock.yaml": "pnpm install",
    "yarn.lock": "yarn install",
    "bun.lock": "bun install",
    "bun.lockb": "bun install",
    "package-lock.json": "npm install",
}
INPUTS = (".json", ".jsonc", "pnpm-workspace.yaml", *_INSTALLERS)
"""Apart from code, the files that change what a tool makes of a package."""


def self_contained(
    tree: Tree, context: RunContext, *, writable: bool = False
) -> AbstractContextManager[Tree]:
    """`tree`, or a copy of it where it is to be written in, or borrows its `node_modules`.

    Borrowed ones lead to the main checkout's workspace packages. In a copy they lead to its own.
    """
    borrows = not tree.is_copy and baseline_tree.lender_of_packages(tree.live)
    return project_env.private_copy(tree, context) if writable or borrows else nullcontext(tree)


@dataclass(frozen=True)
class Packages:
    """The packages of one tree. A package goes by its folder."""

    tree: Tree
    oracle: str
    context: RunContext

    @cached_property
    def own(self) -> list[Path]:
        manifests = project_env.find_files(self.tree, self.oracle, self.context, MANIFEST)
        return [manifest.parent for manifest in manifests]

    def holding(self, folder: Path, name: str = MANIFEST) -> Path | None:
        """The nearest folder from `folder` up that has a file called `name`."""
        above = dirs.upwards(folder, self.tree.root)
        return next((each for each in above if os.path.isfile(each / name)), None)

    def declared(self, package: Path, *kinds: str) -> list[str]:
        manifest = js_config.table(package / MANIFEST, self.context)
        tables = (manifest.get(kind) for kind in ("dependencies", "devDependencies", *kinds))
        return [name for table in tables if isinstance(table, dict) for name in table]

    def members(self, root: Path) -> list[Path]:
        """The packages of the workspace at `root`: none, if it is no workspace."""
        patterns = [
            f"{'!' * each.startswith('!')}/{os.path.normpath(each.lstrip('!'))}/{MANIFEST}"
            for each in _workspace_patterns(root, self.context)
        ]
        below = (each for each in self.own if each.is_relative_to(root)) if patterns else ()
        return [p for p in below if globs.matches(str(p.relative_to(root) / MANIFEST), patterns)]

    def siblings(self, package: Path) -> dict[str, Path]:
        """Those of its dependencies that are the project's own code, or should be."""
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
        """Raises if a workspace package is not installed as a link into this tree."""
        for package in packages:
            for name, folder in self.siblings(package).items():
                if self._installed(name, package) != folder:
                    raise self._uninstalled(f"{name} does not lead to this work tree's own code")

    def require_dependencies(self, packages: Iterable[Path]) -> None:
        """Raises if one is not installed: a tool's complaints then say nothing of the code."""
        for package in packages:
            for name in self.declared(package):
                if self._installed(name, package) is None:
                    raise self._uninstalled(f"{name} is not installed")

    @cached_property
    def _members(self) -> dict[str, Path]:
        return {
            str(js_config.table(package / MANIFEST, self.context).get("name")): package
            for root in self.own
            for package in self.members(root)
        }

    def _installed(self, name: str, package: Path) -> Path | None:
        """Where Node finds it. A link to a deleted package counts: that is the change's doing."""
        links = (folder / "node_modules" / name for folder in (package, *package.parents))
        return next((Path(os.path.realpath(link)) for link in links if os.path.lexists(link)), None)

    def _uninstalled(self, why: str) -> UnavailableError:
        return UnavailableError(f"{why}; run `{next(self._installers())}` in this work tree")

    def _installers(self) -> Iterator[str]:
        for package in self.own:
            yield from (run for lock, run in _INSTALLERS.items() if (package / lock).exists())
        yield "npm install"


def _workspace_patterns(root: Path, workspace: Workspace) -> list[str]:
    config: object = js_config.table(root / MANIFEST, workspace).get("workspaces")
    if text := workspace.files.text(root / "pnpm-workspace.yaml"):
        import yaml

        with suppress(yaml.YAMLError):
            config = yaml.safe_load(text)
    patterns = config.get("packages") if isinstance(config, dict) else config
    return js_config.strings(patterns)
