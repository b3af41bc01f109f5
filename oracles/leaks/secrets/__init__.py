"""Finds credentials in a text, and decides which block. No I/O, and no state but patterns."""

import re
from dataclasses import replace

from oracles.core.span import LineIndex
from oracles.leaks.file_kinds import is_machine_written, is_sample, is_translation
from oracles.leaks.leak import Leak, merge_ranges
from oracles.leaks.secrets import (
    assignments,
    doc_comments,
    escapes,
    logins,
    private_keys,
    public_keys,
    tokens,
)
from oracles.leaks.secrets.evidence import Candidate, Evidence, may_be_label

# Most specific first: when two detectors find the same value, the earlier one names it.
_DETECTORS = (
    tokens.detect,
    private_keys.detect,
    tokens.detect_web_tokens,
    logins.detect,
    assignments.detect,
)
_REACH = 400
_DIGEST = re.compile("[0-9a-f]{32}|[0-9a-f]{40}|[0-9a-f]{64}")
_BEFORE_DIGEST = re.compile(
    r"""
    (?:checksums|digests|hashes|sums|commits|revisions)["']?\ ?[:=]
        (?: \ ?\{[^{}]* | (?:\n(?P<indent>\ +)\S.*)(?:\n(?P=indent)\S.*)*)\Z
    | (?:\#|//).*\b(?:commit|fix(?:e[sd])?|reverts?|cherry-pick)\b[^=\n"']*\Z
    """,
    re.VERBOSE | re.IGNORECASE,
)
_ALLOW_COMMENT = re.compile(
    r"pragma: ?(?:allow|white)list(?P<next>[ -]nextline)?[ -]secret"
    r"|gitleaks:allow|trufflehog:ignore"
)


def find(text: str, path: str) -> list[Leak]:
    """Find every secret in the text of a file, in order. No two overlap."""
    is_notebook = path.lower().endswith(".ipynb")
    view = escapes.decode(text, escapes.NOTEBOOK if is_notebook else escapes.ESCAPES)
    if is_machine_written(path, text):
        candidates = [hit for hit in tokens.detect(view.text) if hit.evidence is Evidence.FORMAT]
    else:
        candidates = _without_allowed(_detect(view.text), view.text)
    if candidates and is_translation(path):
        candidates = [hit for hit in candidates if not may_be_label(hit, view.text)]
    in_sample = is_sample(path)
    edges = list(doc_comments.docstring_edges(view.text)) if candidates else []
    leaks = []
    for candidate in _without_overlaps(candidates, len(view.text)):
        if public_keys.is_public(candidate, view.text):
            candidate = replace(candidate, evidence=Evidence.DOUBTFUL)
        if in_sample and candidate.evidence is Evidence.DOUBTFUL:
            continue
        blocks = candidate.evidence is Evidence.FORMAT
        if candidate.evidence is Evidence.LIKELY and not in_sample:
            in_docs = doc_comments.is_documentation(view.text, candidate.start, edges)
            blocks = not in_docs and not _is_labelled_digest(candidate, view.text)
        start, end = view.original(candidate.start), view.original(candidate.end)
        is_certain = candidate.evidence is Evidence.FORMAT or candidate.rule == "private-key"
        leaks.append(Leak(candidate.rule, candidate.kind, start, end, blocks, is_certain))
    return leaks


def spans(text: str) -> list[tuple[int, int]]:
    """Return the sorted, merged ranges to mask in any text: all that `find` could report."""
    ranges = []
    for view in {escapes.decode(text, escapes.ESCAPES), escapes.decode(text, escapes.NOTEBOOK)}:
        for candidate in _detect(view.text):
            ranges.append((view.original(candidate.start), view.original(candidate.end)))
    return merge_ranges(ranges)


def _detect(text: str) -> list[Candidate]:
    return [candidate for detect in _DETECTORS for candidate in detect(text)]


def _is_labelled_digest(candidate: Candidate, text: str) -> bool:
    """Check for a value shaped like a digest, in a table of digests or a comment on a commit."""
    if not _DIGEST.fullmatch(text, candidate.start, candidate.end):
        return False
    before = text[max(0, candidate.start - _REACH) : candidate.start]
    return _BEFORE_DIGEST.search(before) is not None


def _without_allowed(candidates: list[Candidate], text: str) -> list[Candidate]:
    """Drop what an allow comment covers, except a provider's token: an agent can write one too."""
    comments = list(_ALLOW_COMMENT.finditer(text)) if candidates else []
    if not comments:
        return candidates
    index = LineIndex(text)
    allowed_lines = set()
    for comment in comments:
        line, _ = index.position(comment.start())
        allowed_lines.add(line + 1 if comment["next"] else line)
    kept = []
    for candidate in candidates:
        span = index.span(candidate.start, candidate.end)
        if candidate.evidence is Evidence.FORMAT or not allowed_lines & {span.line, span.end_line}:
            kept.append(candidate)
    return kept


def _without_overlaps(candidates: list[Candidate], size: int) -> list[Candidate]:
    taken = bytearray(size)
    kept = []
    for candidate in sorted(candidates, key=lambda hit: hit.evidence is not Evidence.FORMAT):
        if taken.find(1, candidate.start, candidate.end) < 0:
            taken[candidate.start : candidate.end] = b"\1" * (candidate.end - candidate.start)
            kept.append(candidate)
    return sorted(kept, key=lambda candidate: candidate.start)
