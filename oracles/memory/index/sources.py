"""List the files to index. Every search does this, so paths are plain strings for speed."""

import os
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

from oracles.core import globs
from oracles.core.languages import MARKDOWN
from oracles.documents.collection import Library
from oracles.documents.document import is_markdown
from oracles.memory.sources import cache
from oracles.system import files

RECORD_SUFFIXES = (".jsonl", ".ndjson", ".json")
HTML_SUFFIXES = (".html", ".htm")
UNSETTLED = 0
"""The stamp of a file so fresh that a coarse clock could hide its next change."""

_SOURCE_SUFFIXES = (*MARKDOWN, ".txt", *RECORD_SUFFIXES, *HTML_SUFFIXES)
_TRASH = ".trash/"
"""Obsidian's, which is often committed."""


def stamps(library: Library, env: Mapping[str, str]) -> dict[str, int]:
    """Map each file's name to a number that changes whenever the file does."""
    names = [*_project_files(library), *_under(library.vault, MARKDOWN, library)]
    names += _records_elsewhere(library)
    for folder in source_folders(library):
        names += _under(folder, _SOURCE_SUFFIXES, library)
    for synced in cache.folders(library.settings, env):
        names += _under(synced.path, MARKDOWN, library)
    if team := cache.team_folder(library.root, library.settings, env):
        # The copies keep their paths, and most vaults are in a hidden folder.
        names += _under(team.path, MARKDOWN, library, hidden_too=True)

    found = {}
    root, settled = f"{library.root}/", time.time() - files.CLOCK_SECONDS
    for name in dict.fromkeys(names):
        try:
            status = os.lstat(name if name[0] == "/" else root + name)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            found[name] = UNSETTLED  # Reading it will report the error.
            continue
        stamp = hash((status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
        found[name] = stamp if status.st_ctime < settled else UNSETTLED
    return found


def source_folders(library: Library) -> list[Path]:
    return [Path(os.path.realpath(folder)) for folder in library.settings.memory.sources]


def unread_kinds(library: Library) -> dict[str, str]:
    """Map a pattern for each kind of export that we cannot read, such as PDF, to that reason."""
    patterns = set()
    for folder in source_folders(library):
        for name in _under(folder, ("",), library):
            suffix = os.path.splitext(name)[1].lower()
            if suffix and suffix not in _SOURCE_SUFFIXES:
                patterns.add(f"{library.name(folder)}/**/*{suffix}")
    return dict.fromkeys(sorted(patterns), "files of this kind are not read")


def sync_status(name: str, library: Library, env: Mapping[str, str]) -> cache.Status | None:
    """Return the status of the source that a file was synced from, if it was."""
    file = library.root / name
    for folder in cache.every_folder(library.root, library.settings, env):
        if file.is_relative_to(folder.path):
            return cache.status(folder)
    return None


def is_linked(name: str, library: Library) -> bool:
    """Check for a symlink. Links are never followed; a target is indexed under its own name."""
    file = library.root / name
    return os.path.realpath(file) != str(file)


def _project_files(library: Library) -> list[str]:
    if library.git:
        # `library.markdown` would run git twice, and take longer than all the rest of a search.
        names = library.git.list_files(*(f":(icase)*{suffix}" for suffix in MARKDOWN))
    else:
        names = list(filter(is_markdown, library.files))
    if excluded := library.settings.exclude:
        names = [name for name in names if not globs.matches(name, excluded)]
    return [name for name in names if not globs.is_vendored(name) and _TRASH not in name]


def _records_elsewhere(library: Library) -> Iterator[str]:
    """List the journals and stubs that work trees wrote, unless this tree has its own copy."""
    for vault in {library.lasting_vault, library.spare_vault or library.vault} - {library.vault}:
        for folder in ("journal", "stubs"):
            for name in _under(vault / folder, MARKDOWN, library):
                if not os.path.exists(library.vault / folder / os.path.basename(name)):
                    yield name


def _under(
    folder: Path, suffixes: tuple[str, ...], library: Library, *, hidden_too: bool = False
) -> Iterator[str]:
    errors: list[OSError] = []
    for parent, children, names in os.walk(folder, onerror=errors.append):
        if not hidden_too:
            children[:] = [name for name in children if name[0] != "." and name != "node_modules"]
        prefix = f"{library.name(Path(parent))}/".removeprefix("./")
        for name in names:
            if name[0] != "." and name.lower().endswith(suffixes):
                yield prefix + name
    # List a folder that we may not open, so that it is reported as unreadable.
    for error in errors:
        if isinstance(error, PermissionError):
            yield library.name(Path(error.filename))
