"""One journal per agent session that changed something. Text outside its sections is kept."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from oracles.documents import frontmatter, managed_sections
from oracles.documents.document import Document
from oracles.leaks.mask import mask
from oracles.memory.vault.notes import Kind, Note, Outcome
from oracles.memory.vault.store import Vault
from oracles.state.cache import digest

_FOLDER = "journal"
_CLOSING = "Closing messages"
_AFTER_A_HOOK = "*After a hook:*"
_MAX_ITEMS = 200
_MAX_MESSAGES = 10
_MAX_MESSAGE_CHARS = 3000
_OUTCOME = rf"(?: \((?:{'|'.join(Outcome)})(?:: .*)?\))?$"


@dataclass(frozen=True)
class Entry:
    session: str
    files: Sequence[str]
    fixed: Sequence[str]
    left: Sequence[str]
    known: Sequence[str]
    """The findings whose status the ledger knows. Others stay as the journal has them."""
    stubs: Sequence[str]
    notes: Sequence[Note]
    closing: str
    answers_a_hook: bool


def write(entry: Entry, vault: Vault) -> None:
    ending = f"-{digest(entry.session)[:8]}.md"
    folder = vault.folder / _FOLDER
    file = next(folder.glob(f"*{ending}"), folder / f"{datetime.now():%Y-%m-%d-%H%M%S}{ending}")
    vault.update(file, lambda old: _revised(entry, old))


def last_message(vault: Vault) -> str:
    """Return the latest agent session's last message to the user."""
    # The user may keep a diary in the same folder.
    names = sorted((vault.folder / _FOLDER).glob("????-??-??-??????-????????.md"))
    messages = _messages(vault.read(names[-1])) if names else []
    last = next((message for message in reversed(messages) if message.startswith(">")), "")
    return " ".join(line.removeprefix(">") for line in last.split("\n")).strip()


def _revised(entry: Entry, old: Document) -> str:
    """Add to the old journal, since a work tree may be gone and the ledger keeps only a week."""
    fixed = _counts(old, "Findings fixed") | Counter(map(_line, entry.fixed))
    left = _counts(old, "Findings left")
    for finding in entry.known:
        del left[_line(finding)]
    sections = {
        "Files": _bullets([*_items(old, "Files"), *(f"`{path}`" for path in entry.files)]),
        "Findings fixed": _count_list(fixed),
        "Findings left": _count_list(left + Counter(map(_line, entry.left))),
        "Tickets": _bullets([*_items(old, "Tickets"), *(f"[[{name}]]" for name in entry.stubs)]),
        "Decided": _note_list(Kind.DECISION, entry, _items(old, "Decided")),
        "Open": _note_list(Kind.OPEN, entry, _items(old, "Open")),
        "Discovered": _note_list(Kind.DISCOVERY, entry, _items(old, "Discovered")),
        _CLOSING: _closing(entry, old),
    }
    now = datetime.now()
    text = frontmatter.render({"type": "journal", "created": now.date(), "session": entry.session})
    text += f"\n# Agent session of {now:%Y-%m-%d %H:%M}\n"
    for heading, body in sections.items():
        text += f"\n## {heading}\n\n{managed_sections.MARKER}\n" + (f"\n{body}\n" if body else "")
    return managed_sections.merge(old, Document(old.path, text)) if old.text else text


def _note_list(kind: Kind, entry: Entry, lines: list[str]) -> str:
    """Add each note to `lines`, replacing its earlier line if the outcome has changed."""
    notes: dict[tuple[str, str], Note] = {}
    for note in entry.notes:
        # Two work trees may hold one note, and only one of them its outcome.
        if note.is_a(kind) and (note.outcome or (note.id, note.text) not in notes):
            notes[note.id, note.text] = note
    current = {}
    for note in notes.values():
        current[_line(f"{note.text} ({note.outcome})" if note.outcome else note.text)] = note
    for line, note in current.items():
        if line not in lines:
            same = re.compile(re.escape(_line(note.text)) + _OUTCOME)
            stale = (at for at, old in enumerate(lines) if old not in current and same.match(old))
            at = next(stale, len(lines))
            lines[at : at + 1] = [line]
    return _bullets(lines)


def _counts(journal: Document, heading: str) -> Counter[str]:
    counts: Counter[str] = Counter()
    for line in _items(journal, heading):
        match = re.fullmatch(r"(.*), (\d{1,9}) times", line)
        counts[match[1] if match else line] += int(match[2]) if match else 1
    return counts


def _count_list(counts: Counter[str]) -> str:
    return _bullets(text if n == 1 else f"{text}, {n} times" for text, n in counts.items())


def _closing(entry: Entry, old: Document) -> str:
    lines = _safe(entry.closing.strip()[: 2 * _MAX_MESSAGE_CHARS])[:_MAX_MESSAGE_CHARS].splitlines()
    # As a quotation, its headings and fences stay within the section.
    quoted = "\n".join(f"> {line}".rstrip() for line in lines)
    if quoted and entry.answers_a_hook:
        quoted = f"{_AFTER_A_HOOK}\n{quoted}"
    messages = [message for message in dict.fromkeys([*_messages(old), quoted]) if message]
    del messages[1 : 1 - _MAX_MESSAGES]  # Keep the first and the latest.
    return "\n\n".join(messages)


def _messages(journal: Document) -> list[str]:
    return list(filter(None, "\n".join(_lines(journal, _CLOSING)).strip().split("\n\n")))


def _items(journal: Document, heading: str) -> list[str]:
    return [line.removeprefix("- ").strip() for line in _lines(journal, heading) if line.strip()]


def _lines(journal: Document, heading: str) -> list[str]:
    for region in managed_sections.regions(journal):
        if region.heading == heading:
            lines = journal.lines[region.lines.start : region.lines.stop]
            return [line for line in lines if not managed_sections.is_marked(line)]
    return []


def _bullets(texts: Iterable[str]) -> str:
    items = list(dict.fromkeys(" ".join(text.split()) for text in texts))[:_MAX_ITEMS]
    return _safe("\n".join(f"- {item}" for item in items))


def _line(text: str) -> str:
    return _safe(" ".join(text.split()))


def _safe(text: str) -> str:
    return mask(text.replace("\0", "")).replace("<!--", "&lt;!--")
