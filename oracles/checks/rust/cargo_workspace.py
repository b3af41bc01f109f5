"""Finds a crate's workspace, and holds the rustup settings that the Rust oracles share."""

import os
from pathlib import Path

from oracles.checks.workspace import Workspace

MANIFEST = "Cargo.toml"
TOOLCHAIN_FILES = ("rust-toolchain", "rust-toolchain.toml")
NO_DOWNLOAD = (("RUSTUP_AUTO_INSTALL", "0"),)
EMPTY_PROXY = r"(?m)^error: (.* is not installed|rustup could not choose)"
"""rustup puts a program on PATH whether or not the component behind it is there."""


def root(manifest: Path, workspace: Workspace) -> Path:
    """Return the manifest of the crate's workspace, or the crate's own if it is in none."""
    if named := workspace.files.table(manifest, "package").get("workspace"):
        return Path(os.path.normpath(manifest.parent / str(named) / MANIFEST))
    for folder in manifest.parents:
        if (section := workspace.files.toml(folder / MANIFEST, "workspace")) is not None:
            excluded = (folder / str(name) for name in section.get("exclude", ()))
            if not any(map(manifest.is_relative_to, excluded)):
                return folder / MANIFEST
        if folder == workspace.root:
            break
    return manifest


def crate_name(manifest: Path, workspace: Workspace) -> str | None:
    """Return the name of the manifest's package. A workspace's manifest may have none."""
    return workspace.files.table(manifest, "package").get("name")
