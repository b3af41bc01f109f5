"""Turns the messages of cargo's JSON stream into findings.

`--cap-lints` turns denied lints into warnings, but the compiler still says where each got its
level. It says so only once, so a crate's later diagnostics take their level from earlier ones.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from oracles.checks.base import Tree
from oracles.checks.workspace import Workspace
from oracles.core.finding import Finding, Severity
from oracles.core.span import Span

_Json = dict[str, Any]
_BOILERPLATE = ("for further information", "to override", "for more information")
_LISTED = re.compile(r"^ *([\w:-]+) +(?:deny|forbid) ", re.MULTILINE)
_FLAG = re.compile(r"(?:command line with|implied by) `-([WDF]) ")
_GROUP = re.compile(r"implied by `#\[\w+\(([\w:]+)\)\]`")
_ATTRIBUTE = re.compile(r"\b(warn|deny|forbid)\s*\(")


def findings(
    rows: Iterable[_Json], denied: frozenset[str], tree: Tree, folder: Path, workspace: Workspace
) -> list[Finding]:
    """One for each diagnostic, though a file is compiled once for each target that holds it."""
    crates: dict[str, Levels] = {}
    merged: dict[object, Finding] = {}
    uncompiled: set[str] = set()
    for row in rows:
        diagnostic, entry = row["message"], row["target"]["src_path"]
        is_error = diagnostic["level"].startswith("error")
        path, place, label = next(_sites(diagnostic, tree, folder), ("", Span.at(1), None))
        if not (is_error or (path and diagnostic["level"] == "warning")):
            continue
        path = path or tree.relative(entry, folder) or tree.touched[0]
        rule = (diagnostic["code"] or {}).get("code") or ("error" if is_error else "warning")
        levels = crates.setdefault(
            entry, Levels(denied, lambda name: workspace.files.text(folder / name))
        )
        blocks = is_error or levels.denies(rule, diagnostic)
        finding = Finding(
            "cargo",
            rule,
            path,
            place,
            ": ".join(filter(None, [diagnostic["message"], label])),
            _help(diagnostic),
            severity=Severity.BLOCK if blocks else Severity.ADVISE,
            # Only a file's first: mending one error of several there unveils nothing.
            is_parse_error=is_error and path not in uncompiled,
        )
        if is_error:
            uncompiled.add(path)
        key = (rule, path, place, finding.message)
        first = merged.setdefault(key, finding)
        if blocks:
            merged[key] = replace(first, severity=Severity.BLOCK)
    return list(merged.values())


def _sites(diagnostic: _Json, tree: Tree, folder: Path) -> Iterator[tuple[str, Span, str | None]]:
    """Its places in the project. For one inside another crate's macro, that is the call."""
    for primary in (span for span in diagnostic["spans"] if span["is_primary"]):
        span = primary
        while span:
            path = tree.relative(span["file_name"], folder)
            if path and (tree.root / path).is_file():
                corners = ("line_start", "column_start", "line_end", "column_end")
                yield path, Span(*(span[corner] for corner in corners)), primary["label"]
            span = (span["expansion"] or {}).get("span")


def _help(diagnostic: _Json) -> str:
    # One with spans introduces a piece of code, and means little without it.
    helps = (
        c["message"] for c in diagnostic["children"] if c["level"] == "help" and not c["spans"]
    )
    return next((text for text in helps if not text.startswith(_BOILERPLATE)), "")


def denied_by_default(listing: str) -> frozenset[str]:
    """From what `rustc -W help` prints."""
    return frozenset(name.replace("-", "_") for name in _LISTED.findall(listing))


@dataclass(frozen=True)
class Levels:
    """Is asked about the warnings of one crate, in the order that they came."""

    defaults: frozenset[str]
    text: Callable[[str], str]
    _seen: defaultdict[str, set[bool]] = field(default_factory=lambda: defaultdict(set))

    def denies(self, lint: str, diagnostic: dict[str, Any]) -> bool:
        for note in diagnostic["children"]:
            if (denied := self._says(lint, note)) is not None:
                self._seen[lint].add(denied)
                return denied
        return self._always_denied(lint)

    def _says(self, lint: str, note: dict[str, Any]) -> bool | None:
        message = note["message"]
        if message == "the lint level is defined here":
            return self._is_denying_attribute(note["spans"][0])
        if message.endswith(" on by default"):
            return lint in self.defaults
        if flag := _FLAG.search(message):
            return flag[1] != "W"
        group = _GROUP.search(message)
        return self._always_denied(group[1]) if group else None

    def _always_denied(self, name: str) -> bool:
        """Whether it was seen denied and never warned of: with both, either may apply."""
        return self._seen[name] == {True}

    def _is_denying_attribute(self, span: dict[str, Any]) -> bool:
        *above, line = self.text(span["file_name"]).split("\n")[: span["line_start"]]
        start, end = span["column_start"] - 1, span["column_end"] - 1
        levels = _ATTRIBUTE.findall("\n".join([*above, line[:start]]))
        denied = bool(levels) and levels[-1] != "warn"
        self._seen[line[start:end]].add(denied)
        return denied
