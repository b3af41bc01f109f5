"""Follows `tox` into the commands of its environments."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from oracles.adopt import steps
from oracles.adopt.project_files import ProjectFiles, as_list
from oracles.adopt.steps import Command, Step
from oracles.checks import argv
from oracles.core import ini
from oracles.core.tables import Table

_SUBSTITUTION = re.compile(r"(?<!\\)\{([^{}]*)\}")
_CONDITION = re.compile(r"([\w{}.!,-]+):\s+(.*)")
_ROOTS = ("toxinidir", "tox_root", "toxroot")
_PYTHONS = ("envpython", "env_python", "basepython")
_MAX_EXPANSIONS = 10

_Sections = dict[str, dict[str, str]]
"""A config as tox.ini has it. Its TOML form is converted."""


def tox(command: Command, project: ProjectFiles) -> list[Step] | None:
    step, args = command.step, list(command.words[1:])
    extra = args[args.index("--") + 1 :] if "--" in args else []
    sections = _sections(step, project)
    if not sections or "--notest" in args:
        return [] if sections else None
    core = sections.get("tox", {})
    listed = _names(core.get("envlist") or core.get("env_list", ""))
    chosen = _names(",".join(argv.values(args, "-e --env")) or step.env.get("TOXENV", ""))
    factors = {*argv.values(args, "-f")}
    labels = dict(re.findall(r"(\S+)\s*=\s*(.*)", core.get("labels", "")))
    for label in argv.values(args, "-m"):
        chosen += _names(labels.get(label, ""))
    chosen += [name for name in listed if factors & set(name.split("-"))]
    found: list[Step] = []
    for name in chosen or listed or ["py"]:
        found += _Environment(sections, name, extra).steps(step)
    return found


def _names(text: str) -> list[str]:
    import bracex

    entries = re.findall(r"(?:\{[^}]*\}|[^,\s{])+", re.sub("#.*", "", text))
    spread = (name for entry in entries for name in bracex.expand("".join(entry.split())))
    return [re.sub("[{}]", "", name) for name in spread]


@dataclass(frozen=True)
class _Environment:
    sections: _Sections
    name: str
    extra: Sequence[str]

    def steps(self, base: Step) -> Iterator[Step]:
        pairs = (line.partition("=") for line in self._lines("setenv", "set_env"))
        env = {name.strip(): value.strip() for name, is_set, value in pairs if is_set}
        step = base.with_env(env).requiring(self._lines("deps"))
        for folder in self._lines("changedir", "change_dir"):
            step = step.inside(folder) if not steps.unknowns(folder) else step
        if "true" in map(str.lower, self._lines("ignore_outcome")):
            step = step.refused(steps.MAY_FAIL)
        root = posixpath.relpath(f"/{base.folder}", f"/{step.folder}")
        for line in self._lines("commands", root=root):
            script = line.lstrip("- ")
            yield step.running(script).refused("" if script == line else steps.MAY_FAIL)

    def _lines(self, *keys: str, root: str = ".") -> list[str]:
        own = [
            table
            for title, table in self.sections.items()
            if title.startswith("testenv:") and self.name in _names(title.partition(":")[2])
        ]
        tables = [*own, self.sections.get("testenv", {})]
        text = next((table[key] for table in tables for key in keys if key in table), "")
        for _ in range(_MAX_EXPANSIONS):
            text = "\n".join(filter(None, map(self._if_chosen, _joined_lines(text))))
            text = _SUBSTITUTION.sub(lambda match: self._substitute(match[1], root), text)
        return text.splitlines()

    def _if_chosen(self, line: str) -> str:
        conditional = _CONDITION.fullmatch(line)
        if conditional is None:
            return line
        factors = self.name.split("-")
        for choice in _names(conditional[1]):
            if all((f.lstrip("!") in factors) != f.startswith("!") for f in choice.split("-")):
                return conditional[2]
        return ""

    def _substitute(self, key: str, root: str) -> str:
        kind, _, rest = key.partition(":")
        if reference := re.fullmatch(r"\[(.+)\](.+)", key):
            return self.sections.get(reference[1], {}).get(reference[2], "")
        if kind == "posargs":
            return shlex.join(self.extra) or rest
        if kind == "env":
            return rest.partition(":")[2]
        known = {**dict.fromkeys(_ROOTS, root), **dict.fromkeys(_PYTHONS, "python"), "/": "/"}
        return "" if kind == "tty" else known.get(key, steps.unknown(key))


def _joined_lines(text: str) -> list[str]:
    return [line.strip() for line in re.sub(r"\\\n\s*", " ", text).replace("[]", "").splitlines()]


def _sections(step: Step, project: ProjectFiles) -> _Sections:
    if project.is_file(step.path("tox.ini")):
        return _from_ini(step.path("tox.ini"), project.text(step.path("tox.ini")), project)
    if "[tox:tox]" in (text := project.text(step.path("setup.cfg"))):
        return _from_ini(step.path("setup.cfg"), text.replace("[tox:tox]", "[tox]"), project)
    path = step.path("pyproject.toml")
    table = project.toml(path).get("tool", {}).get("tox") or project.toml(step.path("tox.toml"))
    if "legacy_tox_ini" in table:
        return _from_ini(path, table["legacy_tox_ini"], project)
    tables = {f"testenv:{name}": keys for name, keys in table.get("env", {}).items()}
    tables |= {"testenv": table.get("env_run_base", {}), "tox": table} if table else {}
    return {title: {k: _as_ini(v) for k, v in keys.items()} for title, keys in tables.items()}


def _from_ini(path: str, text: str, project: ProjectFiles) -> _Sections:
    sections = ini.sections(text, inline_comments="#")
    if sections is None:
        project.unread[path] = "it is not a valid INI file"
    return sections or {}


def _as_ini(value: Any) -> str:
    if isinstance(value, dict):
        return "\n".join(f"{name}={text}" for name, text in value.items() if isinstance(text, str))
    if isinstance(value, list):
        return "\n".join(map(_line, value))
    return str(value)


def _line(value: Any) -> str:
    if isinstance(value, dict):
        return _as_ini(value.get("default", "")) if "replace" in value else _as_ini(value)
    return " ".join(map(_word, value)) if isinstance(value, list) else str(value)


def _word(value: str | Table) -> str:
    if isinstance(value, str):
        return value if "{" in value else shlex.quote(value)
    default = " ".join(map(_word, as_list(value.get("default"))))
    return f"{{posargs:{default}}}" if value.get("replace") == "posargs" else default
