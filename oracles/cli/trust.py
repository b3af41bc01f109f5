"""`oracles trust`."""

import os
import sys

import typer

from oracles.checks import registry
from oracles.cli.options import project_root
from oracles.config import loader
from oracles.config import trust_store as store
from oracles.core.errors import OraclesError
from oracles.hosts import registry as hosts


def trust() -> None:
    """Trust this project's config.

    Hooks may then use the commands, arguments and outside paths that it names, and run the
    programs that git tracks.
    """
    if hosts.caller(os.environ).is_agent or not sys.stdin.isatty():
        raise OraclesError("only the user can trust a project; run this in a terminal of your own")
    root = project_root()
    problems = loader.Problems()
    layer = loader.project_layer(root, registry.CONFIG_KEYS, problems)
    if problems.messages:
        raise OraclesError("\n".join(problems.messages))

    grants = store.grants(layer, root, os.environ, registry.CONFIG_KEYS)
    tools = f"the tools of {root}, even those that git tracks,"
    print(f"Hooks will run {tools} without asking{', with:' if grants else '.'}")
    for grant in grants:
        print(f"  {grant.text}")
    if not typer.confirm("Trust this?"):
        raise typer.Exit(1)
    store.record(root, os.environ, grants)
    print("Trusted." + (" A changed value will need your trust again." if grants else ""))
