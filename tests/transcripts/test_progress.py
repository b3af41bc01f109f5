import os
import sys

from oracles.cli import progress
from tests.sandbox import eventually


def test_a_terminal_gets_a_bar_that_moves(monkeypatch):
    screen, terminal = os.openpty()
    monkeypatch.setenv("TERM", "xterm")
    with open(screen, "rb", buffering=0) as shown, open(terminal, "w") as stderr:
        os.set_blocking(screen, False)
        monkeypatch.setattr(sys, "stderr", stderr)
        with progress.bar("Reading", 400) as advance:
            for percentage in (b"25%", b"50%"):
                advance(100)
                assert eventually(lambda wanted=percentage: wanted in (shown.read() or b""))
