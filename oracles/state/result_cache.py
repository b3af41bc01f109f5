"""Findings that were slow to get, kept on the disk under a hash of what decides them."""

import contextlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict

from oracles.core.errors import OraclesError
from oracles.core.finding import Finding
from oracles.system import dirs, files


def get(key: str, env: Mapping[str, str]) -> list[Finding] | None:
    try:
        kept = json.loads((dirs.cache(env) / "results" / key).read_bytes())
        return list(map(Finding.from_fields, kept["findings"]))
    except (OSError, ValueError, LookupError, TypeError):
        return None


def put(key: str, findings: Iterable[Finding], env: Mapping[str, str]) -> None:
    """Failing to keep a result only costs a run."""
    data = json.dumps({"findings": [asdict(finding) for finding in findings]}).encode()
    with contextlib.suppress(OSError, OraclesError):
        file = dirs.private(dirs.private(dirs.cache(env)) / "results") / key
        file.unlink(missing_ok=True)
        files.replace(file, data, expected=None, mode=0o600)
