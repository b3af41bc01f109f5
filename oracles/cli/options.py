"""What the commands share: the output format, colour, and opening the project."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal

import typer

from oracles.checks.context import RunContext
from oracles.engine import project_loader
from oracles.hosts import registry

FormatOption = Annotated[Literal["text", "json"], typer.Option("--format", help="How to report.")]


def wants_colour() -> bool:
    is_declined = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    return sys.stdout.isatty() and not is_declined


@contextmanager
def open_project(folder: Path) -> Iterator[RunContext]:
    context = project_loader.open_project(
        folder, Path.cwd(), os.environ, registry.caller(os.environ)
    )
    context.settings.require_valid()
    if context.settings.trust_notice:
        print(f"oracles: {context.settings.trust_notice}", file=sys.stderr)
    try:
        yield context
    finally:
        # After Ctrl-C, this keeps the other threads from starting anything more.
        context.deadline.abandoned.set()
