"""Python's linters, formatters and type checkers."""
