"""Writes a response as Claude Code's hook reply.

No reply allows a call or changes its input, since either would bypass the user's permissions.
"""

import json

from oracles.daemon.protocol import Reply
from oracles.session.events import Event, Response


def render(event: Event | None, response: Response) -> Reply:
    hook = event.name.partition(" ")[0] if event else ""
    if response.blocks and hook == "Stop":
        # The only form that wakes an agent from the background, and that the host does not repeat.
        return Reply(stderr=response.to_agent + "\n", status=2)
    output: dict[str, object] = {}
    context = [response.context]
    if response.blocks and hook == "PreToolUse":
        denial = {"permissionDecision": "deny", "permissionDecisionReason": response.to_agent}
        output["hookSpecificOutput"] = {"hookEventName": hook, **denial}
    elif response.blocks and hook == "PostToolUse":
        output |= {"decision": "block", "reason": response.to_agent}
    else:
        context.insert(0, response.to_agent)
    if text := "\n\n".join(filter(None, context)):
        output["hookSpecificOutput"] = {"hookEventName": hook, "additionalContext": text}
    if response.notices:
        lines = response.notices.values()
        output["systemMessage"] = "\n".join(f"oracles: {line}" for line in lines)
    return Reply(json.dumps(output) + "\n" if output else "")
