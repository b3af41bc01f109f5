"""Follows nox, and the tasks that Hatch, PDM, Poe, Pipenv, taskipy and pixi keep in TOML."""

import ast
import re
import shlex
from collections.abc import Iterator, Sequence
from typing import Any

from oracles.adopt import steps
from oracles.adopt.project_files import ProjectFiles, as_list
from oracles.adopt.steps import Command, Step
from oracles.checks import argv
from oracles.core.tables import Table

_TABLES = {
    "pdm": (("pyproject.toml", "tool", "pdm", "scripts"),),
    "poe": (("pyproject.toml", "tool", "poe", "tasks"),),
    "task": (("pyproject.toml", "tool", "taskipy", "tasks"),),
    "rye": (("pyproject.toml", "tool", "rye", "scripts"),),
    "pipenv": (("Pipfile", "scripts"),),
    "pixi": (("pixi.toml", "tasks"), ("pyproject.toml", "tool", "pixi", "tasks")),
}
_ARGUMENTS = re.compile(r"\{args(?::([^}]*))?\}")


def named_task(
    runner: str, words: Sequence[str], step: Step, project: ProjectFiles
) -> list[Step] | None:
    """Return the steps of the task `words[0]`, or `None` if the runner has none of that name."""
    name, *extra = words
    places = _TABLES.get(runner, ())
    if runner == "hatch":
        environment, _, name = name.rpartition(":")
        keys = ("envs", environment.partition(".")[0] or "default", "scripts")
        places = (("hatch.toml", *keys), ("pyproject.toml", "tool", "hatch", *keys))
    for file, *path in places:
        tasks = project.toml(step.path(file))
        for key in path:
            tasks = tasks.get(key, {})
        if name in tasks:
            return [step.running(line) for line in _lines(name, extra, tasks)]
    return None


def task_runner(command: Command, project: ProjectFiles) -> list[Step] | None:
    runner, *words = command.words
    return named_task(runner, words, command.step, project) if words else None


def _lines(name: str, extra: Sequence[str], tasks: Table) -> Iterator[str]:
    others = {other: task for other, task in tasks.items() if other != name}
    for line in _task_lines(tasks[name]):
        filled = _ARGUMENTS.sub(lambda match: shlex.join(extra) or match[1] or "", line)
        first, _, rest = filled.partition(" ")
        if first in others:
            yield from _lines(first, shlex.split(rest), others)
        else:
            yield filled if filled != line else f"{line} {shlex.join(extra)}"


def _task_lines(task: Any) -> list[str]:
    if isinstance(task, dict):
        if isinstance(task.get("cmd"), list):
            return [shlex.join(task["cmd"])]
        keys = ("depends-on", "deps", "composite", "sequence", "chain", "ref", "cmd", "shell")
        task = [task.get(key) for key in keys]
    if isinstance(task, str):
        return [task]
    return [line for part in as_list(task) for line in _task_lines(part)]


def nox(command: Command, project: ProjectFiles) -> list[Step] | None:
    path = command.step.path("noxfile.py")
    try:
        module = ast.parse(project.text(path))
    except SyntaxError:
        project.unread[path] = "it is not valid Python"
        return None
    constants: dict[str, list[str]] = {}
    for node in module.body:
        if isinstance(node, ast.Assign):
            constants[ast.unparse(node.targets[0])] = _strings(node.value, constants)
    args = argv.without(command.words[1:], valued="-p --python -t --tags --force-python")
    named = [re.sub(r"\(.*|-\d.*|^--\w+=", "", arg) for arg in args]
    functions = [node for node in module.body if isinstance(node, ast.FunctionDef)]
    sessions = {_session_name(node): node for node in functions if node.decorator_list}
    chosen = [name for name in named if name in sessions]
    found: list[Step] = []
    for name in chosen or constants.get("nox.options.sessions") or list(sessions):
        found += _session(sessions[name], constants, command.step) if name in sessions else ()
    return found or None


def _session_name(function: ast.FunctionDef) -> str:
    decorators = " ".join(map(ast.unparse, function.decorator_list))
    named = re.search(r"\bname='([^']+)'", decorators)
    return named[1] if named else function.name


def _session(function: ast.FunctionDef, known: dict[str, list[str]], step: Step) -> Iterator[Step]:
    known = dict(known)
    for node in ast.walk(function):
        if isinstance(node, ast.Assign):
            known.setdefault(ast.unparse(node.targets[0]), _strings(node.value, known))
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
            words = [word for arg in node.args for word in _strings(arg, known)]
            if node.func.attr == "install":
                step = step.requiring(words)
            elif node.func.attr == "run":
                yield step.running_words(words)


def _strings(node: ast.expr, known: dict[str, list[str]]) -> list[str]:
    match node:
        case ast.Constant(str(text)):
            return [text]
        case ast.List(items) | ast.Tuple(items):
            return [word for item in items for word in _strings(item, known)]
        case ast.Starred(inner) | ast.BoolOp(ast.Or(), [*_, inner]):
            return _strings(inner, known)
        case ast.Attribute(attr="posargs"):
            return []
        case ast.JoinedStr([ast.Constant(str(start)), *_]):
            return [start + steps.unknown("value")]
    return known.get(ast.unparse(node), [steps.unknown(ast.unparse(node))])
