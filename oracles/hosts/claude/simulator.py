"""Simulates Claude Code: makes edits, and sends the hook the payloads that it would send."""

import json
import os
import random
import string
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from oracles.daemon import lifecycle
from oracles.daemon.protocol import Reply
from oracles.git.repo import Git
from oracles.hosts.claude.environment import PROJECT_VARIABLE
from oracles.hosts.claude.merged_settings import Setup
from oracles.system import executables, files, process, temp_tree
from oracles.system.deadline import Deadline

_HOOK_SECONDS = 600
_GIT_SECONDS = 60
REAL_PROJECT = "ORACLES_DOCTOR_PROJECT"
"""Holds the user's project folder, while Claude Code's own variable names the temporary one."""

_BUDGET_MS = 25_000
"""Generous, so that a busy machine does not look like a broken installation."""
_MAX_TEMP_FOLDER_BYTES = 35
"""A longer path leaves no room for a socket, and the hook would use the real daemon's."""
_DROPPED_PREFIXES = ("ORACLES_", "CLAUDE", "GIT_", "RUFF_", "VIRTUAL_ENV")


def fake_token() -> str:
    """Return a made-up token in GitHub's format."""
    return "ghp_" + "".join(random.Random(0).sample(string.ascii_letters + string.digits, 36))


@contextmanager
def repository(texts: Mapping[str, str]) -> Iterator[Path]:
    """Yield a temporary git repository with `texts`. Its parent has room for a socket."""
    default = tempfile.gettempdir()
    parent = default if len(os.fsencode(default)) <= _MAX_TEMP_FOLDER_BYTES else "/tmp"
    in_project = {f"project/{path}": text for path, text in texts.items()}
    with temp_tree.create(in_project, parent, Deadline()) as folder:
        env = {"PATH": os.environ.get("PATH", os.defpath), "HOME": str(folder)}
        Git(folder / "project", env, Deadline().within(_GIT_SECONDS)).run("init", "--quiet")
        try:
            yield folder / "project"
        finally:
            # The settings may name any installation, and each has an address of its own.
            for lock in folder.glob("oracles-*/*.lock"):
                lifecycle.stop(str(lock.with_suffix(".sock")))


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


def isolated_env(setup: Setup, folder: Path) -> dict[str, str]:
    """Give a hook its own config, state and daemon under `folder`.

    HOME stays, since a command or a `pip install --user` may lead through it."""
    # A project's settings may have added to the hook's PATH, so do not look for git there.
    git = executables.on_path("git", setup.inherited)
    kept = {key: value for key, value in setup.env.items() if not key.startswith(_DROPPED_PREFIXES)}
    redirected = ("XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME", "CLAUDE_CONFIG_DIR")
    return {
        **kept,
        **{name: str(folder / name.lower()) for name in (*redirected, "CLAUDE_ENV_FILE")},
        "XDG_RUNTIME_DIR": str(folder),
        "TMPDIR": str(folder),
        "PATH": os.pathsep.join([os.defpath, *([str(git.parent)] if git else [])]),
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
        "ORACLES_BUDGET_MS": str(_BUDGET_MS),
        PROJECT_VARIABLE: str(folder / "project"),
        REAL_PROJECT: str(setup.root),
    }
