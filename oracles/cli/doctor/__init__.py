"""`oracles doctor`."""

import os
import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from oracles.cli.doctor.examination import examine
from oracles.cli.lsp import Format
from oracles.engine import workspace
from oracles.report import checkup


def doctor(
    output: Annotated[Format, typer.Option("--format", help="How to report.")] = Format.TEXT,
) -> None:
    """Prove that the installed hooks catch planted mistakes, and examine this project.

    Each problem comes with its cure. The exit status is 1 if there is one.
    """
    cwd = Path.cwd()
    root = workspace.root_of(cwd, cwd)
    colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    sections = []
    with closing(examine(cwd, os.environ)) as examination:
        for section in examination:
            sections.append(section)
            if output is Format.TEXT:
                print(checkup.as_text(section, root, colour=colour), end="\n\n", flush=True)
    print(checkup.summary(sections) if output is Format.TEXT else checkup.as_json(sections))
    raise typer.Exit(int(checkup.problems(sections) > 0))
