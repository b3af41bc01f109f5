"""Finds what pre-commit or prek has installed for a hook.

Both layouts are private to their runner, so anything unexpected counts as not installed.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from oracles.checks.pre_commit_config import Hook
from oracles.system import dirs, files

WITHOUT_ENVIRONMENT = {"system", "script", "unsupported", "unsupported_script", "pygrep", "fail"}
"""The languages for which a runner installs nothing."""


@dataclass(frozen=True)
class Installation:
    runner: str
    """`pre-commit` or `prek`."""
    environment: Path
    """Its programs are in `bin`."""


def installations(hook: Hook, env: Mapping[str, str]) -> Iterator[Installation]:
    """Yield the hook's finished environments. One of `language: system` has none."""
    if hook.repo == "local" and hook.language in WITHOUT_ENVIRONMENT:
        return
    for environment in _in_pre_commit(hook, folder("pre-commit", env)):
        yield Installation("pre-commit", environment)
    for environment in _in_prek(hook, folder("prek", env)):
        yield Installation("prek", environment)


def folder(runner: str, env: Mapping[str, str]) -> Path:
    """Locate the store of `pre-commit` or of `prek`."""
    chosen = env.get(f"{runner.upper().replace('-', '_')}_HOME")
    return dirs.expand(chosen, env, dirs.home(env)) if chosen else dirs.cache(env).with_name(runner)


def manifest(repo: str, rev: str, runner: str, env: Mapping[str, str]) -> Path | None:
    """Find the list of hooks that a repository publishes, if the runner has cloned it."""
    store = folder(runner, env)
    clones = _clones(store, (repo, repo), rev) if runner == "pre-commit" else []
    for marker in store.glob("repos/*/.prek-repo.json"):
        with suppress(ValueError, LookupError, TypeError):
            record = json.loads(files.text_or_empty(marker))
            if (record["repo"], record["rev"]) == (repo, rev):
                clones.append(marker.parent)
    return next(filter(files.size, (clone / ".pre-commit-hooks.yaml" for clone in clones)), None)


def _clones(store: Path, names: Sequence[str], rev: str) -> list[Path]:
    """List pre-commit's clones that have one of two names."""
    database = store / "db.db"
    if not files.size(database):
        return []
    import sqlite3

    query = "SELECT path FROM repos WHERE repo IN (?, ?) AND (ref = ? OR repo LIKE 'local%')"
    rows = []
    with (
        suppress(sqlite3.Error),
        closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True, timeout=0.1)) as reader,
    ):
        rows = reader.execute(query, (*names, rev)).fetchall()
    return [Path(str(clone)) for (clone,) in rows]


def _in_pre_commit(hook: Hook, store: Path) -> Iterator[Path]:
    # Older versions sorted the dependencies.
    orders = (hook.additional_dependencies, sorted(hook.additional_dependencies))
    names = [f"{hook.repo}:{','.join(order)}" if order else hook.repo for order in orders]
    for clone in _clones(store, names, hook.rev):
        markers = clone.glob("*/.install_state_v[12]")
        yield from sorted({marker.parent for marker in markers})


def _in_prek(hook: Hook, store: Path) -> Iterator[Path]:
    wanted = None if hook.repo == "local" else (hook.repo, hook.rev)
    for marker in sorted(store.glob("hooks/*/.prek-hook.json")):
        with suppress(ValueError, LookupError, TypeError, AttributeError):
            record = json.loads(files.text_or_empty(marker))
            repo = record.get("repo")
            source = (repo["url"], repo["rev"]) if repo else None
            if source == wanted and {*record["dependencies"]} == {*hook.additional_dependencies}:
                yield marker.parent
