"""Recognises a moved file by its text, where git shows a deletion and a creation."""

import os
from collections.abc import Sequence
from itertools import product

from oracles.core.change import Change, Source

_MAX_COMPARISONS = 5000
"""Deleted files times created files. Past this, a moved file must keep its text or its name."""


def follow_moves(changes: Sequence[Change]) -> list[Change]:
    """Join a deletion and a creation with similar text into one change, as after `mv`."""
    deleted = [change.before for change in changes if change.before and not change.after]
    created = [change.after for change in changes if change.after and not change.before]
    followed = [change for change in changes if change.before and change.after]
    taken: set[Source] = set()
    for old, new in _likely_moves(deleted, created):
        if old not in taken and new not in taken:
            taken |= {old, new}
            followed.append(Change.between(old, new))
    followed += [Change.between(old, None) for old in deleted if old not in taken]
    return followed + [Change.between(None, new) for new in created if new not in taken]


def _likely_moves(deleted: list[Source], created: list[Source]) -> list[tuple[Source, Source]]:
    """List the pairs that share at least half their lines, as git does, most similar first."""
    if not deleted:
        return []
    if len(deleted) * len(created) <= _MAX_COMPARISONS:
        pairs = list(product(deleted, created))
    else:
        by_name = {os.path.basename(old.path): old for old in deleted}
        by_text = {old.text: old for old in deleted}
        pairs = []
        for new in created:
            if match := by_text.get(new.text) or by_name.get(os.path.basename(new.path)):
                pairs.append((match, new))

    lines = {source: set(map(str.strip, source.lines)) - {""} for source in (*deleted, *created)}
    scores = {}
    for old, new in pairs:
        if lines[old] or lines[new]:
            shared = len(lines[old] & lines[new]) / max(len(lines[old]), len(lines[new]))
        else:
            shared = float(old.suffix == new.suffix)
        if shared >= 0.5:
            scores[old, new] = shared, os.path.basename(old.path) == os.path.basename(new.path)
    return sorted(scores, key=lambda pair: scores[pair], reverse=True)
