"""One note for each agent session that changed something.

Its sections are managed, so whatever a person adds around them stays.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial

from oracles.documents import frontmatter, managed_sections
from oracles.documents.document import Document
from oracles.leaks.mask import mask
from oracles.memory.vault.notes import Kind, Note, Outcome
from oracles.memory.vault.store import Vault
from oracles.state.cache import digest

_FOLDER = "journal"
_CLOSING = "Closing messages"
_AFTER_A_HOOK = "*After a hook:*"
_MOST_ITEMS = 200
_MOST_MESSAGES = 10
_LONGEST_MESSAGE = 3000
_OUTCOME = rf"(?: \((?:{'|'.join(Outcome)})(?:: .*)?\))?$"


@dataclass(frozen=True)
class Entry:
    session: str
    files: Sequence[str]
    fixed: Sequence[str]
    left: Sequence[str]
    known: Sequence[str]
    """The findings whose fate the ledger knows. Any other stays as the journal has it."""
    stubs: Sequence[str]
    notes: Sequence[Note]
    closing: str
    answers_a_hook: bool


def write(entry: Entry, vault: Vault) -> None:
    ending = f"-{digest(entry.session)[:8]}.md"
    folder = vault.folder / _FOLDER
    file = next(folder.glob(f"*{ending}"), folder / f"{datetime.now():%Y-%m-%d-%H%M%S}{ending}")
    vault.update(file, partial(_revised, entry))


def last_words(vault: Vault) -> str:
    """What the latest agent session last said to the user."""
    # A person may keep a diary in the same folder.
    names = sorted((vault.folder / _FOLDER).glob("????-??-??-??????-????????.md"))
    messages = _messages(vault.read(names[-1])) if names else []
    said = [each for each in messages if each.startswith(">")]
    return " ".join(line.removeprefix(">") for line in "".join(said[-1:]).split("\n")).strip()


def _revised(entry: Entry, old: Document) -> str:
    """Adds to what the journal holds: a work tree may be gone, and the ledger forgets in a week."""
    fixed = _counts(old, "Findings fixed") | Counter(map(_line, entry.fixed))
    left = _counts(old, "Findings left")
    for finding in entry.known:
        del left[_line(finding)]
    sections = {
        "Files": _items([*_body(old, "Files"), *(f"`{path}`" for path in entry.files)]),
        "Findings fixed": _counted(fixed),
        "Findings left": _counted(left + Counter(map(_line, entry.left))),
        "Tickets": _items([*_body(old, "Tickets"), *(f"[[{name}]]" for name in entry.stubs)]),
        "Decided": _noted(Kind.DECISION, entry, _body(old, "Decided")),
        "Open": _noted(Kind.OPEN, entry, _body(old, "Open")),
        "Discovered": _noted(Kind.DISCOVERY, entry, _body(old, "Discovered")),
        _CLOSING: _closing(entry, old),
    }
    now = datetime.now()
    text = frontmatter.render({"type": "journal", "created": now.date(), "session": entry.session})
    text += f"\n# Agent session of {now:%Y-%m-%d %H:%M}\n"
    for heading, body in sections.items():
        text += f"\n## {heading}\n\n{managed_sections.MARKER}\n" + (f"\n{body}\n" if body else "")
    return managed_sections.merged(old, Document(old.path, text)) if old.text else text


def _noted(kind: Kind, entry: Entry, lines: list[str]) -> str:
    """Adds each note to `lines`, in the place of its own line with another outcome."""
    notes: dict[tuple[str, str], Note] = {}
    for note in entry.notes:
        # Two work trees may hold one note, and only one of them its outcome.
        if note.is_a(kind) and (note.outcome or (note.id, note.text) not in notes):
            notes[note.id, note.text] = note
    current = {_line(f"{n.text} ({n.outcome})" if n.outcome else n.text): n for n in notes.values()}
    for line, note in current.items():
        if line not in lines:
            own = re.compile(re.escape(_line(note.text)) + _OUTCOME)
            stale = (at for at, was in enumerate(lines) if was not in current and own.match(was))
            at = next(stale, len(lines))
            lines[at : at + 1] = [line]
    return _items(lines)


def _counts(journal: Document, heading: str) -> Counter[str]:
    counts: Counter[str] = Counter()
    for line in _body(journal, heading):
        found = re.fullmatch(r"(.*), (\d{1,9}) times", line)
        counts[found[1] if found else line] += int(found[2]) if found else 1
    return counts


def _counted(counts: Counter[str]) -> str:
    return _items(line if n == 1 else f"{line}, {n} times" for line, n in counts.items())


def _closing(entry: Entry, old: Document) -> str:
    lines = _safe(entry.closing.strip()[: 2 * _LONGEST_MESSAGE])[:_LONGEST_MESSAGE].splitlines()
    # As a quotation, its headings and fences stay within the section.
    quoted = "\n".join(f"> {line}".rstrip() for line in lines)
    if quoted and entry.answers_a_hook:
        quoted = f"{_AFTER_A_HOOK}\n{quoted}"
    first, *others = list(dict.fromkeys(filter(None, [*_messages(old), quoted]))) or [""]
    return "\n\n".join([first, *others[1 - _MOST_MESSAGES :]])


def _messages(journal: Document) -> list[str]:
    return list(filter(None, "\n".join(_lines(journal, _CLOSING)).strip().split("\n\n")))


def _body(journal: Document, heading: str) -> list[str]:
    return [line.removeprefix("- ").strip() for line in _lines(journal, heading) if line.strip()]


def _lines(journal: Document, heading: str) -> list[str]:
    spans = (each.lines for each in managed_sections.regions(journal) if each.heading == heading)
    return [
        journal.lines[at]
        for at in next(spans, ())
        if not managed_sections.is_marked(journal.lines[at])
    ]


def _items(texts: Iterable[str]) -> str:
    items = list(dict.fromkeys(" ".join(text.split()) for text in texts))[:_MOST_ITEMS]
    return _safe("\n".join(f"- {item}" for item in items))


def _line(text: str) -> str:
    return _safe(" ".join(text.split()))


def _safe(text: str) -> str:
    return mask(text.replace("\0", "")).replace("<!--", "&lt;!--")
