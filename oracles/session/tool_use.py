"""PreToolUse and PostToolUse for the tools that write a file."""

from contextlib import closing

from oracles.core.change import Change, Source
from oracles.core.finding import Tempo
from oracles.hosts.claude import edits, path_rules
from oracles.hosts.claude.payload import FILE_TOOLS
from oracles.hosts.claude.replies import Answer
from oracles.report import agent
from oracles.session import doc_context, edit, metrics, write
from oracles.session.hook_call import Call, notices
from oracles.state import finding_log
from oracles.system import files


def before(call: Call) -> Answer:
    if call.payload.tool not in FILE_TOOLS:
        return Answer()
    file = call.payload.file
    project = call.project(file.parent)
    path = str(file.relative_to(project.root))
    now, proposed = edits.proposed(call.payload)
    change = Change.between(None if now is None else Source(path, now), Source(path, proposed))

    verdict = write.guard(change, project, call.ledger)
    told = notices(project, verdict)
    call.tally.note(verdict, Tempo.WRITE)
    if verdict.blocks:
        finding_log.tell(
            verdict.findings, Tempo.WRITE, lambda _: proposed, project.root, call.ledger
        )
        return Answer(agent.denial(verdict.findings), blocks=True, notices=told)
    if now is None and (rules := path_rules.before_creating(path, project, call)):
        return Answer(rules, blocks=True, notices=told)

    call.ledger.announce(project.root, Source(path, proposed))

    def rehearse() -> None:
        with closing(call.ledger):
            edit.rehearse(change, call.on_budget(project), call.ledger)

    return Answer(notices=told, afterwards=rehearse if len(proposed) <= files.SIZE_LIMIT else None)


def after(call: Call) -> Answer:
    # A staged change is held for review, and the file is as it was.
    if call.payload.tool not in FILE_TOOLS or call.payload.tool_response.get("staged"):
        return Answer()
    file = call.payload.file
    project = call.on_budget(call.project(file.parent))
    path = str(file.relative_to(project.root))
    try:
        original = edits.original(call.payload)
    except files.UnreadableError as error:
        edited = edit.pass_over(error.about(path), project)
    else:
        edited = edit.review(path, original, project, call.ledger)

    metrics.note_edit(edited.verdict, project, call)
    return Answer(
        agent.after_edit(edited.verdict.findings, edited.rewrite),
        edited.verdict.blocks,
        notices(project, edited.verdict, *edited.notices),
        afterwards=lambda: doc_context.restock(project.root, call),
        context=doc_context.for_edits([path], project, call),
    )
