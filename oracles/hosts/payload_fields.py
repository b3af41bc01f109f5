"""Reads a hook's JSON payload, in which any field may be missing or of the wrong type."""

import json
from collections.abc import Mapping
from typing import Any

from oracles.config.compare import table
from oracles.core.change import replace_lone_surrogates
from oracles.core.errors import OraclesError
from oracles.system import files


class PayloadError(OraclesError):
    def __init__(self, problem: str) -> None:
        super().__init__(f"nothing was checked, as the hook's input {problem}")


def load(data: bytes, host: str) -> Mapping[str, Any]:
    if not data.strip():
        raise PayloadError(f"is empty; {host} gives it a JSON payload on stdin")
    try:
        return table(json.loads(data.decode("utf-8-sig", errors="replace")))
    except (ValueError, RecursionError) as error:
        raise PayloadError("is not complete JSON") from error


def required_text(fields: Mapping[str, Any], key: str) -> str:
    """Return a text as it would read once it is on the disk."""
    value = fields.get(key)
    if not isinstance(value, str):
        raise PayloadError(f"has no `{key}`")
    return files.normalise(replace_lone_surrogates(value))


def optional_text(fields: Mapping[str, Any], key: str) -> str:
    return required_text(fields, key) if isinstance(fields.get(key), str) else ""
