"""The `oracles` command. A subcommand's module is imported only when it is run."""

import io
import os
import signal
import sys
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from oracles.system import interpreter

COMMANDS = {
    "install": ("install.install", "Add the hooks and our tools to a coding agent."),
    "uninstall": ("install.uninstall", "Take the hooks and our tools out of a coding agent."),
    "init": ("init.init", "Adopt the checks that this project's CI runs."),
    "check": ("check.check", "Report what is new since HEAD, untracked files included."),
    "stats": ("stats.stats", "Show how fast the hooks are, and which rules cry wolf."),
    "sessions": ("sessions.app", "Look back at what agents did, and what it cost."),
    "trust": ("trust.trust", "Trust this project's config."),
    "demo": ("demo.demo", "Play a few edits through the real hook."),
    "doctor": ("doctor.doctor", "Prove that the hooks work, and examine this project."),
    "mcp": ("mcp.mcp", "Serve our tools to an agent."),
    "lsp": ("lsp.app", "Ask a language server."),
    "rule": ("rule.app", "Write, test and prove ast-grep rules, one per postmortem."),
    "memory": ("memory.app", "Search and write the documents that steer an agent."),
    "daemon": ("daemon.app", "Control the process that keeps the oracles warm."),
}
"""Each one's function or group under `oracles.cli`, and its line in `oracles --help`."""

# Rich's help shows a flag as if it took a `<bool>`, and reads `[docs]` as markup.
_PLAIN: dict[str, Any] = {"add_completion": False, "rich_markup_mode": None}


def load(name: str) -> Any:
    """Import a subcommand, and return it as Typer runs it."""
    location, summary = COMMANDS[name]
    module, attribute = location.split(".")
    target = getattr(import_module(f"oracles.cli.{module}"), attribute)
    holder = typer.Typer(**_PLAIN)
    if isinstance(target, typer.Typer):
        holder.add_typer(target, name=name, help=summary, no_args_is_help=True)
    else:
        holder.command(name)(target)
    return typer.main.get_group(holder).commands[name]


class _LazyGroup(TyperGroup):
    """Lists placeholders in its help, and swaps in the real command to run it."""

    def resolve_command(self, ctx: Any, args: list[str]) -> tuple[str | None, Any, list[str]]:
        name, _, rest = super().resolve_command(ctx, args)
        return name, load(name) if name else None, rest


app = typer.Typer(
    cls=_LazyGroup,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"max_content_width": 100},
    **_PLAIN,
)
for _name, (_, _summary) in COMMANDS.items():
    app.command(_name, help=_summary)(lambda: None)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"oracles {version('oracles')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Catch a coding agent's mistakes the second it makes them."""


def main() -> None:
    interpreter.restart_in_utf8()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, lambda number, _: sys.exit(128 + number))
    try:
        app()
    except Exception as error:
        from oracles.leaks.mask import mask
        from oracles.state import error_log

        for line in mask(error_log.describe(error, os.environ)).splitlines():
            print(f"oracles: {line}", file=sys.stderr)
        sys.exit(2)
    finally:
        # If nothing has imported it, no program was started.
        if process := sys.modules.get("oracles.system.process"):
            process.kill_all()
