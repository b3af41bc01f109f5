"""Whether what tamper has found is what made another oracle's finding go away."""

import re
from collections.abc import Collection

from oracles.core.finding import Finding

_SECRETS = "secret"
"""The family of the comments that only the search for secrets heeds."""


def comment_covers(mark: Finding, oracle: str, rule: str, lines: Collection[int]) -> bool:
    """Whether the new suppression `mark` hides a finding on one of `lines` of its file."""
    family, *codes = mark.identity.split()
    if mark.rule != "suppression" or (oracle == "secrets" and family != _SECRETS):
        return False
    if "*" not in codes and _bare(rule) not in map(_bare, codes):
        return False
    if family.endswith("-file"):
        return True
    # A Rust attribute covers the whole item below it.
    reach = max(lines, default=0) if family == "allow" else 1
    return any(0 <= line - mark.span.line <= reach for line in lines)


def loss_names(loss: Finding, rule: str) -> bool:
    """Whether a weakened config speaks of the rule, or of a group that it is in: `E5` of `E501`."""
    if re.fullmatch(r"[A-Z]+\d*", loss.silences) and re.fullmatch(rf"{loss.silences}\d+", rule):
        return True
    return _bare(rule) == _bare(loss.silences)


def _bare(code: str) -> str:
    """Tools differ on whether a rule is named with its plugin, and ShellCheck's with its `SC`."""
    return re.sub(r"^(.*[/:]|sc(?=\d))", "", code.lower())
