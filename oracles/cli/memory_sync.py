"""`oracles memory sync`: run it, and show its progress and its outcomes."""

import sys
import time
from pathlib import Path
from typing import Annotated

import typer

from oracles.cli.options import open_project
from oracles.config.loader import FILE_NAME
from oracles.leaks.mask import mask
from oracles.report.lines import one_line
from oracles.system import dirs

_TERMINAL_SECONDS = 0.1
_LOG_SECONDS = 10


class _Progress:
    """A line on stderr. A terminal rewrites it, and a log gets one now and then."""

    def __init__(self) -> None:
        self._is_terminal = sys.stderr.isatty()
        self._name, self._read, self._shown_at = "", 0, time.monotonic()

    def start(self, name: str) -> None:
        self._name, self._read = name, 0
        if self._is_terminal:
            self._show("…")

    def advance(self) -> None:
        self._read += 1
        pause = _TERMINAL_SECONDS if self._is_terminal else _LOG_SECONDS
        if time.monotonic() - self._shown_at >= pause:
            self._show(f"{self._read} read")

    def wait(self, seconds: float) -> None:
        if seconds >= 1:
            self._show(f"waiting {seconds:.0f} s, as the service asks")

    def clear(self) -> None:
        if self._is_terminal:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)

    def _show(self, text: str) -> None:
        self.clear()
        ending = "" if self._is_terminal else "\n"
        print(one_line(f"{self._name}: {text}"), end=ending, file=sys.stderr, flush=True)
        self._shown_at = time.monotonic()


def sync(
    full: Annotated[
        bool, typer.Option("--full", help="Fetch every item again, not only what changed.")
    ] = False,
) -> None:
    """Bring in tickets, pages and chat, and share lessons with the team.

    If a source fails, the others are still synced, and the exit status is 2.
    """
    # Imported here, so that a search does not pay for an HTTP client.
    from oracles.memory.sources.sync import run

    progress, has_failed = _Progress(), False
    with open_project(Path.cwd()) as context:
        if not (context.settings.sources or context.settings.team_database):
            config = dirs.config(context.env) / FILE_NAME
            print(f"Nothing to sync: {config} has no [source.NAME] or [team] for this project.")
            return
        try:
            for outcome in run(context.library, context.env, progress, is_full=full):
                progress.clear()
                line = one_line(mask(f"{outcome.name}: {outcome.text}"))
                if outcome.is_failure:
                    has_failed = True
                    print(f"oracles: {line}", file=sys.stderr)
                else:
                    print(line, flush=True)
        finally:
            progress.clear()
    raise typer.Exit(2 if has_failed else 0)
