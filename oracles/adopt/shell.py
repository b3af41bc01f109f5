"""Splits a step's shell script into commands, without running any of it."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from oracles.adopt import steps
from oracles.adopt.steps import Command, Step
from oracles.checks.syntax_tree import syntax_tree

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_NESTING = 5
_BALANCED = r"(?:[^()]|\(" * _NESTING + r"[^()]*" + r"\))*+" * _NESTING
_EXPANSION = re.compile(
    rf"""'[^']*'|\\.|"|\$\((?P<command>{_BALANCED})\)|`(?P<quoted>[^`]*)`"""
    r"|\$(?P<name>[A-Za-z_]\w*|[\d@*])|\$\{(?P<braced>\w+|[@*])(?P<operator>[^}]*)\}"
)
_ROOT_VARIABLES = {"GITHUB_WORKSPACE", "CI_PROJECT_DIR"}
_FAILS_AGAIN = re.compile(r"\b(exit(?! 0)|false|return [1-9])\b|\w=")
_MAX_ROUNDS = 30


def commands(step: Step, arguments: Sequence[str] = ()) -> list[Command]:
    """List the commands of a script, which is `arguments[0]` if it is a file."""
    variables = {str(number): word for number, word in enumerate(arguments)}
    variables |= dict.fromkeys("@*", " ".join(arguments[1:]))
    return list(_Shell(step, variables).walk(syntax_tree(step.script, "bash")))


@dataclass
class _Shell:
    step: Step
    variables: dict[str, str]
    functions: dict[str, "SgNode"] = field(default_factory=dict)

    def walk(self, node: "SgNode") -> Iterator[Command]:
        parts = [child for child in node.children() if child.is_named()]
        match node.kind():
            case "command":
                yield from self._command(parts)
            case "variable_assignment":
                self.variables |= self._assignment(node)
                yield from self._walk_all(parts)
            case "declaration_command":
                yield from self._walk_all(parts)
                if node.text().startswith("export"):
                    names = (part.text().partition("=")[0] for part in parts)
                    self.step = self.step.with_env({name: self._value(name) for name in names})
            case "function_definition":
                self.functions[parts[0].text()] = parts[-1]
            case "list" if _ignores_failure(node):
                for command in self.walk(parts[0]):
                    yield replace(command, step=command.step.refused(steps.MAY_FAIL))
            case "for_statement":
                values = [word for part in parts[1:-1] for word in self._words(part.text())]
                for value in values[:_MAX_ROUNDS]:
                    yield from self._branch({parts[0].text(): value}).walk(parts[-1])
            case "subshell" | "command_substitution":
                yield from self._branch({})._walk_all(parts)
            case "if_statement" | "case_statement":
                # Either way may be taken, so a variable keeps the value that it had before.
                branch = self._branch({})
                yield from branch._walk_all(parts)
                self.variables = dict.fromkeys(branch.variables, "") | self.variables
            case "pipeline":
                yield from _with_listed_files(list(self._walk_all(parts)))
            case _:
                yield from self._walk_all(parts)

    def _walk_all(self, nodes: Sequence["SgNode"]) -> Iterator[Command]:
        for node in nodes:
            yield from self.walk(node)

    def _branch(self, variables: dict[str, str]) -> "_Shell":
        return _Shell(self.step, self.variables | variables, dict(self.functions))

    def _command(self, parts: Sequence["SgNode"]) -> Iterator[Command]:
        env: dict[str, str] = {}
        words: list[str] = []
        for part in parts:
            if part.kind() == "variable_assignment":
                env |= self._assignment(part)
            elif not part.kind().endswith("redirect"):
                words += self._words(part.text())
        if not words:
            return
        if words[0] in ("cd", "pushd", "popd"):
            target = words[1] if words[1:] and words[1] != "-" else self._value("OLDPWD")
            self.variables["OLDPWD"] = f"/{self.step.folder}"
            self.step = self.step.inside(target)
        elif words[0] in self.functions:
            call = self._branch({"@": " ".join(words[1:]), "1": "".join(words[1:2])})
            yield from call.walk(call.functions.pop(words[0]))
        elif words[0] == "test":
            yield from self._walk_all(parts)
        else:
            yield Command(tuple(words), self.step.with_env(env))

    def _assignment(self, node: "SgNode") -> dict[str, str]:
        name, _, value = node.text().partition("=")
        return {name: " ".join(self._words(value))}

    def _words(self, text: str) -> list[str]:
        try:
            return shlex.split(self._expand(text))
        except ValueError:
            return [steps.unknown(text)]

    def _expand(self, text: str) -> str:
        expanded, position, is_quoted = "", 0, False
        while match := _EXPANSION.search(text, position):
            expanded += text[position : match.start()]
            position = match.end()
            if is_quoted and match[0].startswith("'"):
                expanded, position = expanded + "'", match.start() + 1
            elif match[0][0] in "$`":
                value = self._substitute(match)
                # Unlike any other variable, "$@" gives separate words, or none.
                if text in ('"$@"', '"${@}"'):
                    return value
                expanded += re.sub(r"""(["\\])""" if is_quoted else r"""(["'\\])""", r"\\\1", value)
            else:
                is_quoted ^= match[0] == '"'
                expanded += match[0]
        return expanded + text[position:]

    def _substitute(self, match: re.Match[str]) -> str:
        if name := match["name"] or match["braced"]:
            value, operator = self._value(name), match["operator"] or ""
            if default := re.match(r":?[-=](.*)", operator):
                is_set = value and not steps.unknowns(value)
                return value if is_set else " ".join(self._words(default[1]))
            return steps.unknown(name) if operator else value
        match self._words(match["command"] or match["quoted"] or ""):
            case ["pwd"]:
                return self._value("PWD")
            case ["dirname", path]:
                return posixpath.dirname(path) or "."
            case ["git", "rev-parse", "--show-toplevel"]:
                return self._root
            case ["go", "list", *_]:
                return "./..."
            case ["nproc"]:
                return "1"
            case words:
                return " ".join(_listed_files(words)) or steps.unknown(" ".join(words[:2]))

    def _value(self, name: str) -> str:
        if name in _ROOT_VARIABLES:
            return self._root
        known = {"PWD": ".", **self.step.env, **self.variables}
        return known.get(name, "" if name.isdigit() else steps.unknown(name))

    @property
    def _root(self) -> str:
        return posixpath.relpath("/", f"/{self.step.folder}")


def _ignores_failure(node: "SgNode") -> bool:
    *_, operator, last = node.children()
    return operator.text() == "||" and not _FAILS_AGAIN.search(last.text())


def _listed_files(words: Sequence[str]) -> list[str]:
    """Return globs for the files that a `git ls-files` or a plain `find` would list."""
    match words:
        case ["git", "ls-files", *rest]:
            names = [word for word in rest if not word.startswith("-")]
            return [f"**/{name}" if name.startswith("*.") else name for name in names] or ["."]
        case ["find", folder, *rest] if "-name" in rest[:-1] and not {"-not", "!"} & set(rest):
            return [f"{folder}/**/{rest[at + 1]}" for at, w in enumerate(rest[:-1]) if w == "-name"]
        case ["git", "diff", *_]:
            return [steps.FILES]
    return []


def _with_listed_files(pipeline: list[Command]) -> Iterator[Command]:
    """Give an `xargs` the files that the start of its pipeline lists."""
    for command in pipeline:
        if command.words[0] == "xargs":
            listed = _listed_files(pipeline[0].words) or [steps.FILES]
            yield replace(command, words=(*command.words, *listed))
        else:
            yield command
