"""Expresses a check as a custom oracle that runs CI's own command."""

import posixpath
from collections.abc import Iterator

from oracles.adopt import steps
from oracles.adopt.classify import Check, is_glob, without
from oracles.adopt.project_files import ProjectFiles
from oracles.core import globs
from oracles.core.tables import Table


def table_for(check: Check, project: ProjectFiles) -> Table:
    known, step = check.known, check.command.step
    kinds = [posixpath.join(step.folder, "**", kind) for kind in known.files.split()]
    files = kinds if step.folder else known.files.split()
    if files != ["*"]:
        files += [
            f"/{path}"
            for path in check.paths
            if project.is_file(path) and not globs.matches(path, files)
        ]
    args = list(check.args)
    has_glob = any(map(is_glob, check.targets)) and not known.is_suite
    if has_glob and known.runs_code:
        # A change to the code can break any of its targets.
        args = check.with_listed_files(project)
    elif has_glob or steps.FILES in args:
        # No shell expands a glob here, so it selects among the changed files.
        args = [*check.options, steps.FILES]
        files = list(_globs_within(check.paths, known.files.split(), project)) or files
    if known.only_checks:
        args = [known.only_checks.split()[0], *without(args, known.only_checks)]
    if "--" in check.args and known.only_checks:
        args.remove("--")
    if check.is_strict and set(known.strict.split()).isdisjoint(args):
        args.insert(0, known.strict.split()[0])
    start = ["python", "-m", known.phrase] if "." in known.program else known.phrase.split()
    table = {
        "command": [*start, *args],
        "folder": step.folder,
        "files": files if files != ["*"] else [],
        "env": {**known.env, **dict(check.env)},
        "writes": known.writes,
    }
    return {key: value for key, value in table.items() if value}


def _globs_within(paths: list[str], kinds: list[str], project: ProjectFiles) -> Iterator[str]:
    for path in paths:
        if path.startswith("!"):
            yield f"!/{path[1:]}"
        elif path == "**" or (project.exists(path) and not project.is_file(path)):
            yield from (f"/{path}/**/{kind}" for kind in kinds)
        else:
            yield f"/{path}"
