"""Locate the synced items, and keep each source's last success and last error.

Searches and hooks load this module, so it imports nothing that can connect.
"""

import json
import os
import re
import shutil
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from oracles.config.settings import Settings, SourceSettings
from oracles.git import repo
from oracles.leaks.mask import mask
from oracles.state.cache import digest
from oracles.system import dirs, files

TEAM = "team"

_STATUS_FILE = ".status.json"
_KEPT_SECONDS = 30 * 24 * 3600


@dataclass(frozen=True)
class Folder:
    """One scope of a source, such as a repository, with a Markdown file for each item."""

    source: str
    scope: str
    path: Path


@dataclass(frozen=True)
class Status:
    """Times are ISO 8601 in UTC, or empty for never."""

    source: str
    scope: str
    last_success: str = ""
    last_error: str = ""
    last_error_at: str = ""
    is_failing: bool = False
    """The latest sync ended in `last_error`."""

    @property
    def name(self) -> str:
        return f"{self.source} {self.scope}".strip()

    @property
    def summary(self) -> str:
        text = f"last success {self.last_success or 'never'}"
        if self.last_error:
            text += f"; last error {self.last_error_at}: {self.last_error}"
        return text


def folders(settings: Settings, env: Mapping[str, str]) -> list[Folder]:
    """List the item folders of this project's sources. They need not exist yet."""
    return [folder for source in settings.sources for folder in folders_of(source, env)]


def folders_of(source: SourceSettings, env: Mapping[str, str]) -> list[Folder]:
    """Projects and work trees that name the same scope share its folder."""
    found = []
    for scope in dict.fromkeys(source.scope or [""]):
        # Two tokens may see different items.
        key = digest(source.service, source.url.rstrip("/"), source.token_env, scope)[:12]
        name = re.sub(r"[^\w-]+", "-", scope, flags=re.ASCII)[:60].strip("-")
        found.append(Folder(source.name, scope, _root(env) / key / (name or "items")))
    return found


def team_folder(root: Path, settings: Settings, env: Mapping[str, str]) -> Folder | None:
    """Return the folder for the team's store, which a repository's work trees share."""
    if not settings.team_database:
        return None
    key = digest(settings.team_database, str(repo.common_folder(root)))[:12]
    return Folder(TEAM, "", _root(env) / key / TEAM)


def every_folder(root: Path, settings: Settings, env: Mapping[str, str]) -> list[Folder]:
    return list(filter(None, [*folders(settings, env), team_folder(root, settings, env)]))


def statuses(root: Path, settings: Settings, env: Mapping[str, str]) -> list[Status]:
    return list(map(status, every_folder(root, settings, env)))


def status(folder: Folder) -> Status:
    try:
        stored = json.loads(files.text_or_empty(folder.path / _STATUS_FILE))
        return replace(Status(**stored), source=folder.source, scope=folder.scope)
    except (ValueError, TypeError):
        return Status(folder.source, folder.scope)


def record_success(folder: Folder) -> None:
    _store(folder, replace(status(folder), last_success=_now(), is_failing=False))


def record_error(folder: Folder, cause: str) -> None:
    failed = replace(status(folder), last_error=mask(cause), last_error_at=_now(), is_failing=True)
    _store(folder, failed)


def create(folder: Folder) -> None:
    # `mkdir` gives its mode to the last folder only.
    for path in (folder.path.parents[2], folder.path.parents[1], folder.path):
        dirs.private(path)


def prune(env: Mapping[str, str]) -> None:
    """Delete the folders that no sync has tried for a month, such as those of a removed source."""
    for folder in _root(env).glob("*/*"):
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > _KEPT_SECONDS:
                shutil.rmtree(folder.parent)


def write(file: Path, text: str) -> None:
    """Replace a file of the cache in one step, so that a search never reads half of it."""
    draft = file.with_name(".draft")
    draft.write_bytes(text.encode(errors="replace"))
    draft.replace(file)


def _store(folder: Folder, new: Status) -> None:
    create(folder)
    write(folder.path / _STATUS_FILE, json.dumps(asdict(new)))


def _root(env: Mapping[str, str]) -> Path:
    return Path(os.path.realpath(dirs.cache(env) / "sources"))


def _now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
