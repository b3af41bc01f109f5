"""Follows `just` into its recipes."""

import posixpath
import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from oracles.adopt import steps
from oracles.adopt.project_files import ProjectFiles
from oracles.adopt.steps import Command, Step
from oracles.adopt.tasks.just_expressions import Evaluator, Tokens, take, tokens
from oracles.checks import argv

JUSTFILES = ("justfile", "Justfile", ".justfile")

_ITEM = re.compile(r"^((?:\[.*\n)*)([@\w].*)((?:\n(?:[ \t})].*|$))*)", re.MULTILINE)
"""Its attributes, its first line, and the lines that continue it."""
_INTERPOLATION = re.compile(r"\{\{(.*?)\}\}(?!\})")
_MAX_LENGTH = 100_000
_FILE, _FOLDER = "-f --justfile", "-d --working-directory"


@dataclass(frozen=True)
class _Recipe:
    header: str
    body: str
    folder: str


@dataclass
class _Justfile:
    step: Step
    values: dict[str, str]
    """The variables that the command line sets, and those that have been evaluated."""
    variables: dict[str, str] = field(default_factory=dict)
    exported: list[str] = field(default_factory=list)
    recipes: dict[str, _Recipe] = field(default_factory=dict)
    seen: set[tuple[str, ...]] = field(default_factory=set)

    def read(self, path: str, project: ProjectFiles) -> None:
        text, imports = re.sub(r"\\\n\s*", "", project.text(path)), []
        for attributes, first, more in _ITEM.findall(text):
            match list(tokens(first.lstrip("@"))):
                case ["import", *_, name] if name[0] in "'\"":
                    imports.append(posixpath.join(posixpath.dirname(path), name[1:-1]))
                case [name, ":=", *_] | ["export", name, ":=", *_]:
                    self.variables.setdefault(name, (first + more).partition(":=")[2])
                    self.exported += [name] if first.startswith("export ") else []
                case [name, *rest] if ":" in rest and _is_for_linux(attributes):
                    folder = re.search(r"working-directory\W+?['\"](.*?)['\"]", attributes)
                    self.recipes.setdefault(name, _Recipe(first, more, folder[1] if folder else ""))
        for imported in imports:
            self.read(imported, project)

    def run(self, name: str, arguments: list[str]) -> Iterator[Step]:
        """Yield the steps of a recipe and its dependencies. It takes from `arguments` its own."""
        recipe, values = self.recipes[name], dict[str, str]()
        evaluator, rest = self._evaluator(values), tokens(recipe.header.lstrip("@"))
        rest.popleft()
        _bind_parameters(rest, arguments, values, evaluator)
        if (name, *values.values()) in self.seen:
            return
        self.seen.add((name, *values.values()))
        while rest:
            is_call, needed = take(rest, "("), rest.popleft()
            given = evaluator.until_closed(rest) if is_call else []
            yield from self.run(needed, given) if needed in self.recipes else ()
        body = _INTERPOLATION.sub(lambda found: evaluator.expression(tokens(found[1])), recipe.body)
        env = {variable: self._value_of(variable) for variable in self.exported}
        step, body = self.step.with_env(env).inside(recipe.folder), textwrap.dedent(body).strip()
        if not body.startswith("#!"):
            yield from map(step.running_recipe_line, body.splitlines())
        elif re.match(r"#!.*sh\b", body):
            yield step.running(body)

    def _evaluator(self, parameters: Mapping[str, str]) -> Evaluator:
        def value_of(name: str) -> str:
            return parameters[name] if name in parameters else self._value_of(name)

        return Evaluator(value_of, self.step.env)

    def _value_of(self, name: str) -> str:
        if name in self.variables and name not in self.values:
            value = self._evaluator({}).expression(tokens(self.variables[name]))
            self.values[name] = value[:_MAX_LENGTH]
        return self.values.get(name, steps.unknown(name))


def just(command: Command, project: ProjectFiles) -> list[Step] | None:
    step, args = command.step, _with_plain_overrides(command.words[1:])
    options, words = argv.leading(args, f"{_FILE} {_FOLDER}".split())
    path = project.first(step.folder, *(argv.values(options, _FILE) or JUSTFILES))
    if path is None:
        return None
    path = posixpath.normpath(path)
    folders = argv.values(options, _FOLDER) or [f"/{posixpath.dirname(path)}"]
    overrides = list(takewhile(re.compile(r"[\w-]+=").match, words))
    justfile = _Justfile(step.inside(folders[-1]), dict(word.split("=", 1) for word in overrides))
    justfile.read(path, project)
    goals = words[len(overrides) :] or list(justfile.recipes)[:1]
    found: list[Step] = []
    while goals and goals[0] in justfile.recipes:
        found += justfile.run(goals.pop(0), goals)
    return found or None


def _with_plain_overrides(args: Sequence[str]) -> list[str]:
    match args:
        case ["--set", name, value, *rest]:
            return [f"{name}={value}", *_with_plain_overrides(rest)]
    return list(args)


def _is_for_linux(attributes: str) -> bool:
    systems = set(re.findall(r"[\[, ](linux|unix|macos|windows)(?=[\],])", attributes))
    return not systems or not systems.isdisjoint({"linux", "unix"})


def _bind_parameters(
    header: Tokens, arguments: list[str], values: dict[str, str], evaluator: Evaluator
) -> None:
    while not take(header, ":"):
        variadic = take(header, "*", "+")
        take(header, "$")
        name = header.popleft()
        values[name] = "" if variadic == "*" else steps.unknown(name)
        if take(header, "="):
            values[name] = evaluator.term(header)
        if given := arguments[: None if variadic else 1]:
            values[name] = " ".join(given)
            del arguments[: len(given)]
