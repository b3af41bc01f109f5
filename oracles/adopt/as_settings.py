"""Expresses a check as the settings of its tool's oracle."""

from dataclasses import replace

from oracles.adopt.classify import Check, without
from oracles.adopt.known_checks import ANY
from oracles.adopt.project_files import ProjectFiles
from oracles.checks import pre_commit_config
from oracles.checks.base import Oracle, TreeOracle
from oracles.checks.context import RunContext
from oracles.checks.file_cache import FileCache
from oracles.config.settings import OracleSettings
from oracles.core.errors import OraclesError
from oracles.core.tables import Table

_MAX_TRIED = 30


def table_for(check: Check, oracle: Oracle, project: ProjectFiles) -> Table:
    known, folder = check.known, check.command.step.folder
    is_whole = isinstance(oracle, TreeOracle)
    args = check.with_listed_files(project) if is_whole else check.options
    args = without(args, f"{known.only_checks} {known.implied} {known.strict}")
    if args in (["-p", "."], ["-p", "tsconfig.json"], ["--project", "tsconfig.json"], ["--"]):
        args = []
    paths = check.paths
    if is_whole or known.implied == ANY:
        # Its targets stay among the arguments, which hold only for the folder that CI runs it in.
        paths = [folder] if folder and args else []
    table = {
        "enabled": True,
        "args": args,
        "paths": paths,
        "severity": "block" if check.is_strict else "",
        "env": dict(check.env) if "env" in oracle.config_keys else {},
    }
    return {key: value for key, value in table.items() if value}


def fits(check: Check, oracle: Oracle, table: Table, files: list[str], context: RunContext) -> bool:
    """Ask the oracle whether, with this table, it would do what CI does."""
    args, unsupported = tuple(table.get("args", ())), check.known.unsupported.split()
    if any(ANY in unsupported or arg.partition("=")[0] in unsupported for arg in args):
        return False
    if args and "args" not in oracle.config_keys:
        return False
    trial = OracleSettings(opted_in=True, args=args, paths=tuple(table.get("paths", ())))
    settings = replace(context.settings, oracles={oracle.name: trial})
    context = replace(context, settings=settings, files=FileCache())
    is_whole = isinstance(oracle, TreeOracle)
    hooks = files and pre_commit_config.running(files[0], context, *check.known.phrase.split())
    if hooks and not is_whole and (args or trial.paths):
        return False  # The oracle follows pre-commit's entry, which is a check of its own.
    spread = files[:: len(files) // _MAX_TRIED + 1]
    try:
        plan = next(filter(None, (oracle.plan(path, context) for path in spread)), None)
    except OraclesError:
        return True  # It applies, and the trial will say what it lacks.
    if plan is None:
        return not files
    folder = context.root / check.command.step.folder
    names_files = any((folder / arg.rpartition("=")[2]).exists() for arg in args if arg[-1:] != "=")
    return not (names_files or (args and is_whole)) or (plan.folder or context.root) == folder
