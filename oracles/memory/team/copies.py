"""The other projects' documents, as files in the cache: `TYPE/PROJECT/PATH`.

Searches and hooks load this module, so it imports nothing that can connect.
"""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import date
from pathlib import Path
from urllib.parse import quote

from oracles.documents.collection import Library
from oracles.documents.document import Document, is_markdown
from oracles.memory.sources import cache

LESSON = "lesson"
TYPES = (LESSON, "decision", "spec")
SHARED_BY = "shared_by"
"""The frontmatter key that only a copy has. Any note of a shared vault has `project`."""

_NO_NAMES = frozenset({"", ".", ".."})


def folder(library: Library, env: Mapping[str, str]) -> Path | None:
    found = cache.team_folder(library.root, library.settings, env)
    return found.path if found else None


def file_of(top: Path, type_: str, project: str, path: str) -> Path | None:
    """Return where a row's copy goes, or `None` if someone wrote a row that would lead outside."""
    parts = [quote(project, safe=" ", errors="replace"), *path.split("/")]
    is_safe = type_ in TYPES and is_markdown(path) and _NO_NAMES.isdisjoint(parts)
    return top.joinpath(type_, *parts) if is_safe else None


def lessons(library: Library, env: Mapping[str, str]) -> list[Document]:
    top = folder(library, env)
    names = filter(is_markdown, library.under(top / LESSON)) if top else ()
    return list(filter(None, (library.load(name, library.holds) for name in names)))


def publisher(document: Document) -> str:
    """Return the name of the project that a copy is from. It is empty for any other document."""
    return document.front.text(SHARED_BY)


def record_use(paths: Iterable[str], library: Library, env: Mapping[str, str]) -> None:
    """Note today's use of the copied lessons among `paths`, for the next sync to pass on."""
    if top := folder(library, env):
        for path in paths:
            if (library.root / path).is_relative_to(top / LESSON):
                with suppress(OSError):
                    _use_marker(library.root / path).touch()


def last_used(file: Path) -> date | None:
    marker = _use_marker(file)
    return date.fromtimestamp(marker.stat().st_mtime) if marker.exists() else None


def remove(file: Path) -> None:
    file.unlink(missing_ok=True)
    _use_marker(file).unlink(missing_ok=True)


def _use_marker(file: Path) -> Path:
    return file.with_suffix(".used")
