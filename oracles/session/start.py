"""SessionStart: repairs the Bash tool's PATH and briefs the agent."""

import os
import shlex
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from oracles.core.errors import OraclesError
from oracles.core.finding import Verdict
from oracles.hosts.claude.replies import Answer
from oracles.session import doc_context, memory_hooks
from oracles.session.hook_call import Call, notices
from oracles.state import given, prune, session_store
from oracles.system import search_path


def on_session_start(call: Call) -> Answer:
    env, cwd = call.request.env, call.payload.cwd
    context = call.open(cwd)
    if env_file := env.get("CLAUDE_ENV_FILE"):
        _export(search_path.missing(env, cwd, context.root, context.settings.path), Path(env_file))

    if call.payload.fields.get("source") == "compact":
        given.forget(call.payload.agent, call.ledger)

    def prepare() -> None:
        doc_context.refresh_listing(context.root, call)
        with closing(call.ledger):
            prune.prune(call.ledger.database, env)

    briefing = memory_hooks.at_start(context, call)
    told = {**notices(context, Verdict()), **briefing.notices}
    return replace(briefing, notices=told, afterwards=prepare)


def _export(folders: list[str], env_file: Path) -> None:
    """Only ever appends, since other hooks write to the same file at the same time."""
    lines = [
        os.fsencode(f'export PATH="${{PATH:+$PATH:}}"{shlex.quote(name)}\n') for name in folders
    ]
    try:
        present = env_file.read_bytes() if env_file.exists() else b""
        # SessionStart fires again at each compaction.
        if additions := b"".join(line for line in lines if line not in present):
            unfinished = present and not present.endswith(b"\n")
            with env_file.open("ab") as file:
                file.write(b"\n" + additions if unfinished else additions)
    except OSError as error:
        raise OraclesError(f"PATH was not repaired: {env_file}: {error.strerror}") from error


def on_prompt(call: Call) -> Answer:
    if call.payload.is_from_person:
        session_store.renew_wakes(call.ledger)
        memory_hooks.at_prompt(call)
    return Answer(
        afterwards=lambda: doc_context.refresh_listing(call.root, call, even_if_fresh=True)
    )
