"""Finds documents that were not updated when the code they describe changed."""

from collections.abc import Iterator, Sequence
from functools import cache

from oracles.checks.context import RunContext
from oracles.checks.docs.link_index import defined_codes, symlink_target
from oracles.core.change import Change, paths_of
from oracles.core.finding import Basis, Finding, Severity, Tempo
from oracles.core.phrases import list_some
from oracles.core.span import Span
from oracles.documents import acks, covered_files
from oracles.documents.document import Document, is_markdown
from oracles.documents.normalize_code import normalize

_MAX_CODES = 12
_MAX_FILES = 3


def find(changes: Sequence[Change], context: RunContext) -> Iterator[Finding]:
    if context.from_scratch:
        return
    library = context.library
    revised = {change.path for change in changes if _is_revised_document(change)}
    by_path = {path: change for change in changes for path in paths_of([change])}
    normalized = cache(lambda side: normalize(side) if side else "")
    record = cache(lambda: acks.parse(library.text(acks.FILE)))
    for document in library.documents:
        path = symlink_target(document.path, library) or document.path
        if document.is_draft or document.is_withdrawn:
            continue
        if path in revised or path in context.unselected:
            continue
        covered = set(covered_files.code_of(document, by_path, library))
        restricted = {_restrict(covered, by_path[file]) for file in covered}
        changed = [c for c in restricted if normalized(c.before) != normalized(c.after)]
        paths = [change.path for change in changed if not _is_reviewed(change, document, record())]
        if paths:
            yield _finding(document, sorted(paths), context)


def _restrict(covered: set[str], change: Change) -> Change:
    """Treat a move out of the `covered` paths as a deletion, and a move in as a new file."""
    sides = (change.before, change.after)
    return Change.between(*(side if side and side.path in covered else None for side in sides))


def _is_revised_document(change: Change) -> bool:
    if not is_markdown(change.path):
        return False
    before, after = (side and side.text.split() for side in (change.before, change.after))
    return before != after


def _is_reviewed(change: Change, document: Document, record: acks.Record) -> bool:
    if document.path not in record:
        return False
    now = change.after and acks.fingerprint(change.after)
    return record[document.path].get(change.path) == now


def _finding(document: Document, paths: list[str], context: RunContext) -> Finding:
    rules = list(defined_codes(document, context.library))
    message = f"The code that {document.path} describes has changed, and it has not"
    if rules:
        message += f"; its rules are {list_some(rules, _MAX_CODES)}"

    blocks = context.settings.docs.drift == "block"
    asks = context.by_agent and not blocks
    update = "tell the user what to update" if document.is_human_owned else "update it"
    files = list_some(paths, _MAX_FILES)
    confirm = "say so" if asks else f"run `oracles memory ack {document.path}`"
    return Finding(
        "docs",
        "drift",
        document.path,
        Span.at(1),
        message,
        f"Read it against {files}, and {update}; if it still holds, {confirm}.",
        severity=Severity.BLOCK if blocks or asks else Severity.ADVISE,
        min_tempo=Tempo.STOP,
        is_question=asks,
        basis=Basis.PROJECT if blocks else Basis.GUESS,
    )
