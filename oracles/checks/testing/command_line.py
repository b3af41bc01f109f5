"""Recognises a command line that runs tests."""

import os
import re
from collections.abc import Mapping, Sequence

from oracles.checks import argv, launchers
from oracles.checks.testing.suite import Suite

_ASSIGNMENT = re.compile(r"(\w+)=(.*)", re.DOTALL)
_PYTHON = re.compile(r"(?:python|pypy)[\d.]*")
_COVERAGE_VALUES = "--source --rcfile --omit --include --data-file --concurrency --context"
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
        if (args := argv.after(phrase, [name, *rest])) is not None:
            return _suite(runner, folder, args, env)
    if launch := launchers.find([name, *rest], launchers.ALL):
        return parse(launch.command, os.path.join(folder, *launch.folders), env)
    if (args := argv.after("coverage run", [name, *rest])) is not None:
        return parse(argv.leading(args, _COVERAGE_VALUES.split())[1], folder, env)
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


def _suite(
    runner: str, folder: str, args: list[str], env: dict[str, str], script: str = ""
) -> Suite | None:
    if {arg.partition("=")[0] for arg in args} & set(_NO_TEST_RUN.get(runner, "").split()):
        return None
    return Suite(runner, os.path.normpath(folder), tuple(args), tuple(sorted(env.items())), script)


def _python(args: list[str], folder: str, env: dict[str, str]) -> Suite | None:
    own, command = argv.leading(args, {"-W", "-X"})
    if warnings := argv.values(own, "-W"):
        env["PYTHONWARNINGS"] = ",".join(warnings)
    if "dev" in argv.values(own, "-X"):
        env["PYTHONDEVMODE"] = "1"
    return parse(command, folder, env)


def _node(args: list[str], folder: str, env: dict[str, str]) -> Suite | None:
    if "--test" in args:
        return _suite("node", folder, [arg for arg in args if arg != "--test"], env)
    own, command = argv.leading(args, {"--import", "--require", "-r", "--loader"})
    if own:
        env["NODE_OPTIONS"] = " ".join([*env.get("NODE_OPTIONS", "").split(), *own])
    return parse(command, folder, env)
