"""`oracles init`."""

import os
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from oracles.adopt import config_file, fetch, listing, news, proposal, record, survey, trial
from oracles.adopt.config_file import Scope
from oracles.adopt.proposal import Proposal
from oracles.checks import registry
from oracles.checks.context import RunContext
from oracles.cli.options import load_project
from oracles.config.settings import OracleSettings
from oracles.core.errors import OraclesError
from oracles.core.tables import Table
from oracles.engine import project_loader
from oracles.hosts import registry as hosts
from oracles.leaks.mask import mask
from oracles.report.lines import one_line

_Yes = Annotated[bool, typer.Option("--yes", help="Agree without being asked.")]
_Scope = Annotated[
    Scope, typer.Option(help="Write to your own config, or to the project's oracles.toml.")
]
_DryRun = Annotated[bool, typer.Option("--dry-run", help="Only show what would be adopted.")]

_HOOK_ENVIRONMENTS = "the environments of pre-commit's hooks"
_NOTHING = "nothing: no check was found beyond those that run without any set-up"


def init(yes: _Yes = False, scope: _Scope = Scope.PERSONAL, dry_run: _DryRun = False) -> None:
    """Adopt the checks that this project's CI runs.

    It reads the pipelines, git hooks and task files, and shows what it would adopt. Once you
    agree, it writes the settings, fetches the pinned tools and tries each check.
    """
    if hosts.caller(os.environ).is_agent:
        raise OraclesError("only the user can adopt checks; run this in a terminal of your own")
    if not (yes or dry_run or sys.stdin.isatty()):
        raise OraclesError("there is no terminal to ask at; pass --yes or --dry-run")
    context = _open()
    root, env = context.root, context.env
    if project_loader.marked_root(root) is None:
        raise OraclesError(f"{root} is in no project; run this in a repository")

    found = survey.take(root)
    offer = proposal.make(found, context)
    place = config_file.place_of(scope, root, env)
    earlier = record.load(root, env) or record.Record()
    wanted = offer.tables
    if scope is Scope.PERSONAL:
        wanted = config_file.beyond(config_file.place_of(Scope.PROJECT, root, env).read(), wanted)
    tables = config_file.merge(place.read(), earlier.tables.get(scope, {}), wanted)
    downloads = fetch.missing(offer, _with_pins(context, offer.tables))
    needs_hooks = fetch.needs_hook_environments(context)

    edited = [name for name in wanted if not wanted[name].items() <= tables.get(name, {}).items()]
    _section("To adopt", list(listing.adopted(offer, edited)) or [_NOTHING])
    _section("Left out", list(listing.left(offer)))
    _section("Not read", [f"{path}: {reason}" for path, reason in found.project.unread.items()])
    _section("To fetch", [*map(str, downloads), *([_HOOK_ENVIRONMENTS] if needs_hooks else [])])
    if dry_run:
        _say(f"This was a dry run. Without --dry-run, the settings go to {place.file}.")
        return
    if not (yes or typer.confirm(f"Let hooks run these, and write the settings to {place.file}?")):
        raise typer.Exit(1)

    config_file.write(place, tables)
    config_file.trust(offer.tables, root, env, registry.CONFIG_KEYS)
    proposed = {**earlier.tables, scope.value: wanted}
    read = sorted(found.project.texts)
    record.save(record.Record(news.commands_by_file(found), read, proposed), root, env)
    for download in filter(fetch.is_runner, downloads):
        _fetch(str(download), partial(fetch.install, download, context))
    if needs_hooks:
        _fetch(_HOOK_ENVIRONMENTS, partial(fetch.install_hook_environments, _open()))
    # The hooks may have brought some of the tools along.
    for download in fetch.missing(offer, _open()):
        if not fetch.is_runner(download):
            _fetch(str(download), partial(fetch.install, download, context))
    _try_each(offer)
    if offer.adoptions:
        _say(f"The settings are in {place.file}. Next, run `oracles doctor`.")


def _open() -> RunContext:
    return load_project(Path.cwd(), hosts.caller(os.environ))


def _with_pins(context: RunContext, tables: Table) -> RunContext:
    pinned = {
        name: OracleSettings(requires=keys.get("requires", "")) for name, keys in tables.items()
    }
    return replace(_open(), settings=replace(context.settings, oracles=pinned))


def _say(line: str) -> None:
    # A pipeline's text could hide part of itself on a terminal, or hold a secret.
    printable = "".join(char if char.isprintable() else "?" for char in line)
    print(mask(printable), flush=True)


def _section(title: str, lines: list[str]) -> None:
    if lines:
        _say(title)
        for line in lines:
            _say(f"  {line}")
        print()


def _fetch(name: str, work: Callable[[], None]) -> None:
    _say(f"Fetching {name}")
    try:
        work()
    except OraclesError as error:
        _say(f"  failed: {error}")


def _try_each(offer: Proposal) -> None:
    if not offer.adoptions:
        return
    _say("Trying each check")
    context, width = _open(), max(map(len, offer.adoptions))
    for name, adoption in offer.adoptions.items():
        result = trial.run(adoption, context)
        detail = f": {one_line(result.detail)}" if result.detail else ""
        _say(f"  {name:{width}}  {result.seconds:5.1f} s  {result.verdict}{detail}")
    print()
