"""Runs the rules through ast-grep.

On stdin, ast-grep knows no path, so `files:` and `ignores:` could not apply; and the text before
an edit is not on the disk. So the texts are laid out in a temporary folder under their own paths.
"""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from oracles.checks.base import Problem
from oracles.checks.context import RunContext
from oracles.checks.rules import discover, prefilter, temp_project
from oracles.checks.rules.discover import Catalogue, Rule
from oracles.checks.tools import Plan
from oracles.checks.workspace import Workspace
from oracles.core import notebook
from oracles.core.change import Source
from oracles.core.finding import Finding, Severity
from oracles.core.span import Span
from oracles.state.stamp_cache import StampCache
from oracles.system import dirs, temp_tree
from oracles.system.process import Completed

_BLAMED_RULE = re.compile(r"Cannot parse rule .*/rules/(\d+)\.yml")
_BLAMED_GLOB = re.compile(r"error parsing glob '(.*)': ")

_catalogues: StampCache[Catalogue] = StampCache()
_accepted: set[int] = set()
"""The `_signature` of each rule that ast-grep has compiled for this process."""


def plan(path: str, workspace: Workspace) -> Plan:
    return Plan(
        temp_project.program(path, workspace), ("scan",), configs=_catalogue(path, workspace).files
    )


def inspect(
    sources: Sequence[Source], plan: Plan, context: RunContext
) -> Iterator[Finding | Problem]:
    known = _catalogue(sources[0].path, context)
    yield from (Problem(defect.text) for defect in known.defects)
    yield from _matches(sources, known, plan, context)


def inspect_one(
    rule_id: str, sources: Sequence[Source], plan: Plan, context: RunContext
) -> Iterator[Finding | Problem]:
    """Runs one rule alone, and as if its severity were `error`, even if it is off."""
    known = _catalogue(sources[0].path, context)
    known = replace(known, rules=tuple(rule for rule in known.rules if rule.id == rule_id))
    return _matches(sources, known, replace(plan, args=(*plan.args, f"--error={rule_id}")), context)


def _matches(
    sources: Sequence[Source], known: Catalogue, plan: Plan, context: RunContext
) -> Iterator[Finding | Problem]:
    relevant = _relevant(sources, known, plan)
    for base in dict.fromkeys(rule.base for rule in relevant):
        part = replace(known, rules=tuple(rule for rule in relevant if rule.base == base))
        with temp_project.laid_out(part, context) as tree:
            yield from _scan(sources, base, part, tree, plan, context)


def _relevant(sources: Sequence[Source], known: Catalogue, plan: Plan) -> list[Rule]:
    """The rules that may match, and those that ast-grep has yet to show to be sound."""
    texts = [(source, source.text.lower()) for source in sources]
    return [
        rule
        for rule in known.rules
        if _signature(rule, known, plan) not in _accepted
        or any(
            (known.languages or prefilter.speaks_language(rule.fields, source))
            and prefilter.has_words(rule.fields.get("rule"), text)
            for source, text in texts
        )
    ]


def _signature(rule: Rule, known: Catalogue, plan: Plan) -> int:
    utilities = (each.text for each in known.utilities)
    return hash((plan.program, rule.text, repr(known.languages), *utilities))


def _catalogue(path: str, workspace: Workspace) -> Catalogue:
    sgconfig = workspace.nearest(path, *discover.CONFIG_NAMES)
    return workspace.files.memo(("rules", sgconfig), lambda: _load(sgconfig, workspace))


def _load(sgconfig: Path | None, workspace: Workspace) -> Catalogue:
    key = (workspace.root, sgconfig, dirs.config(workspace.env), workspace.settings.rule_dirs)
    known = _catalogues.get(key)
    if known is None:
        known = discover.load(sgconfig, workspace)
        _catalogues.put(key, [*known.files, *known.folders], known)
    return known


def _scan(
    sources: Sequence[Source],
    base: Path,
    known: Catalogue,
    tree: Path,
    plan: Plan,
    context: RunContext,
) -> Iterator[Finding | Problem]:
    by_name = {str((context.root / source.path).relative_to(base)): source for source in sources}
    notebooks = {s.path: notebook.Notebook(s) for s in sources if s.suffix == notebook.SUFFIX}
    for name, source in by_name.items():
        cells = notebooks.get(source.path)
        temp_tree.write(tree / name, cells.script if cells else source.text)

    # One rule that it cannot read stops ast-grep, so that one is taken out and the rest run again.
    standing = dict(enumerate(known.rules))
    while True:
        arguments = (temp_project.CONFIG_OPTION, "--json=stream", "--", *by_name)
        completed = context.run(replace(plan, folder=tree), *arguments)
        if (blamed := _blamed(completed, standing)) is not None:
            (tree.parent / f"rules/{blamed}.yml").unlink()
            yield Problem(temp_project.broken(standing.pop(blamed), completed, context))
        elif completed.status > 1 and (known.utilities or known.languages):
            known = replace(known, utilities=(), languages={})
            temp_project.write_config(tree, known)
            cause = temp_project.cause(completed)
            yield Problem(f"sgconfig.yml or one of its `utilDirs` is broken: {cause}")
        else:
            break
    if completed.status and not completed.stdout:
        raise completed.failure()
    _accepted.update(_signature(rule, known, plan) for rule in standing.values())

    ids = {rule.id for rule in known.rules}
    for line in completed.expect({0, 1}).stdout.splitlines():
        row = json.loads(line)
        # It has built-in rules too, such as one for a suppression that is not needed.
        if row["ruleId"] in ids:
            finding = _finding(by_name[row["file"]], row)
            cells = notebooks.get(finding.path)
            yield cells.from_script(finding) if cells else finding


def _blamed(completed: Completed, rules: dict[int, Rule]) -> int | None:
    """The number of the rule that ast-grep complains of. For a bad glob, it names no file."""
    if file := _BLAMED_RULE.search(completed.error_text):
        return int(file[1])
    if glob := _BLAMED_GLOB.search(completed.error_text):
        return next((n for n, rule in rules.items() if glob[1] in rule.files + rule.ignores), None)
    return None


def _finding(source: Source, row: dict[str, Any]) -> Finding:
    start, end = row["range"]["start"], row["range"]["end"]
    return Finding(
        "rules",
        row["ruleId"],
        source.path,
        Span(start["line"] + 1, start["column"] + 1, end["line"] + 1, end["column"] + 1),
        row["message"] or "This code matches the rule",
        remedy=row["note"] or "",
        severity=Severity.BLOCK if row["severity"] == "error" else Severity.ADVISE,
    )
