"""Reads GitHub's workflows, with the local actions and workflows that they use."""

import itertools
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from oracles.adopt import steps
from oracles.adopt.project_files import ProjectFiles, as_list
from oracles.adopt.readers import github_expressions as expressions
from oracles.adopt.readers.github_actions import script_of
from oracles.adopt.steps import Step
from oracles.core.tables import Table

_FILES = ".{github,gitea,forgejo}/workflows/*.{yml,yaml}"

_ON_CHANGES = {"push", "pull_request", "pull_request_target", "merge_group"}
_SECRET = re.compile(r"\bsecrets(?:\.|\[\W*)(\w+)")
_OTHER_SHELLS = ("python", "node", "pwsh", "powershell", "cmd")
_MAX_COMBINATIONS = 256
_MAX_DEPTH = 5

_Values = Mapping[str, str]
"""What expressions can name, such as `matrix.python`."""


def read(project: ProjectFiles) -> list[Step]:
    found: list[Step] = []
    for path in project.glob(_FILES):
        with project.reading(path):
            workflow = project.yaml(path)
            events = _events(workflow)
            refusal = "" if events & _ON_CHANGES else steps.NOT_ON_CHANGES
            # One that only others call is read where it is called.
            if workflow and not (refusal and "workflow_call" in events):
                found += _workflow(project, workflow, Step(path, refusal=refusal), {}, 0)
    return found


def _events(workflow: Table) -> set[str]:
    on = workflow.get("on")
    if not isinstance(on, dict):
        return set(as_list(on))
    push = on.get("push") or {}
    is_tags_only = "tags" in push and not {"branches", "branches-ignore"} & set(push)
    return set(on) - ({"push"} if is_tags_only else set())


def _workflow(
    project: ProjectFiles, workflow: Table, base: Step, values: _Values, depth: int
) -> Iterator[Step]:
    base = _scoped(base, workflow, values)
    for job_name, job in workflow["jobs"].items():
        for combination in _matrix(job):
            known = {**values, **combination}
            runner = expressions.fill(str(job.get("runs-on", "")), known).lower()
            system = next((name for name in ("Windows", "macOS") if name.lower() in runner), None)
            known["runner.os"] = system or "Linux"
            known["defaults.shell"] = {**_defaults(workflow), **_defaults(job)}.get("shell", "")
            step = _scoped(base, job, known).in_job(job_name, str(job))
            step = replace(step, services=tuple(job.get("services") or ()))
            if "environment" in job:
                step = step.refused(steps.DEPLOYS)
            if expressions.is_false(job.get("if", ""), known):
                step = step.refused(steps.NOT_ON_CHANGES)
            if "uses" in job:
                yield from _called_workflow(project, job, step, known, depth)
            else:
                yield from _steps(project, job.get("steps") or [], step, known, depth)


def _scoped(step: Step, table: Table, values: _Values) -> Step:
    """Apply what a workflow, a job or a step says about its folder, variables and failure."""
    values = _with_env(values, step)
    env = table["env"] if isinstance(table.get("env"), dict) else {}
    step = step.with_env({name: expressions.fill(env[name], values) for name in env})
    if steps.any_secret_matters(_SECRET.findall(str(env))):
        step = replace(step, code_refusal=steps.NEEDS_SECRET)
    if folder := table.get("working-directory") or _defaults(table).get("working-directory"):
        step = step.inside("/" + expressions.fill(folder, _with_env(values, step)))
    if expressions.fill(table.get("continue-on-error", ""), values) == "true":
        step = step.refused(steps.MAY_FAIL)
    return step


def _defaults(table: Table) -> Table:
    return (table.get("defaults") or {}).get("run") or {}


def _with_env(values: _Values, step: Step) -> _Values:
    return {**values, **{f"env.{name}": value for name, value in step.env.items()}}


def _matrix(job: Table) -> list[dict[str, str]]:
    matrix = (job.get("strategy") or {}).get("matrix")
    if not isinstance(matrix, dict):
        return [{}]
    axes = {name: values for name, values in matrix.items() if isinstance(values, list)}
    included, excluded = axes.pop("include", []), axes.pop("exclude", [])
    product = itertools.islice(itertools.product(*axes.values()), _MAX_COMBINATIONS)
    rows = [dict(zip(axes, row, strict=True)) for row in product if row]
    rows = [row for row in rows if not any(row | gone == row for gone in excluded)]
    added = []
    for extra in included:
        fitting = [row for row in rows if all(row[k] == extra[k] for k in axes if k in extra)]
        for row in fitting:
            row.update(extra)
        if not fitting:
            added.append(extra)
    return [{"matrix": "", **_flat("matrix", row)} for row in rows + added] or [{}]


def _flat(name: str, value: Any) -> dict[str, str]:
    if not isinstance(value, dict):
        return {name: str(value)}
    return {k: v for key, inner in value.items() for k, v in _flat(f"{name}.{key}", inner).items()}


def _steps(
    project: ProjectFiles, entries: list[Table], base: Step, values: _Values, depth: int
) -> Iterator[Step]:
    checkout = ""
    for entry in entries:
        if f"steps.{entry.get('id')}.outcome" in str(entries):
            # A later step fails in its place.
            entry = {**entry, "continue-on-error": "false"}
        step = _scoped(base, entry, values)
        known = _with_env(values, step)
        step = _from_checkout(step, checkout)
        if expressions.is_false(entry.get("if", ""), known):
            continue
        if steps.any_secret_matters(_SECRET.findall(str(entry))):
            step = step.refused(steps.NEEDS_SECRET)
        action = entry.get("uses", "")
        if action.startswith("./"):
            path = project.first(Step("").path(action), "action.yml", "action.yaml")
            if path and depth < _MAX_DEPTH:
                with project.reading(path):
                    local = project.yaml(path)
                    inputs = {**values, **_inputs(local, entry, known)}
                    inner = local.get("runs", {}).get("steps", [])
                    yield from _steps(project, inner, step.inside("/"), inputs, depth + 1)
        elif action:
            given = {k: expressions.fill(v, known) for k, v in (entry.get("with") or {}).items()}
            if action.startswith("actions/checkout@") and "repository" not in given:
                checkout = Step("").path(given.get("path", ""))
            folder = given.get("working-directory") or given.get("workdir") or ""
            step = _from_checkout(step.inside(f"/{folder}"), checkout)
            yield step.running(script_of(action, given))
        elif not entry.get("shell", values["defaults.shell"]).startswith(_OTHER_SHELLS):
            yield step.running(expressions.fill(entry.get("run", ""), known))


def _from_checkout(step: Step, checkout: str) -> Step:
    """Make the folder relative to the project, which a job may put below its workspace."""
    is_inside = checkout and f"{step.folder}/".startswith(f"{checkout}/")
    return step.inside(f"/{step.folder.removeprefix(checkout)}") if is_inside else step


def _called_workflow(
    project: ProjectFiles, job: Table, step: Step, values: _Values, depth: int
) -> Iterator[Step]:
    if not job["uses"].startswith("./"):
        name = job["uses"].partition("@")[0]
        opaque = replace(step, script=name, is_opaque=True)
        yield opaque.refused(steps.ELSEWHERE)
    elif depth < _MAX_DEPTH:
        path = Step("").path(job["uses"])
        with project.reading(path):
            called = project.yaml(path)
            on = called["on"] if isinstance(called["on"], dict) else {}
            inputs = _inputs(on.get("workflow_call") or {}, job, values)
            fresh = Step(path, refusal=step.refusal).in_job(job["uses"])
            yield from _workflow(project, called, fresh, inputs, depth + 1)


def _inputs(callee: Table, caller: Table, values: _Values) -> dict[str, str]:
    declared = callee.get("inputs") or {}
    given = {name: (spec or {}).get("default", "") for name, spec in declared.items()}
    given |= caller.get("with") or {}
    return {f"inputs.{name}": expressions.fill(value, values) for name, value in given.items()}
