"""Runs the project's pre-commit hooks that no other oracle covers, in a copy of the tree."""

import os
import shutil
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from oracles.checks import pre_commit_config, project_env
from oracles.checks.base import Problem, Sample, Tree, TreeOracle
from oracles.checks.context import RunContext
from oracles.checks.pre_commit import hooks, results
from oracles.checks.pre_commit.hooks import Entry
from oracles.checks.pre_commit.runner import Runner, search_path
from oracles.checks.tools import Plan
from oracles.checks.workspace import Workspace
from oracles.config import known_keys, schema
from oracles.core.errors import UnavailableError, UnsupportedError
from oracles.core.finding import Finding, Status
from oracles.system import files


def _plan(path: str, workspace: Workspace) -> Plan | None:
    configs = pre_commit_config.above(path, workspace)
    if not configs:
        return None
    runner = workspace.files.memo(("runner", configs[-1]), lambda: _runner(configs[-1], workspace))
    return Plan(runner, configs=tuple(configs))


def _plan_if_installed(path: str, context: RunContext) -> Plan | None:
    """Plan for doctor, which tries no hook, but should name one that a turn would skip."""
    if plan := _plan(path, context):
        assert plan.program
        runner, ignored = plan.program.name, context.settings.of(results.NAME).ignore
        for config in plan.configs:
            read = partial(hooks.read, config, context.files.text(config), runner, context)
            for entry in context.files.memo(("hook entries", config), read):
                hook = entry.hook
                is_needed = hook.id not in ignored and hook.is_given(context.root / path)
                is_missing = is_needed and not hooks.is_installed(entry, runner, context)
                if is_missing and not hooks.is_covered(hook, [path], context):
                    raise UnavailableError(f"the hook `{hook.id}` {_not_installed(runner)}")
    return plan


def _not_installed(runner: str) -> str:
    return f"is not installed; run `{runner} {pre_commit_config.INSTALL[runner]}`"


def _runner(config: Path, workspace: Workspace) -> Path:
    """Find pre-commit or prek, whichever has more of the hooks installed."""
    path = str(config.relative_to(workspace.root))
    installed, errors = {}, []
    for name in pre_commit_config.runners(config):
        try:
            program = workspace.find_tool(name, path, hint="install it", allow_bundled=False)
        except UnavailableError as error:
            errors.append(error)
            continue
        entries = hooks.read(config, workspace.files.text(config), name, workspace)
        installed[program] = sum(hooks.is_installed(entry, name, workspace) for entry in entries)
    if not installed:
        raise errors[0]
    return max(installed, key=installed.__getitem__)


def _inspect(tree: Tree, plan: Plan, context: RunContext) -> Iterator[Finding | Problem]:
    assert plan.program
    if context.git is None:
        raise UnsupportedError("it needs a git repository")
    for config in plan.configs:
        if not tree.locate(config).is_file():
            continue
        text = files.text_or_empty(tree.locate(config))
        chosen, left_out = [], defaultdict(list)
        for entry in hooks.read(config, text, plan.program.name, context):
            if entry.hook.id in context.settings.of(results.NAME).ignore:
                continue
            given = [path for path in tree.touched if entry.hook.is_given(tree.live / path)]
            if not (given or entry.hook.always_run) or hooks.is_covered(entry.hook, given, context):
                continue
            if reason := _obstacle(entry, config, tree, plan.program, context):
                left_out[reason].append(f"`{entry.hook.id}`")
            else:
                chosen.append(entry)
        for reason, names in left_out.items():
            subject = "the hook" if len(names) == 1 else "each of the hooks"
            yield Problem(f"{subject} {', '.join(names)} {reason}", Status.SKIPPED)
        if chosen:
            with project_env.private_copy(tree, context) as copy:
                yield from Runner(tree, copy, config.parent, plan, context).check(chosen)


def _obstacle(entry: Entry, config: Path, tree: Tree, runner: Path, context: RunContext) -> str:
    """Say why the hook cannot run here, or return "" if it can."""
    if hooks.needs_network(entry.hook):
        return "needs the network, so it was not run"
    if not hooks.is_installed(entry, runner.name, context):
        return _not_installed(runner.name)
    for change in tree.changes if context.caller.is_agent else ():
        if tree.live / change.path == config:
            text = change.before.text if change.before else "repos: []"
            known = hooks.read(config, text, runner.name, context)
            if entry.command not in [old.command for old in known]:
                return "is an agent's, so hooks do not run it; `oracles check` does"
    program = hooks.program(entry.hook)
    if os.sep in program:
        script = Path(os.path.normpath(config.parent / program))
        if context.is_agents_program(script):
            return f"runs {program}, which an agent wrote; only `oracles check` runs that"
        program = str(tree.locate(script) if tree.locate(script).exists() else script)
    if program and not shutil.which(program, path=search_path(config.parent, runner, context)):
        return f"needs {os.path.basename(program)}, which is not installed"
    return ""


ORACLE = TreeOracle(
    name=results.NAME,
    plan=_plan,
    inspect=_inspect,
    summarise=results.summarise,
    config_keys={**known_keys.TOOL_KEYS, "enabled": schema.CONSENT},
    reads_packages=False,
    sample=Sample(plan=_plan_if_installed),
)
