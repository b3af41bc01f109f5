"""Asks a YAML 1.2 grammar about a text that libyaml, which follows YAML 1.1, has refused.

Neither is enough alone: libyaml refuses some valid files, and the grammar refuses sloppy
indentation that nearly every reader accepts.
"""

import re
from dataclasses import replace

from oracles.checks.syntax_tree import syntax_tree
from oracles.core.finding import Basis, Finding, Severity
from oracles.core.span import Span

_MOST_LINES = 32_000
"""The grammar counts lines in 16 bits."""
_TOO_DEEP = re.compile(r"(?:^|\r)[ \t?:-]{100}", re.MULTILINE)
"""The grammar aborts the process at 250 levels of indentation, and a column can open two."""


def weigh(finding: Finding, text: str) -> Finding:
    """Keep libyaml's error as proof only if the grammar refuses the text too."""
    lines = text.split("\n")
    if len(lines) > _MOST_LINES or _TOO_DEEP.search(text):
        return replace(finding, basis=Basis.GUESS)
    error = _first_error(text)
    if error is None:
        return replace(
            finding,
            rule="yaml-1-2",
            message="Valid YAML 1.2, but readers of YAML 1.1 such as libyaml refuse it",
            severity=Severity.ADVISE,
            basis=Basis.GUESS,
            is_parse_error=False,
        )
    span, problem = error
    # libyaml may have stopped at something valid, above the real mistake.
    if span.line > finding.span.line and not _first_error("\n".join(lines[: finding.span.line])):
        return replace(finding, span=span, message=f"Invalid YAML: {problem}")
    return finding


def _first_error(text: str) -> tuple[Span, str] | None:
    root = syntax_tree(text, "yaml")
    if error := root.find(kind="ERROR"):
        # An error node starts with the valid text that could not be completed.
        return Span.at(error.range().end.line + 1), "the text near this line does not parse"
    anchors = set()
    for name in root.find_all(any=[{"kind": "anchor_name"}, {"kind": "alias_name"}]):
        if name.kind() == "alias_name" and name.text() not in anchors:
            return Span.at(name.range().start.line + 1), "alias to an undefined anchor"
        anchors.add(name.text())
    return None
