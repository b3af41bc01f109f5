"""Custom oracles: any command from the config, checked by its exit status or its output."""

import os
import shlex
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from oracles.checks import output_parsers, project_env
from oracles.checks.base import Tree, TreeOracle
from oracles.checks.context import RunContext
from oracles.checks.tools import Plan
from oracles.checks.workspace import Workspace
from oracles.config.settings import Settings
from oracles.core import globs
from oracles.core.errors import CrashError, UnavailableError
from oracles.core.finding import Finding
from oracles.core.span import Span
from oracles.git import baseline_tree, repo
from oracles.system.process import Completed

_FILES = "{files}"
_NOT_RUNNABLE = {126, 127}
"""The exit statuses of a shell or `env` that could not start its program."""


def oracles(settings: Settings) -> Iterator[TreeOracle]:
    for name, config in settings.oracles.items():
        if config.command is None:
            continue
        plan, inspect = partial(_plan, name), partial(_inspect, name)
        oracle = TreeOracle(name=name, plan=plan, inspect=inspect, tempo=config.tempo)
        if not config.parser:
            oracle = replace(oracle, summarise=partial(_merge_failures, config.command))
        yield oracle


def _plan(name: str, path: str, workspace: Workspace) -> Plan | None:
    config = workspace.settings.of(name)
    if not globs.matches(path, config.files):
        return None
    if not config.command:
        raise UnavailableError(workspace.settings.trust_notice)
    word, *args = config.command
    if os.sep not in word:
        hint = f"install it, or fix [oracle.{name}]"
        return Plan(workspace.find_tool(word, "", hint=hint, allow_bundled=False), tuple(args))
    program = workspace.root / word
    if not workspace.files.exists(program):
        raise UnavailableError(f"{word} does not exist; fix [oracle.{name}]")
    if workspace.is_agents_program(program):
        raise UnavailableError(
            f"an agent wrote {word}, so hooks do not run it; `oracles check` does"
        )
    return Plan(program, tuple(args))


def _inspect(name: str, tree: Tree, plan: Plan, context: RunContext) -> Iterator[Finding]:
    present = [path for path in tree.touched if (tree.root / path).is_file()]
    if _FILES in plan.args and not present:
        if tree.is_trial:
            raise UnavailableError("there is no file to try it on")
        return
    # The "./" keeps a name from reading as an option.
    names = [f"./{path}" if path.startswith("-") else path for path in present]
    args: list[str] = []
    for arg in plan.args:
        args += names if arg == _FILES else [arg]
    plan = project_env.isolated(replace(plan, args=tuple(args)), tree, context)
    config = context.settings.of(name)
    completed = _run(plan, tree, context).masked(dict(config.env).values())
    if completed.status in _NOT_RUNNABLE or completed.status < 0:
        raise completed.failure()

    if config.parser:
        findings = list(output_parsers.PARSERS[config.parser](name, completed, tree))
        if completed.status and not findings:
            raise CrashError(f"it named no finding, yet {completed.failure()}")
        yield from findings
    elif completed.status:
        # One finding per line, so that the engine can tell new failures from old ones.
        for line in ["", *output_parsers.signs_of_failure(completed)]:
            identity = output_parsers.parameters_digest(line)
            yield Finding(name, "failed", "", Span.at(1), line, identity=identity)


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
    return [replace(findings[0], rule=findings[0].oracle, path=tree.touched[0], message=message)]
