"""The `oracles` command: one module per subcommand."""

from oracles.system import interpreter

# Here, since the commands import their libraries before `main` runs.
interpreter.put_pythonpath_last()
