"""`oracles doctor`."""

import os
from contextlib import closing
from pathlib import Path

import typer

from oracles.cli.doctor.examination import examine
from oracles.cli.output import Format, FormatOption, wants_colour
from oracles.engine import workspace
from oracles.report import checkup


def doctor(output: FormatOption = Format.TEXT) -> None:
    """Prove that the hooks work, and examine this project.

    Planted mistakes are sent through the installed hooks. Each problem comes with its cure. The
    exit status is 1 if there is one.
    """
    cwd = Path.cwd()
    root = workspace.root_of(cwd, cwd)
    colour = wants_colour()
    sections = []
    with closing(examine(cwd, os.environ)) as examination:
        for section in examination:
            sections.append(section)
            if output is Format.TEXT:
                print(checkup.as_text(section, root, colour=colour), end="\n\n", flush=True)
    print(checkup.summary(sections) if output is Format.TEXT else checkup.as_json(sections))
    raise typer.Exit(int(checkup.problems(sections) > 0))
