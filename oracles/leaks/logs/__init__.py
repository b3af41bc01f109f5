"""Finds personal data and credentials that are passed to a logging or print call.

`calls` picks out the log calls, `flow` parses the few that mention a sensitive name and follows
their arguments, `context` checks the surrounding code, and `policy` puts them together.
"""

from oracles.leaks.logs.policy import find, warm

__all__ = ["find", "warm"]
