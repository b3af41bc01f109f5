"""Reads documents from the disk through a cache. Thousands may be read, so it avoids `Path`."""

import os
import re
import stat
from collections.abc import Callable, Iterable
from pathlib import Path

from oracles.documents.document import Document, may_have_type, role_of
from oracles.documents.vocabulary import Vocabulary
from oracles.state.cache import Cache, digest
from oracles.system import files
from oracles.system.deadline import Deadline

_HEAD_BYTES = 4096
_NO_DEADLINE = Deadline()

_cache: Cache[Document | None] = Cache(24_000_000, lambda doc: len(doc.text) + 500 if doc else 100)


def load(
    root: Path,
    path: str,
    may_follow: Callable[[Path], bool],
    words: Vocabulary,
    prefilter: Callable[[], str] | None,
) -> Document | None:
    """Return the document, unless it is missing or the regex of `prefilter` rules its head out."""
    file = os.path.join(root, path)
    try:
        status = os.lstat(file)
    except (OSError, ValueError):
        return None
    is_link = stat.S_ISLNK(status.st_mode)
    if is_link and not may_follow(Path(file)):
        return None

    def read() -> Document | None:
        is_known_by_path = role_of(path) or may_have_type(path, words)
        if prefilter and not is_known_by_path and not _has_in_head(Path(file), prefilter()):
            return None
        text = files.text_or_empty(Path(file))
        return Document(path, text, words) if text or os.path.isfile(file) else None

    stamp = "" if is_link else files.stamp_of(status, settled=True)
    key = digest(file, path, stamp, str(prefilter is None), words.fingerprint)
    return _cache.get(key, read, _NO_DEADLINE) if stamp else read()


def prefilter_for(types: Iterable[str], words: Vocabulary) -> str:
    """Return a regex that saves parsing the YAML of a site's thousands of pages."""

    def any_of(table: str, *names: str) -> str:
        return "(?:" + "|".join(words.pattern(table, name).pattern for name in names) + ")"

    keys = any_of("keys", "paths", "expires", "agents")
    owner = any_of("keys", "owner") + r"\W+" + any_of("owners", "human")
    named = any_of("types", *types, *words.tables["records"]["names"])
    return rf"(?mi)^\W?(?:{keys}\W*:|{owner}|{any_of('keys', 'type')}\W+(?:{named}))"


def _has_in_head(file: Path, pattern: str) -> bool:
    try:
        head = files.head_text(file, _HEAD_BYTES).replace("\r", "\n")
    except files.UnreadableError:
        return False
    return head.startswith("---") and bool(re.search(pattern, head))
