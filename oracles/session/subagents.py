"""Gives a subagent the notes that are addressed to it, and the lessons for its task."""

import json
import os
import time
from contextlib import suppress
from pathlib import Path

from oracles.core.errors import OraclesError
from oracles.documents import subagent_notes
from oracles.memory.team import copies
from oracles.memory.vault import (
    lessons,
    store,
)
from oracles.report import memory_report
from oracles.session.events import (
    Delegation,
    Response,
    SubagentStart,
)
from oracles.session.hook_call import Call
from oracles.state.session_store import WHOLE_SESSION

_BATCH_SECONDS = 5
"""Tasks this close together were handed out at once. An older one was refused, or never began."""


def on_delegation(event: Delegation, call: Call) -> Response:
    """Pick the lessons for a subagent that is about to start. Its task is not stored."""
    context = call.open(call.event.cwd)
    # A damaged vault is reported at the start of the session and at the end of the turn.
    with suppress(OraclesError):
        vault = store.find(context.library, context.env)
        shared = copies.lessons(context.library, context.env)
        if vault or shared:
            bearing = lessons.bearing_on(event.task, vault, shared)
            paths = [str(context.root / doc.path) for doc in bearing]
            call.state.store.keep(f"tasks {event.agent_type}", [json.dumps([time.time(), paths])])
    return Response()


def on_start(event: SubagentStart, call: Call) -> Response:
    if not event.agent_type:
        return Response()
    context = call.open(call.event.cwd)
    excerpts = subagent_notes.excerpts(event.agent_type, subagent_notes.addressed(context.library))
    given = {os.path.basename(excerpt.path) for excerpt in excerpts}
    for path in _lessons_of_next_task(event.agent_type, call):
        lesson = context.library.load(context.library.name(Path(path)), context.library.holds)
        if lesson and os.path.basename(path) not in given:
            excerpts.append(lesson)
    copies.record_use((excerpt.path for excerpt in excerpts), context.library, context.env)
    with suppress(OraclesError):
        if excerpts and (vault := store.find(context.library, context.env)):
            lessons.recall((excerpt.path for excerpt in excerpts), vault)
    return Response(context=memory_report.for_subagent(excerpts))


def _lessons_of_next_task(agent_type: str, call: Call) -> list[str]:
    """A host does not say which task a subagent has, but starts them in the order of the tasks."""
    tasks = {text: json.loads(text) for text in call.state.store.kept(f"tasks {agent_type}")}
    latest = max((at for at, _ in tasks.values()), default=0)
    for text, (at, paths) in tasks.items():
        if at > latest - _BATCH_SECONDS and call.state.store.give(WHOLE_SESSION, [text]):
            return list(paths)
    return []
