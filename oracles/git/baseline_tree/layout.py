"""Decides what a copy of a work tree holds. Only links to installed packages point outside it."""

import os
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from pathlib import Path

from oracles.git.repo import Git, common_folder, main_checkout
from oracles.system import dirs, files

_MAX_BYTES = 200_000_000
_MAX_FILES = 5000
CAP = f"{_MAX_BYTES // 10**6} MB and {_MAX_FILES:,} files"

_OUTPUTS = (
    *("target", "build", "dist", "out", "coverage", "htmlcov", ".coverage*", ".claude", ".git"),
    *(".next", ".nuxt", ".turbo", ".tox", ".nox", ".cache", ".*_cache", ".eslintcache"),
    *("__pycache__", "*.pyc", "*.tsbuildinfo", "*.log", ".hypothesis", "*.sqlite*", "*.db"),
)
"""Ignored names that are not copied, because they were built from the current code."""
_BUNDLES = ("build", "dist", "out", ".nuxt")
"""The outputs without which the project's code may not run."""


@dataclass(frozen=True)
class Layout:
    root: Path
    copy: Path
    project_files: set[str] = field(default_factory=set)
    ignored: set[str] = field(default_factory=set)
    """Files that git ignores, or that a symlink brings in from outside."""
    folders: set[str] = field(default_factory=set)
    links: dict[str, str] = field(default_factory=dict)
    """From a path in the copy to what it points at."""
    environments: list[Path] = field(default_factory=list)
    """The folders of installed packages. Their modification times reveal an install."""
    left_out: list[str] = field(default_factory=list)


def survey(root: Path, copy: Path, git: Git | None, with_bundles: bool = False) -> Layout:
    layout = Layout(root, copy)
    extras = []
    for path, in_project in _list_with_git(git) if git else _list_by_walking(root):
        live = root / path
        is_project_file = in_project and live.is_file() and not live.is_symlink()
        if is_project_file and files.size(live) <= files.SIZE_LIMIT:
            layout.project_files.add(path)
        elif in_project or not is_output(path) or (with_bundles and live.name in _BUNDLES):
            part = Layout(root, copy)
            extras.append((_gather(path, part), path, is_project_file, part))

    size = count = 0
    # Smallest first, so that one folder of data does not crowd out the settings.
    for part_size, path, is_project_file, part in sorted(extras):
        if size + part_size > _MAX_BYTES or count + len(part.ignored) > _MAX_FILES:
            layout.left_out.append(path)
            continue
        size, count = size + part_size, count + len(part.ignored)
        (layout.project_files if is_project_file else layout.ignored).update(part.ignored)
        layout.folders.update(part.folders)
        layout.links.update(part.links)
        layout.environments.extend(part.environments)
    if lender := node_modules_owner(root):
        layout.links.update(_packages("node_modules", lender, copy))
        layout.environments.append(lender / "node_modules")
    return layout


def is_output(path: str) -> bool:
    return any(fnmatchcase(part, name) for part in path.split("/") for name in _OUTPUTS)


def _gather(top: str, part: Layout) -> int:
    """Add everything under `top` to `part`, and return its size. Unreadable counts as too big."""
    size, pending = 0, [top]
    while size <= _MAX_BYTES and max(len(part.ignored), len(part.folders)) <= _MAX_FILES:
        if not pending:
            return size
        path = pending.pop()
        live = part.root / path
        if live.name == "node_modules":
            part.links.update(_packages(path, part.root, part.copy))
            part.environments.append(live)
        elif os.path.islink(live) and Path(os.path.realpath(live)).is_relative_to(part.root):
            part.links[path] = _target(live, part.root, part.copy)
        elif any(os.path.exists(live / marker) for marker in ("pyvenv.cfg", "conda-meta")):
            part.links[path] = str(live)
            part.environments.extend(dirs.site_packages(live))
        elif os.path.exists(live) and not os.access(live, os.R_OK):
            break
        elif os.path.isdir(live):
            part.folders.add(path)
            pending += [f"{path}/{name}" for name in {*os.listdir(live)} - {".git", "__pycache__"}]
        elif os.path.isfile(live):
            part.ignored.add(path)
            size += files.size(live)
    return _MAX_BYTES + 1


def node_modules_owner(root: Path) -> Path | None:
    """Return the main checkout if `root` is inside it and Node gets all its packages from there."""
    main = main_checkout(root)
    lends = root.is_relative_to(main) and (main / "node_modules").is_dir()
    return main if lends and not (root / "node_modules").exists() else None


def _list_with_git(git: Git, prefix: str = "") -> Iterator[tuple[str, bool]]:
    """Yield each path, those of nested repositories too, and whether it is the project's own."""
    own = dict.fromkeys(git.list_files())
    for path in own:
        live = git.root / path
        if live.is_symlink() or not live.is_dir():
            yield prefix + path, True
        # A submodule or a repository of its own, unless it is another work tree of this one.
        elif (live / ".git").exists() and common_folder(live) != common_folder(git.root):
            yield from _list_with_git(replace(git, root=live, index=None), f"{prefix}{Path(path)}/")
    # Unlike `ls-files`, this names a folder only if it is ignored itself, not for its contents.
    status = ("status", "-z", "--porcelain", "--no-renames", "--ignored=matching", "-unormal")
    ignored = [row[3:].rstrip("/") for row in git.fields(*status) if row.startswith("!!")]
    for path in _with_whole_environments(ignored, own):
        yield prefix + path, False


def _with_whole_environments(ignored: list[str], own: Collection[str]) -> list[str]:
    """Name a virtualenv in place of its entries, which git lists if it has its own `.gitignore`."""
    for marker in [path for path in ignored if path.endswith("/pyvenv.cfg")]:
        folder = os.path.dirname(marker)
        if not any(path.startswith(f"{folder}/") for path in own):
            ignored = [folder, *(path for path in ignored if not path.startswith(f"{folder}/"))]
    return ignored


def _list_by_walking(root: Path) -> Iterator[tuple[str, bool]]:
    for parent, children, names in os.walk(root):
        for name in [*children, *names]:
            path = os.path.relpath(os.path.join(parent, name), root)
            if name in {".venv", "venv", "node_modules"} or is_output(name):
                yield path, False
                children[:] = [child for child in children if child != name]
            elif name in names or os.path.islink(root / path):
                yield path, True


def _packages(folder: str, root: Path, copy: Path) -> Iterator[tuple[str, str]]:
    """Yield a link per package, so that a workspace's own packages can point into the copy."""
    if not (root / folder).is_dir():
        return
    for entry in (root / folder).iterdir():
        path = f"{folder}/{entry.name}"
        if entry.name.startswith("@") and not entry.is_symlink():
            yield from _packages(path, root, copy)
        elif entry.name not in {".cache", ".tmp", ".vite", ".vite-temp"}:
            yield path, _target(entry, root, copy)


def _target(live: Path, root: Path, copy: Path) -> str:
    real = Path(os.path.realpath(live))
    in_project = real.is_relative_to(root) and "node_modules" not in real.relative_to(root).parts
    return str(copy / real.relative_to(root) if in_project else real)
