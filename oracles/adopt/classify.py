"""Decides what a command is: a check that may be adopted, a run of tests, or something to leave."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from oracles.adopt import known_checks, steps
from oracles.adopt.adoption import HOOKS, TESTS
from oracles.adopt.known_checks import KnownCheck
from oracles.adopt.project_files import ProjectFiles
from oracles.adopt.steps import Command
from oracles.checks import argv
from oracles.checks.testing import command_line as test_commands
from oracles.checks.testing.suite import Suite

SETS_UP = "it only sets up or reports"
UNKNOWN = "it is not a check that we know"

_SET_UP = re.compile(
    r"(echo|printf|set|true|false|exit|:|\[|ls|cat|pwd|which|command|mkdir|rm|cp|mv|ln|touch|chmod"
    r"|sleep|tee|grep|sed|awk|head|tail|sort|find|tr|wc|cut|trap|shift|unset|source|\.|dirname|env"
    r"|return|exec|uniq|chown|tar|unzip|deactivate|dnf|yum|pacman|useradd"
    r"|sudo|apt|apt-get|apk|brew|rustup|corepack|nvm|pyenv|virtualenv|venv|ensurepip|husky"
    r"|jq|go get|uv tool install|codecov|coveralls|coverage(?! run)|pip[\d.]*|pipx|conda"
    r"|git (?!push)\S+"
    r"|\S+ (install|ci|i|sync|add|config|cache|venv|pip|python|env|fetch|mod download)"
    r"|yarn( -\S+)*$)( .*)?"
    r"|.* (--version|-V|version|--help)",
    re.DOTALL,
)
_DEPLOY = re.compile(r"deploy|publish|release|upload|\bpush\b")
_MEASURES = re.compile(r"--benchmark-(json|only|enable)|--codspeed|(^| )-?-bench\b|-m benchmark")
_NEVER_FAILS = {"--exit-zero", "--no-exit-code", "--no-fail", "--issues-exit-code=0"}
_NO_CHECK = {"--version", "--help", "--watch", "--add-noqa", "--generate-config"}
_BUNDLE = re.compile(r"-[A-Za-z][A-Za-z\d]{1,3}")
_GLOB = re.compile(r"[*?]|\{.*,.*\}|[+@]\(")

_TOOL_VARIABLES = re.compile(
    r"(PYTHON|MYPY)PATH|DJANGO_SETTINGS_MODULE|RUST(DOC)?FLAGS|GO(FLAGS|EXPERIMENT)|NODE_OPTIONS"
    r"|SHELLCHECK_OPTS"
)
_CI_VARIABLES = re.compile(
    r"(CI|LANG|PATH|HOME|TERM|OS|PYTHON|TOXENV|\W.*)$|(PIP|UV|POETRY|PDM|TOX|GIT|GITHUB|CARGO|NPM|FF)_"
    r"|GO(PATH|BIN|ROOT|PROXY)$|.*(COLOR|CACHE|COVERAGE|_VERSION|DOCKER|TOKEN|UNBUFFERED|DEBIAN|[a-z])",
)
_REPORT_FLAGS = "-v -vv -vvv --verbose -q --coverage --cov --cov-append --cov-branch --color"
_REPORT_VALUES = "--cov-report --junitxml --junit-xml --durations --shard --splits --group"


@dataclass(frozen=True)
class Check:
    command: Command
    known: KnownCheck
    args: tuple[str, ...]
    """Its options and targets, without those that write or only change its report."""
    targets: tuple[str, ...]
    """The arguments that name what to check."""
    is_strict: bool
    env: tuple[tuple[str, str], ...]

    @property
    def shown(self) -> Command:
        """The command without the options that would make it write."""
        known = self.known
        words = _without_fixes(self.command.words, known)
        if known.only_checks and set(known.only_checks.split()).isdisjoint(words):
            words.insert(len(known.phrase.split()), known.only_checks.split()[0])
        return replace(self.command, words=tuple(words))

    @property
    def kind(self) -> str:
        return self.known.phrase

    @property
    def paths(self) -> list[str]:
        """What it is pointed at, from the root. An empty list means everything."""
        step = self.command.step
        targets = ["." if target == steps.FILES else target for target in self.targets]
        if all(target.startswith("!") for target in targets):
            targets.insert(0, ".")
        paths = ["!" * t.startswith("!") + (step.path(t.lstrip("!")) or "**") for t in targets]
        return [] if paths == ["**"] else list(dict.fromkeys(paths))

    @property
    def options(self) -> list[str]:
        places = _target_places(self.args, self.known, self.targets)
        return [arg for at, arg in enumerate(self.args) if at not in places]

    def with_listed_files(self, project: ProjectFiles) -> list[str]:
        """Return the arguments with each glob expanded, as CI's shell would."""
        step, args = self.command.step, []
        for arg in self.args:
            if arg in self.targets and is_glob(arg):
                matches = project.glob(step.path(arg))
                args += [posixpath.relpath(path, step.folder or ".") for path in matches]
            elif arg != steps.FILES:
                args.append(arg)
        return args


@dataclass(frozen=True)
class Tests:
    command: Command
    suite: Suite
    kind: str = TESTS


@dataclass(frozen=True)
class Hooks:
    """A run of pre-commit's hooks."""

    command: Command
    kind: str = HOOKS


@dataclass(frozen=True)
class Left:
    command: Command
    reason: str
    kind: str = ""
    """The check that it would have been."""


Classified = Check | Tests | Hooks | Left


def classify(command: Command, project: ProjectFiles) -> Classified:
    words, step = command.words, command.step
    result: Check | Tests | Hooks
    if suite := test_commands.parse(words, step.folder or ".", step.env):
        args, runs_code = _test_args(suite), True
        env = _variables(dict(suite.env), runs_code=True)
        result = Tests(command, replace(suite, args=tuple(args), env=env))
        if _MEASURES.search(" ".join(args)):
            return Left(command, "it measures speed")
    elif (found := known_checks.find(words)) and _NO_CHECK.isdisjoint(words):
        result = _check(command, *found, project)
        args, runs_code = list(result.args), result.known.runs_code
        if not {word.partition("=")[0] for word in words}.isdisjoint(result.known.refused.split()):
            return Left(command, UNKNOWN)
    elif words[0] in ("pre-commit", "pre_commit", "prek") and words[1:2] in ((), ("run",)):
        result, args, runs_code = Hooks(command), [], False
    elif _SET_UP.fullmatch(" ".join(words)):
        return Left(command, SETS_UP)
    else:
        is_deploy = _DEPLOY.search(" ".join(words[:3]))
        return Left(command, step.refusal or (steps.DEPLOYS if is_deploy else UNKNOWN))
    reason = _refusal(command, args, runs_code, project)
    return Left(command, reason, result.kind) if reason else result


def _refusal(command: Command, args: list[str], runs_code: bool, project: ProjectFiles) -> str:
    step = command.step
    if reason := step.refused(step.code_refusal if runs_code else "").refusal:
        return reason
    if _NEVER_FAILS.intersection(command.words):
        return steps.MAY_FAIL
    if unknown := steps.unknowns(" ".join([step.folder, *args])):
        return f"only CI knows the value of {unknown[0]}"
    return "" if project.exists(step.folder) else f"there is no folder {step.folder}"


def _test_args(suite: Suite) -> list[str]:
    args = argv.without(suite.args, valued=_REPORT_VALUES)
    kept = []
    for before, arg in zip(["", *args], args, strict=False):
        # What follows a bare `--cov` is the package to measure.
        if before != "--cov" or arg.startswith("-"):
            kept.append(arg)
    valued = "-n --numprocesses --basetemp -coverprofile --outputFile"
    temporary = [name for name in valued.split() if _has_unknown(argv.values(kept, name))]
    return argv.without(kept, _REPORT_FLAGS, " ".join(temporary))


def _has_unknown(words: Sequence[str]) -> bool:
    return bool(steps.unknowns(" ".join(words)))


def _variables(env: Mapping[str, str], *, runs_code: bool) -> tuple[tuple[str, str], ...]:
    """Keep the variables that bear on a check, and whose values are known here."""
    kept = []
    for name, value in sorted(env.items()):
        matters = _TOOL_VARIABLES.fullmatch(name) or (runs_code and not _CI_VARIABLES.match(name))
        value = value.replace("$GITHUB_WORKSPACE", ".")
        if name.endswith("PATH"):
            value = ":".join(part for part in value.split(":") if not steps.unknowns(part))
        if matters and value and "$" not in value and not steps.unknowns(value):
            kept.append((name, value))
    return tuple(kept)


def _check(command: Command, known: KnownCheck, given: list[str], project: ProjectFiles) -> Check:
    pairs = [f"{name}={value}" for name, value in pairwise(given)]
    is_strict = not {*given, *pairs}.isdisjoint(known.strict.split())
    args = without(_without_fixes(given, known), known.drops)
    if known.implied == known_checks.ANY:
        args = []

    def is_target(word: str) -> bool:
        is_path = project.exists(command.step.path(word)) and not word.startswith("/")
        is_named = is_path or _GLOB.search(word) or word == steps.FILES
        return bool(word and is_named) and not word.startswith("-")

    candidates = [word for word in args if is_target(word)]
    targets = tuple(args[at] for at in _target_places(args, known, candidates))
    env = _variables(command.step.env, runs_code=known.runs_code)
    return Check(command, known, tuple(args), targets, is_strict, env)


def _without_fixes(args: Sequence[str], known: KnownCheck) -> list[str]:
    """Remove the options that write, from a bundle of short ones such as `-ri` too."""
    fixes, kept = known.fixes.split(), []
    for arg in argv.without(args, known.fixes):
        if not _BUNDLE.fullmatch(arg) or arg[:2] in known.values.split():
            kept.append(arg)
        elif letters := "".join(letter for letter in arg[1:] if f"-{letter}" not in fixes):
            kept.append(f"-{letters}")
    return kept


def _target_places(args: Sequence[str], known: KnownCheck, targets: Sequence[str]) -> list[int]:
    valued = known.values.split()
    return [at for at, arg in enumerate(args) if arg in targets and ["", *args][at] not in valued]


def without(args: Sequence[str], names: str) -> list[str]:
    """Remove options. A name that ends in `=` takes a value, which may be the next word."""
    valued = [name[:-1] for name in names.split() if name.endswith("=")]
    return argv.without(argv.without(args, valued=" ".join(valued)), flags=names)


def is_glob(word: str) -> bool:
    return bool(_GLOB.search(word))
