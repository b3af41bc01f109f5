"""`oracles memory new`, `ack` and `refresh`."""

import os
import shutil
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from oracles.checks.context import RunContext
from oracles.cli.options import open_project
from oracles.core.change import Source
from oracles.core.errors import OraclesError, OutOfTimeError
from oracles.documents import acks, covered_files, doc_types
from oracles.documents import refresh as refreshing
from oracles.documents.doc_types import Language, Type
from oracles.documents.document import MODULE_FILE
from oracles.engine import project_loader
from oracles.hosts import registry
from oracles.leaks.mask import mask
from oracles.report.lines import plural
from oracles.state.cache import digest
from oracles.system import files, locks, process

_REFRESH_SECONDS = 600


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
        type_ = doc_types.named(name, context.library.types)
        file = _new_path(type_, title, context)
        fields: dict[str, object] = {"paths": paths} if paths else {}
        if human:
            fields["owner"] = "human"
        doc_types.create_file(file, type_.template(" ".join(title.split()), language, fields))
        print(context.library.name(file))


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
                    f"nor the {MODULE_FILE} of a folder in `modules` under [docs]"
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


def refresh() -> None:
    """Update managed sections with the configured command.

    What it changes outside them is restored. The exit status is 1 if something had to be, and 2 if
    the command failed.
    """
    caller = registry.agent_caller(os.environ)
    context = project_loader.open_project(Path.cwd(), Path.cwd(), os.environ, caller)
    settings = context.settings
    settings.require_valid()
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


def _new_path(type_: Type, title: str, context: RunContext) -> Path:
    library = context.library
    if type_.name == "module":
        is_named = "/" in title or os.path.isdir(title)
        file = (Path(title) if is_named else Path()).resolve() / MODULE_FILE
    else:
        home = library.vault if library.vault.is_dir() else context.root / "docs"
        file = home / type_.folder / doc_types.file_name(title)
    if not library.holds(file):
        raise OraclesError(f"{file} is outside the project and its vault")
    return file


def _run(context: RunContext, pid_file: Path) -> None:
    name, *arguments = context.settings.docs.refresh
    program = str(context.root / name) if "/" in name else name
    if not (found := shutil.which(program, path=context.env.get("PATH"))):
        raise OraclesError(f"`refresh` under [docs] names {name}, which was not found")
    deadline = context.deadline.within(_REFRESH_SECONDS)
    # The command outlives a SIGKILL of this process, and the next refresh has to know.
    command = ["/bin/sh", "-c", 'echo $$ > "$0" && exec "$@"', str(pid_file), found, *arguments]
    try:
        completed = process.run(command, cwd=context.root, env=context.env, deadline=deadline)
    except OutOfTimeError as error:
        raise OutOfTimeError(f"{name} did not finish in time") from error
    print(mask(completed.output_text), end="", file=sys.stderr)
    replace(completed, name=Path(found).name).expect({0})
