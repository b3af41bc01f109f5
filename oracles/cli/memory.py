"""`oracles memory`: search, documents and the vault."""

import json
import os
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from oracles.checks.context import RunContext
from oracles.cli import memory_refresh, memory_sync
from oracles.cli.options import FormatOption, open_project, warn
from oracles.core.change import Source
from oracles.core.errors import OraclesError
from oracles.core.phrases import plural
from oracles.documents import acks, covered_files, doc_types, file_names
from oracles.documents.doc_types import Language, Type
from oracles.documents.document import MODULE_FILE
from oracles.hosts import registry
from oracles.memory import lookup
from oracles.memory.index import rebuild
from oracles.memory.index import search as searching
from oracles.memory.memory_stats import audit
from oracles.memory.vault import drafts, merging, notes, store
from oracles.memory.vault.notes import Outcome
from oracles.report import doc_excerpts, memory_report
from oracles.report.lines import one_line
from oracles.state.cache import digest
from oracles.system import files, locks, safe_write

app = typer.Typer()


# A query may start with a dash, as `--no-verify` does.
@app.command(context_settings={"ignore_unknown_options": True})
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
            warn(f"{word} is no option here, so it was searched for")
    warn(*answer.notices)
    if output == "json":
        print(json.dumps(asdict(answer), indent=2))
    else:
        print(memory_report.search_results(answer.hits))


@app.command()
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
    warn(*notices)
    print(summary)


@app.command()
def new(
    name: Annotated[str, typer.Argument(metavar="TYPE", help="Such as spec, decision or module.")],
    title: Annotated[str, typer.Argument(metavar="TITLE", help="For a module, its folder.")],
    paths: Annotated[
        list[str] | None, typer.Option(metavar="GLOB", help="Code that it is about.")
    ] = None,
    language: Annotated[Language, typer.Option(help="Of the headings.")] = "en",
    human: Annotated[bool, typer.Option("--human", help="Mark it `owner: human`.")] = False,
) -> None:
    """Write a new document from a template, and print its path."""
    with open_project(Path.cwd()) as context:
        type_ = doc_types.named(name, context.library.types, context.library.vocabulary)
        file = _new_path(type_, title, context)
        fields: dict[str, object] = {"paths": paths} if paths else {}
        if file.is_relative_to(context.library.vault):
            fields |= context.library.project_fields
        if human:
            fields["owner"] = "human"
        safe_write.create(file, type_.template(" ".join(title.split()), language, fields))
        print(context.library.name(file))


@app.command()
def ack(
    documents: Annotated[list[Path], typer.Argument(metavar="DOC", help="Specs or AGENT.md.")],
) -> None:
    """Record that a document was reviewed against today's code."""
    with open_project(Path.cwd()) as context:
        library, root = context.library, context.root
        for file in documents:
            path = library.name(file.resolve() if file.exists() else root / file)
            if not (root / path).is_file():
                raise OraclesError(f"{file} does not exist")
            document = library.read(path)
            if not (document and covered_files.has_code(document, library)):
                raise OraclesError(
                    f"{path} describes no code: it is neither a spec with `paths` "
                    f"nor the guide of a folder in `modules` under [docs]"
                )
            code = {}
            for name in covered_files.code_of(document, library.files, library):
                # The drift check skips an unreadable file too.
                if content := files.read_or_none(root / name):
                    code[name] = acks.fingerprint(Source(name, content.text))
            with locks.acquire_any([f"ack-{digest(str(root))}"], context.env, context.deadline):
                acks.record(root, path, code)
            print(f"{path} holds for {plural(len(code), 'file')}.")
    print(f"Commit {acks.FILE} along with the code.")


app.command()(memory_refresh.refresh)


@app.command()
def init() -> None:
    """Make the vault, which keeps journals, notes and lessons."""
    with open_project(Path.cwd()) as context:
        library = context.library
        if store.find(library, context.env):
            merging.add_attributes(library.vault)
            library.register_project()
            print(f"The vault is already at {library.name(library.vault)}.")
            return
        store.initialise(library)
        print(f"The vault is at {library.name(library.vault)}.")
        if not library.vault.is_relative_to(context.root):
            print("If the project's own config names it, hooks need `oracles trust` to use it.")


@app.command()
def note(
    kind: Annotated[str, typer.Argument(metavar="KIND", help="decision, open or discovery.")],
    text: Annotated[str, typer.Argument(metavar="TEXT")],
) -> None:
    """Write a short note for later agent sessions."""
    with open_project(Path.cwd()) as context:
        vault = store.require(context.library, context.env)
        made = notes.add(kind, text, vault, context.caller.session)
        print(doc_excerpts.noted(made.id, notes.like_lessons(made, vault)))


@app.command()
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


@app.command()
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


@app.command()
def stats(output: FormatOption = "text") -> None:
    """Show the memory's sizes, and what in it waits for someone."""
    with open_project(Path.cwd()) as context:
        found = audit(context.library, context.env)
    print(
        json.dumps(asdict(found), indent=2) if output == "json" else memory_report.stats_text(found)
    )


app.command()(memory_sync.sync)


def _new_path(type_: Type, title: str, context: RunContext) -> Path:
    library = context.library
    if type_.name == "module":
        is_named = "/" in title or os.path.isdir(title)
        file = (Path(title) if is_named else Path()).resolve() / MODULE_FILE
    else:
        home = library.vault if library.vault.is_dir() else context.root / "docs"
        file = home / type_.folder / file_names.for_title(title)
    if not library.holds(file):
        raise OraclesError(f"{file} is outside the project and its vault")
    return file
