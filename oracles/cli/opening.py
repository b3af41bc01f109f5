"""Opens the project for a command, which a person or an agent may have typed."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from oracles.checks.project import Project
from oracles.engine import project_loader


@contextmanager
def opened(folder: Path) -> Iterator[Project]:
    with project_loader.for_command(folder, Path.cwd(), os.environ) as project:
        if project.settings.distrust:
            print(f"oracles: {project.settings.distrust}", file=sys.stderr)
        try:
            yield project
        finally:
            # After Ctrl-C, this keeps the other threads from starting anything more.
            project.deadline.abandoned.set()
