"""Takes one author's edit out of a text that others have changed since."""

from collections import Counter
from collections.abc import Iterable

from oracles.core import diff


def rebase(first: str | None, left: str | None, now: str | None) -> str | None:
    """Return the file as it would be `now`, had it never been edited from `first` to `left`.

    Undoing what survives of that edit gives a text in which everybody else's work is kept. `None`
    is a file that does not exist.
    """
    if now == left:
        return first
    if now is None or left is None:
        return now
    original = (first or "").split("\n")
    edited, current = left.split("\n"), now.split("\n")
    edited_keys, current_keys = list(map(_key, edited)), list(map(_key, current))
    in_place = diff.unchanged(edited_keys, current_keys)
    by_others = set(range(len(current))) - set(in_place.values())
    survivors = in_place | _moved(edited_keys, in_place, {current_keys[i]: i for i in by_others})
    added_since = significant(current[index] for index in by_others)
    in_place |= {-1: -1, len(edited): len(current)}

    removed: set[int] = set()
    restored: dict[int, list[str]] = {}
    for hunk in diff.hunks(original, edited):
        old = [original[index] for index in hunk.old]
        kept = [survivors[index] for index in hunk.new if index in survivors]
        is_back = 2 * (significant(old) & added_since).total() > significant(old).total()
        above, below = in_place.get(hunk.new.start - 1), in_place.get(hunk.new.stop)
        if significant(current[index] for index in kept):
            place = kept[0]
        elif is_back or significant(edited[index] for index in hunk.new):
            continue
        elif above is not None and below is not None:
            place = above + 1
        else:
            continue
        removed.update(kept)
        restored.setdefault(place, []).extend([] if is_back else old)

    lines = []
    for index, line in enumerate(current):
        lines += restored.get(index, [])
        if index not in removed:
            lines.append(line)
    lines += restored.get(len(current), [])
    return None if first is None and removed and not significant(lines) else "\n".join(lines)


def significant(lines: Iterable[str]) -> Counter[str]:
    """Count the lines that are not blank."""
    return Counter(filter(None, map(_key, lines)))


def _key(line: str) -> str:
    """Reduce a line to what a formatter leaves of it, since it stays its author's."""
    return "".join(line.replace("'", '"').split())


def _moved(edited: list[str], in_place: dict[int, int], others: dict[str, int]) -> dict[int, int]:
    """Find the unique lines that now stand somewhere else, as after a conflict was resolved."""
    counts = Counter(filter(None, edited))
    return {
        index: others[line]
        for index, line in enumerate(edited)
        if index not in in_place and counts[line] == 1 and line in others
    }
