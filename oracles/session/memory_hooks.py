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
from oracles.hosts.claude.replies import Answer
from oracles.memory.vault import brief, journal, lessons, notes, references, store
from oracles.memory.vault.notes import Kind, Note
from oracles.memory.vault.references import Citation
from oracles.memory.vault.store import Vault
from oracles.report import memory_report
from oracles.report.lines import one_line
from oracles.session.hook_call import Call
from oracles.state import error_log, finding_log, given, hosts, keepsakes, session_store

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


def at_start(context: RunContext, call: Call) -> Answer:
    try:
        hosts.enter(call.payload.text("session_id"), call.request.env)
        vault = store.find(context.library, context.env)
        if vault is None:
            return Answer()
        lessons.archive_unused(vault)
        return Answer(context=brief.compose(vault))
    except Exception as error:
        return _trouble(error, call)


def at_prompt(call: Call) -> None:
    """Of a prompt, only what it cites is kept."""
    cited = references.within(call.payload.text("prompt")[:_LONGEST_SEARCHED])
    if cited and store.find(call.open(call.payload.cwd).library, call.request.env):
        keepsakes.keep("cited", [json.dumps(astuple(each)) for each in cited], call.ledger)


def at_subagent_start(call: Call) -> Answer:
    if not (agent := call.payload.text("agent_type")):
        return Answer()
    context = call.open(call.payload.cwd)
    excerpts = subagent_notes.excerpts(agent, subagent_notes.addressed(context.library))
    # SessionStart and Stop tell of a damaged vault.
    with suppress(OraclesError):
        if excerpts and (vault := store.find(context.library, context.env)):
            lessons.recall((each.path for each in excerpts), vault)
    return Answer(context=memory_report.for_subagent(excerpts))


def at_stop(projects: list[RunContext], call: Call, *, may_ask: bool) -> Answer:
    """Writes the journal, and asks about unsorted notes. No trouble here may cost a verdict."""
    try:
        own = _write_journals(projects, call)
    except Exception as error:
        return _trouble(error, call)
    unsorted = {note.id: note for note in own if note.is_a(Kind.DISCOVERY) and not note.outcome}
    unasked = given.lacking(given.SESSION, unsorted, call.ledger)
    if not (may_ask and session_store.claim_wake(unasked, call.ledger)):
        return Answer()
    given.claim(given.SESSION, unasked, call.ledger)
    texts = {id_: note.text for id_, note in unsorted.items() if id_ in unasked}
    return Answer(memory_report.to_sort(texts), blocks=True)


def _trouble(error: Exception, call: Call) -> Answer:
    line = f"the memory is not kept up: {one_line(error_log.describe(error, call.request.env))}"
    return Answer(notices={line: line})


def _write_journals(projects: list[RunContext], call: Call) -> list[Note]:
    """Writes one for each repository, and returns this agent session's notes.

    It goes in the work tree where the host was started, if that has a vault. Another work tree may
    be a subagent's, and be gone in a minute.
    """
    cwd = call.payload.cwd
    starts = (Path(call.request.env.get("CLAUDE_PROJECT_DIR") or cwd).resolve(), cwd)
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
    return [note for scope in scopes.values() for note in _record(scope, call)]


def _record(scope: _Scope, call: Call) -> list[Note]:
    """Writes one journal and its stubs, and returns this agent session's notes there."""
    ledger, session, roots = call.ledger, call.payload.text("session_id"), scope.roots
    own = [(n, each) for each in scope.vaults.values() for n in notes.of_session(session, each)]
    jotted = [note for note, _ in own]
    records = [folder / name for folder in scope.vaults for name in _RECORDS]
    files = [
        path
        for root in roots
        for path in ledger.paths(root, deleted_too=True)
        if not any(map((root / path).is_relative_to, records))
    ]
    if not files and not own:
        return []

    closing = call.payload.text("last_assistant_message")
    branches = " ".join(map(repo.branch, roots))
    cited = _citations(keepsakes.kept("cited", ledger))
    for text in (branches, closing, *(note.text for note in jotted)):
        cited += references.within(text[:_LONGEST_SEARCHED])
    findings = _findings(roots, call)
    answers_a_hook = call.payload.fields.get("stop_hook_active") is True
    names = list(map(references.stub_name, cited))
    entry = journal.Entry(session, files, *findings, names, jotted, closing, answers_a_hook)
    journal.write(entry, scope.home)

    for citation in dict.fromkeys(cited):
        references.write_stub(citation, scope.home)
    for note, vault in own:
        # A note is about the tickets that were last asked for before it, or else the branch's.
        asked = _citations(keepsakes.latest("cited", ledger, before=note.made_at))
        tickets = [each.key for each in asked if each.key] or references.keys(branches)
        notes.adopt(note, session, tickets[:5], vault)
    return jotted


def _citations(kept: list[str]) -> list[Citation]:
    return [Citation(*json.loads(each)) for each in kept]


def _findings(roots: list[Path], call: Call) -> tuple[list[str], list[str], list[str]]:
    """Lists those fixed, those left, and all that the ledger knows."""
    told = dict.fromkeys(
        each for root in roots for each in finding_log.that_blocked(root, call.ledger)
    )
    lines: dict[finding_log.Resolution, list[str]] = {fate: [] for fate in finding_log.Resolution}
    for finding in told:
        lines[finding.resolution].append(f"{finding.oracle} {finding.rule} in `{finding.path}`")
    fixed, left = lines[finding_log.Resolution.FIXED], lines[finding_log.Resolution.LEFT]
    # A finding moves with its file, and its line under the old name must not stay.
    earlier = list(map(json.loads, keepsakes.kept("left", call.ledger)))
    keepsakes.keep("left", [json.dumps(line) for line in {*left} - {*earlier}], call.ledger)
    return fixed, left, [*earlier, *fixed, *left, *lines[finding_log.Resolution.SUPPRESSED]]
