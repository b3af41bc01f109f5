"""`oracles sessions list`, `show`, `compare` and `replay`."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal

import typer

from oracles.cli import progress
from oracles.cli.options import FormatOption, open_project, project_root, warn
from oracles.core.errors import OraclesError
from oracles.state import event_log
from oracles.system import threads
from oracles.transcripts import (
    html_report,
    json_report,
    replay_report,
    summary,
    text_report,
)
from oracles.transcripts.catalog import Catalog, unreadable
from oracles.transcripts.claude.store import Transcript
from oracles.transcripts.replay import replay
from oracles.transcripts.safe_text import safe
from oracles.transcripts.summary import Session
from oracles.transcripts.timeline import Timeline

app = typer.Typer()

_RENDERERS = {"text": text_report, "json": json_report, "html": html_report}
_ID_HELP = "A session's id, or its start."

_Format = Annotated[
    Literal["text", "json", "html"],
    typer.Option("--format", help="How to report. The page goes to stdout too."),
]
_Days = Annotated[
    int | None,
    typer.Option(metavar="N", min=1, max=9999, help="Only the sessions of the last N days."),
]


@app.command("list")
def list_sessions(days: _Days = None, output: _Format = "text") -> None:
    """List this project's sessions, the latest first."""
    catalog = _catalog()
    transcripts = catalog.recent(days, warn)
    sessions = []
    with _reading(transcripts) as advance:
        for transcript in transcripts:
            try:
                sessions.append(summary.read(transcript, os.environ, advance))
            except OSError as error:
                warn(unreadable(error))
    sessions.sort(key=lambda session: session.started, reverse=True)
    print(_RENDERERS[output].listing(sessions, safe(event_log.project_of(catalog.root))))


@app.command()
def show(
    session: Annotated[str, typer.Argument(metavar="ID", help=_ID_HELP)], output: _Format = "text"
) -> None:
    """Show a session's prompts, calls and findings in order."""
    (found,) = _with_timelines([session])
    print(_RENDERERS[output].one(*found))


@app.command()
def compare(
    first: Annotated[str, typer.Argument(metavar="A", help=_ID_HELP)],
    second: Annotated[str, typer.Argument(metavar="B", help=_ID_HELP)],
    output: _Format = "text",
) -> None:
    """Put two sessions' calls, time and tokens side by side."""
    print(_RENDERERS[output].comparison(_with_timelines([first, second])))


@app.command("replay")
def replay_edits(
    ids: Annotated[
        list[str] | None, typer.Argument(metavar="ID", help="Only these sessions.")
    ] = None,
    days: _Days = None,
    output: FormatOption = "text",
) -> None:
    """Report what the hooks would have caught in past edits.

    It never writes a file. The exit status is 0, or 2 if something failed.
    """
    if ids and days:
        raise OraclesError("give either ids or --days")
    catalog = _catalog()
    transcripts = list(dict.fromkeys(map(catalog.find, ids or ()))) or catalog.recent(days, warn)
    with open_project(Path.cwd()) as context, _reading(transcripts) as advance:
        replays = threads.map_parallel(
            lambda transcript: replay(transcript, catalog, context, advance), transcripts
        )
    report = replay_report.Report(replays)
    print(replay_report.as_json(report) if output == "json" else replay_report.as_text(report))
    for notice in context.notices.values():
        warn(safe(notice))
    raise typer.Exit(2 if report.failed else 0)


def _catalog() -> Catalog:
    return Catalog(project_root(), os.environ)


def _with_timelines(ids: Sequence[str]) -> list[tuple[Session, Timeline]]:
    transcripts = list(map(_catalog().find, ids))
    found = []
    with _reading(transcripts) as advance:
        for transcript in transcripts:
            timeline = Timeline(transcript.folder)
            found.append((summary.read(transcript, os.environ, advance, timeline), timeline))
    return found


@contextmanager
def _reading(transcripts: Sequence[Transcript]) -> Iterator[Callable[[int], None]]:
    try:
        with progress.bar("Reading", sum(item.size for item in transcripts)) as advance:
            yield advance
    except OSError as error:
        raise OraclesError(unreadable(error)) from error
