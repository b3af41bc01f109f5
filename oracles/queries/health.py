"""Checks that the language servers that a project's files need really work."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import partial
from pathlib import Path

from oracles.checks.context import RunContext
from oracles.checks.lsp import select_server
from oracles.core.errors import OraclesError, OutOfTimeError, UnavailableError
from oracles.engine import selections
from oracles.lsp import pool
from oracles.lsp.server_errors import ServerDownError
from oracles.lsp.servers import Launch
from oracles.queries import symbol_search
from oracles.queries.query_context import QueryContext
from oracles.report.lines import one_line, table
from oracles.system import threads


class State(StrEnum):
    READY = "ready"
    DEGRADED = "degraded"
    LOADING = "loading"
    BROKEN = "broken"
    MISSING = "missing"
    UNTRIED = "not started"


@dataclass(frozen=True)
class Health:
    name: str
    root: Path | None
    state: State
    reason: str = ""
    hint: str = ""
    megabytes: float | None = None

    @property
    def has_failed(self) -> bool:
        return self.state in (State.DEGRADED, State.LOADING, State.BROKEN)


def survey(lookup: QueryContext, paths: Sequence[str] = ()) -> list[Health]:
    """Start each server, restarting an unhealthy one so that a fix takes effect.

    `paths`, if given, are used in place of the project's files.
    """
    needed, missing = _needed_servers(paths or selections.all_paths(lookup.context), lookup)
    tried, untried = needed[: pool.MOST_SERVERS], needed[pool.MOST_SERVERS :]
    jobs = [threads.start(partial(_examine, *server, lookup.context)) for server in tried]
    examined = [job.result() for job in jobs]
    used = {slot.launch.key: size for slot, size in pool.megabytes().items()}
    found = []
    for health, (launch, _) in zip(examined, tried, strict=True):
        found.append(replace(health, megabytes=used.get(launch.key)))
    reason = f"only {pool.MOST_SERVERS} servers run at once; ask about one of its files to try it"
    found += [Health(launch.kind.name, launch.root, State.UNTRIED, reason) for launch, _ in untried]
    return found + missing


def describe(found: list[Health], lookup: QueryContext) -> list[str]:
    rows = []
    for health in found:
        root = lookup.path(health.root) if health.root else "-"
        memory = f"{health.megabytes:.0f} MB" if health.megabytes else ""
        rows.append((health.name, root, health.state, memory))
    lines = []
    for health, row in zip(found, table(rows), strict=True):
        lines.append(row)
        if health.reason:
            lines.append("  " + one_line("; ".join(filter(None, [health.reason, health.hint]))))
    return lines or [f"No file in {lookup.context.root} needs a language server."]


def _needed_servers(
    paths: Sequence[str], lookup: QueryContext
) -> tuple[list[tuple[Launch, Path]], list[Health]]:
    """Return each needed server with one of its files, and the servers that are not installed."""
    files = [lookup.context.root / path for path in symbol_search.served(paths, lookup)]
    found: dict[object, tuple[Launch, Path]] = {}
    missing: dict[Health, None] = {}
    for file in {(file.parent, file.suffix): file for file in files}.values():
        try:
            launch = lookup.launch(file)
            found.setdefault(launch.key, (launch, file))
        except UnavailableError as error:
            if specs := select_server.specs_for(file.name, lookup.context):
                missing[Health(specs[0].name, None, State.MISSING, str(error))] = None

    # Put one of each server before the second of any, in case there is no room for all.
    seen: Counter[str] = Counter()
    ranks = {}
    for key, (launch, _) in found.items():
        seen[launch.kind.name] += 1
        ranks[key] = (seen[launch.kind.name], launch.kind.name)
    return [found[key] for key in sorted(found, key=ranks.__getitem__)], list(missing)


def _examine(launch: Launch, file: Path, context: RunContext) -> Health:
    lookup = QueryContext(context)
    slot = pool.slot(launch)
    slot.reset_backoff()
    try:
        with lookup.connect(launch) as client:
            # A server that started an hour ago may have hung since.
            if client.offers("documentSymbol"):
                client.about(file, "documentSymbol")
        state, reason, hint = State.READY, "", ""
    except ServerDownError as error:
        state, reason, hint = State.BROKEN, error.reason, launch.kind.hint
    except OraclesError as error:
        is_loading = isinstance(error, OutOfTimeError) and slot.is_loading
        state, reason, hint = State.LOADING if is_loading else State.BROKEN, str(error), ""
    if lookup.doubts:
        state, reason, hint = State.DEGRADED, str(slot.degraded_reason), launch.kind.hint
    return Health(launch.kind.name, launch.root, state, reason, hint)
