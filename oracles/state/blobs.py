"""Texts that git already holds, of which the ledger need only keep an id."""

import contextlib
import hashlib
from collections.abc import Sequence
from pathlib import Path

from oracles.core.change import Source
from oracles.core.errors import OraclesError
from oracles.git import diffs
from oracles.git.repo import Git

_MOST_REMEMBERED = 8_000_000
_texts: dict[tuple[Path, str], str] = {}
"""Saves asking git again at every edit. A blob's text never changes."""


def ids_of(sources: Sequence[Source], git: Git | None) -> dict[Source, str]:
    """The ids under which git already holds exactly these texts."""
    ids = {}
    for source in sources:
        data = source.text.encode()
        ids[source] = hashlib.sha1(b"blob %d\0%b" % (len(data), data)).hexdigest()
    held = texts_of(list(ids.values()), git)
    return {source: blob for source, blob in ids.items() if blob in held}


def texts_of(blobs: Sequence[str], git: Git | None) -> dict[str, str]:
    """By id. One that git does not hold is left out."""
    if git is None:
        return {}
    known = dict(_texts)
    texts = {blob: known[git.root, blob] for blob in blobs if (git.root, blob) in known}
    if unknown := [blob for blob in blobs if blob not in texts]:
        with contextlib.suppress(OraclesError):
            texts |= {blob: data.decode() for blob, data in diffs.blobs(git, unknown).items()}
        if sum(map(len, known.values())) > _MOST_REMEMBERED:
            _texts.clear()
        _texts.update({(git.root, blob): text for blob, text in texts.items()})
    return texts
