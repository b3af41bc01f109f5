"""Reports whether each oracle is on in this project, by trying it on a few sample files."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from oracles.checks.base import Formatter, Oracle, TextOracle
from oracles.checks.context import RunContext
from oracles.checks.tools import Plan
from oracles.checks.workspace import Workspace
from oracles.core import globs
from oracles.core.change import Change, Source
from oracles.core.finding import Severity, Status, Tempo
from oracles.engine import exclusions, file_checks, format_checks, selections
from oracles.engine.oracle_run import Run
from oracles.engine.runner import all_oracles
from oracles.report.doctor_report import Level, Row, problem
from oracles.system import dirs, threads

_FOLDERS_PER_SUFFIX = 50

_MAX_TRIALS = 4
_TEMPOS = {Tempo.WRITE: "before a write", Tempo.EDIT: "at each edit", Tempo.STOP: "at a turn's end"}


@dataclass(frozen=True)
class Samples:
    all_paths: list[str]
    """Sorted with those nearest the root first."""
    representative: list[str]
    """One linted file per suffix and folder, since those two decide the tool and its config."""


def take_samples(context: RunContext) -> Samples:
    """Pick a few files to represent a project of any size."""
    paths = sorted(selections.all_paths(context), key=lambda path: (path.count("/"), path))
    excluded = exclusions.unlinted(paths, (), context)
    by_suffix: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for path in paths:
        by_folder = by_suffix[os.path.splitext(path)[1]]
        if path not in excluded and len(by_folder) < _FOLDERS_PER_SUFFIX:
            by_folder.setdefault(os.path.dirname(path), path)
    return Samples(paths, [path for by_folder in by_suffix.values() for path in by_folder.values()])


def examine(context: RunContext, files: Samples) -> list[Row]:
    found = threads.map_parallel(partial(_rows, files, context), all_oracles(context))
    return sorted((row for rows in found for row in rows), key=lambda row: row.level is Level.OFF)


def _rows(files: Samples, context: RunContext, oracle: Oracle) -> list[Row]:
    name, settings = oracle.name, context.settings.of(oracle.name)
    if why := _why_off(oracle, context):
        is_listed = oracle.sample.is_listed_when_off or name in context.settings.oracles
        return [Row(Level.OFF, name, why)] if is_listed else []
    paths = files.representative or ([oracle.sample.path] if oracle.sample.path else [])
    if oracle.sample.path in files.all_paths:
        paths = [*paths, oracle.sample.path]
    if settings.command:
        paths = [path for path in files.all_paths if globs.matches(path, settings.files)]
    oracle = replace(oracle, plan=oracle.sample.plan or oracle.plan)

    # Every oracle runs at the end of a turn, but a language server would defer to its compiler.
    run = Run(replace(oracle, is_superseded=lambda *_: False), context, Tempo.STOP)
    plans: dict[Plan, str] = {}
    for path in paths:
        if plan := run.plan(path):
            plans.setdefault(plan, path)
    # Never run a custom command: it may do anything.
    if not settings.command and oracle.sample.starts_program:
        for plan in [plan for plan in plans if plan.program][:_MAX_TRIALS]:
            _try(run, plan, plans[plan])

    hint = oracle.sample.hint or f"fix that, or set `enabled = false` under [oracle.{name}]"
    if failures := [outcome for outcome in run.outcomes() if outcome.status is not Status.RAN]:
        return [problem(name, outcome.reason or outcome.status, hint) for outcome in failures]
    if not plans:
        unused = Row(Level.OFF, name, "no file or config here needs it")
        return [unused] if oracle.sample.is_listed_when_off else []
    if mismatch := next((plan.mismatch for plan in plans if plan.mismatch), None):
        return [problem(name, mismatch, "install that version, or run `oracles init`")]
    programs = tuple(dict.fromkeys(plan.program for plan in plans if plan.program))
    configs = tuple(_configs(plans)) if programs else ()
    advice = ", as advice" if settings.severity is Severity.ADVISE else ""
    detail = _TEMPOS[oracle.tempo] + advice
    return [Row(Level.OK, name, detail, programs=programs, configs=configs)]


def _why_off(oracle: Oracle, workspace: Workspace) -> str | None:
    settings = workspace.settings.of(oracle.name)
    if not settings.enabled:
        return f"`enabled = false` under [oracle.{oracle.name}]"
    if not oracle.is_enabled(workspace.settings):
        return "off until `oracles init` or the config turns it on"
    if isinstance(oracle, Formatter) and workspace.settings.format == "off":
        return "formatting is off"
    return "its command is not trusted" if settings.command == () else None


def _try(run: Run[Any], plan: Plan, path: str) -> None:
    """Run a fast tool on an empty file, which exposes a broken config or rule.

    A slow tool only prints its version, which exposes a stale environment or a missing toolchain.
    """
    changes = [Change.between(None, Source(path, run.oracle.sample.text))]
    with run.noting_errors():
        if isinstance(run.oracle, TextOracle):
            file_checks.check(changes, run)
        elif isinstance(run.oracle, Formatter):
            format_checks.check(changes, run)
        else:
            option = run.oracle.sample.version_option
            run.call(lambda context: context.run(replace(plan, args=()), option).expect(), plan)


def _configs(plans: Iterable[Plan]) -> Iterator[Path]:
    for file in dict.fromkeys(file for plan in plans for file in plan.configs):
        if os.path.isfile(file) and not file.is_relative_to(dirs.bundled("rules")):
            yield file
