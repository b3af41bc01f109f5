"""`oracles memory init`, `note`, `sort`, `accept` and `stats`."""

import json
import os
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from oracles.cli.options import FormatOption, open_project
from oracles.core.errors import OraclesError
from oracles.hosts import registry
from oracles.memory.memory_stats import audit
from oracles.memory.vault import drafts, notes, store
from oracles.memory.vault.notes import Outcome
from oracles.report.lines import one_line
from oracles.report.memory_report import stats_text


def init() -> None:
    """Make the vault, which keeps journals, notes and lessons."""
    with open_project(Path.cwd()) as context:
        library = context.library
        if store.find(library, context.env):
            print(f"The vault is already at {library.name(library.vault)}.")
            return
        store.initialise(library)
        print(f"The vault is at {library.name(library.vault)}.")
        if not library.vault.is_relative_to(context.root):
            print("If the project's own config names it, hooks need `oracles trust` to use it.")


def note(
    kind: Annotated[str, typer.Argument(metavar="KIND", help="decision, open or discovery.")],
    text: Annotated[str, typer.Argument(metavar="TEXT")],
) -> None:
    """Write a short note for later agent sessions."""
    with open_project(Path.cwd()) as context:
        vault = store.require(context.library, context.env)
        made = notes.add(kind, text, vault, context.caller.session)
    print(f"Noted as {made.id}.")


def sort(
    id_: Annotated[str, typer.Argument(metavar="ID")],
    outcome: Annotated[Outcome, typer.Argument(metavar="OUTCOME", help=", ".join(Outcome))],
    text: Annotated[
        str, typer.Argument(metavar="TEXT", help="A lesson's title, the result or the reason.")
    ],
) -> None:
    """Say what becomes of a discovery or an open point."""
    with open_project(Path.cwd()) as context:
        print(one_line(notes.sort(id_, outcome, text, store.require(context.library, context.env))))


def accept(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="DRAFT", help="Leave out to list them.")
    ] = None,
) -> None:
    """Publish drafts that an agent wrote."""
    if names and registry.caller(os.environ).is_agent:
        raise OraclesError("only the user can accept a draft; run this in a terminal of your own")
    with open_project(Path.cwd()) as context:
        library = context.library
        vault = store.require(library, context.env)
        for name in names or ():
            path = library.name(Path(name).resolve()) if os.path.isfile(name) else name
            print(f"Published as {one_line(drafts.accept(path, vault))}")
        if not names:
            lines = [f"{draft.path}: {draft.type}, {draft.title}" for draft in drafts.every(vault)]
            print("\n".join(map(one_line, lines)) or "No draft is waiting.")


def stats(output: FormatOption = "text") -> None:
    """Show the memory's sizes, and what in it waits for someone."""
    with open_project(Path.cwd()) as context:
        found = audit(context.library, context.env)
    print(json.dumps(asdict(found), indent=2) if output == "json" else stats_text(found))
