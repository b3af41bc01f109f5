"""Opens the project for a command, which a person or an agent may have typed."""

import os
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from oracles.checks.project import Project
from oracles.core.errors import OraclesError
from oracles.engine import workspace
from oracles.state.ledger import Ledger


@contextmanager
def opened(folder: Path) -> Iterator[Project]:
    in_agents_shell = bool(os.environ.get("CLAUDECODE"))
    project = workspace.open_project(folder, Path.cwd(), os.environ, needs_trust=in_agents_shell)
    if project.settings.problems:
        raise OraclesError("\n".join(project.settings.problems))
    if project.settings.distrust:
        print(f"oracles: {project.settings.distrust}", file=sys.stderr)
    with closing(Ledger("", os.environ)) as ledger:
        if in_agents_shell:
            project = replace(project, is_agents_program=ledger.is_agents_program)
        try:
            yield project
        finally:
            # After Ctrl-C, this keeps the other threads from starting anything more.
            project.deadline.abandoned.set()
