"""What an agent jots down in passing. Each is a file of its own, so that no two writers meet."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from pathlib import PurePosixPath

from oracles.config.schema import suggestion_or_list
from oracles.core.errors import OraclesError
from oracles.documents import doc_types, edit_frontmatter, frontmatter
from oracles.documents.document import Document
from oracles.leaks.mask import mask
from oracles.memory.vault import lessons, references
from oracles.memory.vault.store import Vault
from oracles.state import session_state

LONGEST = 2000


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
        return PurePosixPath(self.document.path).stem.rpartition("-")[2]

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
    """The oldest first."""
    return _among(vault.documents("notes"))


def of_session(session: str, vault: Vault) -> list[Note]:
    """With those that name none, and can be adopted."""
    likely = (d for d in vault.documents("notes") if session in d.text or "\nsession" not in d.text)
    return [
        note
        for note in _among(likely)
        if note.session == session or not (note.session or note.document.front.error)
    ]


def add(kind: str, text: str, vault: Vault, started_in: str = "") -> Note:
    """Write a note. `started_in` is the agent session in which this process began, if any."""
    if kind.lower() not in _KINDS:
        hint = suggestion_or_list(kind, list(Kind))
        raise OraclesError(f'unknown kind of note "{kind}"{hint}')
    text, now = _accepted(text), datetime.now().astimezone()
    front: dict[str, object] = {"type": "note", "kind": _KINDS[kind.lower()].value}
    front |= {"created": now.isoformat(timespec="milliseconds")}
    if session := session_state.current_session(started_in, vault.env):
        front["session"] = session
    front |= {"tickets": keys} if (keys := references.keys(text)) else {}
    content = f"{frontmatter.render(front)}\n{text}\n"
    name = "-".join(filter(None, [str(now.date()), doc_types.slug(text, 40), os.urandom(3).hex()]))
    path = vault.add(f"notes/{name}.md", content)
    return Note(Document(path, content))


def adopt(note: Note, session: str, tickets: list[str], vault: Vault) -> None:
    """Gives it what it lacks of an agent session and its tickets."""
    wanted: dict[str, object] = {} if note.session else {"session": session}
    wanted |= {"tickets": tickets} if tickets and not note.tickets else {}
    if wanted and not note.document.front.error:
        vault.update(note.document.path, lambda old: edit_frontmatter.changed(old, wanted))


def sort(id_: str, outcome: Outcome, text: str, vault: Vault) -> str:
    """Says what became of a note. `text` is a lesson's title, or else the reason or the result."""
    note = next((each for each in every(vault) if each.id == id_), None)
    if note is None:
        waiting = [each.id for each in every(vault) if is_waiting(each)][-20:]
        raise OraclesError(f'there is no note "{id_}"; these wait: {", ".join(waiting) or "none"}')
    if note.outcome:
        raise OraclesError(f"the note {id_} is sorted already, as {note.outcome}")
    detail = " ".join(_accepted(text).split())
    if outcome is Outcome.LESSON:
        detail = lessons.create(detail, note.document, vault)
    elif outcome is Outcome.IMPROVE:
        detail = lessons.improve(detail, note.document, vault)
    result = f"{outcome}: {detail}"
    vault.update(note.document.path, lambda old: edit_frontmatter.changed(old, {"outcome": result}))
    return result


def is_waiting(note: Note) -> bool:
    return not note.outcome and not note.is_a(Kind.DECISION)


def _among(documents: Iterable[Document]) -> list[Note]:
    # An Obsidian vault may have a large `notes` folder of its own, and YAML is slow to parse.
    found = (Note(each) for each in documents if "\nkind" in each.text and each.type == "note")
    return sorted((n for n in found if any(map(n.is_a, Kind))), key=lambda note: note.made_at)


def _accepted(text: str) -> str:
    if not text.strip():
        raise OraclesError("the text is empty")
    if len(text) > LONGEST:
        raise OraclesError(f"the text is over {LONGEST} characters; write a document instead")
    return mask(text.replace("\r\n", "\n").replace("\0", "").strip())
