"""Matches git's pathspecs against paths that git does not know yet."""

import os
import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

_MAGIC = re.compile(r":\((?P<long>[^)]*)\)|:(?P<short>[/!^]*):?|")
_SHORT_FORMS = {"/": "top", "!": "exclude", "^": "exclude"}


def from_root(specs: Sequence[str], folder: Path, root: Path) -> list[str]:
    """Rewrite pathspecs given in `folder` for use at the root, and drop those outside it."""
    return [
        f":({','.join(sorted(magic))}){pattern}" if magic else f"./{pattern}"
        for magic, pattern in (_parse(spec, folder, root) for spec in specs)
        if pattern.split("/")[0] != ".."
    ]


def select(paths: Iterable[str], specs: Sequence[str], folder: Path, root: Path) -> list[str]:
    """Return the `paths`, relative to the root, that pathspecs given in `folder` cover."""
    parsed = [_parse(spec, folder, root) for spec in specs]
    excluded = [pattern for magic, pattern in parsed if "exclude" in magic]
    included = [pattern for magic, pattern in parsed if "exclude" not in magic]
    if excluded and not included:
        included = ["."]
    return [path for path in paths if _covers(included, path) and not _covers(excluded, path)]


def _parse(spec: str, folder: Path, root: Path) -> tuple[set[str], str]:
    prefix = _MAGIC.match(spec)
    assert prefix
    magic = {_SHORT_FORMS[sign] for sign in prefix["short"] or ""}
    magic.update(filter(None, (prefix["long"] or "").split(",")))
    target = (root if "top" in magic else folder) / spec[prefix.end() :]
    resolved = os.path.join(os.path.realpath(target.parent), target.name)
    return magic - {"top"}, os.path.relpath(resolved, root)


def _covers(patterns: Sequence[str], path: str) -> bool:
    return any(
        pattern in (".", path) or path.startswith(f"{pattern}/") or fnmatchcase(path, pattern)
        for pattern in patterns
    )
