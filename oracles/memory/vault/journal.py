"""One journal per agent session that changed something. Text outside its sections is kept."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from pathlib import Path

from oracles.documents import frontmatter, managed_sections
from oracles.documents.collection import Library
from oracles.documents.document import Document
from oracles.git import repo
from oracles.leaks.mask import mask
from oracles.memory.vault import merging
from oracles.memory.vault.notes import Kind, Note, Outcome
from oracles.memory.vault.store import Vault
from oracles.state.cache import digest

_FOLDER = "journal"
_NAME = re.compile(r"\d{4}-\d\d-\d\d-\d{6,9}-\w{8}\.md")
"""The user may keep a diary in the same folder."""
_CLOSING = "Closing messages"
_AFTER_A_HOOK = "*After a hook:*"
_MAX_ITEMS = 200
_MAX_SEARCHED = 100
_MAX_MESSAGES = 10
_MAX_MESSAGE_CHARS = 3000
_OUTCOME = rf"(?: \((?:{'|'.join(Outcome)})(?:: .*)?\))?$"


@dataclass(frozen=True)
class Entry:
    session: str
    files: Sequence[str] = ()
    fixed: Sequence[str] = ()
    left: Sequence[str] = ()
    known: Sequence[str] = ()
    """The lines whose status the ledger knows. Others stay as the journal has them."""
    tickets: Sequence[str] = ()
    notes: Sequence[Note] = ()
    closing: str = ""
    answers_a_hook: bool = False
    branches: Sequence[str] = ()
    unchecked: Sequence[str] = ()
    silenced: Sequence[str] = ()


def write(entry: Entry, vault: Vault) -> None:
    """Add to the session's journal, or start another if that one may also change elsewhere."""
    ending = f"-{digest(entry.session)[:8]}.md"
    with vault.lasting().locked() as vault:
        folder, library = vault.folder / _FOLDER, vault.library
        parts = {file: vault.read(file) for file in sorted(folder.glob(f"*{ending}"))}
        parts = {file: part for file, part in parts.items() if not library.other_project(part)}
        last = next(reversed(parts), None)
        if last and _revised(entry, parts[last], library) == parts[last].text:
            return
        if last is None or _is_closed(last, parts[last], entry, library):
            now = datetime.now()
            last = folder / f"{now:%Y-%m-%d-%H%M%S}{now.microsecond // 1000:03}{ending}"
        vault.update(last, lambda old: _revised(entry, old, library))


def _is_closed(file: Path, journal: Document, entry: Entry, library: Library) -> bool:
    """Say whether another branch may have the journal, so that a change could conflict."""
    stays = {f"`{name}`" for name in entry.branches} <= {*_items(journal, "Branch")}
    return merging.is_committed(file, library.git, elsewhere=stays)


def last_message(vault: Vault) -> str:
    """Return the last message to the user of the latest session, on this branch if there is one."""
    homes = {
        name: home
        for home in (vault.lasting(), vault)
        for name in map(os.path.basename, vault.library.under(home.folder / _FOLDER))
        if _NAME.fullmatch(name)
    }
    every = (homes[name].read(homes[name].folder / _FOLDER / name) for name in sorted(homes)[::-1])
    journals = list(islice(filter(vault.library.counts, every), _MAX_SEARCHED))
    if not journals:
        return ""
    branch = f"`{repo.branch(vault.library.root)}`"
    on_branch = (doc for doc in journals if branch in doc.text and branch in _items(doc, "Branch"))
    messages = _messages(next(on_branch, journals[0]))
    last = next((message for message in reversed(messages) if message.startswith(">")), "")
    return " ".join(line.removeprefix(">") for line in last.split("\n")).strip()


def _revised(entry: Entry, old: Document, library: Library) -> str:
    """Add to the old journal, since a work tree may be gone and the ledger keeps only a week."""
    fixed = _counts(old, "Findings fixed") | Counter(map(_line, entry.fixed))
    left = _counts(old, "Findings left")
    known = set(map(_line, entry.known))
    for line in known:
        del left[line]

    def updated(heading: str, lines: Sequence[str]) -> str:
        return _bullets([*(line for line in _items(old, heading) if line not in known), *lines])

    sections = {
        "Branch": updated("Branch", [f"`{name}`" for name in entry.branches]),
        "Tickets": updated("Tickets", entry.tickets),
        "Not checked": updated("Not checked", entry.unchecked),
        "Silenced": updated("Silenced", entry.silenced),
        "Files": updated("Files", [f"`{path}`" for path in entry.files]),
        "Findings fixed": _count_list(fixed),
        "Findings left": _count_list(left + Counter(map(_line, entry.left))),
        "Decided": _note_list(Kind.DECISION, entry, _items(old, "Decided")),
        "Open": _note_list(Kind.OPEN, entry, _items(old, "Open")),
        "Discovered": _note_list(Kind.DISCOVERY, entry, _items(old, "Discovered")),
        _CLOSING: _closing(entry, old),
    }
    now = datetime.now()
    front = {"type": "journal", "created": now.date(), "session": entry.session}
    text = frontmatter.render(front | library.project_fields)
    text += f"\n# Agent session of {now:%Y-%m-%d %H:%M}\n"
    text += "".join(_section(heading, body) for heading, body in sections.items())
    if not old.text:
        return text
    merged = managed_sections.merge(old, Document(old.path, text))
    # Version 0.1.0 lacked some sections, and a session may span an upgrade.
    present = {section.heading for section in old.outline.sections}
    for heading in ("Branch", "Not checked", "Silenced"):
        if sections[heading] and heading not in present:
            merged += _section(heading, sections[heading])
    return merged


def _section(heading: str, body: str) -> str:
    return f"\n## {heading}\n\n{managed_sections.MARKER}\n" + (f"\n{body}\n" if body else "")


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
