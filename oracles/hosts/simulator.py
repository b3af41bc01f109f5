"""Simulates an agent: makes edits, and sends the hook the payloads that the agent would send."""

import json
import os
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

from oracles.daemon.protocol import Reply
from oracles.system import files, process
from oracles.system.deadline import Deadline

SECONDS = 600
"""How long a command or a hook may take."""


@dataclass(frozen=True)
class HookResult:
    """The combined output of one tool call's hooks."""

    agent: str = ""
    user: str = ""
    blocked: bool = False
    denied: bool = False
    seconds: float = 0.0

    @classmethod
    def of(cls, reply: Reply) -> "HookResult":
        if reply.status:
            return cls(reply.stderr.strip(), blocked=True)
        output = json.loads(reply.stdout or "{}")
        specific = output.get("hookSpecificOutput", {})
        reason = specific.get("permissionDecisionReason") or output.get("reason")
        return cls(
            "\n".join(filter(None, [reason, specific.get("additionalContext")])),
            output.get("systemMessage", ""),
            blocked=output.get("decision") == "block",
            denied=specific.get("permissionDecision") == "deny",
        )

    def __add__(self, other: "HookResult") -> "HookResult":
        return HookResult(
            "\n".join(filter(None, [self.agent, other.agent])),
            "\n".join(filter(None, [self.user, other.user])),
            self.blocked or other.blocked,
            self.denied or other.denied,
            self.seconds + other.seconds,
        )


@dataclass(frozen=True)
class ToolUse:
    name: str
    input: object
    result: Mapping[str, Any]
    """The fields that the payload has only after the call."""


@dataclass(frozen=True)
class Dialect:
    """How an agent spells its payloads, and what it makes of a reply."""

    write: Callable[[Path, str | None, str], ToolUse]
    """Takes a file, its text, and the text that replaces it."""
    shell: Callable[[str], ToolUse]
    read: Callable[[Reply], HookResult]
    events: Mapping[str, str] = field(default_factory=dict)
    """Its names for the events, where they are not Claude Code's."""
    has_call_ids: bool = False
    has_timestamps: bool = True
    after_failure: str = "PostToolUse"
    """The event that follows a command which failed."""


@dataclass(frozen=True)
class Simulator:
    hook: Callable[[bytes, Sequence[str]], Reply]
    """Takes a payload and the hook's arguments."""
    cwd: Path
    session: str = field(default_factory=lambda: os.urandom(8).hex())
    subagent: str | None = None
    dialect: Dialect = field(kw_only=True)

    def write(self, path: str, content: str) -> HookResult:
        file = self.cwd / path
        old = files.read(file)
        tool = self.dialect.write(file, old.text if old else None, content)
        return self.use(tool, partial(put, file, content.encode()))

    def bash(self, command: str, env: Mapping[str, str]) -> HookResult:
        def act() -> int:
            shell, deadline = ["/bin/sh", "-c", command], Deadline().within(SECONDS)
            return process.run(shell, cwd=self.cwd, env=env, deadline=deadline).status

        return self.use(self.dialect.shell(command), act)

    def use(self, tool: ToolUse, act: Callable[[], int | None]) -> HookResult:
        """Send the hooks around a call. `act` does its work, and may return an exit status."""
        call = {"tool_name": tool.name, "tool_input": tool.input}
        if self.dialect.has_call_ids:
            call["tool_use_id"] = os.urandom(8).hex()
        result = self.send("PreToolUse", **call)
        if result.denied or result.blocked:
            return replace(result, blocked=False, denied=True)
        event = self.dialect.after_failure if act() else "PostToolUse"
        return result + self.send(event, **call, **tool.result)

    def end_turn(self) -> HookResult:
        return self.send("Stop", stop_hook_active=False)

    def send(self, event: str, *args: str, **fields: Any) -> HookResult:
        payload = {
            "hook_event_name": self.dialect.events.get(event, event),
            "session_id": self.session,
            "cwd": str(self.cwd),
        }
        if self.dialect.has_timestamps:
            payload["timestamp"] = datetime.now(UTC).isoformat()
        if self.subagent:
            payload["agent_id"] = self.subagent
        return self.send_bytes(json.dumps(payload | fields).encode(), *args)

    def send_bytes(self, payload: bytes, *args: str) -> HookResult:
        started = time.perf_counter()
        reply = self.hook(payload, args)
        seconds = time.perf_counter() - started
        return replace(self.dialect.read(reply), seconds=seconds)


def put(file: Path, data: bytes) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(data)


def as_patch(file: Path, old: str | None, new: str) -> str:
    """Write a call of `apply_patch` that replaces all of a file's text."""
    removed = [f"-{line}" for line in (old or "").splitlines()]
    added = [f"+{line}" for line in new.splitlines()]
    header = [f"*** Add File: {file}"] if old is None else [f"*** Update File: {file}", "@@"]
    return "\n".join(["*** Begin Patch", *header, *removed, *added, "*** End Patch\n"])
