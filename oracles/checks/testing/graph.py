"""Follows the edges of an import graph backwards."""

from collections import defaultdict
from collections.abc import Iterable, Mapping


def importers(imports: Mapping[str, Iterable[str]]) -> dict[str, set[str]]:
    """Reverse a map from each node to the nodes that it uses."""
    reverse: defaultdict[str, set[str]] = defaultdict(set)
    for node, used in imports.items():
        for target in set(used) - {node}:
            reverse[target].add(node)
    return dict(reverse)


def reach(start: Iterable[str], users: Mapping[str, set[str]]) -> frozenset[str]:
    """Return `start`, and each node that uses one of them, however indirectly."""
    reached = set(start)
    pending = list(reached)
    while pending:
        further = users.get(pending.pop(), set()) - reached
        reached |= further
        pending += further
    return frozenset(reached)
