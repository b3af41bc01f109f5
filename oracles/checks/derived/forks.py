"""Reports a history of migrations that has more than one head."""

from collections.abc import Sequence
from dataclasses import replace

from oracles.checks.base import Tree
from oracles.core.finding import Finding
from oracles.core.span import Span

_RULE = "multiple-heads"


def findings(oracle: str, folder: str, heads: Sequence[str], command: str) -> list[Finding]:
    """Make a finding for each head but one. They are alike, so only a further head is new."""
    message = "the migrations have more than one head"
    remedy = (
        f"The heads are {', '.join(sorted(heads))}. "
        f"Make the new migration follow the other head, or run `{command}`."
    )
    finding = Finding(oracle, _RULE, "", Span.at(1), message, remedy, identity=folder)
    return [finding] * (len(heads) - 1)


def summarise(found: list[Finding], tree: Tree) -> list[Finding]:
    """Place each fork at a changed migration, a new one if there is any."""
    changes = sorted(tree.changes, key=lambda change: change.before is not None)
    paths = [change.path for change in changes if change.after]
    placed = []
    for finding in dict.fromkeys(found):
        if finding.rule == _RULE:
            inside = (path for path in paths if path.startswith(f"{finding.identity}/"))
            finding = replace(finding, path=next(inside, ""))
        placed.append(finding)
    return placed
