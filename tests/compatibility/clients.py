"""Talks to an installation from outside, as a script, Claude Code and an MCP client do."""

import json
import shlex
import subprocess
from contextlib import contextmanager

from tests.sandbox import BIN

HOOK = shlex.quote(str(BIN / "oracles-hook"))


def run_commands(box, *commands):
    return [box.oracles(*shlex.split(command)) for command in commands]


def send(box, event, fields=None, command=HOOK, session="today", env=None):
    """Run a hook's command line with one payload."""
    payload = {"session_id": session, "cwd": str(box.root), "hook_event_name": event}
    return box.run("sh", "-c", command, input=json.dumps(payload | (fields or {})), env=env)


def write_call(box, path, content):
    """Return the fields that PreToolUse and PostToolUse have for a Write of a new file."""
    file = str(box.root / path)
    return {
        "tool_name": "Write",
        "tool_use_id": f"toolu_{path}",
        "tool_input": {"file_path": file, "content": content},
        "tool_response": {"type": "create", "filePath": file, "originalFile": None},
    }


def write(box, path, content, **options):
    """Write a new file as an agent does, and return the reply of the hook that follows."""
    call = write_call(box, path, content)
    send(box, "PreToolUse", call, **options)
    box.put(path, content)
    return reply(send(box, "PostToolUse", call, **options))


def reply(ended):
    assert (ended.returncode, ended.stderr) == (0, "")
    return json.loads(ended.stdout or "{}")


def is_denied(ended):
    return reply(ended).get("hookSpecificOutput", {}).get("permissionDecision") == "deny"


@contextmanager
def mcp_server(box, *command):
    """Start an MCP server, and yield a function that sends it a request and returns the result."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=box.root, env=box.env, text=True, **pipes) as server:

        def post(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)

        def request(method, **params):
            post(id=method, method=method, params=params)
            answers = (json.loads(line) for line in server.stdout)
            return next(answer for answer in answers if answer.get("id") == method)["result"]

        try:
            client = {"name": "tests", "version": "1"}
            request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
            post(method="notifications/initialized")
            yield request
        finally:
            server.terminate()
