"""Decides whether a tamper finding explains why another oracle's finding went away."""

import re
from collections.abc import Collection

from oracles.core.finding import Finding

_SECRETS = "secret"
"""The only family of suppression comments that applies to secrets."""


def comment_covers(comment: Finding, oracle: str, rule: str, lines: Collection[int]) -> bool:
    """Return whether a new suppression hides a finding on one of `lines` of its file."""
    family, *codes = comment.identity.split()
    if comment.rule != "suppression" or (oracle == "secrets" and family != _SECRETS):
        return False
    if "*" not in codes and _normalize(rule) not in map(_normalize, codes):
        return False
    if family.endswith("-file"):
        return True
    # A Rust attribute covers the whole item below it.
    reach = max(lines, default=0) if family == "allow" else 1
    return any(0 <= line - comment.span.line <= reach for line in lines)


def loss_names(loss: Finding, rule: str) -> bool:
    """Return whether a weakened config names the rule or its group, as `E5` is for `E501`."""
    if re.fullmatch(r"[A-Z]+\d*", loss.silences) and re.fullmatch(rf"{loss.silences}\d+", rule):
        return True
    return _normalize(rule) == _normalize(loss.silences)


def _normalize(code: str) -> str:
    """Drop the plugin prefix and ShellCheck's `SC`, which not every tool includes."""
    return re.sub(r"^(.*[/:]|sc(?=\d))", "", code.lower())
