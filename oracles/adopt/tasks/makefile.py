"""Follows `make` into its recipes. Even `make -n` would run commands."""

import itertools
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from oracles.adopt import steps
from oracles.adopt.project_files import ProjectFiles
from oracles.adopt.steps import Command, Step
from oracles.checks import argv

MAKEFILES = ("GNUmakefile", "makefile", "Makefile")

_ASSIGNMENT = re.compile(r"(export +|override +)?([\w.-]+)\s*(:{0,2}=|[?+!]=)\s*(.*)")
_RULE = re.compile(r"([^:=#\s][^:=#]*?)\s*::?(?!=)([^;#]*)(?:;(.*))?(?:#.*)?")
_REFERENCE = re.compile(r"\$([({@<^\d])")
_DOLLAR = "\0"
_MAX_REFERENCES = 2000
_MAX_ROUNDS = 30
_MAX_LENGTH = 100_000


@dataclass
class _Rule:
    needs: list[str] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)


@dataclass
class _Recipes:
    variables: dict[str, str]
    rules: dict[str, _Rule] = field(default_factory=dict)
    exported: list[str] = field(default_factory=list)

    def in_order(self, goals: list[str], seen: set[str]) -> Iterator[tuple[str, _Rule]]:
        for goal in goals:
            if goal in self.rules and goal not in seen:
                seen.add(goal)
                yield from self.in_order(self.rules[goal].needs, seen)
                yield goal, self.rules[goal]

    @property
    def default(self) -> list[str]:
        first = [name for name in self.rules if name[:1] != "." and "%" not in name][:1]
        return self.variables.get(".DEFAULT_GOAL", "").split() or first


def make(command: Command, project: ProjectFiles) -> list[Step] | None:
    step, args = command.step, command.words[1:]
    for folder in argv.values(args, "-C --directory"):
        step = step.inside(folder)
    path = project.first(step.folder, *(argv.values(args, "-f --file") or MAKEFILES))
    words = [word for word in argv.without(args, valued="-C -f --directory") if word[:1] != "-"]
    given = dict(word.split("=", 1) for word in words if "=" in word)
    recipes = _Recipes({**step.env, "MAKE": "make", "CURDIR": ".", "PWD": ".", **given})
    if path:
        _read_makefile(path, step, recipes, given, project)
    exported = {name: _expand(f"$({name})", recipes.variables) for name in recipes.exported}
    goals = [word for word in words if "=" not in word] or recipes.default
    found = []
    for name, rule in recipes.in_order(goals, set()):
        variables = {**recipes.variables, "@": name, "^": " ".join(rule.needs)}
        for line in rule.lines:
            script = _expand(line.replace("$$", _DOLLAR), variables).replace(_DOLLAR, "$")
            found.append(step.with_env(exported).running_recipe_line(script))
    return found or None


def _read_makefile(
    path: str, step: Step, recipes: _Recipes, given: Mapping[str, str], project: ProjectFiles
) -> None:
    variables = recipes.variables
    current: list[_Rule] = []
    taken: list[bool] = []
    for line in re.sub(r"\\\n\s*", " ", project.text(path)).splitlines():
        word, _, rest = line.strip().partition(" ")
        if line.startswith("\t") and current:
            for rule in current if all(taken) else ():
                rule.lines.append(line)
        elif word in ("ifeq", "ifneq", "ifdef", "ifndef", "define"):
            taken.append(_holds(word, rest, variables))
        elif word == "else" and taken:
            taken[-1] = not taken[-1]
        elif word in ("endif", "endef"):
            del taken[-1:]
        elif not all(taken):
            continue
        elif word in ("include", "-include"):
            for name in _expand(rest, variables).split():
                for included in project.glob(step.path(name)):
                    _read_makefile(included, step, recipes, given, project)
        elif assignment := _ASSIGNMENT.fullmatch(line.partition("#")[0].strip()):
            keyword, name, operator, value = assignment.groups()
            if name not in given and not (operator == "?=" and name in variables):
                value = _expand(value, variables) if operator.startswith(":") else value
                start = variables.get(name, "") if operator == "+=" else ""
                variables[name] = f"{start} {value}".strip().replace("$$", _DOLLAR)
            recipes.exported += [name] if keyword else []
        elif header := _RULE.fullmatch(line):
            names = _expand(header[1], variables).split()
            current = [recipes.rules.setdefault(name, _Rule()) for name in names]
            for rule in current:
                rule.needs += _expand(header[2], variables).split()
                rule.lines += filter(None, [header[3]])


def _holds(keyword: str, condition: str, variables: Mapping[str, str]) -> bool:
    if keyword in ("ifdef", "ifndef"):
        return bool(variables.get(condition.strip())) == (keyword == "ifdef")
    left, _, right = _expand(condition, variables).strip().strip("()").partition(",")
    return keyword != "define" and (left.strip() == right.strip()) == (keyword == "ifeq")


def _expand(text: str, variables: Mapping[str, str], count: Iterator[int] | None = None) -> str:
    """Expand the references in a text. `count` numbers them, nested ones included."""
    expanded, count = "", count or itertools.count()
    while (start := _REFERENCE.search(text)) and next(count) < _MAX_REFERENCES:
        expanded += text[: start.start()]
        if start[1] in "({":
            parts, text = _arguments(text[start.end() :])
        else:
            parts, text = [start[1]], text[start.end() :]
        expanded += _value(parts, variables, count)
    return (expanded + text)[:_MAX_LENGTH]


def _arguments(text: str) -> tuple[list[str], str]:
    """Split an opened reference at its own commas. Also return the text that follows it."""
    parts: list[str] = []
    start = depth = 0
    for mark in re.finditer(r"[(){},]", text):
        depth += (mark[0] in "({") - (mark[0] in ")}")
        if depth < 0:
            return [*parts, text[start : mark.start()]], text[mark.end() :]
        if mark[0] == "," and not depth:
            parts.append(text[start : mark.start()])
            start = mark.end()
    return [*parts, text[start:]], ""


def _value(parts: list[str], variables: Mapping[str, str], count: Iterator[int]) -> str:
    def expand(text: str, more: Mapping[str, str] | None = None) -> str:
        return _expand(text, {**variables, **more} if more else variables, count)

    function, _, first = parts[0].partition(" ")
    match function, first, *parts[1:]:
        case name, "":
            name = expand(name)
            return expand(variables.get(name, ""), {name: ""})
        case "shell", *command:
            return f"`{expand(','.join(command))}`"
        case "wildcard" | "strip" | "abspath" | "realpath", argument:
            return expand(argument)
        case "if", condition, then, *otherwise:
            return expand(then if expand(condition).strip() else ",".join(otherwise))
        case "foreach", name, words, *body:
            rounds = expand(words).split()[:_MAX_ROUNDS]
            return " ".join(expand(",".join(body), {name.strip(): word}) for word in rounds)
        case "call", name, *given:
            numbered = {str(number): expand(text) for number, text in enumerate(given, start=1)}
            return expand(variables.get(name.strip(), steps.unknown(name)), numbered)
    return steps.unknown(function)
