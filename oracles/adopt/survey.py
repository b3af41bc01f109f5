"""Gathers every command with which a project checks itself, and classifies each."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from oracles.adopt import shell, steps
from oracles.adopt.adoption import TESTS
from oracles.adopt.classify import SETS_UP, UNKNOWN, Classified, Left, classify
from oracles.adopt.follow import follow
from oracles.adopt.project_files import ProjectFiles
from oracles.adopt.readers import git_hooks, github, gitlab
from oracles.adopt.steps import Command, Step
from oracles.adopt.tasks import justfile, makefile, package_scripts

_USUAL_TASK = re.compile(
    r"(lint|check|checks|tests?|type-?check|types|tsc|mypy|vet|prettier|eslint|format[:_-]check"
    r"|fmt[:_-]check|check[:_-]\w+|lint[:_-](?!fix)\w+|test[:_-](unit|types))"
)


@dataclass(frozen=True)
class Survey:
    found: list[Classified]
    project: ProjectFiles

    @property
    def left(self) -> list[Left]:
        return [item for item in self.found if isinstance(item, Left)]


def take(root: Path) -> Survey:
    """Read the pipelines, then the git hooks, then the usual tasks if the pipelines say little."""
    project = ProjectFiles(root)
    pipeline = [*github.read(project), *gitlab.read(project)]
    found = _classify_all(pipeline, project)
    counted = [item for item in found if item.command.step.refusal != steps.NOT_ON_CHANGES]
    says_little = not _has_check(counted) or any(step.is_opaque for step in pipeline)
    # A git hook stops a commit, whatever CI makes of the same check.
    binding = [item for item in counted if not isinstance(item, Left) or item.kind == TESTS]
    in_hooks = _not_yet_named(_classify_all(git_hooks.read(project), project), binding)
    found, counted = found + in_hooks, counted + in_hooks
    for step in _usual_tasks(project) if says_little else ():
        checks = [item for item in _classify_all([step], project) if item.kind]
        tasks = _not_yet_named(checks, counted)
        found, counted = found + tasks, counted + tasks
    return Survey(found, project)


def _has_check(found: list[Classified]) -> bool:
    return any(item.kind for item in found)


def _not_yet_named(later: list[Classified], earlier: list[Classified]) -> list[Classified]:
    """Drop the checks that an earlier source names in that folder, and tests if it refused any."""
    places = {(item.kind, item.command.step.folder) for item in earlier if item.kind}
    refused = {item.kind for item in earlier if isinstance(item, Left)} & {TESTS}
    return [
        item
        for item in later
        if item.kind not in refused and (item.kind, item.command.step.folder) not in places
    ]


def _classify_all(given: Sequence[Step], project: ProjectFiles) -> list[Classified]:
    found: list[Classified] = []
    seen: set[str] = set()
    for step in given:
        if step.is_opaque:
            found.append(Left(Command(tuple(step.script.split()), step), step.refusal))
        elif repr(step) not in seen:
            seen.add(repr(step))
            for command in shell.commands(step):
                found += _classify_one(command, project)
    return found


def _classify_one(command: Command, project: ProjectFiles) -> list[Classified]:
    inner = [classify(last, project) for last in follow(command, project)]
    if _has_check(inner):
        return inner
    # Nothing in it is a check, so name it as the pipeline does.
    outer = classify(command, project)
    is_set_up = all(isinstance(item, Left) and item.reason == SETS_UP for item in inner)
    if isinstance(outer, Left) and not (outer.reason == UNKNOWN and is_set_up):
        return [outer, *inner] if is_set_up and outer.reason == SETS_UP else [outer]
    return [Left(command, SETS_UP if is_set_up else UNKNOWN)]


def _usual_tasks(project: ProjectFiles) -> Iterator[Step]:
    manifests = ["package.json"] if project.is_file("package.json") else []
    for path in manifests or project.glob("*/package.json"):
        step = Step(path).inside(path.rpartition("/")[0])
        with project.reading(path):
            for name in filter(_USUAL_TASK.fullmatch, package_scripts.scripts(step, project)):
                yield step.running_words(["npm", "run", name])
    for program, names in (("make", makefile.MAKEFILES), ("just", justfile.JUSTFILES)):
        if file := project.first("", *names):
            targets = re.findall(r"(?m)^([\w-]+)[^:=\n]*:(?!=)", project.text(file))
            goals = filter(_USUAL_TASK.fullmatch, targets)
            yield Step(file, "\n".join(f"{program} {goal}" for goal in goals))
    if file := project.first("", "tox.ini", "tox.toml", "pyproject.toml", "setup.cfg"):
        yield Step(file, "tox")
    if project.is_file("noxfile.py"):
        yield Step("noxfile.py", "nox")
