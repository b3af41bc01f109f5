"""`oracles memory refresh`: run the project's command, and say what became of the notes."""

import os
import shutil
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import typer

from oracles.checks.context import RunContext
from oracles.cli.options import load_project
from oracles.core.errors import OraclesError, OutOfTimeError
from oracles.documents import refresh as refreshing
from oracles.hosts import registry
from oracles.leaks.mask import mask
from oracles.system import process

_SECONDS = 600


def refresh() -> None:
    """Update managed sections with the configured command.

    What it changes outside them is restored. The exit status is 1 if something had to be, and 2 if
    the command failed.
    """
    context = load_project(Path.cwd(), registry.agent_caller(os.environ))
    settings = context.settings
    if "docs.refresh" in settings.untrusted and not settings.docs.refresh:
        raise OraclesError(settings.trust_notice)
    if not settings.docs.refresh:
        raise OraclesError('no command is set; put `refresh = ["…"]` under [docs] in oracles.toml')

    result = refreshing.guarded(partial(_run, context), context.library, context.env)
    for path in result.updated:
        print(f"{path}: its managed sections were updated")
    for path, damage in result.restored.items():
        print(f"{path}: restored, as it was {damage}")
    if result.problems:
        raise OraclesError("\n".join(result.problems))
    if not result.updated and not result.restored:
        print("No note has changed.")
    raise typer.Exit(int(bool(result.restored)))


def _run(context: RunContext, pid_file: Path) -> None:
    name, *arguments = context.settings.docs.refresh
    program = str(context.root / name) if "/" in name else name
    if not (found := shutil.which(program, path=context.env.get("PATH"))):
        raise OraclesError(f"`refresh` under [docs] names {name}, which was not found")
    deadline = context.deadline.within(_SECONDS)
    # The command outlives a SIGKILL of this process, and the next refresh has to know.
    command = ["/bin/sh", "-c", 'echo $$ > "$0" && exec "$@"', str(pid_file), found, *arguments]
    try:
        completed = process.run(command, cwd=context.root, env=context.env, deadline=deadline)
    except OutOfTimeError as error:
        raise OutOfTimeError(f"{name} did not finish in time") from error
    print(mask(completed.output_text), end="", file=sys.stderr)
    replace(completed, name=Path(found).name).expect({0})
