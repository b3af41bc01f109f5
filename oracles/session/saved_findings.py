"""Keeps findings that no gate will find again, to show them to the user at the end of the turn."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from oracles.core.finding import Finding
from oracles.state.session_state import SessionState


@dataclass(frozen=True)
class SavedFindings:
    key: str

    def save(self, findings: Iterable[Finding], root: Path, state: SessionState) -> None:
        absolute = (replace(finding, path=str(root / finding.path)) for finding in findings)
        state.store.save_findings(self.key, absolute)

    def take(self, root: Path, state: SessionState) -> list[Finding]:
        """Return and forget them. The paths of those outside `root` are absolute."""
        here = f"{root}{os.sep}"
        findings = dict.fromkeys(state.store.take_findings(self.key))
        return [replace(finding, path=finding.path.removeprefix(here)) for finding in findings]
