"""A team's own oracles: any command, judged by its exit status or by what it prints."""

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
from oracles.core.errors import OraclesError, UnavailableError
from oracles.core.finding import Finding
from oracles.core.span import Span
from oracles.git import baseline_tree, repo
from oracles.system.process import Completed

_FILES = "{files}"
_FAILED = "failed"
_NOT_RUNNABLE = {126, 127}
"""What a shell or `env` exits with when it cannot start the program that it was given."""


def oracles(settings: Settings) -> Iterator[TreeOracle]:
    for name, own in settings.oracles.items():
        if own.command is not None:
            plan, inspect = partial(_plan, name), partial(_inspect, name)
            oracle = TreeOracle(name=name, plan=plan, inspect=inspect, tempo=own.tempo)
            yield oracle if own.parser else replace(oracle, summarise=partial(_as_one, own.command))


def _plan(name: str, path: str, workspace: Workspace) -> Plan | None:
    own = workspace.settings.of(name)
    if not globs.matches(path, own.files):
        return None
    if not own.command:
        raise UnavailableError(workspace.settings.trust_notice)
    word, *args = own.command
    if os.sep not in word:
        hint = f"install it, or fix [oracle.{name}]"
        return Plan(workspace.tools.find(word, "", hint=hint, allow_bundled=False), tuple(args))
    program = workspace.root / word
    if not program.is_file():
        raise UnavailableError(f"{word} does not exist; fix [oracle.{name}]")
    if workspace.is_agents_program(program):
        raise UnavailableError(
            f"an agent wrote {word}, so hooks do not run it; `oracles check` does"
        )
    return Plan(program, tuple(args))


def _inspect(name: str, tree: Tree, plan: Plan, context: RunContext) -> Iterator[Finding]:
    present = [path for path in tree.touched if (tree.root / path).is_file()]
    if _FILES in plan.args and not present:
        return
    # The "./" keeps a name from reading as an option.
    names = [f"./{path}" if path.startswith("-") else path for path in present]
    args = [word for each in plan.args for word in (names if each == _FILES else [each])]
    plan = project_env.isolated(replace(plan, args=tuple(args)), tree, context)
    own = context.settings.of(name)
    completed = _run(plan, tree, context).without(dict(own.env).values())
    if completed.status in _NOT_RUNNABLE:
        raise OraclesError(str(completed.failure()))
    if completed.status < 0:
        raise completed.failure()

    if own.parser:
        findings = list(output_parsers.PARSERS[own.parser](name, completed, tree))
        if completed.status and not findings:
            raise OraclesError(f"it named no finding, yet {completed.failure()}")
        yield from findings
    elif completed.status:
        # One finding for each sign of failure, so that only those that are new are held against it.
        for sign in ["", *output_parsers.signs_of_failure(completed)]:
            yield Finding(name, _FAILED, "", Span.at(1), sign, identity=output_parsers.case(sign))


def _run(plan: Plan, tree: Tree, context: RunContext) -> Completed:
    assert plan.program
    if not tree.is_copy:
        return context.run(plan)
    # In a git hook, these would lead its git commands to the real repository.
    env = {name: value for name, value in context.env.items() if name not in repo.REDIRECTIONS}
    if context.git:
        baseline_tree.add_repository(tree.root, context.git)
    # A project's script may find the code by its own place, so its copy is the one to run.
    copied = tree.locate(plan.program)
    program = copied if copied.exists() else plan.program
    return replace(context, env=env).run(replace(plan, program=program))


def _as_one(command: tuple[str, ...], signs: list[Finding], tree: Tree) -> list[Finding]:
    """Joins the new signs of failure into one finding."""
    said = " | ".join(sign.message for sign in signs if sign.message)
    message = f"`{shlex.join(command)}` fails{': ' * bool(said)}{said}"
    return [
        replace(sign, rule=sign.oracle, path=tree.touched[0], message=message) for sign in signs[:1]
    ]
