"""Carries what one agent session did and decided over to the next, through the vault."""

import json
from collections import Counter
from dataclasses import astuple
from datetime import datetime
from pathlib import Path

from oracles.checks.project import Project
from oracles.engine import workspace
from oracles.host.call import Call
from oracles.host.replies import Answer
from oracles.memory import audiences
from oracles.memory.vault import brief, citations, journal, lessons, notes, store, stubs
from oracles.memory.vault.citations import Citation
from oracles.memory.vault.notes import Kind, Note
from oracles.memory.vault.store import Vault
from oracles.report import memory
from oracles.report.lines import plain
from oracles.state import dialogue, fates, given, keepsakes, log
from oracles.system import git

_LONGEST_SEARCHED = 100_000


def at_start(project: Project, call: Call) -> Answer:
    try:
        vault = store.find(project.library, project.env)
        return Answer(context=_brief(vault, call) if vault else "")
    except Exception as error:
        return _trouble(error, call)


def _brief(vault: Vault, call: Call) -> str:
    if call.payload.fields.get("source") in ("clear", "resume", "fork"):
        keepsakes.keep("continued", [datetime.now().astimezone().isoformat()], call.ledger)
    lessons.archive_unused(vault)
    return brief.compose(vault)


def at_prompt(call: Call) -> None:
    """Of a prompt, only what it cites is kept."""
    cited = citations.within(call.payload.text("prompt")[:_LONGEST_SEARCHED])
    if cited and store.find(call.project(call.payload.cwd).library, call.request.env):
        keepsakes.keep("cited", [json.dumps(astuple(each)) for each in cited], call.ledger)


def at_subagent_start(call: Call) -> Answer:
    if not (agent := call.payload.text("agent_type")):
        return Answer()
    project = call.project(call.payload.cwd)
    excerpts = audiences.excerpts(agent, audiences.addressed(project.library))
    if excerpts and (vault := store.find(project.library, project.env)):
        lessons.recall((each.path for each in excerpts), vault)
    return Answer(context=memory.for_subagent(excerpts))


def at_stop(projects: list[Project], call: Call, *, may_ask: bool) -> Answer:
    """Writes the journal, and asks about unsorted notes. No trouble here may cost a verdict."""
    try:
        own = _write_journals(projects, call)
    except Exception as error:
        return _trouble(error, call)
    unsorted = {note.id: note for note in own if note.is_a(Kind.DISCOVERY) and not note.outcome}
    unasked = given.lacking(given.SESSION, unsorted, call.ledger)
    if not (may_ask and dialogue.claim_wake(unasked, call.ledger)):
        return Answer()
    given.claim(given.SESSION, unasked, call.ledger)
    texts = {id_: note.text for id_, note in unsorted.items() if id_ in unasked}
    return Answer(memory.to_sort(texts), blocks=True)


def _trouble(error: Exception, call: Call) -> Answer:
    line = f"the memory is not kept up: {plain(log.explained(error, call.request.env))}"
    return Answer(notices={line: line})


def _write_journals(projects: list[Project], call: Call) -> list[Note]:
    # The tools write their notes where the host was started, wherever the agent has gone since.
    starts = (call.payload.cwd, Path(call.request.env.get("CLAUDE_PROJECT_DIR", call.payload.cwd)))
    others = {workspace.root_of(each, each) for each in starts} - {each.root for each in projects}
    projects = [*projects, *map(call.project, sorted(others))]
    # Several work trees may share one vault.
    vaults: dict[Path, tuple[Vault, list[Path]]] = {}
    for project in projects:
        if vault := store.find(project.library, project.env):
            vaults.setdefault(vault.folder, (vault, []))[1].append(project.root)
    return [note for vault, roots in vaults.values() for note in _record(vault, roots, call)]


def _record(vault: Vault, roots: list[Path], call: Call) -> list[Note]:
    """Returns this agent session's notes."""
    ledger, session = call.ledger, call.payload.text("session_id")
    own = [note for note in notes.every(vault) if _is_own(note, call)]
    files = [
        path
        for root in roots
        for path in ledger.paths(root, deleted_too=True)
        if not (root / path).is_relative_to(vault.folder / "notes")
    ]
    if not files and not own:
        return []

    closing = call.payload.text("last_assistant_message")
    cited = [Citation(*json.loads(each)) for each in keepsakes.kept("cited", ledger)]
    for text in (*map(git.branch, roots), closing, *(note.text for note in own)):
        cited += citations.within(text[:_LONGEST_SEARCHED])
    for note in own:
        notes.adopt(note, session, list(dict.fromkeys(c.key for c in cited if c.key))[:5], vault)
    told = [each for root in roots for each in fates.of_session(root, ledger)]
    fixed, left = (
        _counted(
            [f"{each.oracle} {each.rule} in `{each.path}`" for each in told if each.fate is fate]
        )
        for fate in (fates.Fate.FIXED, fates.Fate.LEFT)
    )
    names = [stubs.keep(citation, vault) for citation in dict.fromkeys(cited)]
    journal.write(journal.Entry(session, files, fixed, left, names, own, closing), vault)
    return own


def _is_own(note: Note, call: Call) -> bool:
    if note.session in ("", call.payload.text("session_id")):
        return True
    # After /clear, the MCP server goes on with the id that it was started under.
    return any(note.created >= since for since in keepsakes.kept("continued", call.ledger)[:1])


def _counted(lines: list[str]) -> list[str]:
    return [line if n == 1 else f"{line}, {n} times" for line, n in Counter(lines).items()]
