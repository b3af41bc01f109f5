"""Turns what a failed hook printed, or changed, into findings."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from oracles.checks import output_parsers
from oracles.checks.base import Tree
from oracles.core import diff
from oracles.core.finding import Finding
from oracles.core.span import Span
from oracles.system import files
from oracles.system.process import Completed

NAME = "pre-commit"

_REWRITE, _UNPLACED = "rewrite", "unplaced"
"""The identities of the findings that are split by line only to tell new from old."""

_PLACE = re.compile(r"\s*(?P<path>[^:]+):(?P<line>\d{1,9})(?::(?P<column>\d{1,9}))?[:\s]\s*(.*)")
_MAX_DETAILS = 5


def rewrites(hook: str, path: str, tree: Tree, copy: Tree, command: str) -> Iterator[Finding]:
    """Yield a finding for each line of a file that the hook changed in the copy."""
    old, new = (files.text_or_empty(side.root / path).split("\n") for side in (tree, copy))
    hunks = diff.hunks(old, new)
    indexes = [index for hunk in hunks for index in hunk.old or [max(0, hunk.old.start - 1)]]
    message = "this hook would change the file"
    for index in indexes or [0]:
        span = Span.at(index + 1)
        yield Finding(NAME, hook, path, span, message, f"Run `{command}`.", identity=_REWRITE)


def complaints(
    hook: str, output: str, given: Sequence[str], copy: Tree, folder: Path
) -> list[Finding]:
    """Read `path:line` from a hook's output. Failing that, make a finding of each line."""
    output = output.replace(f"{folder}/", "")
    placed = []
    for match in filter(None, map(_PLACE.fullmatch, output.splitlines())):
        path = copy.relative(match["path"], folder)
        if path and os.path.isfile(copy.root / path):
            span = Span.at(max(1, int(match["line"])), max(1, int(match["column"] or 1)))
            placed.append(Finding(NAME, hook, path, span, match[4] or "this hook fails"))
    if placed:
        return placed

    failed = Finding(NAME, hook, "", Span.at(1), "", identity=_UNPLACED)
    findings = [failed]
    named = {path: _mention(os.path.relpath(copy.root / path, folder)) for path in given}
    naming = [line for line in output.splitlines() if any(n.search(line) for n in named.values())]
    signs = output_parsers.signs_of_failure(Completed(hook, 1, output.encode(), b""))
    for line in dict.fromkeys([*(" ".join(line.split()) for line in naming), *signs]):
        path = next((path for path in given if named[path].search(line)), "")
        findings.append(replace(failed, path=path, message=line))
    return findings


def _mention(path: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w/.-])(\./)?{re.escape(path)}(?![\w/-])")


def summarise(findings: list[Finding], tree: Tree) -> list[Finding]:
    """Keep one finding for each file that a hook would change, and for each unplaced failure."""
    kept = [finding for finding in findings if not finding.identity]
    rewritten = {(f.rule, f.path): f for f in reversed(findings) if f.identity == _REWRITE}
    unplaced: defaultdict[str, list[Finding]] = defaultdict(list)
    for finding in findings:
        if finding.identity == _UNPLACED:
            unplaced[finding.rule].append(finding)
    for hook, lines in unplaced.items():
        lines.sort(key=lambda finding: not finding.path)
        details = [finding.message for finding in lines if finding.message][:_MAX_DETAILS]
        message = f"the hook `{hook}` fails: {' | '.join(details)}".removesuffix(": ")
        kept.append(replace(lines[0], message=message))
    return [*kept, *rewritten.values()]
