"""Search and read documents, and date the lessons returned so that they are not archived."""

import contextlib
from collections.abc import Mapping
from functools import partial

from oracles.core.errors import OraclesError
from oracles.documents.collection import Library
from oracles.memory.index import excerpts
from oracles.memory.index import search as searching
from oracles.memory.vault import lessons, store
from oracles.system import files


def search(
    library: Library,
    env: Mapping[str, str],
    text: str,
    type_: str,
    limit: int,
    *,
    stays: bool = False,
) -> searching.Answer:
    run_search = partial(searching.search, library, env, text, type_, limit, stays=stays)
    answer = run_search()
    found = [hit.path for hit in answer.hits if hit.type == lessons.TYPE]
    # A first `recalled` moves the lesson's text down a line.
    return run_search() if found and _recall(found, library, env) else answer


def read(library: Library, env: Mapping[str, str], path: str, section: str, line: int) -> str:
    name = excerpts.resolve(path, library)
    text = excerpts.read(library, name, section, line)
    _recall([name], library, env)
    return text


def _recall(paths: list[str], library: Library, env: Mapping[str, str]) -> bool:
    """Date the lessons and return whether any file changed. An unwritable vault is no error."""
    before = [files.stamp(library.root / path) for path in paths]
    with contextlib.suppress(OraclesError, OSError):
        if vault := store.find(library, env):
            lessons.recall(paths, vault)
    return before != [files.stamp(library.root / path) for path in paths]
