"""Turns the messages of cargo's JSON stream into findings.

`--cap-lints` turns denied lints into warnings, but the compiler still says where each got its
level. It says so only once, so a crate's later diagnostics take their level from earlier ones.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from oracles.checks.base import Tree
from oracles.checks.workspace import Workspace
from oracles.core.finding import Finding, Severity
from oracles.core.span import Span
from oracles.core.tables import Table
from oracles.system.process import Completed

_BOILERPLATE = ("for further information", "to override", "for more information")
_DENIED_IN_LISTING = re.compile(r"^ *([\w:-]+) +(?:deny|forbid) ", re.MULTILINE)  # `rustc -W help`
_FLAG = re.compile(r"(?:command line with|implied by) `-([WDF]) ")
_GROUP = re.compile(r"implied by `#\[\w+\(([\w:]+)\)\]`")
_ATTRIBUTE = re.compile(r"\b(warn|deny|forbid)\s*\(")


def rows_of(completed: Completed) -> list[Table]:
    # A procedural macro or a test may print lines of its own.
    lines = completed.output_text.split("\n")
    return [json.loads(line) for line in lines if line.startswith('{"reason"')]


def findings(
    rows: Iterable[Table], lint_listing: str, tree: Tree, folder: Path, workspace: Workspace
) -> list[Finding]:
    """Return one finding per diagnostic, though cargo compiles a file once for each target."""
    denied = frozenset(name.replace("-", "_") for name in _DENIED_IN_LISTING.findall(lint_listing))
    crates: defaultdict[str, _Levels] = defaultdict(lambda: _Levels(denied, folder, workspace))
    merged: dict[object, Finding] = {}
    uncompiled: set[str] = set()
    for row in rows:
        diagnostic, entry = row["message"], row["target"]["src_path"]
        is_error = diagnostic["level"].startswith("error")
        path, span, label = next(_spans(diagnostic, tree, folder), ("", Span.at(1), None))
        if not (is_error or (path and diagnostic["level"] == "warning")):
            continue
        path = path or tree.relative(entry, folder) or tree.touched[0]
        rule = (diagnostic["code"] or {}).get("code") or ("error" if is_error else "warning")
        blocks = is_error or crates[entry].denies(rule, diagnostic)
        finding = Finding(
            "cargo",
            rule,
            path,
            span,
            ": ".join(filter(None, [diagnostic["message"], label])),
            _help(diagnostic),
            severity=Severity.BLOCK if blocks else Severity.ADVISE,
            # Only a file's first error: fixing one of several reveals no hidden findings.
            is_parse_error=is_error and path not in uncompiled,
        )
        if is_error:
            uncompiled.add(path)
        key = (rule, path, span, finding.message)
        first = merged.setdefault(key, finding)
        if blocks:
            merged[key] = replace(first, severity=Severity.BLOCK)
    return list(merged.values())


def _spans(diagnostic: Table, tree: Tree, folder: Path) -> Iterator[tuple[str, Span, str | None]]:
    """Yield a diagnostic's locations in the project. In another crate's macro, that is the call."""
    for primary in (span for span in diagnostic["spans"] if span["is_primary"]):
        span = primary
        while span:
            path = tree.relative(span["file_name"], folder)
            if path and (tree.root / path).is_file():
                corners = ("line_start", "column_start", "line_end", "column_end")
                yield path, Span(*(span[corner] for corner in corners)), primary["label"]
            span = (span["expansion"] or {}).get("span")


def _help(diagnostic: Table) -> str:
    for note in diagnostic["children"]:
        # A help with spans introduces a piece of code, and means little without it.
        is_standalone = note["level"] == "help" and not note["spans"]
        if is_standalone and not note["message"].startswith(_BOILERPLATE):
            return str(note["message"])
    return ""


@dataclass(frozen=True)
class _Levels:
    """Tracks which lints one crate denies. It must see the crate's warnings in order."""

    defaults: frozenset[str]
    folder: Path
    workspace: Workspace
    _seen: defaultdict[str, set[bool]] = field(default_factory=lambda: defaultdict(set))

    def denies(self, lint: str, diagnostic: Table) -> bool:
        for note in diagnostic["children"]:
            if (denied := self._note_denies(lint, note)) is not None:
                self._seen[lint].add(denied)
                return denied
        return self._always_denied(lint)

    def _note_denies(self, lint: str, note: Table) -> bool | None:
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
        """Check whether it was only ever seen denied. If it also warned, either may apply."""
        return self._seen[name] == {True}

    def _is_denying_attribute(self, span: Table) -> bool:
        lines = self.workspace.files.lines(self.folder / span["file_name"])
        *above, line = lines[: span["line_start"]]
        start, end = span["column_start"] - 1, span["column_end"] - 1
        levels = _ATTRIBUTE.findall("\n".join([*above, line[:start]]))
        denied = bool(levels) and levels[-1] != "warn"
        self._seen[line[start:end]].add(denied)
        return denied
