"""What an agent is given with its first edit in a module: its guide, specs and decisions."""

import contextlib
from collections.abc import Sequence
from pathlib import Path

from oracles.checks.project import Project
from oracles.core import globs
from oracles.core.errors import OraclesError
from oracles.documents import covered_files
from oracles.documents.document import Document, is_markdown
from oracles.report import doc_excerpts
from oracles.session import shelf
from oracles.session.hook_call import Call
from oracles.state import given

_DELIVERED_TYPES = ("spec", "decision")
_MOST_FILES = 50


def for_edits(paths: Sequence[str], project: Project, call: Call) -> str:
    settings, library, ledger = project.settings, project.library, call.ledger
    paths = [each for each in paths[:_MOST_FILES] if not globs.is_vendored(each)]
    if not paths or not settings.of("docs").enabled:
        return ""
    try:
        touched = filter(is_markdown, ledger.paths(project.root))
        scoped = shelf.scoped(ledger.session, library, touched, about=paths)
    except OraclesError:
        # The oracle meets the same error, and tells of it.
        scoped = []
    found = [covered_files.nearest_guide(path, library) for path in paths]
    found += [
        each
        for each in scoped
        if each.type in _DELIVERED_TYPES and any(covered_files.covers(each, path) for path in paths)
    ]
    documents: dict[str, Document] = {str(project.root / d.path): d for d in found if d}
    new = given.claim(call.payload.agent, documents, ledger)
    # It has just read what it edits.
    unread = [each for name, each in documents.items() if name in new and each.path not in paths]
    return doc_excerpts.documents(unread, call.prefix(project.root))


def restock(root: Path, call: Call, *, even_if_fresh: bool = False) -> None:
    """Reads the project's documents again, after a hook's reply, so that no edit waits for it."""
    if even_if_fresh or shelf.is_stale(call.ledger.session, root):
        with contextlib.suppress(OraclesError):
            project = call.project(root)
            if project.git and project.settings.of("docs").enabled:
                shelf.restock(call.ledger.session, project.library)
