"""`oracles stats`."""

import json
import os
import time
from contextlib import closing
from dataclasses import asdict
from typing import Annotated

import typer

from oracles.cli.options import FormatOption, project_root, warn
from oracles.core.errors import OraclesError
from oracles.state import event_log
from oracles.state.session_state import SessionState
from oracles.stats import figures
from oracles.stats.stats_report import render


def stats(
    everywhere: Annotated[
        bool, typer.Option("--all", help="Every project, not only this one and its worktrees.")
    ] = False,
    days: Annotated[
        int, typer.Option(metavar="N", min=1, max=event_log.KEPT_DAYS, help="How far to look back.")
    ] = event_log.KEPT_DAYS,
    output: FormatOption = "text",
) -> None:
    """Show how fast the hooks are, and which rules cry wolf.

    For each rule, it counts the findings that were fixed, suppressed and left.
    """
    root = None if everywhere else project_root()
    since = time.time() - days * event_log.DAY_SECONDS
    try:
        calls = list(event_log.read(os.environ, since, root))
    except OSError as error:
        hint = "fix its permissions, or remove it"
        raise OraclesError(f"{error.filename} cannot be read ({error.strerror}); {hint}") from error
    with closing(SessionState("", os.environ)) as state:
        findings = state.findings.of_all_sessions(since, root)
        if state.storage_error:
            warn(f"the rules are left out, as {state.storage_error}")

    found = figures.Figures(
        event_log.project_of(root) if root else None,
        days,
        figures.of_hooks(calls),
        figures.of_oracles(calls),
        figures.of_rules(findings),
    )
    print(json.dumps(asdict(found), indent=2) if output == "json" else render(found))
    raise typer.Exit(2 if state.storage_error else 0)
