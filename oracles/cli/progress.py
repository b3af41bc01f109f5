"""Shows how a long run is getting on, on a terminal and only once it has taken a while."""

import sys
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from rich.console import Console, RenderableType
from rich.live import Live
from rich.progress import DownloadColumn, Progress
from rich.spinner import Spinner
from rich.text import Text

from oracles.checks.context import Watcher, no_watcher

_LINE_DELAY_SECONDS = 1.0
_BAR_DELAY_SECONDS = 0.25


@contextmanager
def shown(prefix: Callable[[], str] = str) -> Iterator[Watcher]:
    """Show a line with the oracles that are at work. `prefix` gives its start."""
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

    with _live(status, _LINE_DELAY_SECONDS):
        yield watch


@contextmanager
def bar(label: str, total_bytes: int) -> Iterator[Callable[[int], None]]:
    """Show a bar, and yield the function that moves it on by a number of bytes."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    progress = Progress(*Progress.get_default_columns(), DownloadColumn())
    task = progress.add_task(label, total=total_bytes)
    with _live(progress.get_renderable, _BAR_DELAY_SECONDS):
        yield partial(progress.advance, task)


@contextmanager
def _live(render: Callable[[], RenderableType], delay: float) -> Iterator[None]:
    live = Live(console=Console(stderr=True), get_renderable=render, transient=True)
    timer = threading.Timer(delay, live.start)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        timer.join()
        live.stop()
