"""Code that has changed under a document that has not."""

from collections.abc import Iterator, Sequence
from functools import cache

from oracles.checks.context import RunContext
from oracles.checks.docs.link_index import codes_of, target_of
from oracles.core.change import Change
from oracles.core.finding import Finding, Severity, Tempo
from oracles.core.span import Span
from oracles.documents import acks, covered_files
from oracles.documents.document import Document, is_markdown
from oracles.documents.normalize_code import normalize

_MOST_CODES = 12
_MOST_FILES = 3


def find(changes: Sequence[Change], context: RunContext) -> Iterator[Finding]:
    if context.from_scratch:
        return
    library = context.library
    revised = {each.path for each in changes if is_markdown(each.path) and _is_revised(each)}
    by_path = {side.path: each for each in changes for side in (each.before, each.after) if side}
    matters = cache(_matters)
    record = cache(lambda: acks.parse(library.text(acks.FILE)))
    for document in library.documents:
        path = target_of(document.path, library) or document.path
        if document.is_draft or path in revised or path in context.unselected:
            continue
        covered = set(covered_files.code_of(document, by_path, library))
        code = filter(matters, {_within(covered, by_path[each]) for each in covered})
        if unreviewed := sorted(c.path for c in code if not _is_reviewed(c, document, record())):
            yield _finding(document, unreviewed, context)


def _within(covered: set[str], change: Change) -> Change:
    """To a document, a file that is moved out of its paths is deleted, and one moved in is new."""
    sides = (change.before, change.after)
    return Change.between(*(side if side and side.path in covered else None for side in sides))


def _is_revised(change: Change) -> bool:
    before, after = (side and side.text.split() for side in (change.before, change.after))
    return before != after


def _matters(change: Change) -> bool:
    before, after = (normalize(side) if side else "" for side in (change.before, change.after))
    return before != after


def _is_reviewed(change: Change, document: Document, record: acks.Record) -> bool:
    if document.path not in record:
        return False
    now = change.after and acks.fingerprint(change.after)
    return record[document.path].get(change.path) == now


def _finding(document: Document, paths: list[str], context: RunContext) -> Finding:
    rules = list(codes_of(document, context.library))
    message = f"The code that {document.path} describes has changed, and it has not"
    if rules:
        message += f"; its rules are {_listed(rules, _MOST_CODES)}"

    insists = context.settings.docs.drift == "block"
    asks = context.by_agent and not insists
    update = "tell the user what to update" if document.is_human_owned else "update it"
    holds = "say so" if asks else f"run `oracles memory ack {document.path}`"
    return Finding(
        "docs",
        "drift",
        document.path,
        Span.at(1),
        message,
        f"Read it against {_listed(paths, _MOST_FILES)}, and {update}; if it still holds, {holds}.",
        severity=Severity.BLOCK if insists or asks else Severity.ADVISE,
        min_tempo=Tempo.STOP,
        is_question=asks,
    )


def _listed(names: list[str], most: int) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if names[most:] else "")
