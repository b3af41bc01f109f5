"""Remembers the files that the agent changed but that could not be compared, for the gate."""

from collections.abc import Iterable
from pathlib import Path

from oracles.checks.context import RunContext
from oracles.core.change import Unread
from oracles.engine import exclusions
from oracles.state.cache import digest
from oracles.state.session_state import SessionState


def keep(unread: Iterable[Unread], context: RunContext, state: SessionState) -> None:
    if paths := [file.path for file in unread if not file.binary]:
        state.ledger.visit(context.root, context.git)
        state.store.keep(subject(context.root), paths)


def kept(context: RunContext, state: SessionState) -> set[str]:
    paths = state.store.kept(subject(context.root))
    return {path for path in paths if not exclusions.is_ignored(path, context)}


def subject(root: Path) -> str:
    return f"unread {digest(str(root))}"
