"""From a file to its documents, masked before anything else sees them."""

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
from oracles.leaks import pii, secrets
from oracles.leaks.leak import merge_ranges
from oracles.leaks.mask import MASK
from oracles.memory.index.sources import RECORD_SUFFIXES
from oracles.system import files

_MOST_RECORD_BYTES = 50_000_000
_UNDERLINE = re.compile(r" {0,3}(?:=++|-++)\s*+$")
_STRUCTURE = re.compile(
    rf"^ {{0,3}}#|^{_UNDERLINE.pattern}|```|~~~|<!--|-->|</?(?:pre|script|style)\b"
)
_KEY_FIELDS = ("key", "id", "identifier", "number")
_TITLE_FIELDS = ("title", "summary", "subject", "name")


class Markdown(Document):
    """The parser sees only the lines that decide where headings are, which is far quicker."""

    @cached_property
    def outline(self) -> Outline:
        pairs = zip(self.lines, [*self.lines[1:], ""], strict=True)
        lines = [
            line if _STRUCTURE.search(line) or _UNDERLINE.match(following) else ""
            for line, following in pairs
        ]
        return markdown.read(lines, self.front.length)


class PlainText(Document):
    """A line that starts with `#` is no heading here."""

    @property
    def outline(self) -> Outline:
        return Outline((), (), frozenset())


@dataclass(frozen=True)
class Entry:
    """What a hit stands for: a file, or one record of a file of JSON lines."""

    document: Document
    title: str
    record: int = 0
    """The line of the record, from 1."""


def text_of(file: Path) -> str:
    """Not yet masked."""
    if not file.name.lower().endswith(RECORD_SUFFIXES):
        return files.decode(files.head(file, files.SIZE_LIMIT + 1) or b"").text
    data = files.head(file, _MOST_RECORD_BYTES + 1) or b""
    if len(data) > _MOST_RECORD_BYTES:
        raise files.UnreadableError(f"it is over {_MOST_RECORD_BYTES // 1_000_000} MB; split it")
    if len(data) > files.SIZE_LIMIT:
        return files.normalise(data.decode(errors="replace"))
    return files.decode(data).text


def entries(name: str, text: str) -> tuple[list[Entry], str | None]:
    """With what was wrong, if some had to be skipped."""
    if not name.lower().endswith(RECORD_SUFFIXES):
        document = (Markdown if is_markdown(name) else PlainText)(name, _masked(text))
        # A title may be a file's name, which need not be the UTF-8 that SQLite insists on.
        return [Entry(document, replace_lone_surrogates(document.title))], None

    lines = [(at, line) for at, line in enumerate(text.split("\n"), start=1) if line.strip()]
    records = {at: record(name, line, at) for at, line in lines}
    broken = [at for at, each in records.items() if each is None]
    others = f", like {len(broken) - 1} more" if broken[1:] else ""
    problem = (
        f"line {broken[0]} is not JSON{others} (its other lines were read)" if broken else None
    )
    return list(filter(None, records.values())), problem


def record(name: str, line: str, at: int) -> Entry | None:
    try:
        fields = list(_flattened(json.loads(line), ""))
    except (ValueError, RecursionError):
        return None
    # A password is only known as one by the name beside it.
    rows = (f"{key}: {value}" if key else value for key, value in fields)
    document = PlainText(name, _masked(replace_lone_surrogates(files.normalise("\n".join(rows)))))
    shown = dict(line.partition(": ")[::2] for line in reversed(document.lines))
    naming = (next(filter(None, map(shown.get, keys)), "") for keys in (_KEY_FIELDS, _TITLE_FIELDS))
    return Entry(document, " ".join(naming).strip() or f"line {at}", at)


def _flattened(value: object, key: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for inner, each in value.items():
            yield from _flattened(each, inner)
    elif isinstance(value, list):
        for each in value:
            yield from _flattened(each, key)
    elif value not in (None, ""):
        yield key, str(value)


def _masked(text: str) -> str:
    """Unlike `mask`, it leaves each line its number."""
    parts, shown_from = [], 0
    for start, end in merge_ranges([*secrets.spans(text), *pii.spans(text)]):
        parts += [text[shown_from:start], MASK, "\n" * text.count("\n", start, end)]
        shown_from = end
    return "".join([*parts, text[shown_from:]])
