"""Briefs a new session from the vault, and tidies what the last one left."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from oracles.checks.context import RunContext
from oracles.core.errors import OraclesError
from oracles.memory.vault import (
    brief,
    lessons,
    store,
)
from oracles.session.events import (
    Response,
    SessionStart,
)
from oracles.session.hook_call import Call
from oracles.session.journals import error_notice
from oracles.state import session_state
from oracles.system import safe_write


def at_start(event: SessionStart, context: RunContext, call: Call) -> Response:
    try:
        if event.host_pid:
            session_state.record_host_session(event.host_pid, event.session, call.request.env)
        response = Response(afterwards=(partial(_remove_dead_drafts, context),))
        vault = store.find(context.library, context.env)
        if vault is None:
            return response
        context.library.register_project()
        vault.remove_dead_drafts()
        lessons.archive_unused(vault)
        return replace(response, context=brief.compose(vault))
    except Exception as error:
        return error_notice(error, call)


def _remove_dead_drafts(context: RunContext) -> None:
    """Remove what killed writes left in the project, such as a formatter's, before it is added."""
    listing = ("ls-files", "-z", "--others", "--exclude-standard", "--", safe_write.DRAFT_GLOB)
    with suppress(OraclesError):
        for path in context.git.fields(*listing) if context.git else ():
            safe_write.remove_dead_drafts((context.root / path).parent)
