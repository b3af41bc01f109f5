"""Recognises code that is not written by hand in the project: vendored or generated."""

import re
from pathlib import PurePath

from oracles.checks.generated_headers import has_generated_header
from oracles.checks.workspace import Workspace
from oracles.core import globs
from oracles.core.change import Change

_GENERATED_NAME = re.compile(r".*(\.min\.(js|mjs|css)|_pb2(_grpc)?\.pyi?|\.pb\.go|\.(js|css)\.map)")


_AMBIGUOUS_FOLDER = "vendor"
"""A shop has vendors too, so this name alone proves nothing."""
_MANIFESTS = frozenset(
    {"go.mod", "composer.json", "Gemfile", "Cargo.toml", "package.json", "bower.json"}
    | {"pyproject.toml", "setup.py", "CMakeLists.txt"}
)
_COPIED_PACKAGE = re.compile(
    r"(.*[.-])?(licen[cs]e|copying)([.-](txt|md|rst|mit|apache|bsd))?|.*\.(dist|egg)-info"
    r"|(modules|vendor)\.txt|autoload\.php|\.cargo-checksum\.json|.*\.min\.(js|css)",
    re.IGNORECASE,
)
_WEB_APP_MODULES = frozenset({"apps.py", "admin.py", "models.py", "urls.py", "views.py"})
_ASSET_FOLDERS = frozenset({"assets", "static", "public", "www", "wwwroot"})
_LIBRARY_FOLDERS = frozenset({"lib", "libs", "deps", "external", "js", "css", "scripts"})
_FIXTURE_FOLDER = re.compile(r"(.*[_-])?(fixtures?|test[_-]?data|snapshots|templates?)([_-].*)?")


def is_fixture(path: PurePath) -> bool:
    """Return whether the file is in a folder of inputs, which may look like code."""
    return any(map(_FIXTURE_FOLDER.fullmatch, path.parent.parts))


def has_generated_name(path: str) -> bool:
    return bool(_GENERATED_NAME.fullmatch(path))


def has_foreign_path(path: str, workspace: Workspace) -> bool:
    """Return whether the file is in a vendored tree, or is named like a generator's output."""
    if has_generated_name(path):
        return True
    if not globs.is_vendored(path):
        return False
    folders = PurePath(path).parents
    for depth, folder in enumerate(folders):
        if is_vendored_folder(folder, workspace):
            return True
        if folder.name == _AMBIGUOUS_FOLDER:
            for package in folders[:depth]:
                names = _names_in(package, workspace)
                if names & _MANIFESTS or any(map(_COPIED_PACKAGE.fullmatch, names)):
                    return True
    return False


def is_vendored_folder(folder: PurePath, workspace: Workspace) -> bool:
    if folder.name != _AMBIGUOUS_FOLDER:
        return folder.name in globs.VENDORED_FOLDERS
    names, parent = _names_in(folder, workspace), folder.parent
    if any(map(_COPIED_PACKAGE.fullmatch, names)):
        return True
    if names & _WEB_APP_MODULES:
        return False
    if not parent.name or _names_in(parent, workspace) & _MANIFESTS:
        return True
    return parent.name in _LIBRARY_FOLDERS or not _ASSET_FOLDERS.isdisjoint(parent.parts)


def was_moved_out_of_sight(change: Change, workspace: Workspace) -> bool:
    """Return whether one of the project's own files was given a vendored or generated path."""
    old, new = change.first, change.after
    if not old or not new or old.path == new.path or has_generated_header(old):
        return False
    if globs.is_vendored(old.path) and not _names_in(PurePath(old.path).parent, workspace):
        return False  # Whatever showed that its folder was vendored has moved with it.
    return has_foreign_path(new.path, workspace) and not has_foreign_path(old.path, workspace)


def _names_in(folder: PurePath, workspace: Workspace) -> frozenset[str]:
    return workspace.files.names(workspace.root / folder)
