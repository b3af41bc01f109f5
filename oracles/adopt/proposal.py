"""Turns the checks that a survey found into `[oracle.NAME]` tables.

A check becomes the settings of its tool's oracle where that oracle would then do what CI does.
Otherwise it runs as CI's own command.
"""

import posixpath
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from oracles.adopt import as_command, as_settings, suites
from oracles.adopt.adoption import HOOKS, TESTS, VARIANT, Adoption
from oracles.adopt.classify import Check, Hooks, Left
from oracles.adopt.known_checks import ANY
from oracles.adopt.project_files import ProjectFiles
from oracles.adopt.steps import Command
from oracles.adopt.survey import Survey
from oracles.checks import pins, registry
from oracles.checks.base import Oracle, TreeOracle
from oracles.checks.context import RunContext
from oracles.config import schema
from oracles.config.settings import OracleSettings
from oracles.core import globs
from oracles.core.errors import OraclesError
from oracles.core.tables import Table
from oracles.engine import selections

_MAX_VARIANTS = 3
"""How many ways of running one tool in one folder are adopted. A matrix may have dozens."""
_MAX_NAMES = 2000
_REQUIREMENT = re.compile(r"(@?[\w./-]+?)(?:\[.*\])? *(?:==|@) *v?(\d+(?:\.\d+)+)")


@dataclass
class Proposal:
    adoptions: dict[str, Adoption]
    left: list[Left]

    @property
    def tables(self) -> Table:
        return {name: adoption.table for name, adoption in self.adoptions.items()}


def make(survey: Survey, context: RunContext) -> Proposal:
    proposal = Proposal({}, survey.left)
    paths = sorted(selections.all_paths(context), key=lambda path: (path.startswith("."), path))
    checks = _distinct([item for item in survey.found if isinstance(item, Check)], proposal)
    unfit = []
    # One with options of its own says more about the oracle than `cargo build` does.
    for check in sorted(checks, key=lambda check: check.known.implied == ANY):
        files = _files_of(check, paths)
        if not _add_to_oracle(check, files, proposal, survey.project, context):
            unfit.append((check, files))
    for check, files in unfit:
        name = _free_name(check, proposal)
        table = as_command.table_for(check, survey.project)
        proposal.adoptions[name] = Adoption(name, table, [check.shown], files)
    _add_requirements(checks, survey, proposal)
    _add_opt_ins(survey, paths, proposal, context)
    if tests := suites.adopt(survey, paths, proposal.left):
        proposal.adoptions[TESTS] = tests
    for name in list(proposal.adoptions):
        if not context.settings.of(name).enabled:
            reason = f"the config turns `{name}` off"
            proposal.left += [Left(one, reason) for one in proposal.adoptions.pop(name).commands]
    return proposal


def _distinct(checks: list[Check], proposal: Proposal) -> list[Check]:
    kept: dict[object, Check] = {}
    counts: Counter[object] = Counter()
    for check in checks:
        place = (check.known.phrase, check.command.step.folder)
        # A matrix repeats a check for each version of the language.
        args = tuple(re.sub(r"\d+\.\d+", "", arg) for arg in check.args)
        key = (place, args, check.is_strict)
        if key not in kept and counts[place, check.targets] >= _MAX_VARIANTS:
            proposal.left.append(Left(check.command, VARIANT))
        elif key not in kept:
            kept[key] = check
            counts[place, check.targets] += 1
    return list(kept.values())


def _files_of(check: Check, paths: Sequence[str]) -> list[str]:
    scope, kinds = OracleSettings(paths=tuple(check.paths)), check.known.files.split()
    found = [path for path in paths if scope.covers(path) and globs.matches(path, kinds)]
    found += set(scope.paths).intersection(paths).difference(found)
    # The first kind is the tool's source files, and later ones may be its configs.
    return sorted(found, key=lambda path: not globs.matches(path, kinds[:1]))


def _oracle(name: str) -> Oracle | None:
    return next((oracle for oracle in registry.ORACLES if oracle.name == name), None)


def _add_to_oracle(
    check: Check, files: list[str], proposal: Proposal, project: ProjectFiles, context: RunContext
) -> bool:
    """Put the check in its oracle's table, and return whether that could be done."""
    known, oracle = check.known, _oracle(check.known.oracle)
    if oracle is None:
        return False
    table = as_settings.table_for(check, oracle, project)
    earlier = proposal.adoptions.get(oracle.name)
    if known.implied != ANY:
        if not as_settings.fits(check, oracle, table, files, context):
            return False
        if earlier and {**earlier.table, "paths": []} != {**table, "paths": []}:
            return False
    adoption = proposal.adoptions.setdefault(oracle.name, Adoption(oracle.name, table))
    if "paths" in table and "paths" in adoption.table:
        adoption.table["paths"] = list(dict.fromkeys(adoption.table["paths"] + table["paths"]))
    elif known.implied != ANY:
        adoption.table.pop("paths", None)
    adoption.commands.append(check.shown)
    adoption.files += files
    return True


def _free_name(check: Check, proposal: Proposal) -> str:
    """Name a command. Under the name of a whole-project oracle, it takes that oracle's place."""
    known, folder = check.known, check.command.step.folder
    name = re.sub(r"\W+", "-", known.oracle or known.phrase.removeprefix("python "))
    if name in registry.NAMES and (folder or not isinstance(_oracle(name), TreeOracle)):
        name = name if folder else f"{name}-ci"
    name = "-".join([name, *re.findall(r"\w+", folder)])
    names = (name if count == 1 else f"{name}-{count}" for count in range(1, 1000))
    return next(name for name in names if name not in proposal.adoptions)


def _add_requirements(checks: list[Check], survey: Survey, proposal: Proposal) -> None:
    """Record the version of each tool that only the pipeline pins."""
    installs = [item.command for item in survey.left if "install" in item.command.words[:3]]
    for adoption in proposal.adoptions.values():
        for check in (check for check in checks if check.shown in adoption.commands):
            step = check.command.step
            beside = [one.words for one in installs if one.step.origin == step.origin]
            named = [*step.requirements, *(word for words in beside for word in words)]
            for match in filter(None, map(_REQUIREMENT.fullmatch, named)):
                if check.known.fetch and match[1] in pins.packages(check.known.program):
                    joint = "@" if check.known.fetch == "npm" else "=="
                    adoption.table.setdefault("requires", f"{match[1]}{joint}{match[2]}")


def _add_opt_ins(survey: Survey, paths: list[str], proposal: Proposal, context: RunContext) -> None:
    """Turn on each oracle that only waits for consent, if it has anything to check here."""
    runs = [item.command for item in survey.found if isinstance(item, Hooks)]
    for oracle in registry.ORACLES:
        if not schema.is_opt_in(oracle.config_keys) or oracle.name == TESTS:
            continue
        if files := [path for path in _one_of_each(paths) if _applies(oracle, path, context)]:
            commands = runs if oracle.name == HOOKS else []
            table = {"enabled": True, **_skipped_hooks(commands)}
            proposal.adoptions[oracle.name] = Adoption(oracle.name, table, commands, files)


def _skipped_hooks(runs: Sequence[Command]) -> Table:
    """Return the `env` that skips the hooks which every one of `runs` skips."""
    lists = [set(re.findall(r"[\w.-]+", run.step.env.get("SKIP", ""))) for run in runs]
    skipped = sorted(set.intersection(*lists)) if lists else []
    return {"env": {"SKIP": ",".join(skipped)}} if skipped else {}


def _one_of_each(paths: Sequence[str]) -> list[str]:
    """Pick a file of each name, such as `models.py`, up to a limit."""
    by_name: dict[str, str] = {}
    for path in sorted(paths, key=lambda path: path.count("/")):
        by_name.setdefault(posixpath.basename(path), path)
    return list(by_name.values())[:_MAX_NAMES]


def _applies(oracle: Oracle, path: str, context: RunContext) -> bool:
    try:
        return oracle.plan(path, context) is not None
    except OraclesError:
        return True
