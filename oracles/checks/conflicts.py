"""Finds merge conflict markers."""

import re
from collections.abc import Iterator, Sequence

from oracles.checks.base import ALWAYS_ON, TextOracle
from oracles.checks.tools import Plan
from oracles.checks.workspace import Workspace
from oracles.core import conflict_markers, languages
from oracles.core.change import Source
from oracles.core.finding import Basis, Finding
from oracles.core.span import Span

_FENCE = re.compile(r" {0,3}(```|~~~)")

_QUOTING_SUFFIXES = {".patch", ".diff", ".rej", ".orig", ".snap"}
_MARKDOWN_SUFFIXES = (*languages.MARKDOWN, ".mdx")


def _inspect(sources: Sequence[Source], plan: Plan, workspace: Workspace) -> Iterator[Finding]:
    for source in sources:
        if source.suffix in _QUOTING_SUFFIXES or not conflict_markers.has_markers(source.text):
            continue
        # A manual may show what a conflict looks like.
        in_example = False
        for number, line in enumerate(source.lines, start=1):
            if source.suffix in _MARKDOWN_SUFFIXES and _FENCE.match(line):
                in_example = not in_example
            elif not in_example and conflict_markers.LABELLED.match(line):
                yield Finding(
                    "conflicts",
                    "conflict-marker",
                    source.path,
                    Span.at(number),
                    f"Merge conflict marker `{line[:7]}`",
                    remedy="Finish resolving the conflict, and remove its markers.",
                )


ORACLE = TextOracle(
    name="conflicts",
    plan=lambda path, context: Plan(),
    inspect=_inspect,
    basis=Basis.PROOF,
    any_file=True,
    sample=ALWAYS_ON,
    config_keys={},
)
