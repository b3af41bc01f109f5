"""Reads what husky, lefthook and pre-commit run before a commit or a push."""

import re
import shlex
from collections.abc import Iterator

from oracles.adopt import steps
from oracles.adopt.project_files import ProjectFiles, as_list
from oracles.adopt.steps import Step
from oracles.checks import pre_commit_config
from oracles.core.tables import Table

_HOOKS = ("pre-commit", "pre-push")
_HUSKY = ".husky/{pre-commit,pre-push}"
_LEFTHOOK = "{.,,.config/}lefthook.{yml,yaml,toml,json}"

_FILE_LIST = re.compile(r"\{(staged_files|push_files|all_files|files)\}")


def read(project: ProjectFiles) -> list[Step]:
    found = [Step(path, project.text(path)) for path in project.glob(_HUSKY)]
    for path in project.glob(_LEFTHOOK):
        with project.reading(path):
            config = project.table(path)
            for hook in _HOOKS:
                found += _lefthook_jobs(config.get(hook) or {}, Step(path))
    with project.reading("package.json"):
        package = project.json("package.json")
        hooks = {**package.get("husky", {}).get("hooks", {}), **package.get("simple-git-hooks", {})}
        scripts = as_list([hooks.get(hook) or "" for hook in _HOOKS])
        found += [Step("package.json", str(script)) for script in scripts]
    file = project.first("", *pre_commit_config.FILES)
    if file and project.table(file).get("repos"):
        found.append(Step(file, "pre-commit run"))
    return found


def _lefthook_jobs(group: Table, base: Step) -> Iterator[Step]:
    for job in [*(group.get("commands") or {}).values(), *(group.get("jobs") or [])]:
        if job.get("skip") in ("true", True):
            continue
        env = {name: str(value) for name, value in (job.get("env") or {}).items()}
        step = base.inside(job.get("root", "")).with_env(env)
        yield from _lefthook_jobs(job.get("group") or {}, step)
        files = shlex.join(f"**/{glob}" for glob in as_list(job.get("glob"))) or steps.FILES
        yield step.running(_FILE_LIST.sub(files.replace("\\", r"\\"), job.get("run", "")))
