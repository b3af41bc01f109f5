"""Sync a project's sources, the notes that cite them and the team's store, each on its own."""

import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from oracles.config.settings import SourceSettings
from oracles.core.errors import OraclesError, UnavailableError
from oracles.documents.collection import Library
from oracles.memory.index import update
from oracles.memory.sources import cache, scope_sync, stub_titles, ticket_notes
from oracles.memory.sources.base import Item
from oracles.memory.sources.cache import Folder
from oracles.memory.sources.scope_sync import Request, Watcher
from oracles.memory.team import sync as team
from oracles.memory.vault import store
from oracles.memory.vault.references import Citation
from oracles.state import error_log
from oracles.state.cache import digest
from oracles.system import locks
from oracles.system.deadline import Deadline

_LOCK_SECONDS = 600


@dataclass(frozen=True)
class Outcome:
    name: str
    text: str
    is_failure: bool = False


def run(
    library: Library, env: Mapping[str, str], watcher: Watcher, *, is_full: bool
) -> Iterator[Outcome]:
    """Yield what became of each scope and each changed note, as soon as it is known."""
    if library.settings.sources:
        yield from _sync_sources(library, env, watcher, is_full)
    if folder := cache.team_folder(library.root, library.settings, env):
        watcher.start(cache.TEAM)
        try:
            yield Outcome(cache.TEAM, _recorded(partial(team.run, library, env), folder, env))
        except OraclesError as error:
            yield Outcome(cache.TEAM, str(error), is_failure=True)
    cache.prune(env)
    # Otherwise the next search, or a hook, would wait for it.
    watcher.start("index")
    update.using(library, env, lambda _: None)


def _sync_sources(
    library: Library, env: Mapping[str, str], watcher: Watcher, is_full: bool
) -> Iterator[Outcome]:
    notes = list(ticket_notes.every(library, env))
    try:
        vault = store.find(library, env)
        vault = vault and vault.lasting()
    except OraclesError as error:
        vault = None
        yield Outcome("stubs", str(error), is_failure=True)
    stubs = dict(stub_titles.untouched(vault)) if vault else {}
    request = Request(watcher, set(stubs.values()), {note.ticket for note in notes}, is_full)

    # Only what was reached just now: an old copy must not undo a teammate's newer state.
    found: dict[Citation, Item] = {}
    reached: set[str] = set()
    for source in library.settings.sources:
        yield from _sync_source(source, env, request, found, reached)
    for note in notes:
        if item := found.get(note.ticket):
            write = partial(ticket_notes.write_state, note.path, item, library)
            yield from _written(note.path, write, f"{item.key} is now {item.state}")
        elif note.scope in reached:
            yield Outcome(note.path, f"{note.ticket.key} was not found, so its state may be old")
    for path, citation in stubs.items():
        if vault and (item := found.get(citation)):
            yield from _written(path, partial(stub_titles.write_title, path, item, vault), "titled")


def _sync_source(
    source: SourceSettings,
    env: Mapping[str, str],
    request: Request,
    found: dict[Citation, Item],
    reached: set[str],
) -> Iterator[Outcome]:
    outage: UnavailableError | None = None

    def sync_scope(folder: Folder) -> str:
        # A service that is down, or at its limit, is not asked again for each scope.
        if outage:
            raise outage
        synced = scope_sync.run(source, folder, env, request)
        reached.add(folder.scope.lower())
        for citation, item in synced.found.items():
            found.setdefault(citation, item)
        return synced.summary

    for folder in cache.folders_of(source, env):
        name = cache.status(folder).name
        request.watcher.start(name)
        try:
            yield Outcome(name, _recorded(partial(sync_scope, folder), folder, env))
        except OraclesError as error:
            outage = error if isinstance(error, UnavailableError) else None
            yield Outcome(name, str(error), is_failure=True)


def _recorded(work: Callable[[], str], folder: Folder, env: Mapping[str, str]) -> str:
    """Run `work` under the folder's lock, and record its success or its error."""
    name = f"sync-{digest(str(folder.path))}"
    with locks.acquire_any([name], env, Deadline().within(_LOCK_SECONDS)):
        try:
            cache.create(folder)
            summary = work()
            cache.record_success(folder)
            return summary
        except OraclesError as error:
            failure = error
        except (OSError, sqlite3.OperationalError) as error:
            failure = OraclesError(f"{folder.path} cannot be used: {error}")
        except Exception as error:
            failure = OraclesError(error_log.describe(error, env))
        with suppress(OSError):
            cache.record_error(folder, str(failure))
        raise failure


def _written(path: str, write: Callable[[], bool], summary: str) -> Iterator[Outcome]:
    try:
        if write():
            yield Outcome(path, summary)
    except OraclesError as error:
        yield Outcome(path, str(error), is_failure=True)
