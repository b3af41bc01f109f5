"""Provides the trees that an oracle runs on: the work tree, or a copy with some files replaced."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any

from oracles.checks.base import Tree, TreeOracle
from oracles.core.change import Change, Source, undone
from oracles.core.finding import Status
from oracles.engine.oracle_run import Run
from oracles.git import baseline_tree
from oracles.state import prune
from oracles.state.cache import digest
from oracles.system import dirs, locks

_Opened = tuple[Tree, str]
"""A tree, and a hash of its content if it is a copy."""


@contextmanager
def slot(run: Run[Any]) -> Iterator[None]:
    """Wait until few enough slow tools are running."""
    context = run.context
    slots = [f"slow-{number}" for number in range(context.settings.slow_oracles)]
    if isinstance(run.oracle, TreeOracle) and run.oracle.is_light:
        slots = [f"light-{number}" for number in range(len(slots))]
    with ExitStack() as stack:
        if _runs_project(run):
            turn = f"turn-{digest(run.oracle.name)}"
            stack.enter_context(locks.acquire_any([turn], context.env, context.deadline))
        stack.enter_context(locks.acquire_any(slots, context.env, context.deadline))
        yield


def _runs_project(run: Run[Any]) -> bool:
    return isinstance(run.oracle, TreeOracle) and run.oracle.runs_project


def after(run: Run[Any], touched: tuple[str, ...]) -> AbstractContextManager[_Opened]:
    return _open(run, "after", touched, run.context.overlay)


def before(
    run: Run[Any], touched: tuple[str, ...], changes: Sequence[Change]
) -> AbstractContextManager[_Opened]:
    return _open(run, "before", touched, {**run.context.overlay, **undone(changes)})


@contextmanager
def _open(
    run: Run[Any], side: str, touched: tuple[str, ...], overrides: Mapping[str, Source | None]
) -> Iterator[_Opened]:
    context, is_private = run.context, _runs_project(run)
    is_copy = bool(overrides) or is_private
    with dirs.naming_failures():
        home = prune.tree_folder(context.root, context.env)
        name = f"{side if is_copy else 'live'}-{digest(run.oracle.name)[:12]}"
        cache = dirs.private(home / name)
    if not is_copy:
        yield Tree(context.root, context.root, cache, touched), ""
        return
    copy, deadline = cache / "tree" if is_private else home / side, context.deadline
    synced = baseline_tree.synced(
        context.root, copy, overrides, context.git, deadline, with_bundles=is_private
    )
    with (
        locks.acquire_any([f"{name if is_private else side}-{home.name}"], context.env, deadline),
        synced as (state, lacks),
    ):
        # Only a finding leads to the "before" tree, so a clean run stays quiet.
        if lacks and side == "before":
            doubt = "findings may be wrongly called new or old"
            run.note(Status.SKIPPED, f"{doubt}: the copy to compare with lacks {lacks}")
        if is_private and context.git:
            baseline_tree.add_repository(copy, context.git)
        yield Tree(copy, context.root, cache, touched, overrides), state
