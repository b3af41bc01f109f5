"""Searching and reading on someone's behalf, which keeps the lessons that they meet alive."""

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
    ask = partial(searching.search, library, env, text, type_, limit, stays=stays)
    answer = ask()
    met = [hit.path for hit in answer.hits if hit.type == lessons.TYPE]
    # A first `recalled` moves the lesson's text down a line.
    return ask() if met and _recall(met, library, env) else answer


def read(library: Library, env: Mapping[str, str], path: str, section: str, line: int) -> str:
    name = excerpts.named(path, library)
    text = excerpts.read(library, name, section, line)
    _recall([name], library, env)
    return text


def _recall(paths: list[str], library: Library, env: Mapping[str, str]) -> bool:
    """Whether any file changed. A vault that cannot be written costs no answer."""
    before = [files.stamp(library.root / path) for path in paths]
    with contextlib.suppress(OraclesError, OSError):
        if vault := store.find(library, env):
            lessons.recall(paths, vault)
    return before != [files.stamp(library.root / path) for path in paths]
