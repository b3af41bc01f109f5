"""Finds the project's rules that a change has left with no file, or failing their examples."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from oracles.checks.context import RunContext
from oracles.checks.rules import discover, examples, scope
from oracles.checks.rules.discover import CONFIG_NAMES, Origin, Rule
from oracles.checks.rules.examples import RuleTest
from oracles.checks.rules.rule_files import Reader, shown
from oracles.core import languages
from oracles.core.change import Change, Source, paths_of, undone
from oracles.core.finding import Basis, Finding, Severity
from oracles.core.span import Span

_OWN = (Origin.PROJECT, Origin.ADDED)


def find(changes: Sequence[Change], context: RunContext) -> Iterator[Finding]:
    earlier = undone(changes)
    paths = paths_of(changes)
    gone = set(earlier) - {change.path for change in changes if change.after}
    if not (context.git and (gone or any(path.endswith(languages.YAML) for path in paths))):
        return
    overrides = {context.root / path: source for path, source in earlier.items()}
    for sgconfig in dict.fromkeys(context.nearest(path, *CONFIG_NAMES) for path in paths):
        now, was = _tests(sgconfig, {}, context), _tests(sgconfig, overrides, context)
        for test in now.values():
            rule, old = test.rule, was.get(test.rule.id)
            if not _is_watched(rule, context):
                continue
            is_changed = old is None or _inputs(old) != _inputs(test)
            if is_changed and (failure := _failure(test, context)):
                if not (old and _failure(old, context)):
                    command = f"oracles rule test {rule.id}"
                    remedy = f"Fix the rule or its examples, until `{command}` passes."
                    yield _finding("failing-examples", rule, failure, remedy, context)
            elif gone or is_changed:
                yield from _lost_files(test, old, changes, context)


def _is_watched(rule: Rule, context: RunContext) -> bool:
    """Say whether the rule is on, and is one of the project's own."""
    is_on = rule.severity != "off" and rule.id not in context.settings.of("rules").ignore
    return is_on and rule.origin in _OWN and rule.file.is_relative_to(context.root)


def _tests(
    sgconfig: Path | None, overrides: dict[Path, Source | None], context: RunContext
) -> dict[str, RuleTest]:
    catalogue = discover.load(sgconfig, context, overrides)
    by_origin = examples.examples_by_origin(sgconfig, Reader(context, overrides))
    return {rule.id: RuleTest.of(rule, catalogue, by_origin) for rule in catalogue.rules}


def _inputs(test: RuleTest) -> object:
    documents = (test.rule, *test.catalogue.utilities, *(one.document for one in test.examples))
    return [document.text for document in documents], test.catalogue.languages


def _failure(test: RuleTest, context: RunContext) -> str:
    failed = examples.failed_cases(test, context) if test.examples else []
    return f"fails its own examples: {' '.join(failed[0].split())}" if failed else ""


def _lost_files(
    test: RuleTest, old: RuleTest | None, changes: Sequence[Change], context: RunContext
) -> Iterator[Finding]:
    """Report a rule that has no file left, or one of whose globs has had all its files moved."""
    rule, catalogue = test.rule, test.catalogue
    present, earlier = _project_files(changes, context)
    now = scope.covered(rule, catalogue, present, context)
    was = scope.covered(old.rule, catalogue, earlier, context) if old else set()
    moves = {c.before.path: c.after.path for c in changes if c.before and c.after}
    escaped = {path for path in was - now if path in moves and moves[path] not in now}
    kept, lost = (scope.by_glob(rule, "files", list(paths), context) for paths in (now, escaped))
    emptied = [glob for glob in kept if lost[glob] and not kept[glob]]
    if emptied:
        problem = f"no longer applies to {moves[min(escaped)]}, and `{emptied[0]}` matches no file"
    elif not now and (was or not old):
        problem = "has no file to match"
    else:
        return
    remedy = "Update its `files` or its `language`. Only the user can decide to do without it."
    finding = _finding("no-files", rule, problem, remedy, context)
    # A new rule may be meant for code that is still to come.
    yield replace(finding, basis=Basis.GUESS, severity=Severity.BLOCK if old else Severity.ADVISE)


def _project_files(changes: Sequence[Change], context: RunContext) -> tuple[list[str], list[str]]:
    """List the files after the changes, and before them."""

    def read() -> tuple[list[str], list[str]]:
        assert context.git
        present = [path for path in context.git.list_files() if os.path.exists(context.root / path)]
        sides = dict.fromkeys(present, True) | {p: bool(s) for p, s in undone(changes).items()}
        return present, [path for path, existed in sides.items() if existed]

    return context.files.memo(("files for rules", *paths_of(changes)), read)


def _finding(kind: str, rule: Rule, problem: str, remedy: str, context: RunContext) -> Finding:
    lines = context.files.text(rule.file).partition(rule.text)[0].count("\n")
    message = f"The rule `{rule.id}` {problem}"
    path = shown(rule.file, context)
    return Finding("rules", kind, path, Span.at(lines + 1), message, remedy, identity=rule.id)
