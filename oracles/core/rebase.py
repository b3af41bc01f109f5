"""Separates the agent's work from that of others who change the same file."""

from oracles.core import diff


def rebase(first: str | None, left: str | None, now: str | None) -> str | None:
    """Return the file as it would be `now` had the agent never touched it.

    The agent changed it from `first` to `left`; the user, a pull or a checkout then made it `now`.
    Undoing what survives of the agent's hunks gives a new first text, in which the others' work
    is old and the agent's is not. `None` is a file that does not exist.
    """
    if now == left:
        return first
    if now is None or left is None:
        return now
    original = (first or "").split("\n")
    agents, current = left.split("\n"), now.split("\n")
    survivors = diff.unchanged(agents, current)

    for hunk in reversed(diff.hunks(original, agents)):
        restored = [original[index] for index in hunk.old]
        kept = [survivors[index] for index in hunk.new if index in survivors]
        if any(current[index].strip() for index in kept):
            for index in reversed(kept):
                del current[index]
            current[kept[0] : kept[0]] = restored
        elif not any(agents[index].strip() for index in hunk.new):
            # The agent's deletion survives if nothing was inserted between its two neighbours.
            above = survivors.get(hunk.new.start - 1) if hunk.new.start else -1
            below = survivors.get(hunk.new.stop, len(current))
            if above is None or below - above - 1 != len(hunk.new):
                continue
            if not any(line.strip() for line in current[above + 1 : below]):
                current[above + 1 : below] = restored
    return "\n".join(current)
