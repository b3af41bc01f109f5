"""Builds an oracle from a row, ours or the user's, and runs those that check a whole project."""

import os
import shlex
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from typing import Any

from oracles.checks import output_parsers, project_env
from oracles.checks.base import Formatter, Oracle, Sample, TextOracle, Tree, TreeOracle
from oracles.checks.context import RunContext
from oracles.checks.derived import regenerates
from oracles.checks.rows import arguments, per_file, results, usage
from oracles.checks.rows.row import FILES, Row, of_user
from oracles.checks.tools import Plan
from oracles.config.settings import Settings
from oracles.core.errors import UnavailableError
from oracles.core.finding import Finding
from oracles.core.span import Span
from oracles.git import baseline_tree, repo
from oracles.system.process import Completed


def oracles(settings: Settings) -> Iterator[Oracle]:
    for name, config in settings.oracles.items():
        if config.command is not None:
            yield from_row(of_user(name, config))


def from_row(row: Row) -> Oracle:
    common: dict[str, Any] = {
        "name": row.name,
        "plan": partial(usage.plan, row),
        "tempo": row.tempo,
    }
    if row.is_bundled:
        path, text = row.sample["path"], row.sample["good"]
        sample = Sample(path=path, text=text, is_listed_when_off=False, version_option="--help")
        common |= {"sample": sample, "package": row.package}
    if row.regenerates:
        inspect = partial(regenerates.inspect, row, _generate)
        return TreeOracle(**common, inspect=inspect, summarise=partial(regenerates.summarise, row))
    if row.scope == "project":
        oracle = TreeOracle(**common, inspect=partial(_inspect, row))
        if row.parser or row.pattern:
            return oracle
        return replace(oracle, summarise=partial(_merge_failures, row.command))
    if row.formats:
        return Formatter(
            **common,
            format=partial(per_file.format_text, row),
            command=row.fix_command or shlex.join(word for word in row.command if word != FILES),
            check_args=row.check_args,
            prints_text=FILES not in row.command,
        )
    return TextOracle(
        **common,
        inspect=partial(per_file.inspect, row),
        any_file=row.files in (("*",), ("**",)),
        reads_others=row.reads_others,
        needs_checkout=row.reads_others,
    )


def _inspect(row: Row, tree: Tree, plan: Plan, context: RunContext) -> Iterator[Finding]:
    assert plan.folder
    names = _names(row, tree, plan)
    if names is None:
        return
    folder = plan.folder.relative_to(tree.root)
    needs_copy = row.writes and not tree.is_copy
    with project_env.private_copy(tree, context) if needs_copy else nullcontext(tree) as tree:
        plan = arguments.complete(row, replace(plan, folder=tree.root / folder), names, tree.cache)
        plan = project_env.isolated(plan, tree, context)
        completed = _run(plan, tree, context)
        completed = completed.masked(dict(context.settings.of(row.name).env).values())
        if row.parser or row.pattern:
            yield from results.read(row, completed, tree, plan, context)
            return
    results.require_success(row, completed)
    if completed.status:
        # One finding per line, so that the engine can tell new failures from old ones.
        for line in ["", *output_parsers.signs_of_failure(completed)]:
            identity = output_parsers.parameters_digest(line)
            yield Finding(row.name, "failed", "", Span.at(1), line, identity=identity)


def _generate(row: Row, copy: Tree, plan: Plan, context: RunContext) -> Completed | None:
    names = _names(row, copy, plan)
    if names is None:
        return None
    plan = project_env.isolated(arguments.complete(row, plan, names, copy.cache), copy, context)
    return _run(plan, copy, context).masked(dict(context.settings.of(row.name).env).values())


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


def _run(plan: Plan, tree: Tree, context: RunContext) -> Completed:
    assert plan.program
    if not tree.is_copy:
        return context.run(plan)
    # In a git hook, these would lead its git commands to the real repository.
    env = {name: value for name, value in context.env.items() if name not in repo.REDIRECTIONS}
    if context.git:
        baseline_tree.add_repository(tree.root, context.git)
    # A project's script may find the code relative to itself, so run its copy.
    copied = tree.locate(plan.program)
    program = copied if copied.exists() else plan.program
    return replace(context, env=env).run(replace(plan, program=program))


def _merge_failures(command: tuple[str, ...], findings: list[Finding], tree: Tree) -> list[Finding]:
    if not findings:
        return []
    message = f"`{shlex.join(command)}` fails"
    if details := " | ".join(finding.message for finding in findings if finding.message):
        message += f": {details}"
    return [replace(findings[0], rule=findings[0].oracle, message=message)]
