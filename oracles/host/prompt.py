"""UserPromptSubmit."""

from oracles.host import continuity, guides
from oracles.host.call import Call
from oracles.host.replies import Answer
from oracles.state import dialogue


def submit(call: Call) -> Answer:
    if call.payload.is_from_person:
        dialogue.renew_wakes(call.ledger)
        continuity.at_prompt(call)
    return Answer(afterwards=lambda: guides.restock(call.root, call, even_if_fresh=True))
