"""Simulates Claude Code: makes edits, and sends the hook the payloads that it would send."""

import json
import os
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from oracles.daemon.protocol import Reply
from oracles.hosts.simulator import HookResult
from oracles.system import files, process
from oracles.system.deadline import Deadline

_HOOK_SECONDS = 600


@dataclass(frozen=True)
class FakeHost:
    hook: Callable[[bytes, Sequence[str]], Reply]
    """Takes a payload and the hook's arguments."""
    cwd: Path
    session: str = field(default_factory=lambda: os.urandom(8).hex())
    subagent: str | None = None

    @classmethod
    def running(cls, command: Sequence[str], cwd: Path, env: Mapping[str, str]) -> "FakeHost":
        def hook(payload: bytes, args: Sequence[str]) -> Reply:
            deadline = Deadline().within(_HOOK_SECONDS)
            ran = process.run([*command, *args], cwd=cwd, env=env, deadline=deadline, stdin=payload)
            return Reply(ran.expect({0, 2}).output_text, ran.error_text, ran.status)

        return cls(hook, cwd)

    def write(self, path: str, content: str) -> HookResult:
        old = files.read(self.cwd / path)
        response = {"type": "update" if old else "create", "originalFile": old and old.text}
        return self._use_file_tool("Write", path, {"content": content}, content.encode(), response)

    def edit(self, path: str, old: str, new: str) -> HookResult:
        content = files.read(self.cwd / path)
        if content is None or old not in content.text:
            raise ValueError(f"{path} does not contain the text to replace")
        data = content.encode(content.text.replace(old, new, 1))
        call = {"old_string": old, "new_string": new}
        return self._use_file_tool("Edit", path, call, data, {"originalFile": content.text})

    def bash(self, command: str, env: Mapping[str, str]) -> HookResult:
        call = {"tool_input": {"command": command}, "tool_use_id": os.urandom(8).hex()}
        result = self.send("PreToolUse", tool_name="Bash", **call)
        if result.denied:
            return result
        deadline = Deadline().within(_HOOK_SECONDS)
        ran = process.run(["/bin/sh", "-c", command], cwd=self.cwd, env=env, deadline=deadline)
        event = "PostToolUseFailure" if ran.status else "PostToolUse"
        return result + self.send(event, tool_name="Bash", **call)

    def end_turn(self) -> HookResult:
        return self.send("Stop")

    def send(self, event: str, *args: str, **fields: Any) -> HookResult:
        payload = {"session_id": self.session, "cwd": str(self.cwd), "hook_event_name": event}
        if self.subagent:
            payload["agent_id"] = self.subagent
        return self.send_bytes(json.dumps(payload | fields).encode(), *args)

    def send_bytes(self, payload: bytes, *args: str) -> HookResult:
        started = time.perf_counter()
        reply = self.hook(payload, args)
        return HookResult.of(reply, time.perf_counter() - started)

    def _use_file_tool(
        self, tool: str, path: str, call: dict[str, str], data: bytes, response: object
    ) -> HookResult:
        file = self.cwd / path
        fields = {"tool_name": tool, "tool_input": {"file_path": str(file), **call}}
        result = self.send("PreToolUse", **fields)
        if result.denied:
            return result
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(data)
        return result + self.send("PostToolUse", **fields, tool_response=response)
