"""Parses the output of a row's command."""

import json
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from urllib.parse import unquote, urlsplit

from oracles.checks.base import Tree
from oracles.core.finding import Finding, Severity
from oracles.core.span import Span
from oracles.state.cache import digest
from oracles.system.process import Completed

COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_LINE = re.compile(
    r"(?P<path>[^:]+):(?P<line>\d{1,9}):(?:(?P<column>\d{1,9}):)? *(?P<message>\S.*)"
)
_ADVICE = re.compile(r"(warning|note|hint|info)\b", re.IGNORECASE)

_FAILURE = re.compile(r"fail|error|assert|panic|exception|not ok|mismatch|missing|[✗✕✘●]", re.I)
_FAILED_TEST = re.compile(r"\s*(--- )?(FAIL(ED)?|ERROR)\b(?! \()")
_NOISE = re.compile(
    r"\d (failed|failing|passed|errors?|failures?)\b|(failures?|errors?|fail)[=: ]+\d"  # tallies
    r"|\b(PASSED|ok|pass)\b(?<!not ok)|^\s*[✓✔]|^make(\[\d+\])?: ",
)
_VOLATILE = re.compile(r"0x[0-9a-f]+|\b\d[\d.]{0,30}+\s?(ms|s|sec)\b|([=_-])\2{3,}|/tmp/\S+")
_MAX_LINES = 500
_MAX_WORDS = 40
"""Lines are cut between words, because half a secret would no longer be masked."""


def lines(completed: Completed) -> list[str]:
    return COLOUR.sub("", f"{completed.output_text}\n{completed.error_text}").splitlines()


def signs_of_failure(completed: Completed) -> list[str]:
    """Return the lines that say what failed, minus the parts that vary between runs."""
    kept = [
        line for line in lines(completed) if _FAILED_TEST.match(line) or not _NOISE.search(line)
    ]
    failures = [line for line in kept if _FAILURE.search(line)] or kept
    stable = (" ".join(_VOLATILE.sub("", line).split()[:_MAX_WORDS]) for line in failures)
    return list(dict.fromkeys(line for line in stable if line))[-_MAX_LINES:]


def parameters_digest(line: str) -> str:
    """Hash the `[parameters]` of a test's name. Other numbers are only positions or sizes."""
    return digest(*re.findall(r"(?<=\w)\[[^\]]{0,1000}+\]", line))


def _from_lines(name: str, completed: Completed, tree: Tree, folder: Path) -> Iterator[Finding]:
    for match in filter(None, (_LINE.fullmatch(line.strip()) for line in lines(completed))):
        path = tree.relative(match["path"], folder)
        # A timestamp has the same shape, but names no file.
        if path and os.path.isfile(tree.root / path):
            span = Span.at(max(1, int(match["line"])), max(1, int(match["column"] or 1)))
            severity = Severity.ADVISE if _ADVICE.match(match["message"]) else Severity.BLOCK
            yield Finding(name, name, path, span, match["message"], severity=severity)


def _from_sarif(name: str, completed: Completed, tree: Tree, folder: Path) -> Iterator[Finding]:
    for run in json.loads(completed.output_text)["runs"]:
        rules = run.get("tool", {}).get("driver", {}).get("rules") or []
        levels = {rule["id"]: rule.get("defaultConfiguration", {}).get("level") for rule in rules}
        for result in run.get("results") or []:
            if result.get("suppressions") or result.get("kind", "fail") != "fail":
                continue
            location = (result.get("locations") or [{}])[0].get("physicalLocation", {})
            uri = location.get("artifactLocation", {}).get("uri")
            path = uri and tree.relative(unquote(urlsplit(uri).path), folder)
            region, rule = location.get("region", {}), result.get("ruleId") or name
            # If the tool gives no level, its exit status decides.
            level = result.get("level") or levels.get(rule) or ("error" if completed.status else "")
            line, column = (max(1, int(region.get(key, 1))) for key in ("startLine", "startColumn"))
            yield Finding(
                name,
                str(rule),
                path or "",
                Span.at(line, column),
                str(result["message"].get("text") or rule),
                severity=Severity.BLOCK if level == "error" else Severity.ADVISE,
            )


PARSERS: dict[str, Callable[[str, Completed, Tree, Path], Iterator[Finding]]] = {
    "lines": _from_lines,
    "sarif": _from_sarif,
}
