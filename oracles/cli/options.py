"""What the commands share: the output format, colour, warnings, and opening the project."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal

import typer

from oracles.checks.context import RunContext
from oracles.config.caller import Caller
from oracles.engine import project_loader
from oracles.hosts import registry
from oracles.report.lines import one_line

FormatOption = Annotated[Literal["text", "json"], typer.Option("--format", help="How to report.")]


def wants_colour() -> bool:
    is_declined = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    return sys.stdout.isatty() and not is_declined


def warn(*lines: str) -> None:
    for line in lines:
        print(f"oracles: {one_line(line)}", file=sys.stderr)


def project_root() -> Path:
    return project_loader.root_of(Path.cwd(), Path.cwd())


def load_project(folder: Path, caller: Caller) -> RunContext:
    """Open the project that holds `folder`. Raise if its config has a mistake."""
    context = project_loader.open_project(folder, Path.cwd(), os.environ, caller)
    context.settings.require_valid()
    return context


@contextmanager
def open_project(folder: Path) -> Iterator[RunContext]:
    context = load_project(folder, registry.caller(os.environ))
    if context.settings.trust_notice:
        warn(context.settings.trust_notice)
    try:
        yield context
    finally:
        # After Ctrl-C, this keeps the other threads from starting anything more.
        context.deadline.abandoned.set()
