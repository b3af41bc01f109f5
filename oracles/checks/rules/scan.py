"""Runs the rules through ast-grep.

The texts are written to a temporary folder under their usual paths. The text before an edit is not
on disk, and on stdin ast-grep knows no path, so `files:` and `ignores:` would not apply.
"""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from oracles.checks.base import Problem
from oracles.checks.context import RunContext
from oracles.checks.file_cache import FileCache
from oracles.checks.rules import discover, in_process, incoming, prefilter, temp_project
from oracles.checks.rules.discover import CONFIG_NAMES, Catalogue, Rule
from oracles.checks.tools import Plan
from oracles.checks.workspace import Workspace
from oracles.core import notebook
from oracles.core.change import Source
from oracles.core.finding import Finding, Severity
from oracles.core.span import Span
from oracles.state.stamp_cache import StampCache
from oracles.system import dirs, temp_tree
from oracles.system.process import Completed

_BAD_RULE = re.compile(r"Cannot parse rule .*/rules/(\d+)\.yml")
_BAD_GLOB = re.compile(r"error parsing glob '(.*)': ")

_catalogues: StampCache[Catalogue] = StampCache()
_accepted: set[int] = set()
"""The `_signature` of each rule that ast-grep has compiled for this process."""


def plan(path: str, context: RunContext) -> Plan:
    program = temp_project.program(path, context)
    return Plan(program, ("scan",), configs=_catalogue(path, context).files)


def inspect(
    sources: Sequence[Source], plan: Plan, context: RunContext
) -> Iterator[Finding | Problem]:
    catalogue = _catalogue(sources[0].path, context)
    yield from (Problem(defect.text) for defect in catalogue.defects)
    gained = {rule.id for rule in catalogue.rules if rule.file in incoming.of(context)}
    for result in _matches(sources, catalogue, plan, context):
        if isinstance(result, Finding) and result.rule in gained:
            origin = f"(This rule is from {context.target}, and not yet on this branch.)"
            yield replace(result, remedy=f"{result.remedy} {origin}".lstrip())
        else:
            yield result


def inspect_one(
    rule_id: str, sources: Sequence[Source], plan: Plan, context: RunContext
) -> Iterator[Finding | Problem]:
    """Run a single rule as if its severity were `error`, even if it is off."""
    catalogue = _catalogue(sources[0].path, context)
    rules = tuple(rule for rule in catalogue.rules if rule.id == rule_id)
    plan = replace(plan, args=(*plan.args, f"--error={rule_id}"))
    return _matches(sources, replace(catalogue, rules=rules), plan, context)


def _matches(
    sources: Sequence[Source], catalogue: Catalogue, plan: Plan, context: RunContext
) -> Iterator[Finding | Problem]:
    # Only the program says what is wrong with a rule, so it must have seen each one once.
    untried = {r.id for r in catalogue.rules if _signature(r, catalogue, plan) not in _accepted}
    relevant = _relevant(sources, catalogue, untried)
    if relevant and not untried and in_process.is_equivalent(sources, catalogue, plan):
        answers = in_process.matches(sources[0], relevant)
        for rule in relevant:
            fields = {"ruleId": rule.id, "severity": rule.severity, **rule.fields}
            yield from (_finding(sources[0], span, fields) for span in answers.get(rule.id, ()))
        relevant = [rule for rule in relevant if rule.id not in answers]
    for base in dict.fromkeys(rule.base for rule in relevant):
        part = replace(catalogue, rules=tuple(rule for rule in relevant if rule.base == base))
        with temp_project.laid_out(part, context) as tree:
            yield from _scan(sources, base, part, tree, plan, context)


def _relevant(sources: Sequence[Source], catalogue: Catalogue, untried: set[str]) -> list[Rule]:
    """Return the rules that may match, plus the `untried` ones."""
    texts = [(source, source.text.lower()) for source in sources]
    return [
        rule
        for rule in catalogue.rules
        if rule.id in untried
        or any(
            (catalogue.languages or prefilter.may_apply(rule.fields, source))
            and prefilter.has_words(rule.fields.get("rule"), text)
            for source, text in texts
        )
    ]


def _signature(rule: Rule, catalogue: Catalogue, plan: Plan) -> int:
    utilities = (utility.text for utility in catalogue.utilities)
    return hash((plan.program, rule.text, repr(catalogue.languages), *utilities))


def _catalogue(path: str, context: RunContext) -> Catalogue:
    if gained := incoming.of(context):
        merged = context.files.memo("merged files", partial(FileCache, gained))
        sgconfig = replace(context, files=merged).nearest(path, *CONFIG_NAMES)
        load = partial(discover.load, sgconfig, context, gained)
        return context.files.memo(("merged rules", sgconfig), load)
    sgconfig = context.nearest(path, *CONFIG_NAMES)
    return context.files.memo(("rules", sgconfig), lambda: _load(sgconfig, context))


def _load(sgconfig: Path | None, workspace: Workspace) -> Catalogue:
    key = (workspace.root, sgconfig, dirs.config(workspace.env), workspace.settings.rule_dirs)
    catalogue = _catalogues.get(key)
    if catalogue is None:
        catalogue = discover.load(sgconfig, workspace)
        _catalogues.put(key, [*catalogue.files, *catalogue.folders], catalogue)
    return catalogue


def _scan(
    sources: Sequence[Source],
    base: Path,
    catalogue: Catalogue,
    tree: Path,
    plan: Plan,
    context: RunContext,
) -> Iterator[Finding | Problem]:
    by_name = {str((context.root / source.path).relative_to(base)): source for source in sources}
    notebooks = {}
    for name, source in by_name.items():
        text = source.text
        if source.suffix == notebook.SUFFIX:
            notebooks[source.path] = notebook.Notebook(source)
            text = notebooks[source.path].script
        temp_tree.write(tree / name, text)

    # A single broken rule stops ast-grep, so remove that rule and retry.
    remaining = dict(enumerate(catalogue.rules))
    while True:
        arguments = (temp_project.CONFIG_OPTION, "--json=stream", "--", *by_name)
        completed = context.run(replace(plan, folder=tree), *arguments)
        if (broken := _broken_rule(completed, remaining)) is not None:
            (tree.parent / f"rules/{broken}.yml").unlink()
            yield Problem(temp_project.broken(remaining.pop(broken), completed, context))
        elif completed.status > 1 and (catalogue.utilities or catalogue.languages):
            catalogue = replace(catalogue, utilities=(), languages={})
            temp_project.write_config(tree, catalogue)
            cause = temp_project.cause(completed)
            yield Problem(f"sgconfig.yml or one of its `utilDirs` is broken: {cause}")
        else:
            break
    if completed.status and not completed.stdout:
        raise completed.failure()
    _accepted.update(_signature(rule, catalogue, plan) for rule in remaining.values())

    ids = {rule.id for rule in catalogue.rules}
    for line in completed.expect({0, 1}).stdout.splitlines():
        row = json.loads(line)
        # It has built-in rules too, such as one for a suppression that is not needed.
        if row["ruleId"] in ids:
            start, end = row["range"]["start"], row["range"]["end"]
            span = Span(start["line"] + 1, start["column"] + 1, end["line"] + 1, end["column"] + 1)
            finding = _finding(by_name[row["file"]], span, row)
            cells = notebooks.get(finding.path)
            yield cells.from_script(finding) if cells else finding


def _broken_rule(completed: Completed, rules: dict[int, Rule]) -> int | None:
    """Return the index of the rule that ast-grep rejected. For a bad glob, it names no file."""
    if file := _BAD_RULE.search(completed.error_text):
        return int(file[1])
    if glob := _BAD_GLOB.search(completed.error_text):
        for index, rule in rules.items():
            if glob[1] in rule.files + rule.ignores:
                return index
    return None


def _finding(source: Source, span: Span, row: dict[str, Any]) -> Finding:
    return Finding(
        "rules",
        row["ruleId"],
        source.path,
        span,
        row.get("message") or "This code matches the rule",
        remedy=row.get("note") or "",
        severity=Severity.BLOCK if row["severity"] == "error" else Severity.ADVISE,
    )
