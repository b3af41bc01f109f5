"""The committed record of which code each document was last reviewed against."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path

from oracles.core.change import Source
from oracles.core.errors import OraclesError
from oracles.documents.normalize_code import normalize
from oracles.system import files, safe_write

FILE = ".oracles/acknowledged.json"

_FORMAT = 1
_MALFORMED = (ValueError, ArithmeticError, LookupError, TypeError, AttributeError, RecursionError)

Record = dict[str, dict[str, str]]
"""Fingerprints by document, then by file. With one line per file, branches seldom conflict."""


def fingerprint(source: Source) -> str:
    # The prefix tells secret scanners that this is a checksum.
    return "sha256:" + hashlib.sha256(normalize(source).encode(errors="replace")).hexdigest()[:16]


def parse(text: str) -> Record:
    if not text.strip():
        return {}
    try:
        stored = json.loads(text)
        if int(stored["format"]) > _FORMAT:
            raise OraclesError(f"{FILE} is from a later version of oracles; upgrade it")
        return {document: dict(code.items()) for document, code in stored["documents"].items()}
    except _MALFORMED as error:
        hint = "restore it from git, then run `oracles memory ack` again"
        raise OraclesError(f"{FILE} is damaged ({error}); {hint}") from error


def record(root: Path, document: str, code: Mapping[str, str]) -> None:
    try:
        old = files.read(root / FILE)
    except files.UnreadableError as error:
        raise OraclesError(f"{FILE}: {error}") from error
    documents = parse(old.text if old else "") | {document: dict(code)}
    stored = {"format": _FORMAT, "documents": documents}
    text = json.dumps(stored, indent=2, sort_keys=True) + "\n"
    safe_write.make_parents(root / FILE)
    data = old.encode(text) if old else text.encode()
    safe_write.replace(root / FILE, data, expected=old.data if old else None)
