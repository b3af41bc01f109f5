"""Carries what one agent session did and decided over to the next, through the vault."""

import json
from contextlib import suppress
from dataclasses import astuple, dataclass, field
from pathlib import Path

from oracles.checks.context import RunContext
from oracles.core.errors import OraclesError
from oracles.documents import subagent_notes
from oracles.engine import project_loader
from oracles.git import repo
from oracles.memory.vault import brief, journal, lessons, notes, references, store
from oracles.memory.vault.notes import Kind, Note
from oracles.memory.vault.references import Citation
from oracles.memory.vault.store import Vault
from oracles.report import memory_report
from oracles.report.lines import one_line
from oracles.session.events import Prompt, Response, SessionStart, SubagentStart, TurnEnd
from oracles.session.hook_call import Call
from oracles.state import error_log, finding_log, session_state
from oracles.state.session_store import WHOLE_SESSION

_LONGEST_SEARCHED = 100_000
_RECORDS = ("notes", "journal", "stubs")
"""A shell command seems to have changed these, if a hook writes there while it runs."""


@dataclass
class _Scope:
    """What one journal covers."""

    home: Vault
    roots: list[Path] = field(default_factory=list)
    vaults: dict[Path, Vault] = field(default_factory=dict)
    """Where its notes may lie, by folder."""


def at_start(event: SessionStart, context: RunContext, call: Call) -> Response:
    try:
        if event.host_pid:
            session_state.record_host_session(event.host_pid, event.session, call.request.env)
        vault = store.find(context.library, context.env)
        if vault is None:
            return Response()
        lessons.archive_unused(vault)
        return Response(context=brief.compose(vault))
    except Exception as error:
        return _trouble(error, call)


def at_prompt(event: Prompt, call: Call) -> None:
    """Of a prompt, only what it cites is kept."""
    cited = references.within(event.text[:_LONGEST_SEARCHED])
    if cited and store.find(call.open(call.event.cwd).library, call.request.env):
        call.state.store.keep("cited", [json.dumps(astuple(each)) for each in cited])


def at_subagent_start(event: SubagentStart, call: Call) -> Response:
    if not event.agent_type:
        return Response()
    context = call.open(call.event.cwd)
    excerpts = subagent_notes.excerpts(event.agent_type, subagent_notes.addressed(context.library))
    # SessionStart and Stop tell of a damaged vault.
    with suppress(OraclesError):
        if excerpts and (vault := store.find(context.library, context.env)):
            lessons.recall((each.path for each in excerpts), vault)
    return Response(context=memory_report.for_subagent(excerpts))


def at_stop(event: TurnEnd, projects: list[RunContext], call: Call, *, may_ask: bool) -> Response:
    """Writes the journal, and asks about unsorted notes. No trouble here may cost a verdict."""
    try:
        own = _write_journals(event, projects, call)
    except Exception as error:
        return _trouble(error, call)
    unsorted = {note.id: note for note in own if note.is_a(Kind.DISCOVERY) and not note.outcome}
    unasked = call.state.store.not_given(WHOLE_SESSION, unsorted)
    if not (may_ask and call.state.store.claim_wake(unasked)):
        return Response()
    call.state.store.give(WHOLE_SESSION, unasked)
    texts = {id_: note.text for id_, note in unsorted.items() if id_ in unasked}
    return Response(memory_report.to_sort(texts), blocks=True)


def _trouble(error: Exception, call: Call) -> Response:
    line = f"the memory is not kept up: {one_line(error_log.describe(error, call.request.env))}"
    return Response(notices={line: line})


def _write_journals(event: TurnEnd, projects: list[RunContext], call: Call) -> list[Note]:
    """Writes one for each repository, and returns this agent session's notes.

    It goes in the work tree where the host was started, if that has a vault. Another work tree may
    be a subagent's, and be gone in a minute.
    """
    cwd = call.event.cwd
    starts = (Path(call.caller.project_folder or cwd).resolve(), cwd)
    known = {each.root: each for each in projects}
    homes: dict[Path, Vault] = {}
    roots = list(dict.fromkeys([*(project_loader.root_of(each, each) for each in starts), *known]))
    found = {}
    for root in roots:
        context = known.get(root) or call.open(root)
        if vault := store.find(context.library, context.env):
            found[root] = vault
            homes.setdefault(repo.common_folder(root), vault)
    # Several repositories may share one vault.
    scopes: dict[Path, _Scope] = {}
    for root in roots:
        if home := homes.get(repo.common_folder(root)):
            scope = scopes.setdefault(home.folder, _Scope(home))
            scope.roots.append(root)
            vault = found.get(root, home)
            scope.vaults.setdefault(vault.folder, vault)
    return [note for scope in scopes.values() for note in _record(event, scope, call)]


def _record(event: TurnEnd, scope: _Scope, call: Call) -> list[Note]:
    """Writes one journal and its stubs, and returns this agent session's notes there."""
    state, session, roots = call.state, event.session, scope.roots
    own = [(n, each) for each in scope.vaults.values() for n in notes.of_session(session, each)]
    jotted = [note for note, _ in own]
    records = [folder / name for folder in scope.vaults for name in _RECORDS]
    files = [
        path
        for root in roots
        for path in state.ledger.paths(root, deleted_too=True)
        if not any(map((root / path).is_relative_to, records))
    ]
    if not files and not own:
        return []

    closing = event.last_message
    branches = " ".join(map(repo.branch, roots))
    cited = _citations(state.store.kept("cited"))
    for text in (branches, closing, *(note.text for note in jotted)):
        cited += references.within(text[:_LONGEST_SEARCHED])
    findings = _findings(roots, call)
    names = list(map(references.stub_name, cited))
    entry = journal.Entry(session, files, *findings, names, jotted, closing, event.follows_wake)
    journal.write(entry, scope.home)

    for citation in dict.fromkeys(cited):
        references.write_stub(citation, scope.home)
    for note, vault in own:
        # A note is about the tickets that were last asked for before it, or else the branch's.
        asked = _citations(state.store.last_kept("cited", before=note.made_at))
        tickets = [each.key for each in asked if each.key] or references.keys(branches)
        notes.adopt(note, session, tickets[:5], vault)
    return jotted


def _citations(kept: list[str]) -> list[Citation]:
    return [Citation(*json.loads(each)) for each in kept]


def _findings(roots: list[Path], call: Call) -> tuple[list[str], list[str], list[str]]:
    """Lists those fixed, those left, and all that the ledger knows."""
    told = dict.fromkeys(each for root in roots for each in call.state.findings.that_blocked(root))
    lines: dict[finding_log.Resolution, list[str]] = {fate: [] for fate in finding_log.Resolution}
    for finding in told:
        lines[finding.resolution].append(f"{finding.oracle} {finding.rule} in `{finding.path}`")
    fixed, left = lines[finding_log.Resolution.FIXED], lines[finding_log.Resolution.LEFT]
    # A finding moves with its file, and its line under the old name must not stay.
    earlier = list(map(json.loads, call.state.store.kept("left")))
    call.state.store.keep("left", [json.dumps(line) for line in {*left} - {*earlier}])
    return fixed, left, [*earlier, *fixed, *left, *lines[finding_log.Resolution.SUPPRESSED]]
