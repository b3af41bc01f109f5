"""Reads what a team's own command prints."""

import json
import os
import re
from collections.abc import Callable, Iterator
from urllib.parse import unquote, urlsplit

from oracles.checks.base import Tree
from oracles.core.finding import Finding, Severity
from oracles.core.span import Span
from oracles.state.cache import digest
from oracles.system.process import Completed

_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_LINE = re.compile(
    r"(?P<path>[^:]+):(?P<line>\d{1,9}):(?:(?P<column>\d{1,9}):)? *(?P<message>\S.*)"
)
_ADVICE = re.compile(r"(warning|note|hint|info)\b", re.IGNORECASE)

_FAILURE = re.compile(r"fail|error|assert|panic|exception|not ok|mismatch|missing|[✗✕✘●]", re.I)
_VERDICT = re.compile(r"\s*(--- )?(FAIL(ED)?|ERROR)\b(?! \()")
_NO_CAUSE = re.compile(
    r"\d (failed|failing|passed|errors?|failures?)\b|(failures?|errors?|fail)[=: ]+\d"  # tallies
    r"|\b(PASSED|ok|pass)\b(?<!not ok)|^\s*[✓✔]|^make(\[\d+\])?: ",
)
_VARYING = re.compile(r"0x[0-9a-f]+|\b\d[\d.]{0,30}+\s?(ms|s|sec)\b|([=_-])\2{3,}|/tmp/\S+")
_MOST_SIGNS = 500
_LONGEST_SIGN = 40
"""In words: half a token would no longer be recognised and masked."""


def _lines(completed: Completed) -> list[str]:
    return _COLOUR.sub("", f"{completed.output_text}\n{completed.error_text}").splitlines()


def signs_of_failure(completed: Completed) -> list[str]:
    """The lines that say what failed, without what differs from one run to the next."""
    lines = [
        line for line in _lines(completed) if _VERDICT.match(line) or not _NO_CAUSE.search(line)
    ]
    telling = [line for line in lines if _FAILURE.search(line)] or lines
    steady = (" ".join(_VARYING.sub("", line).split()[:_LONGEST_SIGN]) for line in telling)
    return list(dict.fromkeys(filter(None, steady)))[-_MOST_SIGNS:]


def case(sign: str) -> str:
    """The parameters in a test's name. Elsewhere in a line, a number is only a place or a size."""
    return digest(*re.findall(r"(?<=\w)\[[^\]]{0,1000}+\]", sign))


def _from_lines(name: str, completed: Completed, tree: Tree) -> Iterator[Finding]:
    for match in filter(None, (_LINE.fullmatch(line.strip()) for line in _lines(completed))):
        path = tree.relative(match["path"], tree.root)
        # A timestamp has the same shape, but names no file.
        if path and os.path.isfile(tree.root / path):
            place = Span.at(max(1, int(match["line"])), max(1, int(match["column"] or 1)))
            severity = Severity.ADVISE if _ADVICE.match(match["message"]) else Severity.BLOCK
            yield Finding(name, name, path, place, match["message"], severity=severity)


def _from_sarif(name: str, completed: Completed, tree: Tree) -> Iterator[Finding]:
    for run in json.loads(completed.output_text)["runs"]:
        rules = run.get("tool", {}).get("driver", {}).get("rules") or []
        levels = {rule["id"]: rule.get("defaultConfiguration", {}).get("level") for rule in rules}
        for result in run.get("results") or []:
            if result.get("suppressions") or result.get("kind", "fail") != "fail":
                continue
            location = (result.get("locations") or [{}])[0].get("physicalLocation", {})
            uri = location.get("artifactLocation", {}).get("uri")
            path = uri and tree.relative(unquote(urlsplit(uri).path), tree.root)
            region, rule = location.get("region", {}), result.get("ruleId") or name
            # Where a tool gives no level, its exit status tells how it sees the result.
            level = result.get("level") or levels.get(rule) or ("error" if completed.status else "")
            line, column = (max(1, int(region.get(key, 1))) for key in ("startLine", "startColumn"))
            yield Finding(
                name,
                str(rule),
                path or tree.touched[0],
                Span.at(line, column),
                str(result["message"].get("text") or rule),
                severity=Severity.BLOCK if level == "error" else Severity.ADVISE,
            )


PARSERS: dict[str, Callable[[str, Completed, Tree], Iterator[Finding]]] = {
    "lines": _from_lines,
    "sarif": _from_sarif,
}
