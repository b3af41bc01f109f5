"""Decides which sessions are a project's, and which of its files their paths name."""

import os
import re
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from oracles.core.errors import OraclesError
from oracles.core.phrases import list_some
from oracles.git import repo
from oracles.git.repo import Git
from oracles.state import event_log
from oracles.system.deadline import Deadline
from oracles.transcripts.claude import store
from oracles.transcripts.claude.store import Transcript
from oracles.transcripts.safe_text import safe

_NESTED_WORKTREE = re.compile(r"^\.claude/worktrees/[^/]+(/|$)")
_MAX_NAMED = 5


@dataclass(frozen=True)
class Catalog:
    root: Path
    env: Mapping[str, str]

    @property
    def git(self) -> Git | None:
        return Git(self.root, self.env, Deadline()) if os.path.exists(self.root / ".git") else None

    def recent(self, days: int | None, warn: Callable[[str], None]) -> list[Transcript]:
        """List the sessions of the project and its worktrees that were active in the last days."""
        since = time.time() - days * event_log.DAY_SECONDS if days else 0
        found = []
        for transcript in store.find_all(self.env):
            try:
                if transcript.file.stat().st_mtime >= since and self.owns(transcript):
                    found.append(transcript)
            except OSError as error:
                warn(unreadable(error))
        return found

    def find(self, prefix: str) -> Transcript:
        """Find a session by the start of its id. Another project's will do, for a comparison."""
        everyones = store.find_all(self.env) if prefix else []
        found = [item for item in everyones if item.id.startswith(prefix.lower())]
        found = [item for item in found if item.id == prefix] or found
        if len(found) > 1:
            found = list(filter(self.owns, found)) or found
        if not found:
            hint = "`oracles sessions list` shows this project's"
            raise OraclesError(f'no session\'s id starts with "{safe(prefix)}"; {hint}')
        if len(ids := sorted({safe(item.id) for item in found})) > 1:
            named = list_some(ids, _MAX_NAMED)
            raise OraclesError(f'"{safe(prefix)}" is ambiguous; give more of the id: {named}')
        return max(found, key=lambda item: item.size)

    def owns(self, transcript: Transcript) -> bool:
        folder = transcript.folder
        if folder is None:
            return False
        if self._tree_of(folder):
            return True
        # Of a removed worktree, nothing is left but the commit on which the session began.
        return not os.path.exists(folder) and self.start_commit(transcript) is not None

    def start_commit(self, transcript: Transcript) -> str | None:
        with suppress(OraclesError):
            if (git := self.git) and transcript.opening.commit:
                return git.commit(transcript.opening.commit)
        return None

    def project_path(self, file: str, transcript: Transcript) -> str | None:
        """Return a file's path in the project, whichever work tree the session had it in."""
        try:
            path = Path(os.path.realpath(file))
        except ValueError:
            return None
        tree, folder = self._tree_of(path), transcript.folder
        if not tree and folder and not os.path.exists(folder) and path.is_relative_to(folder):
            tree = folder
        return _NESTED_WORKTREE.sub("", str(path.relative_to(tree))) if tree else None

    def _tree_of(self, path: Path) -> Path | None:
        """Return the project's work tree that holds `path`."""
        tree = repo.work_tree(path)
        if tree is None:
            return self.root if path.is_relative_to(self.root) else None
        return tree if repo.common_folder(tree) == repo.common_folder(self.root) else None


def unreadable(error: OSError) -> str:
    return f"{safe(str(error.filename))} cannot be read ({error.strerror})"
