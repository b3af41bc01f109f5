"""Runs the commands whose rows have `scope = "project"`."""

import os
import shlex
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import replace

from oracles.checks import output_parsers, project_env
from oracles.checks.base import Tree
from oracles.checks.context import RunContext
from oracles.checks.rows import arguments, results
from oracles.checks.rows.row import FILES, Row
from oracles.checks.tools import Plan
from oracles.core.errors import UnavailableError
from oracles.core.finding import Finding
from oracles.core.span import Span
from oracles.git import baseline_tree
from oracles.system.process import Completed


def inspect(row: Row, tree: Tree, plan: Plan, context: RunContext) -> Iterator[Finding]:
    assert plan.folder
    names = _names(row, tree, plan)
    if names is None:
        return
    folder = plan.folder.relative_to(tree.root)
    needs_copy = row.writes and not tree.is_copy
    with project_env.private_copy(tree, context) if needs_copy else nullcontext(tree) as tree:
        plan = arguments.complete(row, replace(plan, folder=tree.root / folder), names, tree.cache)
        completed = _run(row, plan, tree, context)
        if row.parser or row.pattern:
            yield from results.read(row, completed, tree, plan, context)
            return
    results.require_success(row, completed)
    if completed.status:
        # One finding per line, so that the engine can tell new failures from old ones.
        for line in ["", *output_parsers.signs_of_failure(completed)]:
            identity = output_parsers.parameters_digest(line)
            yield Finding(row.name, "failed", "", Span.at(1), line, identity=identity)


def merge_failures(row: Row, findings: list[Finding], tree: Tree) -> list[Finding]:
    """Make one finding of the new lines in the output of a command that has no parser."""
    if not findings:
        return []
    message = f"`{shlex.join(row.command)}` fails"
    if details := " | ".join(finding.message for finding in findings if finding.message):
        message += f": {details}"
    return [replace(findings[0], rule=row.name, message=message)]


def generate(row: Row, copy: Tree, plan: Plan, context: RunContext) -> Completed | None:
    """Run a row that `regenerates` files. `None` if there is nothing to run it on."""
    names = _names(row, copy, plan)
    if names is None:
        return None
    return _run(row, arguments.complete(row, plan, names, copy.cache), copy, context)


def _names(row: Row, tree: Tree, plan: Plan) -> list[str] | None:
    """Name the touched files for the command. `None` if it takes files and there are none."""
    present = [tree.root / path for path in tree.touched if (tree.root / path).is_file()]
    if FILES in row.command and not present:
        if tree.is_trial:
            raise UnavailableError("there is no file to try it on")
        return None
    paths = [os.path.relpath(file, plan.folder) for file in present]
    # The "./" keeps a name from reading as an option.
    return [f"./{path}" if path.startswith("-") else path for path in paths]


def _run(row: Row, plan: Plan, tree: Tree, context: RunContext) -> Completed:
    assert plan.program
    if tree.is_copy:
        if context.git:
            baseline_tree.add_repository(tree.root, context.git)
        # A project's script may find the code relative to itself, so run its copy.
        if (copied := tree.locate(plan.program)).exists():
            plan = replace(plan, program=copied)
        context = context.for_copy()
    completed = context.run(project_env.isolated(plan, tree, context))
    return results.masked(row, completed, context)
