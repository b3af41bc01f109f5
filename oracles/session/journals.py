"""Writes what a session did and decided into the vault, for the next one."""

import json
import time
from dataclasses import astuple, dataclass, field, replace
from functools import cache, partial
from pathlib import Path

from oracles.checks.context import RunContext
from oracles.engine import project_loader
from oracles.git import repo
from oracles.memory.vault import (
    journal,
    notes,
    recall_days,
    references,
    store,
    talk,
)
from oracles.memory.vault.journal import Entry
from oracles.memory.vault.notes import Kind, Note
from oracles.memory.vault.references import Citation
from oracles.memory.vault.store import Vault
from oracles.report import doc_excerpts, memory_report
from oracles.report.lines import one_line
from oracles.session import gate_log, handover
from oracles.session.events import (
    Prompt,
    Response,
    TurnEnd,
)
from oracles.session.hook_call import Call
from oracles.state import error_log
from oracles.state.finding_log import Resolution
from oracles.state.session_store import WHOLE_SESSION

_MAX_SEARCHED_CHARS = 100_000
_MAX_COMPARED = 8
_HOOK_FOLDERS = ("notes", "journal", "stubs", recall_days.FOLDER, ".gitattributes")
"""Hooks write to these. If one does so during a shell command, it looks like the agent's edit."""


@dataclass
class _Scope:
    """The work trees that one journal covers."""

    home: Vault
    roots: list[Path] = field(default_factory=list)
    vaults: dict[Path, Vault] = field(default_factory=dict)
    """The vaults that may hold the session's notes, by folder."""


def at_prompt(event: Prompt, call: Call) -> None:
    """Store the tickets and links that the prompt cites, and whether it is about a decision."""
    text = event.text[:_MAX_SEARCHED_CHARS]
    cited, is_deciding = references.within(text), talk.asks_for_a_decision(text)
    if (cited or is_deciding) and store.find(call.open(call.event.cwd).library, call.request.env):
        call.state.store.keep("cited", [json.dumps(astuple(citation)) for citation in cited])
        call.state.store.keep("deciding", [f"prompt {time.time()}"] if is_deciding else [])


def at_stop(event: TurnEnd, projects: list[RunContext], call: Call, *, may_ask: bool) -> Response:
    """Write the journal and ask about unsorted notes. An error here must not lose the verdict."""
    try:
        entry = Entry(event.session, closing=event.last_message, answers_a_hook=event.follows_wake)
        written = _write_journals(entry, projects, call)
        return _ask_to_sort(written, call) if may_ask else Response()
    except Exception as error:
        return error_notice(error, call)


def _ask_to_sort(written: list[tuple[Note, Vault]], call: Call) -> Response:
    unsorted = [note.id for note, _ in written if note.is_a(Kind.DISCOVERY) and not note.outcome]
    unasked = call.state.store.not_given(WHOLE_SESSION, unsorted)
    if not call.state.store.claim_wake(unasked):
        return Response()
    call.state.store.give(WHOLE_SESSION, unasked)
    asked = [(note, vault) for note, vault in written if note.id in unasked]
    lines = [memory_report.to_sort({note.id: note.text for note, _ in asked})]
    for note, vault in asked[:_MAX_COMPARED]:
        lines += doc_excerpts.like_lessons(note.id, notes.like_lessons(note, vault))
    return Response("\n".join(lines), blocks=True)


def at_end(call: Call) -> Response:
    """Write the journal of a session that was cut short, as by a limit on its turns."""
    state = call.state
    roots = state.ledger.roots()
    is_cut_short = any(handover.unchecked_edits(root, call) for root in roots)
    try:
        if is_cut_short or gate_log.gaps(state.ledger.session, state):
            _write_journals(Entry(call.event.session), list(map(call.open, roots)), call)
    except Exception as error:
        return error_notice(error, call)
    return Response()


def is_written_by_hooks(path: str, context: RunContext) -> bool:
    """Say whether a file is one of the journals or stubs that each turn's end may rewrite."""
    folders = (context.library.vault / name for name in ("journal", "stubs"))
    return path.endswith(".md") and any(map((context.root / path).is_relative_to, folders))


def error_notice(error: Exception, call: Call) -> Response:
    line = f"the memory is not kept up: {one_line(error_log.describe(error, call.request.env))}"
    return Response(notices={line: line})


def _write_journals(
    entry: Entry, projects: list[RunContext], call: Call
) -> list[tuple[Note, Vault]]:
    """Write one journal per repository, and return this session's notes.

    It goes by the vault of the work tree where the host was started, if that has one.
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
    # Several repositories may share one vault, as one project or as several.
    scopes: dict[tuple[Path, str], _Scope] = {}
    for root in roots:
        if home := homes.get(repo.common_folder(root)):
            scope = scopes.setdefault(
                (home.folder, repr(home.library.project_fields)), _Scope(home)
            )
            scope.roots.append(root)
            vault = found.get(root, home)
            scope.vaults.setdefault(vault.folder, vault)
    return [note for scope in scopes.values() for note in _write_journal(entry, scope, call)]


def _write_journal(entry: Entry, scope: _Scope, call: Call) -> list[tuple[Note, Vault]]:
    """Complete and write one journal, and return this session's notes in its vaults."""
    state, roots = call.state, scope.roots
    committed = cache(lambda folder: _committed_notes(scope.vaults[folder]))
    located = []
    for folder, vault in scope.vaults.items():
        claimed = notes.claim(entry.session, vault, partial(committed, folder))
        located += [(note, vault) for note in claimed]
    written = [note for note, _ in located]
    hook_folders = [folder / name for folder in scope.vaults for name in _HOOK_FOLDERS]
    changed = []
    for root in roots:
        for path in state.ledger.paths(root, deleted_too=True):
            if not any((root / path).is_relative_to(folder) for folder in hook_folders):
                changed.append(path)
    has_talked = not changed and _keep_what_was_decided(entry, written, scope.home, call)
    entry = _with_results(replace(entry, files=changed, notes=written), roots, call)
    is_eventful = changed or written or has_talked or entry.silenced
    if not (is_eventful or gate_log.gaps(state.ledger.session, state)):
        return []

    # The branch of the checkout where the host was started says nothing of work done elsewhere.
    worked_in = [root for root in roots if state.ledger.paths(root, deleted_too=True)] or roots
    branches = list(filter(None, map(repo.branch, worked_in)))
    of_branch = [key for branch in branches for key in references.branch_keys(branch)]
    cited = _citations(state.store.kept("cited")) + [Citation(key) for key in of_branch]
    for text in (entry.closing, *(note.text for note in written)):
        cited += references.within(text[:_MAX_SEARCHED_CHARS])
    cited = references.completed(cited, scope.home)
    tickets = list(map(references.wikilink, cited))
    journal.write(replace(entry, branches=branches, tickets=tickets), scope.home)

    references.write_stubs(cited, scope.home)
    for note, vault in located:
        # A note belongs to the tickets last cited in a prompt before it, or else to the branch's.
        asked = _citations(state.store.last_kept("cited", before=note.made_at))
        keys = [citation.key for citation in asked if citation.key] or of_branch
        if keys and note.document.path not in committed(vault.folder):
            notes.add_tickets(note, keys[:5], vault)
    return located


def _keep_what_was_decided(entry: Entry, written: list[Note], vault: Vault, call: Call) -> bool:
    """Add to `written` what a turn of mere talk decided, and say whether it deserves a journal."""
    if not entry.closing or entry.answers_a_hook:
        return False
    message = entry.closing[:_MAX_SEARCHED_CHARS]
    by_agent = [note for note in written if note.is_a(Kind.DECISION) and not note.is_overheard]
    if not by_agent and (decision := talk.decision_in(message)):
        written.append(notes.overheard(decision, entry.session, vault.lasting()))
    prompts = call.state.store.kept("deciding")
    return bool(call.state.store.give(WHOLE_SESSION, prompts)) or talk.is_about_a_decision(message)


def _committed_notes(vault: Vault) -> set[str]:
    """List the notes that git tracks in a linked work tree, which a change would keep in place."""
    git = vault.library.git
    folder = f":(literal){vault.folder}/notes"
    return set(git.fields("ls-files", "-z", "--", folder)) if vault.is_copy and git else set()


def _citations(stored: list[str]) -> list[Citation]:
    return [Citation(*json.loads(fields)) for fields in stored]


def _with_results(entry: Entry, roots: list[Path], call: Call) -> Entry:
    """Add what was fixed, left, not checked and silenced."""
    findings = [finding for root in roots for finding in call.state.findings.blocking(root)]
    lines: dict[Resolution, list[str]] = {resolution: [] for resolution in Resolution}
    for finding in dict.fromkeys(findings):
        lines[finding.resolution].append(f"{finding.oracle} {finding.rule} in `{finding.path}`")
    fixed, left = lines[Resolution.FIXED], lines[Resolution.LEFT]
    unchecked, silenced = gate_log.for_journal(roots, call.state)
    unchecked += [line for root in roots for line in handover.unchecked_edits(root, call)]
    silenced += lines[Resolution.SUPPRESSED]
    # These lines come and go, so the earlier ones must be known in order to be removed.
    earlier = list(map(json.loads, call.state.store.kept("left")))
    passing = {*left, *unchecked, *silenced}
    call.state.store.keep("left", [json.dumps(line) for line in passing - {*earlier}])
    known = [*earlier, *fixed, *passing]
    return replace(
        entry, fixed=fixed, left=left, known=known, unchecked=unchecked, silenced=silenced
    )
