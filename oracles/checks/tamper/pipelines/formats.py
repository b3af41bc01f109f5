"""Reads the commands of pipelines, git hooks, Makefiles and the scripts of package.json."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

from oracles.checks.tamper.configs.readers import from_json, from_yaml, yaml_documents
from oracles.checks.tamper.pipelines.scripts import Command, commands
from oracles.core.tables import Table, items, table, words

HOOK_NAMES = ("pre-commit", "commit-msg", "pre-merge-commit", "pre-push")
"""The git hooks that can refuse something."""

_HOOK = re.compile(rf"(?:^|/)(?:\.husky|[^/]*hooks)/(?:{'|'.join(HOOK_NAMES)})(?:\.sh)?$")
_TRUE = re.compile(r"(?:\$\{\{ *)?(?:true|yes|.*\|\| *true)(?: *\}\})?", re.IGNORECASE)
_FALSE = re.compile(r"(?:\$\{\{ *)?(?:false|0|false *&&.*|.*&& *false)(?: *\}\})?", re.IGNORECASE)
_BY_HAND = {"workflow_dispatch"}
_MAX_PARENTS = 8
_MAX_DEPTH = 4
"""YAML's aliases can make a small file vast."""


def is_hook(path: str) -> bool:
    return _HOOK.search(path) is not None


def _is_on(settings: Table, key: str) -> bool:
    return _TRUE.fullmatch(str(settings.get(key))) is not None


def _github(text: str) -> Iterator[Command]:
    workflow = from_yaml(text)
    triggers = set(table(workflow, "on") or words(workflow, "on"))
    by_hand = "the workflow only starts by hand" if triggers and triggers <= _BY_HAND else ""
    for name, job in (table(workflow, "jobs") or {"": workflow.get("runs")}).items():
        # A job that calls another workflow is a step of its own.
        for step in map(table, items(table(job).get("steps", job))):
            excuse = by_hand or _github_excuse(table(job)) or _github_excuse(step)
            yield from commands(str(step.get("run", "")), name, excuse)
            if action := str(step.get("uses", "")).partition("@")[0]:
                parts = re.sub(r"[-/]action$|\.ya?ml$", "", action)
                yield Command((parts,), name, excuse)


def _github_excuse(settings: Table) -> str:
    if _is_on(settings, "continue-on-error"):
        return "`continue-on-error` is set"
    return "its `if` is never true" if _FALSE.fullmatch(str(settings.get("if"))) else ""


def _gitlab(text: str) -> Iterator[Command]:
    pipeline = next(reversed(yaml_documents(text)), {})
    for name, own in pipeline.items():
        job = _with_parents(table(own), pipeline)
        if not name.startswith("."):
            for line in _flattened([job.get("before_script"), job.get("script")]):
                yield from commands(line, name, _gitlab_excuse(job))


def _with_parents(job: Table, pipeline: Table, depth: int = 0) -> Table:
    parents = list(map(pipeline.get, words(job, "extends")))
    inherited: Table = {}
    for parent in parents[:_MAX_PARENTS] if depth < _MAX_DEPTH else ():
        inherited |= _with_parents(table(parent), pipeline, depth + 1)
    return inherited | job


def _flattened(value: object, depth: int = 0) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | tuple) and depth < _MAX_DEPTH:
        for item in value:
            yield from _flattened(item, depth + 1)


def _gitlab_excuse(job: Table) -> str:
    """Return why a job cannot fail the pipeline, whichever of its rules applies."""
    excuses = []
    for rule in [job | table(rule) for rule in items(job.get("rules"))] or [job]:
        if _is_on(rule, "allow_failure") or table(rule, "allow_failure"):
            excuses.append("`allow_failure` is set")
        elif rule.get("when") in ("manual", "never"):
            excuses.append(f"it has `when: {rule['when']}`")
        else:
            return ""
    return excuses[-1]


def _lefthook(text: str) -> Iterator[Command]:
    for name, hook in from_yaml(text).items():
        yield from _lefthook_jobs(table(hook), name, "")


def _lefthook_jobs(job: Table, hook: str, excuse: str, depth: int = 0) -> Iterator[Command]:
    excuse = excuse or ("`skip` is set" if _is_on(job, "skip") else "")
    yield from commands(str(job.get("run", "")), hook, excuse, stops=False)
    inner = [*table(job, "commands").values(), *items(job.get("jobs")), *items(job.get("group"))]
    for child in inner if depth < _MAX_DEPTH else ():
        yield from _lefthook_jobs(table(child), hook, excuse, depth + 1)


def _package(text: str) -> Iterator[Command]:
    for name, script in table(from_json(text), "scripts").items():
        if Command((name,)).checker:
            yield from commands(str(script), name, stops=False)


def _makefile(text: str) -> Iterator[Command]:
    target = ""
    for line in text.replace("\\\n", " ").split("\n"):
        if rule := re.match(r"([\w./-]+) *:(?!=)", line):
            target = rule[1]
        elif (recipe := re.match(r"\t([-@+ ]*)(.*)", line)) and Command((target,)).checker:
            excuse = "`-` comes before it" if "-" in recipe[1] else ""
            script = re.sub(r"\$\((\w+)\)", lambda name: name[1].lower(), recipe[2])
            yield from commands(script, target, excuse, stops=False)


def _hook(text: str) -> list[Command]:
    return commands(text, stops=re.match(r"#!.* -\w*e", text) is not None)


_Reader = Callable[[str], Iterable[Command]]
_READERS: dict[str, _Reader] = {
    r"\.(?:github|gitea|forgejo)/(?:workflows/[^/]+|actions/.*action)\.ya?ml": _github,
    r"[^/]*\.gitlab-ci\.ya?ml|\.gitlab/ci/.*\.ya?ml": _gitlab,
    r"\.?lefthook(?:-local)?\.ya?ml": _lefthook,
    r"package\.json": _package,
    r"(?:GNUm|[Mm])akefile": _makefile,
}


@lru_cache(maxsize=256)
def reader_of(path: str) -> _Reader | None:
    if is_hook(path):
        # husky runs its hooks with `sh -e`.
        return commands if ".husky/" in path else _hook
    found = (read for name, read in _READERS.items() if re.search(rf"(?:^|/)(?:{name})$", path))
    return next(found, None)
