"""Turns the messages of cargo's JSON stream into findings."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from oracles.checks.project import Project
from oracles.checks.rust.levels import Levels
from oracles.checks.tree import Tree
from oracles.core.finding import Finding, Severity
from oracles.core.span import Place

_Json = dict[str, Any]
_BOILERPLATE = ("for further information", "to override", "for more information")


def findings(
    rows: Iterable[_Json], denied: frozenset[str], tree: Tree, folder: Path, project: Project
) -> list[Finding]:
    """One for each diagnostic, though a file is compiled once for each target that holds it."""
    crates: dict[str, Levels] = {}
    merged: dict[object, Finding] = {}
    uncompiled: set[str] = set()
    for row in rows:
        diagnostic, entry = row["message"], row["target"]["src_path"]
        is_error = diagnostic["level"].startswith("error")
        path, place, label = next(_sites(diagnostic, tree, folder), ("", Place.at(1), None))
        if not (is_error or (path and diagnostic["level"] == "warning")):
            continue
        path = path or tree.relative(entry, folder) or tree.touched[0]
        rule = (diagnostic["code"] or {}).get("code") or ("error" if is_error else "warning")
        levels = crates.setdefault(entry, Levels(denied, lambda name: project.text(folder / name)))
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
            blinding=is_error and path not in uncompiled,
        )
        if is_error:
            uncompiled.add(path)
        key = (rule, path, place, finding.message)
        first = merged.setdefault(key, finding)
        if blocks:
            merged[key] = replace(first, severity=Severity.BLOCK)
    return list(merged.values())


def _sites(diagnostic: _Json, tree: Tree, folder: Path) -> Iterator[tuple[str, Place, str | None]]:
    """Its places in the project. For one inside another crate's macro, that is the call."""
    for primary in (span for span in diagnostic["spans"] if span["is_primary"]):
        span = primary
        while span:
            path = tree.relative(span["file_name"], folder)
            if path and (tree.root / path).is_file():
                corners = ("line_start", "column_start", "line_end", "column_end")
                yield path, Place(*(span[corner] for corner in corners)), primary["label"]
            span = (span["expansion"] or {}).get("span")


def _help(diagnostic: _Json) -> str:
    # One with spans introduces a piece of code, and means little without it.
    helps = (
        c["message"] for c in diagnostic["children"] if c["level"] == "help" and not c["spans"]
    )
    return next((text for text in helps if not text.startswith(_BOILERPLATE)), "")
