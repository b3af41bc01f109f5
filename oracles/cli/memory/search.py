"""`oracles memory search` and `reindex`."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from oracles.cli.options import FormatOption, open_project
from oracles.memory import lookup
from oracles.memory.index import rebuild
from oracles.memory.index import search as searching
from oracles.report import memory_report
from oracles.report.lines import one_line


def search(
    query: Annotated[
        list[str], typer.Argument(metavar="QUERY", help="A question, words or an identifier.")
    ],
    type_: Annotated[
        str, typer.Option("--type", metavar="TYPE", help="Such as spec or decision.")
    ] = "",
    limit: Annotated[
        int, typer.Option(metavar="N", min=1, help="The most hits.")
    ] = searching.LIMIT,
    output: FormatOption = "text",
) -> None:
    """Find the documents that answer a question, best first."""
    with open_project(Path.cwd()) as context:
        answer = lookup.search(context.library, context.env, " ".join(query), type_, limit)
    # A query may hold `--no-verify`, so a mistyped option cannot be refused.
    for word in query:
        if word.startswith("--") and len(query) > 1:
            _warn([f"{word} is no option here, so it was searched for"])
    _warn(answer.notices)
    if output == "json":
        print(json.dumps(asdict(answer), indent=2))
    else:
        print(memory_report.search_results(answer.hits))


def reindex() -> None:
    """Read every document again. It returns once the index and its vectors are complete."""
    # Imported here, so that a search does not pay for it.
    from rich.console import Console
    from rich.progress import Progress

    bar = Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty())
    task = bar.add_task("Reading documents and model", total=None)

    def advance(built: int, chunks: int) -> None:
        bar.update(task, description="Building vectors", completed=built, total=chunks)

    with open_project(Path.cwd()) as context, bar:
        summary, notices = rebuild.reindex(context.library, context.env, advance)
    _warn(notices)
    print(summary)


def _warn(notices: list[str]) -> None:
    for notice in notices:
        print(f"oracles: {one_line(notice)}", file=sys.stderr)
