"""`oracles memory search` and `reindex`."""

import json
import sys
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from oracles.cli.opening import opened
from oracles.memory.index import search as searching
from oracles.memory.index import upkeep


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"


def search(
    query: Annotated[
        list[str], typer.Argument(metavar="QUERY", help="A question, words or an identifier.")
    ],
    type_: Annotated[str, typer.Option("--type", help="Such as spec or decision.")] = "",
    limit: Annotated[int, typer.Option(min=1, help="The most hits.")] = searching.LIMIT,
    format_: Annotated[Format, typer.Option("--format")] = Format.TEXT,
) -> None:
    """Find the documents that answer a question, best first."""
    with opened(Path.cwd()) as project:
        answer = searching.search(project.library, project.env, " ".join(query), type_, limit)
    for notice in answer.notices:
        print(f"oracles: {notice}", file=sys.stderr)
    if format_ is Format.JSON:
        print(json.dumps(asdict(answer), indent=2))
    else:
        print("\n".join(map(searching.render, answer.hits)) or "No document matches.")


def reindex() -> None:
    """Read every document again, and return once the index and its vectors are complete."""
    with opened(Path.cwd()) as project:
        print("\n".join(upkeep.reindex(project.library, project.env)))
