"""Finds a Django model that is ahead of its migrations, and a fork in their history."""

import json
import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from oracles.checks import project_env
from oracles.checks.base import Tree, TreeOracle
from oracles.checks.context import RunContext
from oracles.checks.derived import forks
from oracles.checks.python import environments
from oracles.checks.tools import Plan
from oracles.checks.workspace import Workspace
from oracles.core import globs
from oracles.core.errors import UnsupportedError
from oracles.core.finding import Finding
from oracles.core.span import Span

_NAME = "django-migrations"
_PROBE = Path(__file__).with_name("django_probe.py")
_TESTS = ("test_*.py", "tests.py", "*_test.py", "conftest.py")


def _plan(path: str, workspace: Workspace) -> Plan | None:
    # A model may take its choices or its base class from any module.
    if not path.endswith(".py") or globs.matches(path, _TESTS):
        return None
    manage = workspace.nearest(path, "manage.py")
    if manage is None or "execute_from_command_line" not in workspace.files.text(manage):
        return None
    python = environments.find(manage.parent, workspace).python
    return Plan(python, folder=manage.parent, configs=(manage,))


def _inspect(tree: Tree, plan: Plan, context: RunContext) -> Iterator[Finding]:
    (manage,) = plan.configs
    if not tree.locate(manage).is_file():
        return
    # Settings and `ready` methods may write files.
    with project_env.private_copy(tree, context) as copy:
        plan = replace(plan, args=(), folder=copy.locate(manage.parent))
        answer = _ask(project_env.isolated(plan, copy, context), copy, context)
    script = manage.relative_to(tree.live)
    if not answer["configured"]:
        # The settings may need variables that only CI has, so the change is not blamed.
        why = answer.get("error", "it never calls Django").replace(f"{copy.root}/", "")
        hint = f"install the project's packages, or set `env` under [oracle.{_NAME}]"
        raise UnsupportedError(f"{script} cannot load its settings ({why}); {hint}")

    command = f"python {script} makemigrations"
    if "error" in answer:
        places = [(_own(file, copy), line) for file, line in answer["frames"]]
        own = [(path, line) for path, line in places if path not in ("", str(script))]
        path, line = own[-1] if own else ("", 1)
        message = f"`{command}` fails: {answer['error']}".replace(f"{copy.root}/", "")
        yield Finding(_NAME, "load-error", path, Span.at(line or 1), message, is_parse_error=True)
    for fork in answer["forks"]:
        folder = _own(fork["folder"], copy)
        yield from forks.findings(_NAME, folder, fork["heads"], f"{command} --merge")
    for change in answer["changes"]:
        message = f"{change['app']} has no migration for: {change['message']}"
        path, span = _own(change["file"], copy), Span.at(change["line"])
        yield Finding(_NAME, "missing-migration", path, span, message, f"Run `{command}`.")


def _ask(plan: Plan, copy: Tree, context: RunContext) -> dict[str, Any]:
    output = copy.root / ".oracles-answer.json"
    completed = context.run(plan, str(_PROBE), str(output))
    completed.masked(dict(context.settings.of(_NAME).env).values()).expect()
    return dict(json.loads(output.read_text()))


def _own(file: str, copy: Tree) -> str:
    """Return the project's path for a file, or "" for that of an installed package."""
    if not os.path.isabs(file) or "site-packages" in file or Path(file) == _PROBE:
        return ""
    return copy.relative(file, copy.root) or ""


ORACLE = TreeOracle(
    name=_NAME, plan=_plan, inspect=_inspect, summarise=forks.summarise, reads_packages=False
)
