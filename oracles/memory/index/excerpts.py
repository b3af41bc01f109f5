"""The text of one document, or of one section, for whoever has its path."""

import contextlib
import os
from pathlib import Path

from oracles.config.schema import suggestion
from oracles.core.errors import OraclesError
from oracles.documents.collection import Library
from oracles.documents.document import Document
from oracles.documents.markdown import Section, folded
from oracles.memory.index import ingest, sources
from oracles.system.files import UnreadableError

_LONGEST = 20_000
_MOST_HEADINGS = 60


def read(library: Library, name: str, section: str = "", line: int = 0) -> str:
    """Masked. `name` comes from `named`. `line` picks a record, or else where to start."""
    try:
        text = ingest.text_of(library.root / name)
    except UnreadableError as error:
        raise OraclesError(f"{name}: {error}") from error
    if line > text.count("\n") + 1:
        raise OraclesError(f"{name} has no line {line}")
    if name.lower().endswith(sources.RECORD_SUFFIXES):
        return _record(name, text, section, line)

    document = ingest.entries(name, text)[0][0].document
    start, end = max(0, line - 1), len(document.lines)
    if section and (found := _section(document, section, line)):
        start, end = found.start, found.end
    shown = "\n".join(document.lines[start:end]).rstrip()
    if len(shown) <= _LONGEST:
        return shown
    shown = shown[:_LONGEST].rsplit("\n", 1)[0]
    rest = start + shown.count("\n") + 2
    return f"{shown}\n\n[Cut here. Ask for line {rest} to read on{_headings(document)}]"


def named(path: str, library: Library) -> str:
    """Only what a search could find can be read, whatever links and `..` the path goes through."""
    known = sources.stamps(library)
    for base in (library.root, library.vault):
        with contextlib.suppress(ValueError):  # No file's name has such characters.
            name = library.name(Path(os.path.realpath(base / path)))
            # Past a loop of links, `realpath` resolves nothing more.
            if name in known and not sources.is_linked(name, library):
                return name
    raise OraclesError(
        "that path is no document of the project, its vault or its sources; "
        "give one as a search or the list has it"
    )


def _section(document: Document, heading: str, line: int) -> Section | None:
    """`None` if it is the whole document, named by its title."""
    wanted, sections = folded(heading), document.outline.sections
    exact = [each for each in sections if folded(each.heading) == wanted]
    if not exact and wanted == folded(document.title):
        return None
    found = exact or [each for each in sections if f" {wanted} " in f" {folded(each.heading)} "]
    if not found:
        hint = suggestion(heading, (each.heading for each in sections)) or _headings(document)
        raise OraclesError(f"{document.path} has no such section{hint}")
    return next((each for each in found if each.start < line <= each.end), found[0])


def _headings(document: Document) -> str:
    headings = [each.heading for each in document.outline.sections if each.level <= 3]
    return f"; its sections are: {' | '.join(headings[:_MOST_HEADINGS])}" if headings else ""


def _record(name: str, text: str, title: str, line: int) -> str:
    if line:
        entry = ingest.record(name, text.split("\n")[line - 1], line)
        found = [entry] if entry else []
    else:
        entries = ingest.entries(name, text)[0]
        found = [e for e in entries if not title or f" {folded(title)} " in f" {folded(e.title)} "]
    if not found:
        raise OraclesError(f"{name} has no such record; give the line of a hit")
    shown = "\n\n".join(each.document.text for each in found)
    return shown if len(shown) <= _LONGEST else f"{shown[:_LONGEST]}\n\n[Cut here.]"
