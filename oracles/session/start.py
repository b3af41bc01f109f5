"""The start of a session and of a turn: repairs the shell's PATH and briefs the agent."""

import os
import shlex
from contextlib import closing
from functools import partial
from pathlib import Path

from oracles.core.errors import OraclesError
from oracles.core.finding import Verdict
from oracles.session import doc_context, memory_hooks
from oracles.session.events import Prompt, Response, SessionStart
from oracles.session.hook_call import Call, notices
from oracles.system import search_path


def on_session_start(event: SessionStart, call: Call) -> Response:
    context = call.open(event.cwd)
    if event.env_file:
        env = call.request.env
        folders = search_path.missing(env, event.cwd, context.root, context.settings.path)
        _export(folders, event.env_file)
    if event.is_compacted:
        call.state.store.forget_given(event.agent)

    def prepare() -> None:
        doc_context.refresh_listing(context.root, call)
        with closing(call.state):
            call.state.prune()

    response = Response(notices=notices(context, Verdict()), afterwards=(prepare,))
    return response + memory_hooks.at_start(event, context, call)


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
    memory_hooks.at_prompt(event, call)
    refresh = partial(doc_context.refresh_listing, call.root, call, even_if_fresh=True)
    return Response(afterwards=(refresh,))
