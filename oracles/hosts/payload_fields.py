"""Reads a hook's JSON payload, in which any field may be missing or of the wrong type."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from oracles.core.change import replace_lone_surrogates
from oracles.core.errors import OraclesError
from oracles.core.tables import table
from oracles.system import files

Fields = Mapping[str, Any]


class PayloadError(OraclesError):
    def __init__(self, problem: str) -> None:
        super().__init__(f"nothing was checked, as the hook's input {problem}")


def load(data: bytes) -> Fields:
    if not data.strip():
        raise PayloadError("is empty; an agent gives it a JSON payload on stdin")
    try:
        return table(json.loads(data.decode("utf-8-sig", errors="replace")))
    except (ValueError, RecursionError) as error:
        raise PayloadError("is not complete JSON") from error


def required_text(fields: Fields, key: str) -> str:
    """Return a text as it would read once it is on the disk."""
    value = fields.get(key)
    if not isinstance(value, str):
        raise PayloadError(f"has no `{key}`")
    return files.normalise(replace_lone_surrogates(value))


def optional_text(fields: Fields, key: str) -> str:
    return required_text(fields, key) if isinstance(fields.get(key), str) else ""


def target(tool_input: Fields, key: str, cwd: Path) -> Path:
    name = tool_input.get(key)
    if not isinstance(name, str) or not name or "\0" in name:
        raise PayloadError(f"has no `{key}`")
    return resolve(name, cwd)


def resolve(name: str, cwd: Path) -> Path:
    """Return the file that a tool means, behind any symlinks."""
    return Path(os.path.realpath(cwd / replace_lone_surrogates(name).replace("\0", "")))
