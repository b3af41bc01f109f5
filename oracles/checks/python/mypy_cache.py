"""Guards mypy's cache, which misses a change that keeps a file's size within one second."""

import contextlib
import json
import os
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path


@contextlib.contextmanager
def guarded(folder: Path, root: Path, paths: Sequence[str]) -> Iterator[Path]:
    """Yield a cache folder for one run, emptied first if mypy would miss a change to `paths`."""
    cache, record = folder / "mypy", folder / "seen.json"
    now = _versions(root, paths)
    try:
        seen = json.loads(record.read_bytes())
        is_stale = any(seen.get(key, version) != version for key, version in now.items())
    except (OSError, ValueError, AttributeError):
        is_stale = True
    if is_stale:
        shutil.rmtree(cache, ignore_errors=True)
    record.write_text(json.dumps(now))
    try:
        yield cache
    finally:
        # If a file changed during the run, we cannot tell which version mypy read.
        unknown = dict.fromkeys(dict(_versions(root, paths).items() - now.items()), "")
        if unknown:
            record.write_text(json.dumps(now | unknown))


def _versions(root: Path, paths: Sequence[str]) -> dict[str, str]:
    """Map what mypy compares of each file (size and time) to what every write changes."""
    versions = {}
    for path in paths:
        with contextlib.suppress(OSError):
            status = os.stat(f"{root}/{path}")
            key = f"{path}:{status.st_size}:{int(status.st_mtime)}"
            versions[key] = f"{status.st_ino}:{status.st_ctime_ns}"
    return versions
