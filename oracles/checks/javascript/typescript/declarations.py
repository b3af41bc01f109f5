"""Prepares declaration files for the projects that others import through their build output.

The user's last build may be stale or missing, so they are rebuilt in a copy of the tree.
"""

import json
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from oracles.checks.javascript.packages import MANIFEST, Packages
from oracles.core.errors import UnsupportedError
from oracles.core.tables import strings

_COMPILED = re.compile(r"(?:\.d\.([cm]?)ts|\.([cm]?)js)$")
_DECLARATION = re.compile(r"\.d\.[cm]?ts$")
_OUTPUTS = {"dist", "build"}
_OUTPUTS_IF_IGNORED = {"lib", "out", "es", "esm", "cjs", "types"}


def built_entries(package: Path, index: Packages) -> list[Path]:
    """List the declaration files of a package's entry points that only a build creates."""
    manifest = index.context.files.json(package / MANIFEST)
    fields = [manifest.get(key) for key in ("exports", "types", "typings", "main")]
    named = strings(fields)
    entries = {Path(os.path.normpath(package / name)) for name in named if _COMPILED.search(name)}
    return [
        entry.with_name(_COMPILED.sub(r".d.\1\2ts", entry.name))
        for entry in sorted(entries)
        if package in entry.parents and _is_output(top_folder(entry, package), index)
    ]


def top_folder(entry: Path, package: Path) -> Path:
    return package / entry.relative_to(package).parts[0]


def _is_output(folder: Path, index: Packages) -> bool:
    context, path = index.context, str(folder.relative_to(index.tree.root))
    if folder.name not in _OUTPUTS_IF_IGNORED:
        return folder.name in _OUTPUTS
    if not (context.root / path).exists():
        return True
    git = context.git
    return bool(git and context.files.memo(("ignored", path), lambda: git.ignored([path])))


def prepare(config: Path, options: dict[str, Any], index: Packages) -> Path:
    """Choose the folder for a project's declarations, clear old ones from it, and return it."""
    root = index.tree.root
    named = options.get("declarationDir") or options.get("outDir") or "."
    folder = Path(os.path.normpath(config.parent / named))
    if "outFile" in options or config.resolve() != config:
        path = config.relative_to(root)
        raise UnsupportedError(
            f"{path} has `outFile` or is a link, so it cannot be built separately"
        )
    if options.get("noEmit") or config.is_relative_to(folder) or not folder.is_relative_to(root):
        # Set it in the config, since that is where referencing projects look for it.
        folder = config.parent / ".declarations" / config.stem
        added = {"outDir": str(folder)}
        if "declarationDir" in options:
            added["declarationDir"] = str(folder)
        if not options.keys() & {"rootDir", "composite"}:
            added["rootDir"] = str(root)
        table = index.context.files.json(config)
        merged = table.get("compilerOptions", {}) | added
        config.write_text(json.dumps(table | {"compilerOptions": merged}))
    clear(folder, root)
    return folder


def clear(output: Path, root: Path) -> None:
    """Remove old declarations, and any link through which a write would reach the work tree."""
    parts = output.relative_to(root).parts
    for path in (root.joinpath(*parts[:depth]) for depth in range(1, len(parts) + 1)):
        if path.is_symlink():
            path.unlink()
    for parent, children, names in os.walk(output):
        for path in (Path(parent, name) for name in (*children, *names)):
            if path.is_symlink() or (_DECLARATION.search(path.name) and path.is_file()):
                path.unlink()


def place_entries(entries: Sequence[Path], package: Path, outputs: Sequence[Path]) -> bool:
    """Link the entry points that a bundler would have made. Return whether all now exist."""
    complete = True
    for entry in entries:
        if any(package.glob(str(entry.relative_to(package)))):
            continue
        if target := next(_equivalents(entry.relative_to(package), outputs), None):
            entry.parent.mkdir(parents=True, exist_ok=True)
            entry.symlink_to(target)
        else:
            complete = False
    return complete


def _equivalents(entry: Path, outputs: Sequence[Path]) -> Iterator[Path]:
    """Yield matches for `dist/esm/a.d.mts`: any `esm/a.d.ts`, then `a.d.ts`, shallowest first."""
    if "*" in str(entry):
        return
    parts = entry.with_name(_DECLARATION.sub(".d.*ts", entry.name)).parts
    for start in range(len(parts)):
        matches = (file for output in outputs for file in output.rglob("/".join(parts[start:])))
        yield from sorted(matches, key=lambda file: (len(file.parts), file))
