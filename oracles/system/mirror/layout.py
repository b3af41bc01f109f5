"""What a copy of a work tree holds: the project's own files, and links to what they need."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from oracles.system.git import Git, main_checkout

_OUTPUTS = (
    *("target", "build", "dist", "out", "coverage", "htmlcov", ".coverage*", ".claude", ".git"),
    *(".next", ".nuxt", ".turbo", ".tox", ".nox", ".cache", ".*_cache", ".eslintcache"),
    *("__pycache__", "*.pyc", "*.tsbuildinfo", "*.log", ".hypothesis", "*.sqlite*", "*.db"),
)
"""Ignored names that are never linked: a tool in the copy would write the user's own."""

_ENVIRONMENTS = {".venv", "venv", "node_modules"}


@dataclass(frozen=True)
class Layout:
    files: list[str] = field(default_factory=list)
    links: dict[str, str] = field(default_factory=dict)
    """From a path in the copy to what it points at."""
    environments: list[Path] = field(default_factory=list)
    """The folders of installed packages, whose modification times tell of a change in them."""


def survey(root: Path, copy: Path, git: Git | None) -> Layout:
    own, ignored = _by_git(git) if git else _by_walking(root)
    layout = Layout()
    for path in own:
        live = root / path
        if live.is_symlink():
            layout.links[path] = _target(live, root, copy)
        elif live.is_dir():  # A submodule, or a repository of its own.
            ignored.append(path)
        elif live.is_file():
            layout.files.append(path)
    for path in ignored:
        live = root / path
        if live.name == "node_modules":
            layout.links.update(_packages(path, root, copy))
            layout.environments.append(live)
        elif not any(fnmatchcase(part, name) for part in path.split("/") for name in _OUTPUTS):
            layout.links[path] = str(live)
            layout.environments.extend(live.glob("lib/python*/site-packages"))
    if lender := lender_of_packages(root):
        layout.links.update(_packages("node_modules", lender, copy))
        layout.environments.append(lender / "node_modules")
    return layout


def lender_of_packages(root: Path) -> Path | None:
    """The main checkout, if `root` lies inside it and Node gets all its packages from there."""
    main = main_checkout(root)
    lends = root.is_relative_to(main) and (main / "node_modules").is_dir()
    return main if lends and not (root / "node_modules").exists() else None


def _by_git(git: Git) -> tuple[list[str], list[str]]:
    listing = ("ls-files", "-z", "--exclude-standard", "--others")
    own = [path.rstrip("/") for path in dict.fromkeys(git.fields(*listing, "--cached"))]
    # Unlike `ls-files`, this names a folder only if it is ignored itself, not for its contents.
    status = ("status", "-z", "--porcelain", "--no-renames", "--ignored=matching", "-unormal")
    return own, [row[3:].rstrip("/") for row in git.fields(*status) if row.startswith("!!")]


def _by_walking(root: Path) -> tuple[list[str], list[str]]:
    own, ignored = [], []
    for parent, children, names in os.walk(root):
        for name in [*children, *names]:
            path = os.path.relpath(os.path.join(parent, name), root)
            if name in _ENVIRONMENTS or any(fnmatchcase(name, output) for output in _OUTPUTS):
                ignored.append(path)
                children[:] = [child for child in children if child != name]
            elif name in names or os.path.islink(root / path):
                own.append(path)
    return own, ignored


def _packages(folder: str, root: Path, copy: Path) -> Iterator[tuple[str, str]]:
    """Links each package by itself, so that a workspace's own packages can lead into the copy."""
    for entry in (root / folder).iterdir() if (root / folder).is_dir() else ():
        path = f"{folder}/{entry.name}"
        if entry.name.startswith("@") and not entry.is_symlink():
            yield from _packages(path, root, copy)
        elif entry.name not in {".cache", ".tmp"}:
            yield path, _target(entry, root, copy)


def _target(live: Path, root: Path, copy: Path) -> str:
    real = Path(os.path.realpath(live))
    is_ours = real.is_relative_to(root) and "node_modules" not in real.relative_to(root).parts
    return str(copy / real.relative_to(root) if is_ours else real)
