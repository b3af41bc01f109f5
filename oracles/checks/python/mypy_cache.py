"""Keeps mypy's cache honest. It takes a file with the same size and second for the same file."""

import contextlib
import json
import os
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path


@contextlib.contextmanager
def guarded(home: Path, root: Path, paths: Sequence[str]) -> Iterator[Path]:
    """A cache folder for one run, emptied first if mypy would overlook a change to `paths`."""
    cache, record = home / "mypy", home / "seen.json"
    now = _versions(root, paths)
    try:
        seen = json.loads(record.read_bytes())
        is_stale = any(seen.get(looks, version) != version for looks, version in now.items())
    except (OSError, ValueError, AttributeError):
        is_stale = True
    if is_stale:
        shutil.rmtree(cache, ignore_errors=True)
    record.write_text(json.dumps(now))
    try:
        yield cache
    finally:
        # Of a file that changed meanwhile, nobody knows which version mypy has read.
        unknown = dict.fromkeys(dict(_versions(root, paths).items() - now.items()), "")
        if unknown:
            record.write_text(json.dumps(now | unknown))


def _versions(root: Path, paths: Sequence[str]) -> dict[str, str]:
    """From what mypy compares of each file, to what changes with every write."""
    versions = {}
    for path in paths:
        with contextlib.suppress(OSError):
            status = os.stat(f"{root}/{path}")
            looks = f"{path}:{status.st_size}:{int(status.st_mtime)}"
            versions[looks] = f"{status.st_ino}:{status.st_ctime_ns}"
    return versions
