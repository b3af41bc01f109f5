"""Turn a file into index entries, masking secrets and personal data first."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from oracles.core.change import replace_lone_surrogates
from oracles.documents import markdown
from oracles.documents.document import Document, is_markdown
from oracles.documents.markdown import Outline
from oracles.documents.vocabulary import Vocabulary
from oracles.leaks import pii, secrets
from oracles.leaks.leak import merge_ranges
from oracles.leaks.mask import MASK
from oracles.memory.index import exports
from oracles.memory.index.sources import HTML_SUFFIXES, RECORD_SUFFIXES
from oracles.system import files

MAX_LABEL_CHARS = 300
"""Of a title, a heading or a key. Each is repeated for all the text below it."""

_MAX_RECORD_BYTES = 50_000_000
_UNDERLINE = re.compile(r" {0,3}(?:=++|-++)\s*+$")
_STRUCTURE = re.compile(
    rf"^ {{0,3}}#|^{_UNDERLINE.pattern}|```|~~~|<!--|-->|</?(?:pre|script|style)\b"
)


class Markdown(Document):
    """Parses only the lines that decide where headings are, which is much faster."""

    @cached_property
    def outline(self) -> Outline:
        pairs = zip(self.lines, [*self.lines[1:], ""], strict=True)
        lines = [
            line if _STRUCTURE.search(line) or _UNDERLINE.match(following) else ""
            for line, following in pairs
        ]
        return markdown.read(lines, self.front.length)


class PlainText(Document):
    """A document with no headings, even where a line starts with `#`."""

    @property
    def outline(self) -> Outline:
        return Outline((), (), frozenset())


@dataclass(frozen=True)
class Entry:
    """The unit of search: a file, or one record of a JSON file."""

    document: Document
    title: str
    record: int = 0
    """The line of the record, from 1."""


def text_of(file: Path) -> str:
    """Return the file's text, not yet masked. JSON becomes JSON Lines, and HTML Markdown."""
    name = file.name.lower()
    if not name.endswith(RECORD_SUFFIXES):
        text = files.decode(files.head(file, files.SIZE_LIMIT + 1) or b"").text
        return exports.markdown(text) if name.endswith(HTML_SUFFIXES) else text
    data = files.head(file, _MAX_RECORD_BYTES + 1) or b""
    if len(data) > _MAX_RECORD_BYTES:
        raise files.UnreadableError(f"it is over {_MAX_RECORD_BYTES // 1_000_000} MB; split it")
    text = files.decode(data, limit=_MAX_RECORD_BYTES).text
    return exports.json_lines(text) if name.endswith(".json") else text


def parse(name: str, text: str, words: Vocabulary) -> Document:
    has_headings = is_markdown(name) or name.lower().endswith(HTML_SUFFIXES)
    # A document fixes bare CR line ends, which masking has to count.
    text = masked(Document(name, text, words).text)
    return (Markdown if has_headings else PlainText)(name, text, words)


def entries(name: str, text: str, words: Vocabulary) -> tuple[list[Entry], str | None]:
    """Return the file's entries, and the reason if any were skipped."""
    if not name.lower().endswith(RECORD_SUFFIXES):
        document = parse(name, text, words)
        # A title may be a file's name, which need not be the UTF-8 that SQLite insists on.
        return [Entry(document, replace_lone_surrogates(document.title[:MAX_LABEL_CHARS]))], None

    records, broken = [], []
    for number, line in enumerate(text.split("\n"), start=1):
        if entry := record(name, line, number):
            records.append(entry)
        elif line.strip():
            broken.append(number)
    if not broken:
        return records, None
    others = f", like {len(broken) - 1} more" if len(broken) > 1 else ""
    return records, f"line {broken[0]} is not JSON{others} (its other lines were read)"


def record(name: str, line: str, number: int) -> Entry | None:
    try:
        fields = list(_flattened(json.loads(line), ""))
    except (ValueError, RecursionError):
        return None
    # A password is recognised only by the key beside it.
    rows = (f"{key}: {value}" if key else value for key, value in fields)
    document = PlainText(name, masked(replace_lone_surrogates(files.normalise("\n".join(rows)))))
    values = dict(line.partition(": ")[::2] for line in reversed(document.lines))
    id_ = next((values[key] for key in exports.KEY_FIELDS if values.get(key)), "")
    title = next((values[key] for key in exports.TITLE_FIELDS if values.get(key)), "")
    title = f"{id_} {title}".strip()[:MAX_LABEL_CHARS]
    return Entry(document, title or f"record {number}", number)


def _flattened(value: object, key: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for name, item in value.items():
            yield from _flattened(item, name[-MAX_LABEL_CHARS:])
    elif isinstance(value, list):
        for item in value:
            yield from _flattened(item, key)
    elif value not in (None, ""):
        yield key, str(value)


def masked(text: str) -> str:
    """Mask the text and, unlike `mask`, preserve its line numbers."""
    parts, shown_from = [], 0
    for start, end in merge_ranges([*secrets.spans(text), *pii.spans(text)]):
        parts += [text[shown_from:start], MASK, "\n" * text.count("\n", start, end)]
        shown_from = end
    return "".join([*parts, text[shown_from:]])
