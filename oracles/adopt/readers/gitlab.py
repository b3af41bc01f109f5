"""Reads GitLab's pipeline, with its local includes, `extends` and `!reference`."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from typing import Any

from oracles.adopt import steps
from oracles.adopt.project_files import ProjectFiles, as_list
from oracles.adopt.steps import Step
from oracles.core.tables import Table

_FILES = ".gitlab-ci.{yml,yaml}"

_VARIABLE = re.compile(r"\$\{?([A-Za-z_]\w*)\}?")
_SECRET_NAME = re.compile(r"TOKEN|SECRET|PASS|KEY|CREDENTIAL", re.IGNORECASE)
_DEPLOY_STAGE = re.compile(r"deploy|release|publish", re.IGNORECASE)
_RARE_RULE = re.compile(
    r"""\$CI_COMMIT_TAG( *(=~|!= *null).*)?|\$CI_PIPELINE_SOURCE *== *["'](schedule|web)["']"""
)
_MAX_COMBINATIONS = 64


def read(project: ProjectFiles) -> list[Step]:
    found: list[Step] = []
    for path in project.glob(_FILES):
        with project.reading(path):
            pipeline = _with_includes(project, path, found, set())
            for name, job in pipeline.items():
                if isinstance(job, dict) and not name.startswith("."):
                    step = Step(path).in_job(name, str(job))
                    found += _job(_extended(job, pipeline), pipeline, step)
    return found


def _with_includes(project: ProjectFiles, path: str, found: list[Step], seen: set[str]) -> Table:
    """Merge a file over those that it includes. Add a step to `found` for each remote one."""
    seen.add(path)
    document, layers = project.yaml(path), []
    for entry in as_list(document.get("include")):
        local = entry.get("local") if isinstance(entry, dict) else entry
        if local and "://" not in local:
            paths = project.glob(local.lstrip("/").replace("**.", "**/*."))
            layers += [_with_includes(project, p, found, seen) for p in paths if p not in seen]
        else:
            name = local or next(iter(entry.values()))
            found.append(Step(path, f"include: {name}", refusal=steps.ELSEWHERE, is_opaque=True))
    return reduce(_merge, [*layers, document])


def _merge(lower: Table, upper: Table) -> Table:
    merged = dict(lower)
    for key, value in upper.items():
        is_nested = isinstance(value, dict) and isinstance(lower.get(key), dict)
        merged[key] = _merge(lower[key], value) if is_nested else value
    return merged


def _extended(job: Table, pipeline: Table) -> Table:
    bases = [_extended(pipeline.get(name, {}), pipeline) for name in as_list(job.get("extends"))]
    return reduce(_merge, [*bases, job])


def _resolved(value: Any, pipeline: Table) -> list[Any]:
    """Flatten a list, and replace each `!reference` with what it names."""
    items = []
    for item in as_list(value):
        if isinstance(item, tuple):
            target: Any = _extended(pipeline.get(item[0], {}), pipeline)
            for key in item[1:]:
                target = (target or {}).get(key)
            items += _resolved(target, pipeline)
        else:
            items.append(item)
    return items


def _job(job: Table, pipeline: Table, step: Step) -> Iterator[Step]:
    if "script" not in job:
        return
    shared = {key: pipeline.get(key) for key in ("before_script", "services")}
    job = {**shared, **pipeline.get("default", {}), **job}
    lines = _resolved([job["before_script"], job["script"]], pipeline)
    images = [s["name"] if isinstance(s, dict) else s for s in _resolved(job["services"], pipeline)]
    step = replace(step, script="\n".join(map(str, lines)), services=tuple(images))
    step = step.refused(_refusal(job, pipeline))
    for combination in _matrix(job):
        for table in (pipeline.get("variables"), job.get("variables"), combination):
            step = _with_variables(step, table if isinstance(table, dict) else {})
        yield step


def _refusal(job: Table, pipeline: Table) -> str:
    if "environment" in job or "release" in job or _DEPLOY_STAGE.search(job.get("stage", "")):
        return steps.DEPLOYS
    if "secrets" in job or "id_tokens" in job:
        return steps.NEEDS_SECRET
    if job.get("allow_failure") == "true":
        return steps.MAY_FAIL
    only = as_list(job.get("only"))
    rules = _resolved(job.get("rules"), pipeline) or [{}]
    is_rare = only and all(name in ("tags", "schedules", "web") for name in only)
    if is_rare or not any(_is_ordinary({"when": job.get("when"), **rule}) for rule in rules):
        return steps.NOT_ON_CHANGES
    return ""


def _is_ordinary(rule: Table) -> bool:
    return rule["when"] not in ("never", "manual") and not _RARE_RULE.fullmatch(rule.get("if", ""))


def _matrix(job: Table) -> list[Table]:
    parallel = job.get("parallel")
    rows: list[Table] = []
    for axes in parallel.get("matrix", []) if isinstance(parallel, dict) else []:
        product = itertools.product(*map(as_list, axes.values()))
        limited = itertools.islice(product, _MAX_COMBINATIONS)
        rows += [dict(zip(axes, row, strict=True)) for row in limited]
    return rows or [{}]


def _with_variables(step: Step, variables: Table) -> Step:
    for name, value in variables.items():
        text = str(value.get("value", "") if isinstance(value, dict) else value)
        known = {"CI_PROJECT_DIR": ".", **step.env}
        # What the file does not define comes from the project's settings, where secrets are kept.
        outside = [used for used in _VARIABLE.findall(text) if used not in known]
        if steps.any_secret_matters(u for u in outside if _SECRET_NAME.search(f"{name} {u}")):
            step = replace(step, code_refusal=steps.NEEDS_SECRET)
        for match in _VARIABLE.finditer(text):
            text = text.replace(match[0], known.get(match[1], steps.unknown(match[1])), 1)
        step = step.with_env({name: text})
    return step
