"""Search and read documents, and date the lessons returned so that they are not archived."""

import contextlib
import os
from collections.abc import Mapping
from pathlib import Path

from oracles.config.schema import suggestion
from oracles.core.errors import OraclesError
from oracles.documents.collection import Library
from oracles.documents.document import Document
from oracles.documents.markdown import Section, folded
from oracles.memory.index import ingest, sources
from oracles.memory.index import search as searching
from oracles.memory.team import copies
from oracles.memory.vault import lessons, store
from oracles.system import files

_MAX_CHARS = 20_000
_MAX_HEADINGS = 60


def search(
    library: Library,
    env: Mapping[str, str],
    text: str,
    type_: str,
    limit: int,
    *,
    stays: bool = False,
) -> searching.Answer:
    answer = searching.search(library, env, text, type_, limit, stays=stays)
    if found := [hit.path for hit in answer.hits if hit.type == lessons.TYPE]:
        _recall(found, library, env)
    return answer


def read(library: Library, env: Mapping[str, str], path: str, section: str, line: int) -> str:
    name = _resolve(path, library, env)
    text = _excerpt(library, name, section, line)
    _recall([name], library, env)
    return text


def _recall(paths: list[str], library: Library, env: Mapping[str, str]) -> None:
    """Record the use of the lessons among `paths`. An unwritable vault is no error."""
    copies.record_use(paths, library, env)
    with contextlib.suppress(OraclesError, OSError):
        if vault := store.find(library, env):
            lessons.recall(paths, vault)


def _excerpt(library: Library, name: str, section: str, line: int) -> str:
    """Return masked text. `line` picks a record or where to start."""
    try:
        text = ingest.text_of(library.root / name)
    except files.UnreadableError as error:
        raise OraclesError(f"{name}: {error}") from error
    if line > max(map(text.count, "\n\r")) + 1:
        raise OraclesError(f"{name} has no line {line}")
    if name.lower().endswith(sources.RECORD_SUFFIXES):
        return _record(name, text, section, line, library)

    document = ingest.parse(name, text, library.vocabulary)
    start, end = max(0, line - 1), len(document.lines)
    if section and (found := _section(document, section, line)):
        start, end = found.start, found.end
    shown = "\n".join(document.lines[start:end]).rstrip()
    if len(shown) <= _MAX_CHARS:
        return shown
    shown = shown[:_MAX_CHARS].rsplit("\n", 1)[0]
    rest = start + shown.count("\n") + 2
    return f"{shown}\n\n[Cut here. Ask for line {rest} to read on{_headings(document)}]"


def _resolve(path: str, library: Library, env: Mapping[str, str]) -> str:
    """Return a document's name. Refuse what a search cannot find, even through links or `..`."""
    known = sources.stamps(library, env)
    for base in (library.root, library.vault):
        with contextlib.suppress(ValueError):  # The path has characters that no file name can.
            name = library.name(Path(os.path.realpath(base / path)))
            # Past a loop of links, `realpath` resolves nothing more.
            if name in known and not sources.is_linked(name, library):
                return name
    raise OraclesError(
        "that path is no document of the project, its vault or its sources; "
        "give one as a search or the list has it"
    )


def _section(document: Document, heading: str, line: int) -> Section | None:
    """Find a section by its heading. Return `None` if that is the document's title."""
    wanted, sections = folded(heading), document.outline.sections
    exact = [section for section in sections if folded(section.heading) == wanted]
    if not exact and wanted == folded(document.title):
        return None
    found = exact or [section for section in sections if _has_words(section.heading, heading)]
    if not found:
        hint = suggestion(heading, (section.heading for section in sections)) or _headings(document)
        raise OraclesError(f"{document.path} has no such section{hint}")
    return next((section for section in found if section.start < line <= section.end), found[0])


def _has_words(text: str, words: str) -> bool:
    return f" {folded(words)} " in f" {folded(text)} "


def _headings(document: Document) -> str:
    headings = [section.heading for section in document.outline.sections if section.level <= 3]
    return f"; its sections are: {' | '.join(headings[:_MAX_HEADINGS])}" if headings else ""


def _record(name: str, text: str, title: str, line: int, library: Library) -> str:
    if line:
        entry = ingest.record(name, text.split("\n")[line - 1], line)
        found = [entry] if entry else []
    else:
        entries = ingest.entries(name, text, library.vocabulary)[0]
        found = [entry for entry in entries if not title or _has_words(entry.title, title)]
    if not found:
        raise OraclesError(f"{name} has no such record; give the line of a hit")
    shown = "\n\n".join(entry.document.text for entry in found)
    return shown if len(shown) <= _MAX_CHARS else f"{shown[:_MAX_CHARS]}\n\n[Cut here.]"
