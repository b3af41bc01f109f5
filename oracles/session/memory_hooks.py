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
from oracles.state import error_log, session_state
from oracles.state.finding_log import Resolution
from oracles.state.session_store import WHOLE_SESSION

_MAX_SEARCHED_CHARS = 100_000
_HOOK_FOLDERS = ("notes", "journal", "stubs")
"""Hooks write to these. If one does so during a shell command, it looks like the agent's edit."""


@dataclass
class _Scope:
    """The work trees that one journal covers."""

    home: Vault
    roots: list[Path] = field(default_factory=list)
    vaults: dict[Path, Vault] = field(default_factory=dict)
    """The vaults that may hold the session's notes, by folder."""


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
        return _error_notice(error, call)


def at_prompt(event: Prompt, call: Call) -> None:
    """Store the tickets and links that the prompt cites, and nothing else of it."""
    cited = references.within(event.text[:_MAX_SEARCHED_CHARS])
    if cited and store.find(call.open(call.event.cwd).library, call.request.env):
        call.state.store.keep("cited", [json.dumps(astuple(citation)) for citation in cited])


def at_subagent_start(event: SubagentStart, call: Call) -> Response:
    if not event.agent_type:
        return Response()
    context = call.open(call.event.cwd)
    excerpts = subagent_notes.excerpts(event.agent_type, subagent_notes.addressed(context.library))
    # A damaged vault is reported at the start of the session and at the end of the turn.
    with suppress(OraclesError):
        if excerpts and (vault := store.find(context.library, context.env)):
            lessons.recall((excerpt.path for excerpt in excerpts), vault)
    return Response(context=memory_report.for_subagent(excerpts))


def at_stop(event: TurnEnd, projects: list[RunContext], call: Call, *, may_ask: bool) -> Response:
    """Write the journal and ask about unsorted notes. An error here must not lose the verdict."""
    try:
        written = _write_journals(event, projects, call)
    except Exception as error:
        return _error_notice(error, call)
    unsorted = {note.id: note for note in written if note.is_a(Kind.DISCOVERY) and not note.outcome}
    unasked = call.state.store.not_given(WHOLE_SESSION, unsorted)
    if not (may_ask and call.state.store.claim_wake(unasked)):
        return Response()
    call.state.store.give(WHOLE_SESSION, unasked)
    texts = {id_: note.text for id_, note in unsorted.items() if id_ in unasked}
    return Response(memory_report.to_sort(texts), blocks=True)


def is_written_by_hooks(path: str, context: RunContext) -> bool:
    """Say whether a file is one of the journals or stubs that each turn's end may rewrite."""
    folders = (context.library.vault / name for name in ("journal", "stubs"))
    return path.endswith(".md") and any(map((context.root / path).is_relative_to, folders))


def _error_notice(error: Exception, call: Call) -> Response:
    line = f"the memory is not kept up: {one_line(error_log.describe(error, call.request.env))}"
    return Response(notices={line: line})


def _write_journals(event: TurnEnd, projects: list[RunContext], call: Call) -> list[Note]:
    """Write one journal per repository, and return this session's notes.

    It goes in the work tree where the host was started, if that has a vault. Another work tree may
    be a subagent's, and be removed soon.
    """
    cwd = call.event.cwd
    starts = (Path(call.caller.project_folder or cwd).resolve(), cwd)
    known = {context.root: context for context in projects}
    homes: dict[Path, Vault] = {}
    roots = dict.fromkeys([*(project_loader.root_of(start, start) for start in starts), *known])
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
    return [note for scope in scopes.values() for note in _write_journal(event, scope, call)]


def _write_journal(event: TurnEnd, scope: _Scope, call: Call) -> list[Note]:
    """Write one journal and its stubs, and return this session's notes in its vaults."""
    state, session, roots = call.state, event.session, scope.roots
    located = [
        (note, vault)
        for vault in scope.vaults.values()
        for note in notes.of_session(session, vault)
    ]
    written = [note for note, _ in located]
    hook_folders = [folder / name for folder in scope.vaults for name in _HOOK_FOLDERS]
    files = []
    for root in roots:
        for path in state.ledger.paths(root, deleted_too=True):
            if not any((root / path).is_relative_to(folder) for folder in hook_folders):
                files.append(path)
    if not files and not written:
        return []

    closing = event.last_message
    branches = " ".join(map(repo.branch, roots))
    cited = _citations(state.store.kept("cited"))
    for text in (branches, closing, *(note.text for note in written)):
        cited += references.within(text[:_MAX_SEARCHED_CHARS])
    findings = _finding_lines(roots, call)
    names = list(map(references.stub_name, cited))
    entry = journal.Entry(session, files, *findings, names, written, closing, event.follows_wake)
    journal.write(entry, scope.home)

    for citation in dict.fromkeys(cited):
        references.write_stub(citation, scope.home)
    for note, vault in located:
        # A note belongs to the tickets last cited in a prompt before it, or else to the branch's.
        asked = _citations(state.store.last_kept("cited", before=note.made_at))
        tickets = [citation.key for citation in asked if citation.key] or references.keys(branches)
        notes.adopt(note, session, tickets[:5], vault)
    return written


def _citations(stored: list[str]) -> list[Citation]:
    return [Citation(*json.loads(fields)) for fields in stored]


def _finding_lines(roots: list[Path], call: Call) -> tuple[list[str], list[str], list[str]]:
    """Return the journal's lines for fixed findings, unresolved ones, and all known ones."""
    findings = [finding for root in roots for finding in call.state.findings.blocking(root)]
    lines: dict[Resolution, list[str]] = {resolution: [] for resolution in Resolution}
    for finding in dict.fromkeys(findings):
        lines[finding.resolution].append(f"{finding.oracle} {finding.rule} in `{finding.path}`")
    fixed, left = lines[Resolution.FIXED], lines[Resolution.LEFT]
    # A finding moves with its file, so earlier lines must be known in order to be removed.
    earlier = list(map(json.loads, call.state.store.kept("left")))
    call.state.store.keep("left", [json.dumps(line) for line in {*left} - {*earlier}])
    return fixed, left, [*earlier, *fixed, *left, *lines[Resolution.SUPPRESSED]]
