"""Reads TOML 1.1, as uv, ruff and cargo do. Before Python 3.15, `tomllib` knows only 1.0."""

from tomli import TOMLDecodeError, loads

__all__ = ["TOMLDecodeError", "loads"]
