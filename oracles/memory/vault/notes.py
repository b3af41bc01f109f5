"""An agent's short notes. Each has its own file, so that writers never conflict."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from oracles.config.schema import suggestion_or_list
from oracles.core.errors import OraclesError
from oracles.documents import doc_types, frontmatter
from oracles.documents.document import Document
from oracles.leaks.mask import mask
from oracles.memory.vault import lessons, references
from oracles.memory.vault.store import Vault
from oracles.state import session_state

MAX_CHARS = 2000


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


def of_session(session: str, vault: Vault) -> list[Note]:
    """Return the session's notes, and those with no session, which it can adopt."""
    documents = vault.documents("notes")
    likely = (doc for doc in documents if session in doc.text or "\nsession" not in doc.text)
    return [
        note
        for note in _as_notes(likely)
        if note.session == session or not (note.session or note.document.front.error)
    ]


def add(kind: str, text: str, vault: Vault, started_in: str = "") -> Note:
    """Write a note. `started_in` is the agent session in which this process began, if any."""
    if kind.lower() not in _KINDS:
        hint = suggestion_or_list(kind, list(Kind))
        raise OraclesError(f'unknown kind of note "{kind}"{hint}')
    text, now = _clean(text), datetime.now().astimezone()
    front: dict[str, object] = {"type": "note", "kind": _KINDS[kind.lower()].value}
    front["created"] = now.isoformat(timespec="milliseconds")
    if session := session_state.current_session(started_in, vault.env):
        front["session"] = session
    if tickets := references.keys(text):
        front["tickets"] = tickets
    content = f"{frontmatter.render(front)}\n{text}\n"
    name = "-".join(filter(None, [str(now.date()), doc_types.slug(text, 40), os.urandom(3).hex()]))
    return Note(Document(vault.add(f"notes/{name}.md", content), content))


def adopt(note: Note, session: str, tickets: list[str], vault: Vault) -> None:
    """Set the note's session and tickets, where it has none."""
    fields: dict[str, object] = {} if note.session else {"session": session}
    if tickets and not note.tickets:
        fields["tickets"] = tickets
    if fields and not note.document.front.error:
        vault.set_fields(note.document.path, fields)


def sort(id_: str, outcome: Outcome, text: str, vault: Vault) -> str:
    """Record a note's outcome. `text` is a lesson's title, or else the reason or the result."""
    note = next((note for note in every(vault) if note.id == id_), None)
    if note is None:
        waiting = [note.id for note in every(vault) if is_waiting(note)][-20:]
        raise OraclesError(f'there is no note "{id_}"; these wait: {", ".join(waiting) or "none"}')
    if note.outcome:
        raise OraclesError(f"the note {id_} is sorted already, as {note.outcome}")
    detail = " ".join(_clean(text).split())
    if outcome is Outcome.LESSON:
        detail = lessons.create(detail, note.document, vault)
    elif outcome is Outcome.IMPROVE:
        detail = lessons.improve(detail, note.document, vault)
    result = f"{outcome}: {detail}"
    vault.set_fields(note.document.path, {"outcome": result})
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
