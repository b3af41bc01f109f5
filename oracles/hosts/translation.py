"""The parts of payloads and replies that the agents have taken over from Claude Code."""

import json
import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from oracles.core.errors import OraclesError
from oracles.daemon.protocol import Reply, Request
from oracles.hosts.base import GATE_SECONDS, LONG_TIMEOUT
from oracles.hosts.payload_fields import Fields, PayloadError, optional_text
from oracles.session import events
from oracles.session.events import Capabilities, Event, Response

BACKGROUND = "--background"
"""The argument of our second Stop entry in Claude Code's settings."""

CAPABILITIES = Capabilities(GATE_SECONDS, lambda root: LONG_TIMEOUT, reads_without_wake=False)
"""What all the other agents have in common."""

_OUR_WAKE = re.compile(r"^oracles: ", re.MULTILINE)


def common_fields(request: Request, fields: Fields) -> dict[str, Any]:
    """Return what every event has."""
    hook = fields.get("hook_event_name")
    if not isinstance(hook, str):
        raise PayloadError("names no event")
    folder = optional_text(fields, "cwd").replace("\0", "")
    in_background = BACKGROUND in request.args
    return {
        "name": f"{hook} {fields.get('tool_name', '')}".strip(),
        "session": optional_text(fields, "session_id"),
        "cwd": Path(os.path.realpath(os.path.join(request.cwd, folder))),
        "agent": ascii(fields.get("agent_id")),
        "in_background": in_background,
        "can_notify": not in_background and hook != "SessionEnd",
    }


def or_invalid(make: Callable[[], Event], common: Fields) -> Event:
    """Keep an error within its session, where it is reported once."""
    try:
        return make()
    except OraclesError as error:
        return events.InvalidEvent(error=error, **common)


def session_event(hook: str, fields: Fields, common: Fields) -> Event:
    """Read an event that is about no tool, for a host that always waits for the gate."""
    match hook:
        case "SessionStart":
            return session_start(fields, common)
        case "SessionEnd":
            return events.SessionEnd(is_cleared=fields.get("reason") == "clear", **common)
        case "UserPromptSubmit":
            text = optional_text(fields, "prompt")
            # A subagent's task and our own wake arrive as prompts too.
            if not (fields.get("agent_id") or _OUR_WAKE.search(text)):
                return events.Prompt(text=text, **common)
        case "SubagentStart":
            return events.SubagentStart(agent_type=optional_text(fields, "agent_type"), **common)
        case "Stop":
            if not common["in_background"]:
                return events.TurnEnd(
                    last_message=optional_text(fields, "last_assistant_message"),
                    follows_wake=fields.get("stop_hook_active") is True,
                    **common,
                )
        case _:
            raise unknown_event(hook)
    return Event(**common)


def session_start(fields: Fields, common: Fields) -> events.SessionStart:
    source = fields.get("source")
    return events.SessionStart(
        is_new=source in ("startup", "new", "clear"),
        is_compacted=source == "compact",
        is_cleared=source == "clear",
        **common,
    )


def unknown_event(hook: str) -> OraclesError:
    hint = "run `oracles install` again"
    return OraclesError(f"there is nothing to do on the event {hook[:80]}; {hint}")


def hook_of(event: Event | None) -> str:
    return event.name.partition(" ")[0] if event else ""


def denies(event: Event | None, response: Response) -> bool:
    return response.blocks and isinstance(event, events.BeforeWrite | events.BeforeShell)


def wake(event: Event | None, response: Response) -> dict[str, Any]:
    if isinstance(event, events.TurnEnd) and response.blocks:
        return {"decision": "block", "reason": response.to_agent}
    return {}


def denial(response: Response) -> dict[str, Any]:
    return {"permissionDecision": "deny", "permissionDecisionReason": response.to_agent}


def nested_denial(response: Response) -> dict[str, Any]:
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **denial(response)}}


def wake_or_context(event: Event | None, response: Response) -> dict[str, Any]:
    return wake(event, response) or added_context(event, for_agent(response))


def for_agent(response: Response) -> str:
    return "\n\n".join(filter(None, [response.to_agent, response.context]))


def for_user(response: Response) -> str:
    return "\n".join(f"oracles: {line}" for line in response.notices.values())


def added_context(event: Event | None, text: str) -> dict[str, Any]:
    """Add text beside a tool's result. Outside Claude Code, a block would replace that result."""
    specific = {"hookEventName": hook_of(event), "additionalContext": text}
    return {"hookSpecificOutput": specific} if text else {}


def reply(output: Mapping[str, Any], response: Response) -> Reply:
    if response.notices:
        output = {**output, "systemMessage": for_user(response)}
    return Reply(json.dumps(output) + "\n" if output else "")
