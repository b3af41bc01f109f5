"""Convert exports to the forms that the index reads: JSON to JSON Lines, and HTML to Markdown."""

import json
import re
from collections.abc import Iterator
from html.parser import HTMLParser

from oracles.system.files import UnreadableError

KEY_FIELDS = ("key", "id", "identifier", "number")
TITLE_FIELDS = ("title", "summary", "subject", "name")

_NEXT_VALUE = re.compile(r"\S")
_UNSHOWN = frozenset({"script", "style", "nav", "template", "svg"})
_HEADINGS = {"title": 1, "h1": 1, "h2": 2, "h3": 3, "h4": 4, "h5": 5, "h6": 6}
_CELLS = frozenset({"td", "th"})
_BLOCKS = frozenset(
    {"p", "div", "br", "hr", "li", "ul", "ol", "dt", "dd", "tr", "table", "pre", "blockquote"}
    | {"section", "article", "header", "footer", "main", "aside", "summary", "caption", "body"}
    | {"figcaption", *_HEADINGS}
)
_MARKUP = re.compile(r"^(?=[#<`~]|[-=]+$)")


def json_lines(text: str) -> str:
    """Put each record on a line. A tool that pages may have written several values in a row."""
    lines, end = [], 0
    try:
        while start := _NEXT_VALUE.search(text, end):
            value, end = json.JSONDecoder().raw_decode(text, start.start())
            lines += [json.dumps(record) for record in _records(value)]
    except (ValueError, RecursionError) as error:
        raise UnreadableError(f"it is not JSON ({error})") from error
    return "\n".join(lines)


def _records(value: object) -> Iterator[object]:
    """Yield a list's items, also from inside a wrapper such as `{"issues": […]}`."""
    if isinstance(value, list) and _has_records(value):
        yield from value
    elif isinstance(value, dict) and value.keys().isdisjoint(KEY_FIELDS + TITLE_FIELDS):
        rest = {}
        for key, item in value.items():
            if isinstance(item, list) and _has_records(item):
                yield from item
            else:
                rest[key] = item
        if rest:
            yield rest
    elif value:
        yield value


def _has_records(items: list[object]) -> bool:
    return any(isinstance(item, dict) for item in items)


def markdown(html: str) -> str:
    """Keep a page's headings and text, with a line for each block."""
    page = _Page()
    try:
        # Not `close`, which takes quadratic time on unclosed tags. The last tag ends the text.
        page.feed(f"{html}<br>")
    except AssertionError as error:
        raise UnreadableError("it is not HTML") from error
    return "\n".join(page.lines)


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.lines: list[str] = []
        self._pieces: list[str] = []
        self._level = 0
        self._unshown = 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in _UNSHOWN:
            self._unshown += 1
        elif tag in _CELLS:
            self._pieces.append(" ")
        elif tag in _BLOCKS and not (self._unshown and tag == "title"):
            self._end_line()
            self._level = _HEADINGS.get(tag, 0)

    def handle_endtag(self, tag: str) -> None:
        if tag in _UNSHOWN:
            self._unshown = max(0, self._unshown - 1)
        elif tag in _BLOCKS and not self._unshown:
            self._end_line()

    def handle_data(self, data: str) -> None:
        if not self._unshown:
            self._pieces.append(data)

    def _end_line(self) -> None:
        if text := " ".join("".join(self._pieces).split()):
            heading = f"{'#' * self._level} {text}"
            self.lines.append(heading if self._level else _MARKUP.sub(r"\\", text))
        self._pieces, self._level = [], 0
