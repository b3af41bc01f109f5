"""Checks the edits of a host that does not say afterwards what a file held before.

The hook before the call puts that text in the ledger. One call may be a patch that adds, changes,
moves and deletes several files.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from oracles.checks.context import RunContext
from oracles.core.change import Change, text_of
from oracles.core.finding import Tempo, Verdict
from oracles.core.phrases import list_some
from oracles.core.undo import is_part_of
from oracles.engine import exclusions
from oracles.engine.runner import enabled_oracles, run_oracles
from oracles.report import agent
from oracles.report.lines import printable_path
from oracles.session import doc_context, edit, feedback, moves, watched_files, write_guard
from oracles.session.edit import EditResult
from oracles.session.events import AfterWrite, BeforeWrite, Response, Write
from oracles.session.hook_call import Call
from oracles.state.ledger import Kind
from oracles.system import files

_NOT_RECORDED = "its text before the edit was not recorded"


def before(event: BeforeWrite, call: Call) -> Response:
    writes = []
    for write in _split_moves(event.writes, call):
        if not write.deletes or write.before is not None:
            writes.append(write)
        elif write.unread:
            # It is checked as an empty file, since it may be a user's note.
            writes.append(replace(write, before=""))
    response = write_guard.before(
        replace(event, writes=(*writes, *_overwritten(event.writes))), call
    )
    if response.blocks:
        return replace(response, afterwards=())
    for write in writes:
        if not write.unread and len(write.after) <= files.SIZE_LIMIT:
            context = call.open(write.file.parent)
            _keep(write.change_in(context.root), context, call)
    return response


def after(event: AfterWrite, call: Call) -> Response:
    checked = []
    for write in _split_moves(event.writes, call):
        context = call.on_budget(call.open(write.file.parent))
        path = str(write.file.relative_to(context.root))
        checked.append((path, context, _check(write, path, context, call)))

    combined, response = Verdict(), Response()
    for path, context, result in checked:
        verdict = result.verdict
        # Only now does the ledger hold both halves of code that moved between two of the files.
        if len(checked) > 1 and (step := call.state.ledger.last(context.root, path)):
            verdict = moves.without_moved(verdict, [step.change], context, call.state.ledger)
        verdict, more = feedback.on_edit(verdict, [path], context, call, *result.notices)
        combined += replace(verdict, findings=call.with_agent_paths(verdict.findings, context.root))
        response += more
    rewrites = [result.rewrite for _, _, result in checked if result.rewrite]
    text = _describe(combined, rewrites, is_one_file=len(checked) == 1)
    refresh = partial(doc_context.refresh_listing, call.root, call)
    return Response(text, combined.blocks, afterwards=(refresh,)) + response


def _overwritten(writes: Sequence[Write]) -> Iterator[Write]:
    """Yield, as a deletion, each file that another one is moved over."""
    for write in writes:
        if write.moved_from and (content := files.read_or_none(write.file)):
            yield Write(write.file, content.text, deletes=True)


def _split_moves(writes: Sequence[Write], call: Call) -> Iterator[Write]:
    """Turn a move into a deletion and a new file, unless both ends can be compared."""
    for write in writes:
        if write.moved_from is None:
            yield write
            continue
        context = call.open(write.file.parent)
        is_within = call.open(write.moved_from.parent).root == context.root
        if (
            is_within
            and not write.unread
            and not any(
                exclusions.is_ignored(str(file.relative_to(context.root)), context)
                for file in (write.file, write.moved_from)
            )
        ):
            yield write
        else:
            yield Write(write.moved_from, write.before, unread=write.unread, deletes=True)
            yield Write(write.file, None, write.after, write.unread)


def _keep(change: Change, context: RunContext, call: Call) -> None:
    root, ledger = context.root, call.state.ledger
    if exclusions.is_ignored(change.path, context):
        watched_files.foresee_edit(change, context, call.state)
        return
    # A parallel call may have written the file, and its second hook is yet to come.
    step = ledger.last(root, change.path)
    pending = step.change if step and step.kind is Kind.PROPOSED else None
    if pending and is_part_of(pending, Change.between(pending.before, change.before)):
        ledger.record(root, ledger.recall(root, [pending], context.git), context.git)
    ledger.record(root, [change], context.git, Kind.PROPOSED)


def _check(write: Write, path: str, context: RunContext, call: Call) -> EditResult:
    root, ledger = context.root, call.state.ledger
    if exclusions.is_ignored(path, context):
        return EditResult(watched_files.confirm_edit(path, context, call.state))
    step = ledger.last(root, path)
    earlier = None
    if step:
        # A parallel call's hook may have used the proposal up, and checked the text that it found.
        earlier = step.change.before if step.kind is Kind.PROPOSED else step.change.after
    if not write.deletes:
        why = files.TOO_LARGE if files.size(write.file) > files.SIZE_LIMIT else _NOT_RECORDED
        write = replace(write, before=text_of(earlier), unread="" if step else why)
        return edit.check_edit(write, path, context, call.state)
    if earlier is None or write.file.exists():
        return EditResult(Verdict())
    changes = ledger.recall(root, [Change.between(earlier, None)], context.git)
    ledger.record(root, changes, context.git)
    oracles = enabled_oracles(context, Tempo.EDIT)
    return EditResult(run_oracles(changes, context, Tempo.EDIT, oracles))


def _describe(verdict: Verdict, rewrites: Sequence[Change], *, is_one_file: bool) -> str:
    if is_one_file or not rewrites:
        return agent.after_edit(verdict.findings, next(iter(rewrites), None))
    paths = list_some([printable_path(change.path) for change in rewrites], agent.MAX_FINDINGS)
    text = agent.after_edit(verdict.findings, None) or "oracles: the edit was applied."
    return f"{text}\nThese files were then reformatted; read them before editing: {paths}"
