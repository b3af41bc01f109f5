"""The start of a session and of a turn: repairs the shell's PATH and briefs the agent."""

import os
import shlex
from contextlib import closing
from functools import partial
from pathlib import Path

from oracles.adopt import news
from oracles.checks.context import RunContext
from oracles.core.errors import OraclesError
from oracles.core.finding import Verdict
from oracles.session import (
    doc_context,
    handover,
    journals,
    leftovers,
    memory_start,
    unheard,
    windows,
)
from oracles.session.events import Prompt, Response, SessionStart
from oracles.session.hook_call import Call, notices
from oracles.state import prune
from oracles.system import search_path


def on_session_start(event: SessionStart, call: Call) -> Response:
    context = call.open(event.cwd)
    if event.env_file:
        env = call.request.env
        folders = search_path.missing(env, event.cwd, context.root, context.settings.path)
        _export(folders, event.env_file)
    if event.is_compacted:
        call.state.store.forget_given(event.agent)
    elif event.is_cleared:
        handover.take_over(event, call)
    # The host is starting, so none of the session's calls can be running.
    gaps = {} if event.is_compacted else windows.settle(call, is_over=lambda _: True)
    if not (event.is_compacted or event.is_cleared):
        gaps |= windows.catch_up_with_background(call, is_running=False)

    def prepare() -> None:
        doc_context.refresh_listing(context.root, call)
        with closing(call.state):
            call.state.prune()
        prune.prune_folders(call.request.env, context.settings.build_cache_gb)

    for_user = notices(context, Verdict(), *_news(context.root, call), *_on_init(context, call))
    response = Response(notices=for_user, afterwards=(prepare,), gaps=gaps)
    response += memory_start.at_start(event, context, call)
    # After a clear or a resume, the other sessions are more likely neighbours than predecessors.
    if event.is_new and not event.is_cleared:
        response += Response(context=leftovers.brief(context, call.state))
    return response


def _news(root: Path, call: Call) -> list[str]:
    """Return the notices that the user should get once, rather than once in each session."""
    is_attended = call.caller.is_attended
    lines = unheard.take(unheard.Reader.SESSION, root, call.state) if is_attended else []
    if upgrade := call.capabilities.upgrade_notice(root):
        lines += call.state.store_of("user").give(f"attended {is_attended}", [upgrade])
    return lines


def _on_init(context: RunContext, call: Call) -> list[str]:
    """Say once what goes unchecked until `oracles init` is run."""
    store, reader = call.state.store_of("user"), f"attended {call.caller.is_attended}"
    stamp = news.stamp(context)
    notice = stamp and store.give(reader, [stamp]) and news.notice(context)
    return [notice.text] if notice and store.give(reader, [notice.key]) else []


def _export(folders: list[str], env_file: Path) -> None:
    """Add `folders` to PATH. Only append, since other hooks write to the file at the same time."""
    lines = [
        os.fsencode(f'export PATH="${{PATH:+$PATH:}}"{shlex.quote(name)}\n') for name in folders
    ]
    try:
        present = env_file.read_bytes() if env_file.exists() else b""
        # The session starts again at each compaction, so skip the lines that are there.
        if additions := b"".join(line for line in lines if line not in present):
            unfinished = present and not present.endswith(b"\n")
            with env_file.open("ab") as file:
                file.write(b"\n" + additions if unfinished else additions)
    except OSError as error:
        raise OraclesError(f"PATH was not repaired: {env_file}: {error.strerror}") from error


def on_prompt(event: Prompt, call: Call) -> Response:
    call.state.store.reset_wakes()
    unheard.on_prompt(call.state)
    journals.at_prompt(event, call)
    # A subagent's call may still be running.
    gaps = windows.settle(call, is_over=lambda snapshot: snapshot.agent == event.agent)
    if call.caller.is_attended:
        windows.skip_background(call, idle_since=handover.last_checked(call.state.store))
    refresh = partial(doc_context.refresh_listing, call.root, call, even_if_fresh=True)
    return Response(afterwards=(refresh,), gaps=gaps)
