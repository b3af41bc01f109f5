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
_LABELLED = re.compile(r"[\s>*_|+-]*+([^:|*_]{1,30})[\s*_]*+(?:[:|]|$)[\s*_]*+(.*)")
"""As in `* Status: accepted`, `**Status:** accepted`, `| Status | accepted |` and `**Status**`."""
_TABLE_RULE = re.compile(r"[\s|:]*+-[\s|:-]*+")
_CROSSED_OUT = re.compile(r"~~.*?~~|^[\s*+-]*+(?:\[ \].*|\[[xX]\])")
_WORD = re.compile(r"[^\W\d_](?:[^\W\d_]|[\u0300-\u036f])*")
_NEW_CLAUSE = re.compile(r"[,;.] | \(|[\u2013—→]| ->? ")
_RECORD_NAME = re.compile(r"\b[A-Z]{2,5}[- ]?\d{1,6}\b")
_LINK = re.compile(r"\[\[([^\]|#]++)[^\]]*+\]\]|\[([^\]]*+)\](?:\(<?([^)#>]*+)[^)]*+\))?")


@dataclass(frozen=True)
class Status:
    name: str = ""
    """A key of `statuses` in the vocabulary. It is empty if the document gives none of them."""
    successor: str = ""


def in_body(lines: Sequence[str], outline: Outline, vocabulary: Vocabulary) -> list[str]:
    """Return the lines of the Status section, or the status that precedes all sections."""
    sections, outermost = outline.sections, 6
    for at, section in enumerate(sections):
        if stated := _labelled(section.heading, vocabulary):
            return [stated]
        outermost = min(outermost, section.level) if at or section.level > 1 else outermost
        # A deeper one is about a part of the document, such as one option.
        is_outer = section.level <= max(2, outermost)
        if is_outer and _is_label(section.heading.lstrip("0123456789. "), vocabulary):
            end = sections[at + 1].start if at + 1 < len(sections) else section.end
            text = "\n".join(lines[section.body : end][:_MAX_LINES])
            # A managed section mirrors something else, such as a ticket in its tracker.
            return [] if "oracles: managed" in text else without_comments(text).split("\n")
    end = sections[1].start if len(sections) > 1 else len(lines)
    opening = [line[:_MAX_LINE_CHARS] for line in lines[:end][:_MAX_LINES] if line.strip()]
    return _in_opening(opening, vocabulary)


def _in_opening(lines: list[str], vocabulary: Vocabulary) -> list[str]:
    """Return what stands beside or below the label, and the cell below it in a table's head."""
    for at, line in enumerate(lines):
        below = lines[at + 1 : at + 3]
        stated = _labelled(line, vocabulary)
        found = [] if stated is None else [stated] if stated else below[:1]
        if len(below) == 2 and _TABLE_RULE.fullmatch(below[0]):
            cells = zip(line.split("|"), below[1].split("|"), strict=False)
            found += [cell for label, cell in cells if _is_label(label, vocabulary)]
        if found:
            return found
    return []


def _labelled(line: str, vocabulary: Vocabulary) -> str | None:
    """Return what follows the label "Status", if the line starts with it."""
    match = _LABELLED.match(line[:_MAX_LINE_CHARS])
    return match[2] if match and _is_label(match[1], vocabulary) else None


def _is_label(text: str, vocabulary: Vocabulary) -> bool:
    return vocabulary.meaning("keys", text) == "status"


def parse(lines: Sequence[str], path: str, vocabulary: Vocabulary, *, is_prose: bool) -> Status:
    """Read a status. Prose has to state it: "Obsolete calls are being removed" does not."""
    lines = [_CROSSED_OUT.sub("", line[:_MAX_LINE_CHARS]) for line in lines if line.strip()]
    found: dict[str, str] = {}
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        for number, clause in enumerate(_clauses(_labelled(line, vocabulary) or line, vocabulary)):
            if _is_about_another(clause, vocabulary):
                break
            if stated := _stated(clause, vocabulary, is_loose=not is_prose and number == 0):
                name, rest = stated
                found[name] = found.get(name) or _successor(rest, following, vocabulary)
    name = next((name for name in vocabulary.tables["statuses"] if name in found), "")
    return Status(name, reference(found[name], path) if name in WITHDRAWN[:2] else "")


def reference(text: str, path: str) -> str:
    """Return the path that a link in the document at `path` leads to, or else the bare name."""
    link = _LINK.search(text, 0, _MAX_LINE_CHARS)
    if link is None:
        return text.strip(" .:*_`|()-")[:120]
    if link[3] and "://" not in link[3]:
        return os.path.normpath(os.path.join(os.path.dirname(path), unquote(link[3])))
    return (link[1] or link[2]).strip()


def _clauses(line: str, vocabulary: Vocabulary) -> Iterator[str]:
    """Yield the line from each clause on, leaving out a lead such as "This decision has been"."""
    joins, leads = (vocabulary.words("links", name) for name in ("join", "lead"))
    links = [range(*link.span()) for link in _LINK.finditer(line)]
    is_start, end = True, 0
    for word in _WORD.finditer(line):
        gap, end = line[end : word.start()], word.end()
        # A link holds another document's title, unless it is the status itself: `[[Draft]]`.
        if not is_start and any(word.start() in link for link in links):
            continue
        is_start = is_start or bool(_NEW_CLAUSE.search(gap))
        if folded(word[0]) in joins:
            is_start = True
        elif is_start and folded(word[0]) not in leads:
            is_start = False
            yield line[word.start() :]


def _is_about_another(clause: str, vocabulary: Vocabulary) -> bool:
    """Check for "Supersedes ADR-1", after which a status is that of the older document."""
    for phrase, rest in _openings(clause):
        if phrase.casefold() in vocabulary.tables["links"]["predecessor"] and folded(rest):
            return not _starts_with(rest, vocabulary, "successor")
    return False


def _stated(clause: str, vocabulary: Vocabulary, *, is_loose: bool) -> tuple[str, str] | None:
    """Return the status that the clause starts with, and the text after it."""
    for phrase, rest in reversed(list(_openings(clause))):
        if name := vocabulary.meaning("statuses", phrase):
            runs_on = re.match(r"[\s*_]*(?:[^\W\d_]|[|/]\s*\w)", rest)
            is_linked = _starts_with(rest, vocabulary, "successor", "detail", "join")
            return (name, rest) if is_loose or not runs_on or is_linked else None
    return None


def _starts_with(text: str, vocabulary: Vocabulary, *links: str) -> bool:
    openings = {folded(phrase) for phrase, _ in _openings(text)}
    return any(openings.intersection(vocabulary.words("links", name)) for name in links)


def _openings(text: str) -> Iterator[tuple[str, str]]:
    """Yield the first word, the first two and so on, each with the text that follows."""
    words = list(_WORD.finditer(text[:80]))[:5]
    for word in words:
        yield text[words[0].start() : word.end()], text[word.end() :]


def _successor(line: str, following: str, vocabulary: Vocabulary) -> str:
    """Find what follows "by" in the rest of the status's line, or else a link or a record."""
    link = _LINK.search(line)
    for word in _WORD.finditer(line, 0, link.start() if link else len(line)):
        for phrase, rest in _openings(line[word.start() :]):
            if folded(phrase) in vocabulary.words("links", "successor"):
                return rest if folded(rest) else following
    name = link or _RECORD_NAME.search(line)
    return name[0] if name else ""
