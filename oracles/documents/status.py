"""Read whether a document is a draft, in force or withdrawn, and what replaced it."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import unquote

from oracles.documents.markdown import Outline, folded, without_comments
from oracles.documents.vocabulary import Vocabulary

WITHDRAWN = ("superseded", "deprecated", "rejected", "archived")

_MAX_LINES = 30
_MAX_LINE_CHARS = 500
_LABELLED = re.compile(r"[\s>*_|+-]*+([^:|*_]{1,30})[\s*_]*+[:|][\s*_]*+(.*)")
"""As in `* Status: accepted`, `**Status:** accepted` and `| Status | accepted |`."""
_CROSSED_OUT = re.compile(r"~~.*?~~|^[\s*+-]*+(?:\[ \].*|\[[xX]\])")
_WORD = re.compile(r"[^\W\d_](?:[^\W\d_]|[\u0300-\u036f])*")
_CLAUSE = re.compile(r"^|(?<=[,;.] )|(?<= \()|(?<= [-\u2013—→] )")
_LINK = re.compile(r"\[\[([^\]|#]+)[^\]]*\]\]|\[([^\]]*)\](?:\(<?([^)#>]*)[^)]*\))?")


@dataclass(frozen=True)
class Status:
    name: str = ""
    """A key of `statuses` in the vocabulary. It is empty if the document gives none of them."""
    successor: str = ""


def in_body(lines: Sequence[str], outline: Outline, vocabulary: Vocabulary) -> list[str]:
    """Return the lines of the Status section, or the labelled line that precedes all sections."""

    def value(line: str) -> str:
        match = _LABELLED.match(line[:_MAX_LINE_CHARS])
        return match[2] if match and vocabulary.meaning("keys", match[1]) == "status" else ""

    for section in outline.sections:
        if stated := value(section.heading):
            return [stated]
        is_named = vocabulary.meaning("keys", section.heading.lstrip("0123456789. ")) == "status"
        # A deeper one is about a part of the document, such as one option.
        if is_named and section.level <= 2:
            end = next((s.start for s in outline.sections if s.start > section.start), section.end)
            text = "\n".join(lines[section.body : end][:_MAX_LINES])
            # A managed section mirrors something else, such as a ticket in its tracker.
            return [] if "oracles: managed" in text else without_comments(text).split("\n")
    end = outline.sections[1].start if len(outline.sections) > 1 else len(lines)
    return list(filter(None, map(value, lines[:end][:_MAX_LINES])))[:1]


def parse(lines: Sequence[str], path: str, vocabulary: Vocabulary, *, is_prose: bool) -> Status:
    """Read a status. Prose has to state it: "Obsolete calls are being removed" does not."""
    lines = [_CROSSED_OUT.sub("", line[:_MAX_LINE_CHARS]) for line in lines if line.strip()]
    found: dict[str, str] = {}
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        for clause in _CLAUSE.finditer(line):
            is_loose = not is_prose and clause.start() == 0
            if stated := _stated(line[clause.start() :], vocabulary, is_loose):
                name, rest = stated
                found[name] = found.get(name) or _successor(f"{rest}\n{following}", vocabulary)
    name = next((name for name in vocabulary.tables["statuses"] if name in found), "")
    return Status(name, reference(found[name], path) if name in WITHDRAWN[:2] else "")


def reference(text: str, path: str) -> str:
    """Return the path that a link in the document at `path` leads to, or else the bare name."""
    link = _LINK.search(text)
    if link is None:
        return text.strip(" .:*_`|()")[:120]
    if link[3] and "://" not in link[3]:
        return os.path.normpath(os.path.join(os.path.dirname(path), unquote(link[3])))
    return (link[1] or link[2]).strip()


def _stated(clause: str, vocabulary: Vocabulary, is_loose: bool) -> tuple[str, str] | None:
    """Return the status that the clause starts with, and the text after it."""
    links = [*vocabulary.words("links", "successor"), *vocabulary.words("links", "detail")]
    for phrase, rest in reversed(list(_openings(clause))):
        following = {folded(words) for words, _ in _openings(rest)}
        is_older = phrase.casefold() in vocabulary.tables["links"]["predecessor"]
        if (
            is_older
            and folded(rest)
            and following.isdisjoint(vocabulary.words("links", "successor"))
        ):
            return None
        if name := vocabulary.meaning("statuses", phrase):
            runs_on = re.match(r"[\s*_]*(?:[^\W\d_]|[|/]\s*\w)", rest)
            return (name, rest) if is_loose or not runs_on or following & {*links} else None
    return None


def _openings(text: str) -> Iterator[tuple[str, str]]:
    """Yield the first word, the first two and so on, each with the text that follows."""
    words = list(_WORD.finditer(text[:80]))[:5]
    for word in words:
        yield text[words[0].start() : word.end()], text[word.end() :]


def _successor(text: str, vocabulary: Vocabulary) -> str:
    """Find what follows "by". `text` is the rest of the status's line, and the next line."""
    line, _, following = text.partition("\n")
    link = _LINK.search(line)
    for word in _WORD.finditer(line, 0, link.start() if link else len(line)):
        for phrase, rest in _openings(line[word.start() :]):
            if folded(phrase) in vocabulary.words("links", "successor"):
                return rest if folded(rest) else following
    return line if link else ""
