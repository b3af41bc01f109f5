"""Claude Code's hook replies.

None of them allows a call or changes its input, as either would get round the person's permissions.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from oracles.daemon.protocol import Reply


@dataclass(frozen=True)
class Answer:
    to_agent: str = ""
    blocks: bool = False
    notices: Mapping[str, str] = field(default_factory=dict)
    """For the person: each line under its cause, which is told once in an agent session."""
    afterwards: Callable[[], None] | None = None
    context: str = ""
    """For the agent too, beside `to_agent`, but never a reason to block."""


def reply(event: str, answer: Answer, to_person: Sequence[str]) -> Reply:
    if answer.blocks and event == "Stop":
        # The only form that wakes an agent from the background, and that the host does not repeat.
        return Reply(stderr=answer.to_agent + "\n", status=2)
    output: dict[str, object] = {}
    context = [answer.context]
    if answer.blocks and event == "PreToolUse":
        denial = {"permissionDecision": "deny", "permissionDecisionReason": answer.to_agent}
        output["hookSpecificOutput"] = {"hookEventName": event, **denial}
    elif answer.blocks and event == "PostToolUse":
        output |= {"decision": "block", "reason": answer.to_agent}
    else:
        context.insert(0, answer.to_agent)
    if text := "\n\n".join(filter(None, context)):
        output["hookSpecificOutput"] = {"hookEventName": event, "additionalContext": text}
    if to_person:
        output["systemMessage"] = "\n".join(f"oracles: {line}" for line in to_person)
    return Reply(json.dumps(output) + "\n" if output else "", afterwards=answer.afterwards)
