"""Whether the servers that a project's files call for really work."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import partial
from pathlib import Path

from oracles.checks.lsp import select_server
from oracles.core.errors import OraclesError, OutOfTimeError, UnavailableError
from oracles.engine import git_range
from oracles.lsp import pool
from oracles.lsp.server_errors import ServerDownError
from oracles.lsp.servers import Launch
from oracles.queries import symbol_search
from oracles.queries.query_context import QueryContext
from oracles.report.lines import one_line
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


def survey(inquiry: QueryContext, paths: Sequence[str] = ()) -> list[Health]:
    """Starts each server, and afresh if it was unwell, so that a cure takes effect.

    `paths` stand for the project's files, if there are any.
    """
    called_for, missing = _called_for(paths or git_range.all_paths(inquiry.context), inquiry)
    tried, untried = called_for[: pool.MOST_SERVERS], called_for[pool.MOST_SERVERS :]
    work = [
        threads.start(partial(_examine, *each, QueryContext(inquiry.context))) for each in tried
    ]
    examined = [each.result() for each in work]
    used = {slot.launch.key: size for slot, size in pool.megabytes().items()}
    crowded = f"only {pool.MOST_SERVERS} servers run at once; ask about one of its files to try it"
    return [
        *(
            replace(health, megabytes=used.get(launch.key))
            for health, (launch, _) in zip(examined, tried, strict=True)
        ),
        *(Health(launch.kind.name, launch.root, State.UNTRIED, crowded) for launch, _ in untried),
        *missing,
    ]


def table(found: list[Health], inquiry: QueryContext) -> list[str]:
    rows = [
        (each.name, one_line(inquiry.path(each.root)) if each.root else "-", each.state)
        for each in found
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = []
    for health, row in zip(found, rows, strict=True):
        memory = f"{health.megabytes:.0f} MB" if health.megabytes else ""
        lines.append("  ".join([*map(str.ljust, row, widths), memory]).rstrip())
        if health.reason:
            lines.append("  " + one_line("; ".join(filter(None, [health.reason, health.hint]))))
    return lines or [f"No file in {inquiry.context.root} needs a language server."]


def _called_for(
    paths: Sequence[str], inquiry: QueryContext
) -> tuple[list[tuple[Launch, Path]], list[Health]]:
    """Each server with one of its files, and those that are not installed."""
    context = inquiry.context
    files = [context.root / path for path in symbol_search.served(paths, inquiry)]
    found: dict[object, tuple[Launch, Path]] = {}
    missing: dict[Health, None] = {}
    for file in {(file.parent, file.suffix): file for file in files}.values():
        try:
            launch = inquiry.launch(file)
            found.setdefault(launch.key, (launch, file))
        except UnavailableError as error:
            if kinds := select_server.kinds_for(file.name, context):
                missing[Health(kinds[0].name, None, State.MISSING, str(error))] = None

    # One of each kind comes before the second of any, in case there is not room for all.
    seen: Counter[str] = Counter()
    turns = {}
    for key, (launch, _) in found.items():
        seen[launch.kind.name] += 1
        turns[key] = (seen[launch.kind.name], launch.kind.name)
    return [found[key] for key in sorted(found, key=turns.__getitem__)], list(missing)


def _examine(launch: Launch, file: Path, inquiry: QueryContext) -> Health:
    slot = pool.slot(launch)
    slot.reset_backoff()
    try:
        with inquiry.consulting(launch) as consultation:
            # One that shook hands an hour ago may have hung since.
            if consultation.offers("documentSymbol"):
                consultation.about(file, "documentSymbol")
        state, reason, hint = State.READY, "", ""
    except ServerDownError as error:
        state, reason, hint = State.BROKEN, error.reason, launch.kind.hint
    except OraclesError as error:
        is_loading = isinstance(error, OutOfTimeError) and slot.is_loading
        state, reason, hint = State.LOADING if is_loading else State.BROKEN, str(error), ""
    if inquiry.doubts:
        state, reason, hint = State.DEGRADED, str(slot.degraded_reason), launch.kind.hint
    return Health(launch.kind.name, launch.root, state, reason, hint)
