"""Names the documents that look like specs and go unchecked, and the vault's other projects."""

import os
from collections import defaultdict
from collections.abc import Iterator

from oracles.checks.context import RunContext
from oracles.core.errors import OraclesError
from oracles.core.phrases import list_some
from oracles.documents import rule_codes, vocabulary
from oracles.documents.collection import Library
from oracles.documents.document import Document
from oracles.report.doctor_report import Level, Row, problem

_MAX_FOLDERS = 10
_MAX_NAMES = 3


def examine(context: RunContext) -> Iterator[Row]:
    if not context.settings.of("docs").enabled:
        return
    library = context.library
    try:
        unchecked = [path for path in library.markdown if _is_unchecked_spec(path, library)]
    except OraclesError as error:
        yield problem("docs", str(error), "fix it; until then, no document's structure is checked")
        return
    yield from _other_projects(library)
    folders = defaultdict(list)
    for path in unchecked:
        folders[os.path.dirname(path)].append(path)
    for paths in sorted(folders.values(), key=len, reverse=True)[:_MAX_FOLDERS]:
        glob = os.path.join(os.path.dirname(paths[0]), "*.md") if paths[1:] else paths[0]
        yield Row(
            Level.NOTE,
            "docs",
            f"not checked, though written like a spec: {list_some(paths, _MAX_NAMES)}",
            f'add `type: spec`, or put `spec = ["/{glob}"]` under [folders] in {vocabulary.FILE}',
        )


def _other_projects(library: Library) -> Iterator[Row]:
    """Name the projects whose documents are set aside, as one may be this by an older name."""
    documents = filter(None, map(library.read, library.markdown))
    if names := sorted(set(map(library.other_project, filter(library.is_set_aside, documents)))):
        detail = (
            f"this project is {library.project}, so the documents of {list_some(names, _MAX_NAMES)}"
        )
        hint = "if one of them is this project, set `project` under [memory]"
        yield Row(Level.NOTE, "docs", f"{detail} are neither briefed nor checked", hint)


def _is_unchecked_spec(path: str, library: Library) -> bool:
    spec = library.types["spec"]
    if library.excludes(path) or not library.holds(library.root / path):
        return False
    document = Document(path, library.text(path), library.vocabulary)
    if document.role or library.type_of(document) or not library.counts(document):
        return False
    has_rules = rule_codes.CODE.search(document.text) and any(rule_codes.defined(document, spec))
    return bool(has_rules or spec.resembles(document)) and not document.is_withdrawn
