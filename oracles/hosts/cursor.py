"""Cursor runs the hooks in Claude Code's settings. We do not read its edits, and say so."""

import json
from collections.abc import Mapping

from oracles.config.caller import Caller
from oracles.core.errors import OraclesError
from oracles.core.tables import items
from oracles.daemon.protocol import Reply, Request
from oracles.hosts import translation
from oracles.hosts.payload_fields import Fields
from oracles.session.events import Capabilities, Event, InvalidEvent, Response

KEY = "cursor"

_UNSUPPORTED = "nothing is checked under Cursor, which is not supported; run `oracles check`"
_SHOW_TEXT = ("sessionstart", "pretooluse", "posttooluse")


def recognises(fields: Fields, env: Mapping[str, str]) -> bool:
    return "cursor_version" in fields or "conversation_id" in fields


def parse(request: Request, fields: Fields) -> Event:
    folder = next(iter(items(fields.get("workspace_roots"))), "")
    known = {"cwd": folder, **fields, "session_id": fields.get("conversation_id")}
    common = translation.common_fields(request, known)
    common["can_notify"] = fields["hook_event_name"].lower() in _SHOW_TEXT
    return InvalidEvent(error=OraclesError(_UNSUPPORTED), **common)


def render(event: Event | None, response: Response) -> Reply:
    """Always write an object, since Cursor denies a tool for a reply that is not JSON."""
    text = translation.for_user(response)
    keys = ("additional_context", "user_message") if text else ()
    return Reply(json.dumps(dict.fromkeys(keys, text)) + "\n")


def capabilities(env: Mapping[str, str]) -> Capabilities:
    return Capabilities(turn_end_seconds=0)


def caller(env: Mapping[str, str]) -> Caller:
    return Caller()
