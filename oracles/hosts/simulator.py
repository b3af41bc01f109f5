"""Simulates an agent: makes edits, and sends the hook the payloads that the agent would send."""

import json
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from oracles.daemon.protocol import Reply
from oracles.system import files, process
from oracles.system.deadline import Deadline

_COMMAND_SECONDS = 600


@dataclass(frozen=True)
class HookResult:
    """The combined output of one tool call's hooks."""

    agent: str = ""
    user: str = ""
    blocked: bool = False
    denied: bool = False
    seconds: float = 0.0

    @classmethod
    def of(cls, reply: Reply, seconds: float = 0.0) -> "HookResult":
        if reply.status:
            return cls(reply.stderr.strip(), blocked=True, seconds=seconds)
        output = json.loads(reply.stdout or "{}")
        specific = output.get("hookSpecificOutput", {})
        reason = specific.get("permissionDecisionReason") or output.get("reason")
        return cls(
            "\n".join(filter(None, [reason, specific.get("additionalContext")])),
            output.get("systemMessage", ""),
            blocked=output.get("decision") == "block",
            denied=specific.get("permissionDecision") == "deny",
            seconds=seconds,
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


@dataclass(frozen=True)
class Simulator:
    dialect: Dialect
    hook: Callable[[bytes], Reply]
    cwd: Path
    session: str = field(default_factory=lambda: os.urandom(8).hex())

    def write(self, path: str, content: str) -> HookResult:
        file = self.cwd / path
        old = files.read(file)

        def act() -> None:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content.encode())

        return self.use(self.dialect.write(file, old.text if old else None, content), act)

    def bash(self, command: str, env: Mapping[str, str]) -> HookResult:
        def act() -> None:
            deadline = Deadline().within(_COMMAND_SECONDS)
            process.run(["/bin/sh", "-c", command], cwd=self.cwd, env=env, deadline=deadline)

        return self.use(self.dialect.shell(command), act)

    def use(self, tool: ToolUse, act: Callable[[], object]) -> HookResult:
        call = {"tool_name": tool.name, "tool_input": tool.input}
        if self.dialect.has_call_ids:
            call["tool_use_id"] = os.urandom(8).hex()
        result = self.send("PreToolUse", **call)
        if result.denied or result.blocked:
            return HookResult(result.agent, result.user, denied=True)
        act()
        return result + self.send("PostToolUse", **call, **tool.result)

    def end_turn(self) -> HookResult:
        return self.send("Stop", stop_hook_active=False)

    def send(self, event: str, **fields: Any) -> HookResult:
        payload = {
            "hook_event_name": self.dialect.events.get(event, event),
            "session_id": self.session,
            "cwd": str(self.cwd),
            "timestamp": datetime.now(UTC).isoformat(),
        }
        return self.dialect.read(self.hook(json.dumps(payload | fields).encode()))


def as_patch(file: Path, old: str | None, new: str) -> str:
    """Write a call of `apply_patch` that replaces all of a file's text."""
    removed = [f"-{line}" for line in (old or "").splitlines()]
    added = [f"+{line}" for line in new.splitlines()]
    header = [f"*** Add File: {file}"] if old is None else [f"*** Update File: {file}", "@@"]
    return "\n".join(["*** Begin Patch", *header, *removed, *added, "*** End Patch\n"])
