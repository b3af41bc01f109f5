"""Which crate and workspace a file belongs to, and what rustup needs to be told."""

import os
import re
from pathlib import Path

from oracles.checks.workspace import Workspace

MANIFEST = "Cargo.toml"
TOOLCHAIN_FILES = ("rust-toolchain", "rust-toolchain.toml")
NO_DOWNLOAD = (("RUSTUP_AUTO_INSTALL", "0"),)
EMPTY_PROXY = re.compile(r"^error: (.* is not installed|rustup could not choose)", re.MULTILINE)
"""rustup puts a program on PATH whether or not the component behind it is there."""


def root(manifest: Path, workspace: Workspace) -> Path:
    """The manifest of the workspace that a crate is part of, or else its own."""
    if named := (workspace.files.toml(manifest, "package") or {}).get("workspace"):
        return Path(os.path.normpath(manifest.parent / str(named) / MANIFEST))
    for folder in manifest.parents:
        if (section := workspace.files.toml(folder / MANIFEST, "workspace")) is not None:
            excluded = (folder / str(each) for each in section.get("exclude", ()))
            if not any(map(manifest.is_relative_to, excluded)):
                return folder / MANIFEST
        if folder == workspace.root:
            break
    return manifest
