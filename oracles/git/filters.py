"""Turns what git stores into what it would check out: LFS, git-crypt, `ident` and the like."""

import re
from collections.abc import Collection
from pathlib import Path

from oracles.core.errors import CrashError
from oracles.git import repo
from oracles.git.repo import Git
from oracles.system import dirs, files

_ATTRIBUTES = ("filter", "ident", "working-tree-encoding")
_POINTER = re.compile(
    rb"version https://git-lfs\.github\.com/spec/v1\n(?:ext-.*\n)*"
    rb"oid sha256:([0-9a-f]{64})\nsize (\d{1,18})\n"
)
_ENCRYPTS = re.compile("crypt|sops|secret")
_MAX_POINTER_SIZE = 1024
NOT_DOWNLOADED = "Git LFS has not downloaded it; run `git lfs fetch --all`"

_personal_files: dict[Path, Path] = {}
"""The user's own attributes file for each work tree, so that git is asked for it only once."""


class MissingError(files.UnreadableError):
    """Git cannot give this version of a file."""


def filtered(git: Git, paths: Collection[str]) -> set[str]:
    """Return the `paths` that git converts on checkout, other than in their line ends."""
    if not _may_convert(git, paths):
        return set()
    attributes = git.attributes(paths, *_ATTRIBUTES)
    return {path for path, values in attributes.items() if values - {"unspecified", "unset"}}


def is_encrypted(git: Git, path: str) -> bool:
    """Return whether a commit would store the file through git-crypt, transcrypt or the like."""
    if not _may_convert(git, [path]):
        return False
    (name,) = git.attributes([path], "filter")[path]
    # A fresh clone has the attribute but not the filter, and would commit the plain text.
    commands = (git.config(f"filter.{name}.{key}") for key in ("clean", "process"))
    return bool(_ENCRYPTS.search(name)) and any(commands)


def smudged(git: Git, path: str, blob: str) -> bytes:
    # One call each: with `--batch`, git gives the sizes from before the filter.
    try:
        return git.run("cat-file", "--filters", f"--path={path}", blob)
    except CrashError as error:
        raise MissingError(f"its filter failed ({error})") from error


def is_lfs_pointer(data: bytes) -> bool:
    return bool(_POINTER.fullmatch(data[:_MAX_POINTER_SIZE]))


def from_lfs(git: Git, pointer: bytes) -> bytes:
    """Read the object from the local store. The LFS filter would download a missing one."""
    match = _POINTER.fullmatch(pointer)
    assert match
    name, size = match[1].decode(), int(match[2])
    if size > files.SIZE_LIMIT:
        raise files.UnreadableError(files.TOO_LARGE)
    store = repo.common_folder(git.root) / (git.config("lfs.storage") or "lfs")
    data = files.head(store / "objects" / name[:2] / name[2:4] / name, size + 1)
    if data is None or len(data) != size:
        raise MissingError(NOT_DOWNLOADED)
    return data


def _may_convert(git: Git, paths: Collection[str]) -> bool:
    """Look for the attributes' names, which is much quicker than asking git."""
    if git.root not in _personal_files:
        default = dirs.config(git.env).parent / "git/attributes"
        _personal_files[git.root] = git.root / (
            git.config("core.attributesFile", "--path") or default
        )
    sources = {_personal_files[git.root], repo.common_folder(git.root) / "info/attributes"}
    for folder in {Path(path).parent for path in paths}:
        sources.update(git.root / parent / ".gitattributes" for parent in (folder, *folder.parents))
    texts = map(files.text_or_empty, sources)
    return any(name in text for text in texts for name in _ATTRIBUTES)
