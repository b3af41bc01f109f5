"""Reads what husky, lefthook and pre-commit run before a commit or a push."""

import re
import shlex
from collections.abc import Iterator

from oracles.adopt import steps
from oracles.adopt.project_files import ProjectFiles, Table, as_list
from oracles.adopt.steps import Step

_HOOKS = ("pre-commit", "pre-push")
_HUSKY = ".husky/{pre-commit,pre-push}"
_LEFTHOOK = "{.,,.config/}lefthook.{yml,yaml,toml,json}"
_PRE_COMMIT = ".pre-commit-config.yaml"
PATTERNS = (_HUSKY, _LEFTHOOK, _PRE_COMMIT)

_FILE_LIST = re.compile(r"\{(staged_files|push_files|all_files|files)\}")


def read(project: ProjectFiles) -> list[Step]:
    found = [Step(path, project.text(path)) for path in project.glob(_HUSKY)]
    for path in project.glob(_LEFTHOOK):
        with project.reading(path):
            config = project.toml(path) if path.endswith(".toml") else project.yaml(path)
            for hook in _HOOKS:
                found += _lefthook_jobs(config.get(hook) or {}, Step(path))
    with project.reading("package.json"):
        package = project.json("package.json")
        hooks = {**package.get("husky", {}).get("hooks", {}), **package.get("simple-git-hooks", {})}
        found += [Step("package.json", hooks[hook]) for hook in _HOOKS if hook in hooks]
    if project.yaml(_PRE_COMMIT).get("repos"):
        found.append(Step(_PRE_COMMIT, "pre-commit run"))
    return found


def _lefthook_jobs(group: Table, base: Step) -> Iterator[Step]:
    for job in [*(group.get("commands") or {}).values(), *(group.get("jobs") or [])]:
        if job.get("skip") in ("true", True):
            continue
        step = base.inside(job.get("root", "")).with_env(job.get("env") or {})
        yield from _lefthook_jobs(job.get("group") or {}, step)
        files = shlex.join(f"**/{glob}" for glob in as_list(job.get("glob"))) or steps.FILES
        yield step.running(_FILE_LIST.sub(files.replace("\\", r"\\"), job.get("run", "")))
