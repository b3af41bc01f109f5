"""Write a ticket's state in the managed section of its note, and change no other byte."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from oracles.core import globs
from oracles.documents import doc_types, managed_sections
from oracles.documents.collection import Library
from oracles.documents.document import Document
from oracles.memory.sources.base import Item
from oracles.memory.vault import references
from oracles.memory.vault.references import Citation
from oracles.memory.vault.store import Vault
from oracles.system import files

_TYPE = "ticket"
_FORGES = ("gitea", "github", "gitlab")
_NAMING_KEYS = ("ticket", "issue", "jira", *_FORGES, "key", "keys", "link", "url", "source")
_MARKUP = re.compile(r"[\\`*_\[\]<>]")


@dataclass(frozen=True)
class TicketNote:
    path: str
    ticket: Citation


def every(library: Library, env: Mapping[str, str]) -> Iterator[TicketNote]:
    """Find the notes that name a ticket, and have a managed section for its state."""
    for path in library.markdown:
        file = library.root / path
        text = files.text_or_empty(file)
        is_skipped = globs.is_vendored(path) or globs.matches(path, library.settings.exclude)
        if "managed" in text.lower() and not is_skipped and library.holds(file):
            note = Document(path, text)
            if _state_lines(note, library) is not None and (ticket := _ticket(note)):
                yield TicketNote(path, _with_project(ticket, library, env))


def write_state(path: str, item: Item, library: Library) -> bool:
    """Return whether the note changed."""
    file = library.root / path
    # Read again, since it may have been edited during the sync.
    old = files.read(file)
    if not old or (span := _state_lines(note := Document(path, old.text), library)) is None:
        return False
    state = _MARKUP.sub(r"\\\g<0>", item.state)
    line = f"[{item.key}]({item.link}): {state}"
    if "\n".join(note.lines[span.start : span.stop]).strip() == line:
        return False
    _replace_lines(file, old, span, ["", line, ""])
    return True


def _replace_lines(file: Path, old: files.Content, span: range, new: list[str]) -> None:
    # `old.text` would lose a mix of line ends.
    text = old.data.removeprefix(old.bom).decode(old.encoding)
    lines = re.findall(r"[^\n]*\n|[^\n]+", text)
    before, after = "".join(lines[: span.start]), "".join(lines[span.stop :])
    opening = "" if before.endswith("\n") else old.newline
    section = opening + old.newline.join(new) + (old.newline if after else "")
    data = (before + section + after).encode(old.encoding, errors="xmlcharrefreplace")
    files.replace(file, old.bom + data, expected=old.data)


def _state_lines(note: Document, library: Library) -> range | None:
    """Return the lines from the marker of the state's section to the next heading."""
    regions = managed_sections.regions(note)
    types = (library.types[_TYPE], doc_types.load()[_TYPE])
    parts = [part for type_ in types for part in type_.parts if part.managed]
    named = [
        region
        for region in regions
        if any(part.is_named_in(f" {doc_types.singular(region.heading)} ") for part in parts)
    ]
    is_ticket = note.type == _TYPE or _TYPE in note.front.fields
    # Other managed sections belong to the project's own `refresh` command.
    if not named and not (is_ticket and len(regions) == 1):
        return None
    lines = (named or regions)[0].lines
    marker = next(at for at in lines if managed_sections.is_marked(note.prose[at]))
    headings = (section.start for section in note.outline.sections if section.start > marker)
    return range(marker + 1, next(headings, lines.stop))


def _ticket(note: Document) -> Citation | None:
    for text in _naming_texts(note):
        if cited := _tickets_in(text):
            return cited[0]
    cited = _tickets_in(note.body) if note.type == _TYPE else []
    return cited[0] if len({citation.key for citation in cited}) == 1 else None


def _naming_texts(note: Document) -> Iterator[str]:
    for key in _NAMING_KEYS:
        if key in note.front.lines:
            # To YAML, the `#12` of `issue: #12` is a comment.
            written = note.lines[note.front.lines[key] - 1].partition(":")[2].strip()
            value = " ".join(note.front.words(key)) or written
            yield f"#{value}" if value.isdecimal() else value
    if note.type in (_TYPE, ""):
        yield note.stem
        yield note.title
    if note.type == _TYPE:
        for section in note.outline.sections:
            if doc_types.singular(section.heading) == "source":
                yield "\n".join(note.lines[section.body : section.end])


def _tickets_in(text: str) -> list[Citation]:
    return [Citation(cited.key, cited.link) for cited in references.within(text) if cited.key]


def _with_project(ticket: Citation, library: Library, env: Mapping[str, str]) -> Citation:
    """Complete a bare `#12` from the remote `origin`, or else from the only repository synced."""
    if not ticket.key.startswith(("#", "!")):
        return ticket
    key = references.completed([ticket], Vault(library, env, library.vault))[0].key
    forges = (source for source in library.settings.sources if source.service in _FORGES)
    scopes = [scope for source in forges for scope in source.scope]
    return Citation(scopes[0] + key if key == ticket.key and len(scopes) == 1 else key)
