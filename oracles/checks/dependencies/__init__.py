"""Finds the packages that some changes upgrade, downgrade or remove.

The tree as it was before links to the packages as they are now, so a caller that such a change
broke fails in both trees. Cargo and Go keep old versions, and need this only where one is gone.
"""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import PurePosixPath

from oracles.checks.dependencies import manifests
from oracles.checks.dependencies.uses import Uses, belongs_to
from oracles.checks.workspace import Workspace
from oracles.core import languages
from oracles.core.change import Change, Source
from oracles.core.errors import UnavailableError
from oracles.core.finding import Finding

_STUBS = re.compile(r"^@types/|^types-|-stubs$")
_PYTHON_AFFIX = re.compile(r"^python-|^py-?|-python$|-binary$")
"""What a distribution's name often adds to that of its module."""


@dataclass(frozen=True)
class Upgrade:
    """The packages that one manifest or lock file no longer has at the same version."""

    manifest: str
    suffixes: tuple[str, ...]
    keeps_versions: bool
    packages: frozenset[str]
    removed: frozenset[str]
    modules: frozenset[str]
    """The names by which the packages are imported."""

    def covers(self, path: str) -> bool:
        folder = PurePosixPath(self.manifest).parent
        return PurePosixPath(path).is_relative_to(str(folder).removesuffix("requirements") or ".")

    def has_removed(self, module: str) -> bool:
        suffix = self.suffixes[0]
        if suffix in languages.PYTHON:
            module = manifests.normalised(module.partition(".")[0])
        return belongs_to(module, self.removed, suffix)

    def imported_by(self, source: Source) -> bool:
        return self._applies_to(source) and bool(Uses.find(source, self.modules).import_lines)

    def blame(self, findings: list[Finding], source: Source) -> dict[Finding, Finding]:
        """Map each finding that the upgrade may well have caused to a copy that says so."""
        if not self._applies_to(source):
            return {}
        hint = f"This uses a package that changed in {self.manifest}."
        return {
            finding: replace(finding, remedy=f"{finding.remedy} {hint}".lstrip())
            for finding in Uses.find(source, self.modules).concerned(findings)
        }

    def _applies_to(self, source: Source) -> bool:
        return source.suffix in self.suffixes and self.covers(source.path)


def serves(manifest: str, paths: Sequence[str]) -> bool:
    """Check whether `manifest` is one, and is among `paths` or for the language of one of them."""
    kind = manifests.format_of(manifest)
    return bool(kind and any(path == manifest or path.endswith(kind.suffixes) for path in paths))


def share_packages(manifest: str, path: str) -> bool:
    """Check whether `path` is a manifest, a lock file or a source of the manifest's language."""
    kind, other = manifests.format_of(manifest), manifests.format_of(path.replace(".sum", ".mod"))
    return serves(manifest, [path]) or bool(kind and other and kind.suffixes == other.suffixes)


def is_lock_file(path: str) -> bool:
    kind = manifests.format_of(path)
    return kind.is_lock if kind else path.endswith((".lock", ".sum"))


def upgrades(changes: Sequence[Change], workspace: Workspace) -> list[Upgrade]:
    """List what the changes do to installed packages, those of manifests before those of locks."""
    found = (
        workspace.files.memo(("upgrade", change), partial(_upgrade, change, workspace))
        for change in changes
        if manifests.format_of(change.path)
    )
    return sorted(filter(None, found), key=lambda upgrade: is_lock_file(upgrade.manifest))


def _upgrade(change: Change, workspace: Workspace) -> Upgrade | None:
    kind = manifests.format_of(change.path)
    if not (kind and change.before and change.after):
        return None
    old, new = (manifests.versions(side, kind) for side in (change.before, change.after))
    if old is None or new is None:
        return None
    packages = {name for name in old if old[name] - new.get(name, set())}
    # New stubs change what a checker knows of a package that was there all along.
    packages |= set(filter(_STUBS.search, new.keys() - old.keys()))
    if kind.suffixes == languages.PYTHON:
        modules = _python_modules(packages, change.path, workspace)
    elif kind.suffixes == languages.RUST:
        modules = {name.replace("-", "_") for name in packages}
    elif kind.suffixes == languages.GO:
        modules = packages
    else:
        packages = {name for name in packages if not _is_own_code(name, change.path, workspace)}
        modules = {_STUBS.sub("@" if "__" in name else "", name) for name in packages}
        modules = {name.replace("__", "/") for name in modules}
    if not packages:
        return None
    removed = frozenset(packages - new.keys())
    return Upgrade(
        change.path,
        kind.suffixes,
        kind.keeps_versions,
        frozenset(packages),
        removed,
        frozenset(modules),
    )


def _is_own_code(name: str, manifest: str, workspace: Workspace) -> bool:
    """Check whether the package is a member of the workspace, which each tree has for itself."""
    links = (folder / "node_modules" / name for folder in workspace.parents(manifest))
    real = next((link.resolve() for link in links if os.path.exists(link)), None)
    return bool(real and real.is_relative_to(workspace.root) and "node_modules" not in real.parts)


def _python_modules(packages: set[str], manifest: str, workspace: Workspace) -> set[str]:
    """Name the modules that the distributions install, or guess for those that are gone."""
    from oracles.checks.python import environments  # It reads manifests through this package.

    names = packages | {_STUBS.sub("", name) for name in packages}
    guesses = names | {_PYTHON_AFFIX.sub("", name) for name in names}
    modules = {name.replace("-", separator) for name in guesses for separator in "_."}
    with suppress(UnavailableError):
        python = environments.find((workspace.root / manifest).parent, workspace).python
        for folder in environments.site_packages(python):
            for record in folder.glob("*.dist-info/RECORD"):
                if manifests.normalised(record.parent.name.partition("-")[0]) in names:
                    rows = workspace.files.lines(record)
                    modules.update(re.split("[/.,]", row)[0] for row in rows if ".py" in row)
    return {name for name in modules if name.replace(".", "_").isidentifier()}
