"""Write a ticket's state in the managed section of its note, and change no other byte."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from oracles.documents import doc_types, managed_sections
from oracles.documents.collection import Library
from oracles.documents.document import Document
from oracles.memory.sources.base import Item
from oracles.memory.vault import references
from oracles.memory.vault.references import Citation
from oracles.memory.vault.store import Vault
from oracles.system import files, safe_write

_TYPE = "ticket"
_FORGES = ("gitea", "github", "gitlab")
_NAMING_KEYS = ("ticket", "issue", "jira", *_FORGES, "key", "keys", "link", "url", "source")
_MARKUP = re.compile(r"[\\`*_\[\]<>]")


@dataclass(frozen=True)
class TicketNote:
    path: str
    ticket: Citation

    @property
    def scope(self) -> str:
        """Return the ticket's repository or project, in lower case."""
        return re.sub(r"[-#!]\d+$", "", self.ticket.key).lower()


def every(library: Library, env: Mapping[str, str]) -> Iterator[TicketNote]:
    """Find the notes that name a ticket, and have a managed section for its state."""
    for path in library.markdown:
        file = library.root / path
        text = files.text_or_empty(file)
        if "managed" not in text.lower() or library.excludes(path) or not library.holds(file):
            continue
        note = Document(path, text, library.vocabulary)
        has_section = library.counts(note) and _state_lines(note, library) is not None
        if has_section and (ticket := _ticket(note)):
            yield TicketNote(path, _with_project(ticket, library, env))


def write_state(path: str, item: Item, library: Library) -> bool:
    """Return whether the note changed."""
    file = library.root / path
    # Read again, since it may have been edited during the sync.
    old = files.read(file)
    note = Document(path, old.text if old else "", library.vocabulary)
    span = _state_lines(note, library)
    state = _MARKUP.sub(r"\\\g<0>", item.state)
    line = f"[{item.key}]({item.link}): {state}"
    if not old or span is None or "\n".join(note.lines[span.start : span.stop]).strip() == line:
        return False

    # `note.text` has lost the file's own line ends, which may be a mix.
    text = old.data.removeprefix(old.bom).decode(old.encoding)
    newline, ends = (old.newline, r"\n") if note.text == old.text else ("\r", r"\r\n?|\n")
    starts = [0, *(match.end() for match in re.finditer(ends, text)), len(text)]
    before, after = text[: starts[span.start]], text[starts[span.stop] :]
    opening = newline if before.endswith(("\r", "\n")) else 2 * newline
    closing = 2 * newline if after else newline
    data = f"{before}{opening}{line}{closing}{after}".encode(old.encoding, "xmlcharrefreplace")
    safe_write.replace(file, old.bom + data, expected=old.data)
    return True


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
