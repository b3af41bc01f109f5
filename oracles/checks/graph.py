"""Follows the edges of a graph, such as that of a project's imports."""

from collections import defaultdict
from collections.abc import Iterable, Mapping


def importers(imports: Mapping[str, Iterable[str]]) -> dict[str, set[str]]:
    """Reverse a map from each node to the nodes that it uses."""
    reverse: defaultdict[str, set[str]] = defaultdict(set)
    for node, used in imports.items():
        for target in set(used) - {node}:
            reverse[target].add(node)
    return dict(reverse)


def reach(start: Iterable[str], edges: Mapping[str, Iterable[str]]) -> frozenset[str]:
    """Return `start`, and each node that the edges lead to from there, however indirectly."""
    reached = set(start)
    pending = list(reached)
    while pending:
        further = set(edges.get(pending.pop(), ())) - reached
        reached |= further
        pending += further
    return frozenset(reached)
