"""`oracles stats`."""

import json
import os
import sys
import time
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from oracles.cli.output import Format, FormatOption
from oracles.core.errors import OraclesError
from oracles.engine import workspace
from oracles.report import figures
from oracles.report.stats import render
from oracles.state import events, fates
from oracles.state.database import Database


def stats(
    everywhere: Annotated[
        bool, typer.Option("--all", help="Every project, not only this one and its worktrees.")
    ] = False,
    days: Annotated[
        int, typer.Option(metavar="N", min=1, max=events.KEPT_DAYS, help="How far to look back.")
    ] = events.KEPT_DAYS,
    output: FormatOption = Format.TEXT,
) -> None:
    """Show how fast the hooks are, and which rules cry wolf.

    For each rule, it counts the findings that were fixed, suppressed and left.
    """
    root = None if everywhere else workspace.root_of(Path.cwd(), Path.cwd())
    since = time.time() - days * events.DAY_SECONDS
    try:
        calls = list(events.read(os.environ, since, root))
    except OSError as error:
        cure = "mend its permissions, or remove it"
        raise OraclesError(f"{error.filename} cannot be read ({error.strerror}); {cure}") from error
    with closing(Database(os.environ)) as database:
        findings = fates.since(since, root, database)
        if database.trouble:
            print(f"oracles: the rules are left out, as {database.trouble}", file=sys.stderr)

    found = figures.Figures(
        events.project_of(root) if root else None,
        days,
        figures.of_hooks(calls),
        figures.of_oracles(calls),
        figures.of_rules(findings),
    )
    print(json.dumps(asdict(found), indent=2) if output is Format.JSON else render(found))
    raise typer.Exit(2 if database.trouble else 0)
