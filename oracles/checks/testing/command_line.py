"""Recognises a command line that runs tests."""

import os
import re
from collections.abc import Mapping, Sequence

from oracles.checks.testing import options
from oracles.checks.testing.suite import Suite

_ASSIGNMENT = re.compile(r"(\w+)=(.*)", re.DOTALL)
_PYTHON = re.compile(r"(?:python|pypy)[\d.]*")
_LAUNCHERS = (
    *("uv run", "poetry run", "pdm run", "pipenv run", "hatch run", "rye run", "pixi run"),
    *("npx", "bunx", "npm exec", "pnpm exec", "yarn exec", "yarn run", "pnpm", "yarn"),
    *("coverage run", "c8", "nyc", "env", "cross-env", "time", "xvfb-run"),
)
"""Programs that only start the command that follows their own options."""
_LAUNCHER_VALUES = (
    "--with --with-requirements --group --no-group --only-group --extra --python -p --package "
    "--env-file --resolution --source --rcfile --omit --include --data-file --concurrency "
    "--context --reporter -r --lines --branches --functions --statements --exclude"
)
_LAUNCHER_FOLDERS = "--directory --dir --cwd --prefix -C"
_RUNNERS = {
    "pytest": "pytest",
    "py.test": "pytest",
    "unittest": "unittest",
    "django test": "django",
    "django-admin test": "django",
    "vitest run": "vitest",
    "vitest": "vitest",
    "jest": "jest",
    "go test": "go",
    "cargo test": "cargo",
}
_NO_TEST_RUN = {
    "pytest": "--collect-only --co --fixtures --markers --version",
    "vitest": "bench list init related --version",
    "jest": "--listTests --showConfig --clearCache --version",
    "go": "-c -fuzz -list",
    "cargo": "--no-run",
}


def parse(
    words: Sequence[str], folder: str = ".", env: Mapping[str, str] | None = None
) -> Suite | None:
    """Return the suite that a command runs in `folder`, or `None` if it names no known runner.

    Scripts such as `npm test` or `make test` must be expanded first.
    """
    if not words:
        return None
    env = dict(env or {})
    if assignment := _ASSIGNMENT.fullmatch(words[0]):
        return parse(words[1:], folder, env | {assignment[1]: assignment[2]})
    name = re.sub(r"\.[cm]?js$", "", os.path.basename(words[0]))
    rest = list(words[1:])
    if name == "cargo" and rest and rest[0].startswith("+"):
        env["RUSTUP_TOOLCHAIN"] = rest.pop(0)[1:]

    for phrase, runner in _RUNNERS.items():
        if (args := _after(phrase, name, rest)) is not None:
            return _suite(runner, folder, args, env)
    for phrase in _LAUNCHERS:
        if (args := _after(phrase, name, rest)) is not None:
            return _launched(phrase, args, folder, env)
    if _PYTHON.fullmatch(name):
        return _python(rest, folder, env)
    if name in ("node", "tsx"):
        return _node(["--import", "tsx", *rest] if name == "tsx" else rest, folder, env)
    if name == "gotestsum":
        return _suite("go", folder, rest[rest.index("--") + 1 :] if "--" in rest else [], env)
    if name.startswith("manage") and name.endswith(".py") and rest[:1] == ["test"]:
        script = os.path.normpath(words[0])
        return _suite("django", folder, rest[1:], env, "" if script == "manage.py" else script)
    return None


def _after(phrase: str, name: str, rest: list[str]) -> list[str] | None:
    """Return the words that follow `phrase`, or `None` if the command starts otherwise."""
    program, *subcommand = phrase.split()
    starts = name == program and rest[: len(subcommand)] == subcommand
    return rest[len(subcommand) :] if starts else None


def _suite(
    runner: str, folder: str, args: list[str], env: dict[str, str], script: str = ""
) -> Suite | None:
    if {arg.partition("=")[0] for arg in args} & set(_NO_TEST_RUN.get(runner, "").split()):
        return None
    return Suite(runner, os.path.normpath(folder), tuple(args), tuple(sorted(env.items())), script)


def _launched(launcher: str, args: list[str], folder: str, env: dict[str, str]) -> Suite | None:
    valued = {*_LAUNCHER_VALUES.split(), *_LAUNCHER_FOLDERS.split()}
    if launcher == "coverage run":
        valued.remove("-p")
    own, command = options.leading(args, valued)
    for moved in options.values(own, _LAUNCHER_FOLDERS):
        folder = os.path.join(folder, moved)
    return parse(command, folder, env)


def _python(args: list[str], folder: str, env: dict[str, str]) -> Suite | None:
    own, command = options.leading(args, {"-W", "-X"})
    if warnings := options.values(own, "-W"):
        env["PYTHONWARNINGS"] = ",".join(warnings)
    if "dev" in options.values(own, "-X"):
        env["PYTHONDEVMODE"] = "1"
    return parse(command, folder, env)


def _node(args: list[str], folder: str, env: dict[str, str]) -> Suite | None:
    if "--test" in args:
        return _suite("node", folder, [arg for arg in args if arg != "--test"], env)
    own, command = options.leading(args, {"--import", "--require", "-r", "--loader"})
    if own:
        env["NODE_OPTIONS"] = " ".join([*env.get("NODE_OPTIONS", "").split(), *own])
    return parse(command, folder, env)
