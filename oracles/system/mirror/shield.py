"""Makes a copy safe and complete for a command that may do anything in it.

A type checker only reads what the copy links to. A build would write through those links, into the
user's own ignored files; and many a script asks git.
"""

import contextlib
import os
import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from oracles.core.errors import OraclesError
from oracles.system.git import Git, common_folder
from oracles.system.mirror import sync

_MOST_BYTES = 100_000_000
_MOST_FILES = 5000


@contextlib.contextmanager
def shielded(root: Path, copy: Path, git: Git | None) -> Iterator[None]:
    """Meanwhile, ignored files are copies too, or absent if too large. Afterwards they are gone."""
    exposed = [link for link in sync.links(copy) if _leads_to_own_files(link, root)]
    try:
        try:
            _detach(exposed)
            if git:
                _add_repository(copy, git)
        except OSError as error:
            raise OraclesError(f"the project could not be copied: {error}") from error
        yield
    finally:
        for path in (*exposed, copy / ".git"):
            with contextlib.suppress(OSError):
                sync.clear(path)


def _leads_to_own_files(link: Path, root: Path) -> bool:
    target = Path(os.readlink(link))
    if not target.is_relative_to(root) or "node_modules" in target.relative_to(root).parts:
        return False
    # An environment or a submodule is the same on both sides, and far too large.
    return target.exists() and not any((target / name).exists() for name in ("pyvenv.cfg", ".git"))


def _detach(links: list[Path]) -> None:
    room = _MOST_BYTES
    for size, link in sorted((_size(link), link) for link in links):
        target = link.resolve()
        link.unlink()
        room -= size
        if room >= 0 and target.is_dir():
            shutil.copytree(
                target, link, copy_function=_copy_as_stale, ignore_dangling_symlinks=True
            )
        elif room >= 0:
            _copy_as_stale(str(target), str(link))


def _copy_as_stale(source: str, destination: str) -> None:
    # It may have been built from today's code, so `make` must not take it to be up to date.
    if os.path.isfile(source):
        shutil.copy(source, destination)
        os.utime(destination, (1, 1))


def _size(path: Path) -> int:
    size = 0
    for number, file in enumerate(path.rglob("*") if path.is_dir() else [path]):
        size += file.stat().st_size if file.is_file() else 0
        if number > _MOST_FILES or size > _MOST_BYTES:
            return _MOST_BYTES + 1
    return size


def _add_repository(copy: Path, git: Git) -> None:
    """One of its own, which borrows the objects and the references of the real one."""
    own = replace(git, root=copy, index=None)
    sync.clear(copy / ".git")
    kind = git.run("rev-parse", "--show-object-format").decode().strip()
    own.run("init", "--quiet", "--template=", f"--object-format={kind}")
    objects = common_folder(git.root) / "objects"
    (copy / ".git/objects/info/alternates").write_bytes(os.fsencode(objects))
    if head := git.commit("HEAD"):
        references = git.run("for-each-ref", "--format=%(objectname) %(refname)")
        (copy / ".git/packed-refs").write_bytes(references)
        (copy / ".git/HEAD").write_text(f"{head}\n")
        own.run("read-tree", head)
