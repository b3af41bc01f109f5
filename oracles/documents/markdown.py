"""A Markdown text's headings, list items and code blocks, as CommonMark reads them."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_CODE_SPAN = re.compile(r"(?<!`)(`{1,3})(?!`).{1,500}?(?<!`)\1(?!`)")


@dataclass(frozen=True)
class Section:
    """A heading and the text below it. Line numbers count from 0."""

    heading: str
    level: int
    start: int
    body: int
    """The first line after the heading."""
    end: int
    """One past its last line, subsections included."""


@dataclass(frozen=True)
class Outline:
    sections: tuple[Section, ...]
    items: tuple[range, ...]
    """The lines of each item of the outermost lists."""
    code: frozenset[int]
    """The lines of fenced and indented code."""


def read(lines: Sequence[str], skip: int = 0) -> Outline:
    """Parse the outline, skipping the first `skip` lines of frontmatter."""
    # The parser would count a lone carriage return as a line end. A French keyboard on a Mac
    # easily types a no-break space after `#`.
    text = "\n".join(lines[skip:]).replace("\r", " ").replace("\xa0", " ")
    tokens = _parser().parse("\n" * skip + text)
    items, code = [], set[int]()
    headings: list[tuple[str, int, int, int]] = []
    for token, following in zip(tokens, [*tokens[1:], None], strict=False):
        span = range(*token.map) if token.map else range(0)
        if token.type in ("fence", "code_block"):
            code.update(span)
        elif token.type == "list_item_open" and token.level == 1:
            items.append(span)
        elif token.type == "heading_open" and token.level == 0 and following:
            heading = " ".join(without_comments(following.content).split())
            headings.append((heading, int(token.tag[1]), span.start, span.stop))

    sections = []
    ends = [len(lines)] * 7
    for heading, level, start, body in reversed(headings):
        sections.append(Section(heading, level, start, body, ends[level]))
        ends[level:] = [start] * (7 - level)
    return Outline(tuple(reversed(sections)), tuple(items), frozenset(code))


def without_comments(text: str) -> str:
    """Blank out comments. As in `without_code_spans`, lines and columns are preserved."""
    return _COMMENT.sub(_blanked, text)


def without_code_spans(line: str) -> str:
    return _CODE_SPAN.sub(_blanked, line)


def folded(text: str) -> str:
    """Normalise words for comparison, dropping case, accents and punctuation."""
    return _fold_short(text) if len(text) < 100 else _fold(text)


def _fold(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.casefold().replace("œ", "oe"))
    return " ".join(re.findall(r"[^\W_]+", re.sub("[\u0300-\u036f]", "", letters)))


_fold_short = lru_cache(maxsize=4096)(_fold)


def _blanked(match: re.Match[str]) -> str:
    return re.sub(r"[^\n]", " ", match[0])


@cache
def _parser() -> "MarkdownIt":
    # Imported here so that a hook with no document to parse does not pay for it.
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark").disable(["inline", "text_join"])
    # Its rules are compiled on first use, which two threads must not do at once.
    parser.parse("- a\n\n  b\n> c\n")
    return parser
