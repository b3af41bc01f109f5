"""Holds the one function that writes a user's file: atomically, and only if it is still as read."""

import contextlib
import fcntl
import os
import re
import stat
import time
from collections.abc import Iterator
from pathlib import Path

from oracles.core.errors import OraclesError
from oracles.system.files import CLOCK_SECONDS, UnreadableError, head

_DRAFT = re.compile(r"\.oracles-[0-9a-f]{12}\.tmp")
DRAFT_GLOB = "*.oracles-*.tmp"
_last_sweep = (Path(), 0.0)


def make_parents(path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise OraclesError(f"{error.filename} could not be made: {error.strerror}") from error


def replace(path: Path, data: bytes, *, expected: bytes | None, mode: int = 0o666) -> None:
    """Write `data` atomically, provided that the file still contains `expected`.

    `None` expects no file, and the new one gets `mode`. A symlink is followed and stays one.
    """
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".oracles-{os.urandom(6).hex()}.tmp")
    try:
        old = target.stat() if expected is not None else None
        if old and not (old.st_mode & stat.S_IWUSR and os.access(target, os.W_OK)):
            raise OraclesError(f"{path} is read-only, so it was left as it is")
        _sweep_unless_just_done(target.parent)
        with _written_draft(draft, data, old, mode):
            if not has_content(target, expected):
                raise OraclesError(f"{path} was changed by something else, so it was left as it is")
            draft.replace(target)
    except OSError as error:
        raise OraclesError(f"{path} could not be written: {error.strerror}") from error
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


def remove_dead_drafts(folder: Path) -> None:
    """Remove the temporary files that killed writes left. A live write holds a lock on its own."""
    try:
        names = list(filter(_DRAFT.fullmatch, os.listdir(folder)))
    except OSError:
        return
    for name in names:
        with contextlib.suppress(OSError):
            descriptor = os.open(folder / name, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW)
            try:
                status = os.fstat(descriptor)
                # An empty one may be just about to be locked.
                if status.st_size or time.time() - status.st_mtime > 10 * CLOCK_SECONDS:
                    fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
                    os.unlink(folder / name)
            finally:
                os.close(descriptor)


def _sweep_unless_just_done(folder: Path) -> None:
    """Listing a large folder for each of many writes to it would take quadratic time."""
    global _last_sweep
    if folder != _last_sweep[0] or time.monotonic() - _last_sweep[1] > 1:
        _last_sweep = (folder, time.monotonic())
        remove_dead_drafts(folder)


def has_content(path: Path, expected: bytes | None) -> bool:
    try:
        return head(path, len(expected or b"") + 1) == expected
    except UnreadableError:
        return False


@contextlib.contextmanager
def _written_draft(
    draft: Path, data: bytes, old: os.stat_result | None, mode: int
) -> Iterator[None]:
    descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600 if old else mode)
    with open(descriptor, "wb") as file:
        # Where there are no locks, no sweep gets one either.
        with contextlib.suppress(OSError):
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        if old:
            with contextlib.suppress(PermissionError):
                os.fchown(descriptor, old.st_uid, old.st_gid)
            os.fchmod(descriptor, stat.S_IMODE(old.st_mode))
        file.write(data)
        file.flush()
        os.fsync(descriptor)
        yield


def create(file: Path, text: str) -> None:
    """Write a new file, and the folders above it."""
    if file.exists() or file.is_symlink():
        raise OraclesError(f"{file} exists already, and was left as it is")
    make_parents(file)
    replace(file, text.encode(errors="replace"), expected=None)
