"""Use the branch's history to find documents that are older than their code."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from oracles.core import globs
from oracles.core.errors import OraclesError
from oracles.documents import acks, covered_files
from oracles.documents.collection import Library
from oracles.documents.document import Role, role_of
from oracles.git.repo import Git
from oracles.state.cache import Cache, digest
from oracles.system import files

_MAX_COMMITS = 2000


@dataclass(frozen=True)
class _Commit:
    age: int
    """How many commits came after it."""
    time: int


_histories: Cache[dict[str, _Commit]] = Cache(4, lambda _: 1)
_covered: Cache[list[str]] = Cache(1_000_000, lambda paths: len(paths) + 10)


def outdated(documents: Mapping[str, tuple[str, ...]], library: Library) -> set[str]:
    """Return the documents whose code changed after them. `documents` maps names to `paths`.

    This runs git once, or twice if HEAD has moved.
    """
    git = library.git
    described = [name for name, paths in documents.items() if paths or role_of(name) is Role.MODULE]
    if git is None or not described:
        return set()
    head, uncommitted = _status(git, [name for name in described if not os.path.isabs(name)])
    if not head:
        return set()
    history = _histories.get(digest(str(git.root), head), lambda: _history(git, head), git.deadline)

    def later_code(name: str) -> list[str]:
        key = digest(str(git.root), head, name, *documents[name], *library.settings.docs.modules)
        code = _covered.get(
            key, lambda: _code(name, documents[name], history, library), git.deadline
        )
        if os.path.isabs(name) or name in uncommitted:
            written = os.path.getmtime(library.root / name)
            return [path for path in code if history[path].time > written]
        age = history[name].age if name in history else _MAX_COMMITS
        return [path for path in code if history[path].age < age]

    return {name for name in described if not _is_acknowledged(name, later_code(name), library)}


def _status(git: Git, names: list[str]) -> tuple[str | None, set[str]]:
    """Return HEAD, and those of `names` that differ from it."""
    options = ("--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames")
    paths = (f":(literal){name}" for name in names or [".git"])
    rows = git.fields("status", *options, "--untracked-files=all", "--ignored", "--", *paths)
    head = re.fullmatch(r"# branch\.oid (\w+)", rows[0])
    changed = {name for name in names if any(row.endswith(f" {name}") for row in rows)}
    return head[1] if head else None, changed


def _history(git: Git, head: str) -> dict[str, _Commit]:
    """Map each recently changed file to its last commit."""
    options = ("-z", "--name-only", "--no-renames", "--no-show-signature", "--format=/%ct")
    last: dict[str, _Commit] = {}
    commit = _Commit(-1, 0)
    for field in git.fields("log", *options, "--date-order", f"-{_MAX_COMMITS}", head, "--"):
        # No path starts with a slash.
        if field.startswith("/"):
            commit = _Commit(commit.age + 1, int(field[1:]))
        else:
            last.setdefault(field.removeprefix("\n"), commit)
    return last


def _code(
    name: str, paths: tuple[str, ...], history: Mapping[str, _Commit], library: Library
) -> list[str]:
    code = (path for path in history if covered_files.is_code(path))
    if paths:
        return [path for path in code if globs.matches(path, paths)]
    folder = os.path.dirname(name)
    code = (path for path in code if not folder or path.startswith(f"{folder}/"))
    # A nested module has its own guide.
    return [
        path for path in code if len(covered_files.module_of(path, library) or "") <= len(folder)
    ]


def _is_acknowledged(name: str, code: list[str], library: Library) -> bool:
    if not code:
        return True
    try:
        record = _record(library.text(acks.FILE)).get(name)
        return record is not None and all(
            record.get(path) == _fingerprint(library.root, path, files.stamp(library.root / path))
            for path in code
        )
    except OraclesError:
        return False  # The `docs` oracle reports a damaged record.


_record = lru_cache(maxsize=2)(acks.parse)


@lru_cache(maxsize=4096)
def _fingerprint(root: Path, path: str, stamp: str) -> str | None:
    """Hash the file. `stamp` is part of the cache key, so a change invalidates the entry."""
    source = files.source(root, path) if stamp else None
    return acks.fingerprint(source) if source else None
