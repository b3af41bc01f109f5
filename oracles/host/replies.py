"""Claude Code's hook replies.

None of them allows a call or changes its input, as either would get round the person's permissions.
"""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from oracles.daemon.messages import Reply


@dataclass(frozen=True)
class Answer:
    to_agent: str = ""
    blocks: bool = False
    notices: Mapping[str, str] = field(default_factory=dict)
    """For the person: each line under its cause, which is told once in an agent session."""
    afterwards: Callable[[], None] | None = None


def reply(event: str, answer: Answer) -> Reply:
    output: dict[str, object] = {}
    if answer.blocks and event == "PreToolUse":
        denial = {"permissionDecision": "deny", "permissionDecisionReason": answer.to_agent}
        output["hookSpecificOutput"] = {"hookEventName": event, **denial}
    elif answer.blocks:
        output |= {"decision": "block", "reason": answer.to_agent}
    elif answer.to_agent:
        output["hookSpecificOutput"] = {
            "hookEventName": event,
            "additionalContext": answer.to_agent,
        }
    if answer.notices:
        output["systemMessage"] = "\n".join(f"oracles: {line}" for line in answer.notices.values())
    return Reply(json.dumps(output) + "\n" if output else "", afterwards=answer.afterwards)
