"""`oracles doctor`."""

import os
from contextlib import closing
from pathlib import Path

import typer

from oracles.cli.options import FormatOption, wants_colour
from oracles.doctor.sections import examine
from oracles.engine import project_loader
from oracles.report import doctor_report


def doctor(output: FormatOption = "text") -> None:
    """Prove that the hooks work, and examine this project.

    Planted mistakes are sent through the installed hooks. Each problem comes with a hint. The
    exit status is 1 if there is one.
    """
    cwd = Path.cwd()
    root = project_loader.root_of(cwd, cwd)
    colour = wants_colour()
    sections = []
    with closing(examine(cwd, os.environ)) as running:
        for section in running:
            sections.append(section)
            if output == "text":
                print(doctor_report.as_text(section, root, colour=colour), end="\n\n", flush=True)
    render = doctor_report.summary if output == "text" else doctor_report.as_json
    print(render(sections))
    raise typer.Exit(int(doctor_report.problems(sections) > 0))
