"""Lists the programs that a shell script would run, with their arguments and folders.

It assumes that every step runs, and that each succeeds.
"""

from __future__ import annotations

import glob
import os
import re
import shlex
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from oracles.checks.launchers import SHELLS
from oracles.checks.syntax_tree import syntax_tree
from oracles.git import repo
from oracles.system import dirs

if TYPE_CHECKING:
    from ast_grep_py import SgNode

UNKNOWN = "\ue000"
"""Stands for the part of a word that only running the script would tell."""

_WRAPPERS = {
    *("builtin", "caffeinate", "chronic", "command", "direnv", "doas", "dotenv", "env", "exec"),
    *("flock", "ionice", "mise", "nice", "nohup", "npx", "op", "pdm", "pipenv", "pixi", "poetry"),
    *("retry", "setsid", "ssh-agent", "stdbuf", "sudo", "time", "timeout", "uv", "xargs"),
}
"""These run the command that follows their own arguments."""
_SUBSHELLS = {"subshell", "command_substitution", "process_substitution"}
_EXPANSIONS = {"simple_expansion", "expansion", "command_substitution", "process_substitution"}
_REDIRECTIONS = {"file_redirect", "heredoc_redirect", "herestring_redirect"}
_TO_FILE = re.compile(r"[1&]?>(>?)(?![&>])")
QUOTING = re.compile(r"""["'\\]""")
_MAX_ROUNDS = 20


@dataclass(frozen=True)
class Step:
    words: tuple[str, ...]
    """The program's name without its folder, and its arguments."""
    folder: Path
    output: Path | None = None
    """The file that it is redirected to."""
    appends: bool = False
    input: str = ""
    """Its here-document."""
    settings: tuple[str, ...] = ()
    """Each `NAME=value` that the script puts in its environment, and git's `-c` options."""


def read(text: str, folder: Path, env: Mapping[str, str], wanted: Collection[str]) -> list[Step]:
    """List the steps in order. `wanted` names the programs to look for behind `sudo` and others."""
    return list(_Shell(folder, dict(env), wanted).run(text))


def parse(text: str) -> SgNode:
    return syntax_tree(text.replace("\0", "") + "\n", "bash")


@dataclass
class _Shell:
    folder: Path
    variables: dict[str, str]
    wanted: Collection[str]
    visited: tuple[Path, ...] = ()
    exported: tuple[str, ...] = ()

    def run(self, text: str) -> Iterator[Step]:
        return self._walk(parse(text), ())

    def _fork(self) -> _Shell:
        return replace(self, variables=dict(self.variables))

    def _walk(self, node: SgNode, redirections: Sequence[SgNode]) -> Iterator[Step]:
        kind = node.kind()
        shell = self._fork() if kind in _SUBSHELLS else self
        children = [child for child in node.children() if child.is_named()]
        own = [child for child in children if child.kind() in _REDIRECTIONS]
        if kind == "for_statement":
            yield from self._loop(node)
            return
        for child in children:
            # The grammar hangs the redirections of a list's last command on the whole list.
            if kind == "redirected_statement" and child is children[0]:
                yield from shell._walk(child, own)
            elif kind in ("list", "pipeline") and child is children[-1]:
                yield from shell._walk(child, redirections)
            else:
                yield from shell._walk(child, ())
        if kind == "variable_assignment" and (name := node.field("name")):
            value = node.field("value")
            self.variables[name.text()] = " ".join(self._words(value)) if value else ""
        elif kind == "declaration_command" and node.text().startswith("export"):
            self.exported += self._assignments(children)
        elif kind == "command" and (name := node.field("name")):
            parts = [name, *node.field_children("argument")]
            words = [word for part in parts for word in self._words(part)]
            unwrapped = self._unwrapped(words)
            by_wrapper = (word for word in words if "=" in word and word not in unwrapped)
            settings = (*self.exported, *self._assignments(children), *by_wrapper)
            step = Step(unwrapped, self.folder, settings=settings)
            yield from self._execute(self._redirected(step, [*own, *redirections]))

    def _assignments(self, nodes: Sequence[SgNode]) -> tuple[str, ...]:
        names = (node.field("name") for node in nodes if node.kind() == "variable_assignment")
        return tuple(f"{n.text()}={self.variables.get(n.text(), '')}" for n in names if n)

    def _loop(self, node: SgNode) -> Iterator[Step]:
        name, body = node.field("variable"), node.field("body")
        values = [word for item in node.field_children("value") for word in self._words(item)]
        if name and body:
            for value in values if 0 < len(values) <= _MAX_ROUNDS else [UNKNOWN]:
                self.variables[name.text()] = value
                yield from self._walk(body, ())

    def _execute(self, step: Step) -> Iterator[Step]:
        program, *args = step.words or ("",)
        operands = [word for word in args if word == "-" or not word.startswith("-")]
        if program in ("cd", "pushd", "popd"):
            self._change_folder("-" if program == "popd" else next(iter(operands), "~"))
        elif program == "eval":
            yield from self.run(" ".join(args))
        elif program in SHELLS:
            flags = [at for at, word in enumerate(args) if re.fullmatch(r"-[a-z]*c[a-z]*", word)]
            script = "".join(args[flags[0] + 1 : flags[0] + 2]) if flags else step.input
            yield from replace(self._fork(), exported=step.settings).run(script)
        else:
            yield step

    def _change_folder(self, target: str) -> None:
        if target != "-":
            self.visited += (self.folder,)
            self.folder = enter(self.folder, target, self.variables)
        elif self.visited:
            self.folder, self.visited = self.visited[-1], self.visited[:-1]
        self.variables["PWD"] = str(self.folder)

    def _unwrapped(self, words: list[str]) -> tuple[str, ...]:
        names = [os.path.basename(word) for word in words]
        if names and names[0] in _WRAPPERS:
            for index, name in enumerate(names):
                if (name in self.wanted or name in SHELLS) and words[index - 1] != "-u":
                    added = [UNKNOWN] if "xargs" in names[:index] else []
                    return (name, *words[index + 1 :], *added)
        return (*names[:1], *words[1:])

    def _redirected(self, step: Step, redirections: Sequence[SgNode]) -> Step:
        for node in redirections:
            target = node.field("destination")
            if target and (operator := _TO_FILE.match(node.text())):
                file = dirs.expand("".join(self._words(target)), self.variables, self.folder)
                step = replace(step, output=file, appends=bool(operator[1]))
            elif node.kind() == "heredoc_redirect":
                parts = node.children()
                body = "".join(part.text() for part in parts if part.kind() == "heredoc_body")
                inner = [part for part in parts if part.kind() == "file_redirect"]
                step = self._redirected(replace(step, input=body), inner)
        return step

    def _words(self, node: SgNode) -> list[str]:
        text = self._expanded(node).replace("\\\n", "")
        try:
            words = shlex.split(text)
        except ValueError:
            return [UNKNOWN]
        if QUOTING.search(text):
            return words
        patterns = [pattern for word in words for pattern in _without_braces(word)]
        return [path for pattern in patterns for path in self._matches(pattern)]

    def _matches(self, pattern: str) -> list[str]:
        if pattern == "~" or pattern.startswith("~/"):
            pattern = str(dirs.expand(pattern, self.variables, self.folder))
        found = glob.glob(pattern, root_dir=self.folder) if re.search(r"[*?[]", pattern) else []
        return sorted(found) or [pattern]

    def _expanded(self, node: SgNode) -> str:
        if node.kind() in _EXPANSIONS:
            value = self.variables.get(node.text().strip("${}"), UNKNOWN)
            return UNKNOWN if QUOTING.search(value) else value
        text = node.text()
        for child in node.children():
            text = text.replace(child.text(), self._expanded(child), 1)
        return text


def enter(folder: Path, target: str, env: Mapping[str, str]) -> Path:
    """Resolve a change of folder. One that a command computes is nearly always the root."""
    if UNKNOWN in target:
        below = target.rpartition(UNKNOWN)[2].lstrip("/")
        return (repo.work_tree(folder) or folder) / below
    return Path(os.path.realpath(dirs.expand(target, env, folder)))


def _without_braces(word: str) -> list[str]:
    """Expand `{a,b}`."""
    import bracex

    try:
        return bracex.expand(word) or [word]
    except bracex.ExpansionLimitException:
        return [UNKNOWN]
