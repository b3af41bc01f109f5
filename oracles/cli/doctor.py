"""`oracles doctor`."""

import os
from contextlib import closing
from pathlib import Path

import typer

from oracles.cli.options import Format, FormatOption, wants_colour
from oracles.doctor.sections import examine
from oracles.engine import project_loader
from oracles.report import doctor_report


def doctor(output: FormatOption = Format.TEXT) -> None:
    """Prove that the hooks work, and examine this project.

    Planted mistakes are sent through the installed hooks. Each problem comes with its cure. The
    exit status is 1 if there is one.
    """
    cwd = Path.cwd()
    root = project_loader.root_of(cwd, cwd)
    colour = wants_colour()
    sections = []
    with closing(examine(cwd, os.environ)) as examination:
        for section in examination:
            sections.append(section)
            if output is Format.TEXT:
                print(doctor_report.as_text(section, root, colour=colour), end="\n\n", flush=True)
    print(
        doctor_report.summary(sections)
        if output is Format.TEXT
        else doctor_report.as_json(sections)
    )
    raise typer.Exit(int(doctor_report.problems(sections) > 0))
