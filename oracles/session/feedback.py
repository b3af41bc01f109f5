"""What follows the check of any edit, whether a tool, a patch or a command made it."""

from collections.abc import Sequence

from oracles.checks.context import RunContext
from oracles.core.finding import Verdict
from oracles.session import doc_context, guesses, metrics
from oracles.session.events import Response
from oracles.session.hook_call import Call, notices


def on_edit(
    verdict: Verdict, paths: Sequence[str], context: RunContext, call: Call, *lines: str
) -> tuple[Verdict, Response]:
    """Record a verdict. Return what to tell the agent of it, and the notices and documents."""
    metrics.note_edit(verdict, context, call)
    verdict = guesses.after_edit(verdict, context.root, call.state)
    documents = doc_context.for_edits(paths, context, call)
    return verdict, Response(notices=notices(context, verdict, *lines), context=documents)
