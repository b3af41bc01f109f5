"""`oracles rule new`, `test`, `prove`, `list` and `add`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from oracles.authoring import create, listing, prove_rule, run_tests
from oracles.cli import rule_text
from oracles.cli.options import open_project
from oracles.core.finding import Status
from oracles.leaks.mask import mask
from oracles.system import threads

app = typer.Typer()

_Id = Annotated[str, typer.Argument(metavar="ID", help="The rule's id.")]
_Personal = Annotated[
    bool, typer.Option("--personal", help="For all your projects, and outside this one.")
]


@app.command()
def new(
    rule_id: _Id,
    language: Annotated[
        str | None, typer.Option(metavar="L", help="Such as python or tsx. By default, the fix's.")
    ] = None,
    from_fix: Annotated[
        str | None, typer.Option(metavar="COMMIT", help="Take examples and `files` from this fix.")
    ] = None,
    personal: _Personal = False,
) -> None:
    """Start a rule and its examples. It never fires until you write its `rule:`."""
    with open_project(Path.cwd()) as context:
        created = create.new(rule_id, language and language.lower(), from_fix, personal, context)
        _print(rule_text.creation(created, context))
    print(f"Write the `rule:` and the TODOs, then run `oracles rule test {rule_id}`.")


@app.command("test")
def run_examples(
    ids: Annotated[list[str] | None, typer.Argument(metavar="ID", help="Only these rules.")] = None,
) -> None:
    """Run each rule on its valid and invalid examples. The exit status is 1 if one fails."""
    with open_project(Path.cwd()) as context:
        known = listing.take(context)
        named = [entry for rule_id in dict.fromkeys(ids or ()) for entry in known.named(rule_id)]
        results = threads.map_parallel(
            lambda entry: run_tests.examine(entry, known, context), named or known.in_force
        )
        strays = [] if ids else known.strays
        _print(rule_text.results(results, strays))
        for result in results:
            if not result.failures and (file := run_tests.record_snapshot(result.entry, context)):
                _print([rule_text.wrote(file, context)])
    raise typer.Exit(int(bool(strays) or any(result.failures for result in results)))


@app.command()
def prove(
    rule_id: _Id,
    fix: Annotated[
        str | None,
        typer.Option(metavar="COMMIT", help="The bug's fix. By default, the one it was made from."),
    ] = None,
    last: Annotated[int, typer.Option(metavar="N", min=0, help="Commits to replay.")] = 50,
) -> None:
    """Show that a rule fires before a fix, and not after it.

    It also replays the last commits, to show how noisy the rule would be. The exit status is 0 if
    it is proven, 1 if not, and 2 if something failed.
    """
    with open_project(Path.cwd()) as context:
        found = prove_rule.prove(rule_id, fix, last, context)
    _print(rule_text.proof(rule_id, found))
    failed = any(outcome.status is Status.FAILED for outcome in found.outcomes)
    raise typer.Exit(2 if failed else int(not found.holds))


@app.command("list")
def list_rules() -> None:
    """List the rules in force, and the optional ones on offer."""
    with open_project(Path.cwd()) as context:
        known = listing.take(context)
        errors = threads.map_parallel(
            lambda entry: run_tests.load_error(entry, context), known.entries
        )
        _print(rule_text.listing(known, errors, create.optional(context), context))


@app.command()
def add(rule_id: _Id, personal: _Personal = False) -> None:
    """Copy an optional bundled rule and its examples into the project."""
    with open_project(Path.cwd()) as context:
        _print(rule_text.creation(create.add(rule_id, personal, context), context))


def _print(lines: Iterable[str]) -> None:
    print(mask("\n".join(lines)))
