"""`oracles check`."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import typer

from oracles.checks import registry
from oracles.checks.base import Oracle
from oracles.checks.context import RunContext
from oracles.cli import progress
from oracles.cli.options import open_project, wants_colour, warn
from oracles.config.schema import suggestion_or_list
from oracles.core.errors import OraclesError
from oracles.core.finding import Tempo, Verdict
from oracles.engine import pre_commit
from oracles.engine.git_range import check_range
from oracles.engine.replay import replay
from oracles.engine.runner import enabled_oracles, for_users
from oracles.engine.selections import Selection
from oracles.git import log
from oracles.report import github, gitlab, json, lines, sarif, text
from oracles.report.check_report import Report
from oracles.report.replay_report import Replay, as_json, as_text
from oracles.session import unheard
from oracles.state.session_state import SessionState
from oracles.system import dirs

Format = Literal["text", "json", "sarif", "github", "gitlab"]

_RENDERERS = {
    "text": text.render,
    "json": json.render,
    "sarif": sarif.render,
    "github": github.render,
    "gitlab": gitlab.render,
}
_REPLAY_RENDERERS = {"text": as_text, "json": as_json}


def check(
    paths: Annotated[
        list[Path] | None, typer.Argument(metavar="PATH", help="Only these files or folders.")
    ] = None,
    base: Annotated[
        str | None, typer.Option(metavar="REF", help="Compare with the merge base with REF.")
    ] = None,
    staged: Annotated[bool, typer.Option("--staged", help="Check the index.")] = False,
    everything: Annotated[bool, typer.Option("--all", help="Count everything as new.")] = False,
    replayed: Annotated[
        int | None,
        typer.Option(
            "--replay", metavar="N", help="Report what would have blocked in the last N commits."
        ),
    ] = None,
    tempo: Annotated[
        Literal["edit", "stop"] | None,
        typer.Option(help="`edit` leaves out what waits for the end of a turn."),
    ] = None,
    only: Annotated[str, typer.Option(metavar="ORACLE,...", help="Only these oracles.")] = "",
    rules: Annotated[
        list[Path] | None,
        typer.Option(metavar="DIR", exists=True, file_okay=False, help="Also use these rules."),
    ] = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="Exit with 2 if an oracle is skipped.")
    ] = False,
    output: Annotated[Format, typer.Option("--format", help="How to report.")] = "text",
) -> None:
    """Report what is new since HEAD, untracked files included. It never writes a file.

    The exit status is 0 if clean, 1 for a blocking finding, and 2 if something failed.
    """
    if sum([base is not None, staged, everything, replayed is not None]) > 1:
        raise OraclesError("choose one of --base, --staged, --all and --replay")
    if base == "":
        raise OraclesError("--base needs a branch or a commit")
    if replayed is not None and tempo == "stop":
        raise OraclesError("--replay runs the edit oracles only; leave out --tempo stop")
    run_tempo = Tempo.STOP if replayed is None and tempo != "edit" else Tempo.EDIT
    with open_project(_folder(paths or [])) as context:
        folders = (*context.settings.rule_dirs, *(folder.resolve() for folder in rules or ()))
        context = replace(context, settings=replace(context.settings, rule_dirs=folders))
        names = _names(only, [*registry.NAMES, *context.settings.oracles])
        oracles = enabled_oracles(context, run_tempo, names)
        if not oracles:
            raise OraclesError("every selected oracle is switched off, or of a slower tempo")
        skipped = frozenset(registry.NAMES) - {oracle.name for oracle in oracles}
        context = replace(context, skipped_oracles=skipped)
        if replayed is None:
            selection = Selection(paths or (), base, staged, everything)
            if staged and context.git:
                selection = pre_commit.widen(selection, context.git)
            verdict = _check(selection, context, run_tempo, oracles, output)
        else:
            verdict = _replay(replayed, paths or [], context, oracles, output)
    if strict and verdict.incomplete_oracles:
        names = sorted(verdict.incomplete_oracles)
        raise OraclesError(
            f"--strict allows no skip, and these did not run in full: {', '.join(names)}"
        )
    raise typer.Exit(2 if verdict.failed else int(verdict.blocks))


def _check(
    selection: Selection, context: RunContext, tempo: Tempo, oracles: list[Oracle], output: Format
) -> Verdict:
    with progress.shown() as watch:
        context = replace(context, watch=watch)
        verdict, sources = check_range(selection, context, tempo, for_users(oracles))
    if rendered := _RENDERERS[output](Report(verdict, sources, wants_colour())):
        print(rendered)
    warn(*context.notices.values(), *_unheard(context))
    if output in ("sarif", "gitlab"):
        # These go to a file, and a job's log should still say why it failed.
        warn(*lines.skip_notices(verdict.outcomes).values())
    return verdict


def _unheard(context: RunContext) -> list[str]:
    """Return what unattended sessions could not check. It is for the user, not for an agent."""
    if context.caller.is_agent or not dirs.state(context.env).is_dir():
        return []
    with closing(SessionState("", context.env)) as state:
        return unheard.take(unheard.Reader.CHECK, context.root, state)


def _replay(
    count: int, paths: list[Path], context: RunContext, oracles: list[Oracle], output: Format
) -> Verdict:
    if count < 1:
        raise OraclesError("--replay needs a number of commits, 1 or more")
    if output not in _REPLAY_RENDERERS:
        raise OraclesError(f"--replay reports as text or json; {output} is for today's files")
    prefix = ""

    def advance(done: int, total: int) -> None:
        nonlocal prefix
        prefix = f"{done} of {total} commits: "

    with progress.shown(lambda: prefix) as watch:
        commits = replay(count, paths, replace(context, watch=watch), oracles, advance)
    found = Replay(count, bool(context.git and log.is_shallow(context.git)), commits)
    print(_REPLAY_RENDERERS[output](found))
    return found.verdict


def _folder(paths: list[Path]) -> Path:
    first = paths[0].resolve() if paths else Path.cwd()
    return first if first.is_dir() else first.parent


def _names(only: str, known: list[str]) -> list[str]:
    names = [name.strip() for name in only.split(",") if name.strip()]
    for name in names:
        if name not in known:
            raise OraclesError(f'unknown oracle "{name}"{suggestion_or_list(name, known)}')
    return names
