"""Shows which oracles are at work, on a terminal and once a run has taken a second."""

import sys
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.live import Live
from rich.spinner import Spinner
from rich.text import Text

from oracles.checks.context import Watcher, no_watcher

_DELAY_SECONDS = 1.0


@contextmanager
def shown(prefix: Callable[[], str] = str) -> Iterator[Watcher]:
    """Show the line while the block runs. `prefix` gives its start."""
    if not sys.stderr.isatty():
        yield no_watcher
        return
    running: list[str] = []
    done: Counter[str] = Counter()
    spinner = Spinner("dots")

    @contextmanager
    def watch(oracle: str, files: int) -> Iterator[None]:
        running.append(oracle)
        try:
            yield
        finally:
            done[oracle] += files
            running.remove(oracle)

    def status() -> Spinner:
        names = sorted(set(running))
        counts = (f"{name} ({done[name]} files)" if done[name] else name for name in names)
        spinner.update(text=Text(prefix() + (", ".join(counts) or "reading the changes")))
        return spinner

    live = Live(console=Console(stderr=True), get_renderable=status, transient=True)
    timer = threading.Timer(_DELAY_SECONDS, live.start)
    timer.start()
    try:
        yield watch
    finally:
        timer.cancel()
        timer.join()
        live.stop()
