"""PreToolUse, PostToolUse and PostToolUseFailure for the Bash tool."""

import os
from dataclasses import replace
from pathlib import Path

from oracles.core.errors import OraclesError
from oracles.core.finding import Verdict
from oracles.git import repo
from oracles.hosts.claude.payload import text
from oracles.hosts.claude.replies import Answer
from oracles.report import agent
from oracles.session import doc_context, metrics, shell
from oracles.session import shell_command as syntax
from oracles.session.hook_call import Call, notices
from oracles.state import session_store, shell_snapshots
from oracles.system import dirs

_MOST_PATHS = 50
_MOST_ROOTS = 3
_OUTSIDE_GIT = "outside a git repository, edits made through the shell are not checked"


def before(call: Call) -> Answer:
    command = _command(call)
    if command.only_brings:
        return Answer()
    told: dict[str, str] = {}
    roots = _roots(command, call)
    if not roots and not command.makes_a_work_tree:
        return Answer(notices={_OUTSIDE_GIT: _OUTSIDE_GIT})
    for root in roots:
        repository = call.project(root).git
        if repository and not session_store.has_noticed(_too_large(root), call.ledger):
            try:
                shell.mark(call.payload.call, command, repository, call.ledger)
            except OraclesError as error:
                told |= _unseen(root, error)
    return Answer(notices=told)


def after(call: Call) -> Answer:
    command = _command(call)
    before = [] if command.only_brings else shell_snapshots.get(call.payload.call, call.ledger)
    if command.makes_a_work_tree:
        known = {repo.work_tree(call.payload.cwd), *(mark.root for mark in before)}
        made = (call.project(root).git for root in _roots(command, call) if root not in known)
        before += [shell.mark_of_new(command, each) for each in made if each]
    verdict = Verdict()
    told: dict[str, str] = {}
    context = []
    for mark in before:
        project = call.on_budget(call.project(mark.root))
        try:
            found = shell.review(mark, command, project, call.ledger)
        except OraclesError as error:
            call.tally.failed = True
            told |= _unseen(mark.root, error)
        else:
            told |= notices(project, found) if found.outcomes else {}
            metrics.note_edit(found, project, call)
            verdict += replace(found, findings=call.as_seen(found.findings, mark.root))
            context.append(
                doc_context.for_edits(call.ledger.paths(mark.root, mark.at), project, call)
            )
    if before:
        shell_snapshots.drop(call.payload.call, call.ledger)
    guidance = "\n\n".join(filter(None, context))
    return Answer(agent.after_command(verdict.findings), verdict.blocks, told, context=guidance)


def _command(call: Call) -> syntax.Command:
    return syntax.parse(text(call.payload.tool_input, "command"))


def _roots(command: syntax.Command, call: Call) -> list[Path]:
    """The work tree that the command starts in, and the others that it names."""
    cwd = call.payload.cwd
    named = (dirs.expand(word, call.request.env, cwd) for word in command.paths[:_MOST_PATHS])
    places = (Path(os.path.realpath(path)) for path in named if "\0" not in str(path))
    roots = filter(None, map(repo.work_tree, [cwd, *places]))
    return list(dict.fromkeys(roots))[:_MOST_ROOTS]


def _too_large(root: Path) -> str:
    return f"too large: {root}"


def _unseen(root: Path, error: OraclesError) -> dict[str, str]:
    line = f"edits made through the shell in {root} are not checked: {error}"
    if isinstance(error, shell.TooLargeError):
        return {_too_large(root): f"{line}; have git ignore what is not source, and start anew"}
    return {line: line}
