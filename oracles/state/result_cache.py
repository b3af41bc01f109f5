"""An on-disk cache of slow oracles' findings, keyed by a hash of their inputs."""

import contextlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict

from oracles.core.errors import OraclesError
from oracles.core.finding import Finding
from oracles.system import dirs, safe_write


def get(key: str, env: Mapping[str, str]) -> list[Finding] | None:
    try:
        kept = json.loads((dirs.cache(env) / "results" / key).read_bytes())
        return list(map(Finding.from_fields, kept["findings"]))
    except (OSError, ValueError, LookupError, TypeError):
        return None


def put(key: str, findings: Iterable[Finding], env: Mapping[str, str]) -> None:
    """Store findings. Errors are ignored, since a missing entry only costs another run."""
    data = json.dumps({"findings": [asdict(finding) for finding in findings]}).encode()
    with contextlib.suppress(OSError, OraclesError):
        file = dirs.private(dirs.cache(env), "results") / key
        file.unlink(missing_ok=True)
        safe_write.replace(file, data, expected=None, mode=0o600)
