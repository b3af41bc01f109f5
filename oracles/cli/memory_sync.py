"""`oracles memory sync`: run it, and show its progress and its outcomes."""

import sys
import threading
import time
from pathlib import Path
from typing import Annotated, TextIO

import typer

from oracles.cli.options import open_project
from oracles.config.loader import FILE_NAME
from oracles.leaks.mask import mask
from oracles.report.lines import one_line
from oracles.system import dirs

_TERMINAL_SECONDS = 0.2
_LOG_SECONDS = 10


class _Progress:
    """A terminal gets a line that is rewritten. A log gets one now and then, apart from errors."""

    def __init__(self) -> None:
        self._is_terminal = sys.stderr.isatty()
        self._name, self._read, self._started = "notes", 0, time.monotonic()
        self._ended = threading.Event()
        self._printing = threading.Lock()

    def __enter__(self) -> "_Progress":
        threading.Thread(target=self._tick, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()
        self.say("", sys.stderr, end="")

    def start(self, name: str) -> None:
        self._name, self._read, self._started = name, 0, time.monotonic()

    def advance(self) -> None:
        self._read += 1

    def wait(self, seconds: float) -> None:
        if seconds >= 1:
            self.say(f"{self._name}: waiting {seconds:.0f} s, as the service asks", sys.stdout)

    def say(self, text: str, stream: TextIO, end: str = "\n") -> None:
        """Print in place of the terminal's line."""
        with self._printing:
            if self._is_terminal:
                print("\r\x1b[K", end="", file=sys.stderr, flush=True)
            print(one_line(text), end=end, file=stream, flush=True)

    def _tick(self) -> None:
        while not self._ended.wait(_TERMINAL_SECONDS if self._is_terminal else _LOG_SECONDS):
            read = f"{self._read} read in " if self._read else ""
            text = f"{self._name}: {read}{time.monotonic() - self._started:.0f} s"
            if self._is_terminal:
                self.say(text, sys.stderr, end="")
            else:
                self.say(text, sys.stdout)


def sync(
    full: Annotated[
        bool, typer.Option("--full", help="Fetch every item again, not only what changed.")
    ] = False,
) -> None:
    """Bring in tickets, pages and chat, and share lessons.

    If a source fails, the others are still synced, and the exit status is 2.
    """
    # Imported here, so that a search does not pay for an HTTP client.
    from oracles.memory.sources.sync import run

    has_failed = False
    with open_project(Path.cwd()) as context, _Progress() as progress:
        if not (context.settings.sources or context.settings.team_database):
            config = dirs.config(context.env) / FILE_NAME
            print(f"Nothing to sync: {config} has no [source.NAME] or [team] for this project.")
            return
        for outcome in run(context.library, context.env, progress, is_full=full):
            line = mask(f"{outcome.name}: {outcome.text}")
            if outcome.is_failure:
                has_failed = True
                progress.say(f"oracles: {line}", sys.stderr)
            else:
                progress.say(line, sys.stdout)
    raise typer.Exit(2 if has_failed else 0)
