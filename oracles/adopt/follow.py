"""Follows a command through launchers, task runners and scripts to the tools that it starts."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from oracles.adopt import known_checks, shell, steps
from oracles.adopt.project_files import ProjectFiles
from oracles.adopt.steps import Command, Step
from oracles.adopt.tasks import justfile, makefile, package_scripts, python_tasks, tox
from oracles.checks import argv, launchers
from oracles.checks.testing import command_line as test_commands

_TASK_RUNNERS: dict[str, Callable[[Command, ProjectFiles], list[Step] | None]] = {
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), package_scripts.package_manager),
    **dict.fromkeys(("turbo", "lerna", "nx"), package_scripts.monorepo_runner),
    **dict.fromkeys(("npm-run-all", "npm-run-all2", "run-s", "run-p"), package_scripts.run_all),
    **dict.fromkeys(("lint-staged", "nano-staged"), package_scripts.lint_staged),
    "concurrently": package_scripts.concurrently,
    **dict.fromkeys(("poe", "task", "pdm"), python_tasks.task_runner),
    "nox": python_tasks.nox,
    "tox": tox.tox,
    "make": makefile.make,
    "just": justfile.just,
}
"""Each returns the steps that a command stands for, or `None` if it cannot tell."""

_LAUNCHERS = launchers.PLAIN | {"go run": "", "go tool": "", "xargs": "-n -P -I -L -d"}

_STARTERS = _LAUNCHERS | dict.fromkeys(("coverage run", "python", "python3"), "-W -X --source")
_PYTHON = re.compile(r"(python|pypy)[\d.]*|py")
_SHELLS = (*launchers.SHELLS, "source", ".")
_SHEBANG = re.compile(r"#!.*\b(ba|z|da)?sh\b")
_INSTALLED = re.compile(r"(.*/)?(\.?bin|Scripts)/[^/]+|«.*»/[^/]+")
_MAX_DEPTH = 16
_MAX_SCRIPT_LINES = 200


def follow(
    command: Command, project: ProjectFiles, trail: tuple[Command, ...] = ()
) -> list[Command]:
    """List the commands that `command` comes down to, which may be just itself."""
    if command in trail or len(trail) > _MAX_DEPTH:
        return []
    inner = None
    with project.reading(command.step.origin):
        inner = _inner(command, project)
    if inner is None:
        return [command]
    return [last for one in inner for last in follow(one, project, (*trail, command))]


def _inner(command: Command, project: ProjectFiles) -> list[Command] | None:
    (program, *args), step = command.words, command.step
    if re.match(r"\w+=", program):
        name, _, value = program.partition("=")
        return _command(args, step.with_env({name: value}))
    if program in _SHELLS:
        flags, rest = argv.leading(args, {"-o", "-eo", "-euo", "-euxo"})
        if rest and any(re.fullmatch(r"-\w*c", flag) for flag in flags):
            return shell.commands(step.running(rest[0]), rest[1:])
        return _script(rest, step, project) if rest else None
    if "/" in program:
        is_shell = program.endswith(".sh") or _SHEBANG.match(project.text(step.path(program)))
        project.unread.pop(step.path(program), None)
        if is_shell and not re.search(r"node_modules|venv", program):
            return _script([program, *args], step, project)
        if _INSTALLED.fullmatch(program):
            return _command([posixpath.basename(program), *args], step)
    if words := _without_unknown_option(command.words):
        return _command(words, step)
    if (launched := _launched(command, project)) is not None:
        return launched
    if _PYTHON.fullmatch(program) and not test_commands.parse(command.words):
        flags, rest = argv.leading(args, {"-W", "-X"})
        return _command(rest, step) if flags and re.fullmatch(r"-\w*m", flags[-1]) else None
    if program == "node" and args[:1] == ["--run"]:
        return _command(["npm", "run", *args[1:]], step)
    found = _TASK_RUNNERS[program](command, project) if program in _TASK_RUNNERS else None
    return None if found is None else list(_split(found))


def _command(words: list[str], step: Step) -> list[Command] | None:
    return [Command(tuple(words), step)] if words else None


def _split(found: list[Step]) -> Iterator[Command]:
    for step in found:
        yield from shell.commands(step)


def _script(words: list[str], step: Step, project: ProjectFiles) -> list[Command] | None:
    text = project.text(step.path(words[0]))
    if not text or text.count("\n") > _MAX_SCRIPT_LINES:
        return None
    return shell.commands(step.running(text), words)


def _without_unknown_option(words: Sequence[str]) -> list[str] | None:
    """Drop a value that only CI knows from before a check, as in `uv run $FLAGS pytest`."""
    launch = launchers.find(words, _STARTERS)
    if not (launch and launch.command and steps.is_unknown(launch.command[0])):
        return None
    later = launch.command[1:]
    endings = (later[start:] for start in range(len(later)))
    if any(known_checks.find(ending) or test_commands.parse(ending) for ending in endings):
        return [*launch.launcher.split(), *launch.options, *later]
    return None


def _launched(command: Command, project: ProjectFiles) -> list[Command] | None:
    launch = launchers.find(command.words, _LAUNCHERS)
    if launch is None:
        return None
    program = launch.launcher.split()[0]
    words = [word for word in launch.command if not word.startswith("+")]
    if not words or (program == "go" and "." not in words[0][1:].partition("/")[0]):
        return None
    step = command.step.requiring(argv.values(launch.options, "--with --from --spec --package -p"))
    for folder in launch.folders:
        step = step.inside(folder)
    if (task := python_tasks.named_task(program, words, step, project)) is not None:
        return list(_split(task))
    if versioned := re.fullmatch(r"(@?[\w./-]+)(@|==).*", words[0]):
        step, words[0] = step.requiring([words[0]]), versioned[1]
    if program == "go" or words[0].startswith("@"):
        words[0] = posixpath.basename(words[0])
    return [replace(command, words=tuple(words), step=step)]
