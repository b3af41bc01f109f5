"""UserPromptSubmit."""

from oracles.hosts.claude.replies import Answer
from oracles.session import doc_context, memory_hooks
from oracles.session.hook_call import Call
from oracles.state import session_store


def submit(call: Call) -> Answer:
    if call.payload.is_from_person:
        session_store.renew_wakes(call.ledger)
        memory_hooks.at_prompt(call)
    return Answer(afterwards=lambda: doc_context.restock(call.root, call, even_if_fresh=True))
