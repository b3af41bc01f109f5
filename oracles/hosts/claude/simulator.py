"""Simulates Claude Code, for doctor, the demo and the tests."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from oracles.daemon.protocol import Reply
from oracles.hosts.simulator import SECONDS, Dialect, HookResult, Simulator, ToolUse, put
from oracles.system import files, process
from oracles.system.deadline import Deadline


def _write(file: Path, old: str | None, new: str) -> ToolUse:
    response = {"type": "create" if old is None else "update", "originalFile": old}
    return ToolUse("Write", {"file_path": str(file), "content": new}, {"tool_response": response})


_DIALECT = Dialect(
    _write,
    lambda command: ToolUse("Bash", {"command": command}, {}),
    HookResult.of,
    has_call_ids=True,
    has_timestamps=False,
    after_failure="PostToolUseFailure",
)


@dataclass(frozen=True)
class FakeHost(Simulator):
    dialect: Dialect = field(default=_DIALECT, kw_only=True)

    @classmethod
    def running(cls, command: Sequence[str], cwd: Path, env: Mapping[str, str]) -> "FakeHost":
        def hook(payload: bytes, args: Sequence[str]) -> Reply:
            deadline = Deadline().within(SECONDS)
            ran = process.run([*command, *args], cwd=cwd, env=env, deadline=deadline, stdin=payload)
            return Reply(ran.expect({0, 2}).output_text, ran.error_text, ran.status)

        return cls(hook, cwd)

    def edit(self, path: str, old: str, new: str) -> HookResult:
        file = self.cwd / path
        content = files.read(file)
        if content is None or old not in content.text:
            raise ValueError(f"{path} does not contain the text to replace")
        call = {"file_path": str(file), "old_string": old, "new_string": new}
        tool = ToolUse("Edit", call, {"tool_response": {"originalFile": content.text}})
        return self.use(tool, partial(put, file, content.encode(content.text.replace(old, new, 1))))
