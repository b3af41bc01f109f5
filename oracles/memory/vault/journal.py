"""One note for each agent session that changed something.

Its sections are managed, so whatever a person adds around them stays.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial

from oracles.leaks.mask import mask
from oracles.memory import frontmatter, managed
from oracles.memory.document import Document
from oracles.memory.vault.notes import Kind, Note
from oracles.memory.vault.store import Vault
from oracles.state.cache import digest

_FOLDER = "journal"
_CLOSING = "Closing messages"
_AFTER_A_HOOK = "*After a hook:*"
_MOST_ITEMS = 200
_MOST_MESSAGES = 10
_LONGEST_MESSAGE = 3000


@dataclass(frozen=True)
class Entry:
    session: str
    files: Sequence[str]
    fixed: Sequence[str]
    left: Sequence[str]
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
    """What the latest agent session last said to the person."""
    # A person may keep a diary in the same folder.
    names = sorted((vault.folder / _FOLDER).glob("????-??-??-??????-????????.md"))
    messages = _messages(vault.read(names[-1])) if names else []
    said = [each for each in messages if each.startswith(">")]
    return " ".join(line.removeprefix(">") for line in "".join(said[-1:]).split("\n")).strip()


def _revised(entry: Entry, old: Document) -> str:
    def noted(kind: Kind) -> str:
        own = (note for note in entry.notes if note.is_a(kind))
        return _items(f"{n.text} ({n.outcome})" if n.outcome else n.text for n in own)

    def with_earlier(heading: str, new: Iterable[str]) -> str:
        """The ledger forgets an agent session that is resumed after a week."""
        return _items([*(line.removeprefix("- ") for line in _body(old, heading)), *new])

    sections = {
        "Files": with_earlier("Files", (f"`{path}`" for path in entry.files)),
        "Findings fixed": _items(entry.fixed),
        "Findings left": _items(entry.left),
        "Tickets": with_earlier("Tickets", (f"[[{name}]]" for name in entry.stubs)),
        "Decided": noted(Kind.DECISION),
        "Open": noted(Kind.OPEN),
        "Discovered": noted(Kind.DISCOVERY),
        _CLOSING: _closing(entry, old),
    }
    now = datetime.now()
    text = frontmatter.render({"type": "journal", "created": now.date(), "session": entry.session})
    text += f"\n# Agent session of {now:%Y-%m-%d %H:%M}\n"
    for heading, body in sections.items():
        text += f"\n## {heading}\n\n{managed.MARKER}\n" + (f"\n{body}\n" if body else "")
    return managed.merged(old, Document(old.path, text)) if old.text else text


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
    return list(filter(None, _lines(journal, heading)))


def _lines(journal: Document, heading: str) -> list[str]:
    spans = (each.lines for each in managed.regions(journal) if each.heading == heading)
    return [journal.lines[at] for at in next(spans, ()) if not managed.is_marked(journal.lines[at])]


def _items(texts: Iterable[str]) -> str:
    items = list(dict.fromkeys(" ".join(text.split()) for text in texts))[:_MOST_ITEMS]
    return _safe("\n".join(f"- {item}" for item in items))


def _safe(text: str) -> str:
    return mask(text.replace("\0", "")).replace("<!--", "&lt;!--")
