"""An agent's short notes. Each has its own file, so that writers never conflict."""

import os
from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from oracles.config.schema import suggestion_or_list
from oracles.core.errors import OraclesError
from oracles.documents import file_names, frontmatter
from oracles.documents.document import Document
from oracles.leaks.mask import mask
from oracles.memory.team import copies
from oracles.memory.vault import lessons, references
from oracles.memory.vault.store import Vault
from oracles.state import session_state

MAX_CHARS = 2000

_OVERHEARD = "closing message"


class Kind(StrEnum):
    DECISION = "decision"
    OPEN = "open"
    DISCOVERY = "discovery"


class Outcome(StrEnum):
    LESSON = "lesson"
    IMPROVE = "improve"
    SCRIPT = "script"
    RULE = "rule"
    NOTHING = "nothing"
    SETTLED = "settled"


_KINDS = {kind.value: kind for kind in Kind} | {
    "decided": Kind.DECISION,
    **dict.fromkeys(("question", "todo"), Kind.OPEN),
    **dict.fromkeys(("lesson", "trap", "gotcha", "fact"), Kind.DISCOVERY),
}


@dataclass(frozen=True)
class Note:
    document: Document

    @property
    def id(self) -> str:
        return self.document.stem.rpartition("-")[2]

    @property
    def text(self) -> str:
        return " ".join(self.document.body.split())

    @property
    def created(self) -> str:
        return self.document.front.text("created")

    @property
    def session(self) -> str:
        return self.document.front.text("session")

    @property
    def tickets(self) -> tuple[str, ...]:
        return self.document.front.words("tickets")

    @property
    def outcome(self) -> str:
        return self.document.front.text("outcome")

    @property
    def is_overheard(self) -> bool:
        return self.document.front.text("origin") == _OVERHEARD

    @property
    def made_at(self) -> float:
        try:
            return datetime.fromisoformat(self.created).timestamp()
        except ValueError:
            return 0

    def is_a(self, kind: Kind) -> bool:
        return self.document.front.text("kind").lower() == kind


def every(vault: Vault) -> list[Note]:
    """Return all notes, oldest first."""
    return _as_notes(vault.documents("notes"))


def claim(session: str, vault: Vault, fixed: Callable[[], Container[str]]) -> list[Note]:
    """Return the session's notes, after giving it those that have none and are not `fixed`."""
    notes = every(vault)
    own = [note for note in notes if note.session == session]
    for note in notes:
        if not (note.session or note.document.front.error) and note.document.path not in fixed():
            # Of several sessions that stop at once, only one may get it.
            with vault.locked() as held:
                now = Note(held.read(vault.library.root / note.document.path))
                if now.document.front.length and not now.session:
                    held.set_fields(note.document.path, {"session": session})
                if now.document.front.length and now.session in ("", session):
                    own.append(now)
    return sorted(own, key=lambda note: note.made_at)


def add(kind: str, text: str, vault: Vault, started_in: str = "") -> Note:
    """Write a note. `started_in` is the agent session in which this process began, if any."""
    if kind.lower() not in _KINDS:
        hint = suggestion_or_list(kind, list(Kind))
        raise OraclesError(f'unknown kind of note "{kind}"{hint}')
    session = session_state.current_session(started_in, vault.env)
    return _write(_KINDS[kind.lower()], text, session, vault)


def overheard(decision: str, session: str, vault: Vault) -> Note:
    """Write a decision that the agent stated in its closing message, and did not note."""
    return _write(Kind.DECISION, decision[:MAX_CHARS], session, vault, _OVERHEARD)


def _write(kind: Kind, text: str, session: str, vault: Vault, origin: str = "") -> Note:
    """Write a note, unless the same one of today is still unsorted, as when a call is repeated."""
    text, now = _clean(text), datetime.now().astimezone()
    front: dict[str, object] = {"type": "note", "kind": kind.value}
    front["created"] = now.isoformat(timespec="milliseconds")
    front |= vault.library.project_fields
    if origin:
        front["origin"] = origin
    if session:
        front["session"] = session
    if tickets := references.keys(text):
        front["tickets"] = tickets
    content = f"{frontmatter.render(front)}\n{text}\n"
    start = "-".join(filter(None, [str(now.date()), file_names.slug(text, 40)]))
    with vault.locked() as held:
        for note in _as_notes(map(held.read, held.folder.glob(f"notes/{start}-??????.md"))):
            is_same = note.is_a(kind) and note.document.body == text and not note.outcome
            if is_same and session in ("", note.session) and vault.library.counts(note.document):
                return note
        path = held.add(f"notes/{start}-{os.urandom(3).hex()}.md", content)
    return Note(Document(path, content))


def add_tickets(note: Note, tickets: list[str], vault: Vault) -> None:
    """Set the note's tickets, if it has none."""
    if tickets and not note.tickets and not note.document.front.error:
        vault.set_fields(note.document.path, {"tickets": tickets})


def like_lessons(note: Note, vault: Vault) -> list[Document]:
    """Return the lessons that a discovery may repeat."""
    if not note.is_a(Kind.DISCOVERY):
        return []
    return lessons.bearing_on(note.text, vault, copies.lessons(vault.library, vault.env))


def sort(id_: str, outcome: Outcome, text: str, vault: Vault) -> str:
    """Record a note's outcome. `text` is a lesson's title, or else the reason or the result."""
    found = (note.document.path for note in every(vault) if note.id == id_)
    if (path := next(found, None)) is None:
        waiting = [note.id for note in every(vault) if is_waiting(note)][-20:]
        raise OraclesError(f'there is no note "{id_}"; these wait: {", ".join(waiting) or "none"}')
    detail = " ".join(_clean(text).split())
    with vault.locked() as held:
        note = Note(held.read(vault.library.root / path))
        if note.outcome:
            raise OraclesError(f"the note {id_} is sorted already, as {note.outcome}")
        note.document.with_fields({})  # Refuse a broken note before a lesson is made of it.
        if outcome is Outcome.LESSON:
            detail = lessons.create(detail, note.document, held)
        elif outcome is Outcome.IMPROVE:
            detail = lessons.improve(detail, note.document, held)
        result = f"{outcome}: {detail}"
        held.set_fields(path, {"outcome": result})
    return result


def is_waiting(note: Note) -> bool:
    return not note.outcome and not note.is_a(Kind.DECISION)


def _as_notes(documents: Iterable[Document]) -> list[Note]:
    # An Obsidian vault may have a large `notes` folder of its own, and YAML is slow to parse.
    notes = [Note(doc) for doc in documents if "\nkind" in doc.text and doc.type == "note"]
    notes = [note for note in notes if any(note.is_a(kind) for kind in Kind)]
    return sorted(notes, key=lambda note: note.made_at)


def _clean(text: str) -> str:
    if not text.strip():
        raise OraclesError("the text is empty")
    if len(text) > MAX_CHARS:
        raise OraclesError(f"the text is over {MAX_CHARS} characters; write a document instead")
    return mask(text.replace("\r\n", "\n").replace("\0", "").strip())
