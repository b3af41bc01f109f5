"""The real Claude Code client, talking to a scripted Messages API on loopback."""

import json
import os
import select
import subprocess
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec
from pathlib import Path

CLAUDE = Path(find_spec("claude_agent_sdk").origin).parent / "_bundled/claude"
HEADLESS = ("-p", "go", "--output-format=stream-json", "--verbose")
PERMISSIONS = ("--permission-mode=acceptEdits", "--allowedTools=Bash")


@dataclass(frozen=True)
class Tool:
    name: str
    input: dict


def write(path, content):
    return Tool("Write", {"file_path": str(path), "content": content})


def edit(path, old, new):
    return Tool("Edit", {"file_path": str(path), "old_string": old, "new_string": new})


def bash(command):
    return Tool("Bash", {"command": command})


class Model:
    """Answers each request with the next step: a tool call, or words that end the turn."""

    def __init__(self, steps):
        self.steps = list(steps)
        self.heard = []
        """What reached the model after each of its steps."""
        self.openings = []
        """What the agent, and then each subagent, was told before its first step."""
        self._answered = 0

    @property
    def opening(self):
        return self.openings[0]

    def answer(self, request):
        # The client also asks for such things as a title, with no tools on offer.
        if not request.get("tools"):
            return "Fine."
        messages = request["messages"]
        own = [index for index, item in enumerate(messages) if item["role"] == "assistant"]
        if own:
            self.heard.append("\n".join(_strings(messages[own[-1] + 1 :])))
        else:
            self.openings.append("\n".join(_strings([request.get("system"), messages])))
        self._answered += 1
        return self.steps[self._answered - 1] if self._answered <= len(self.steps) else "Done."

    def events(self, request):
        step = self.answer(request)
        if isinstance(step, Tool):
            block = {
                "type": "tool_use",
                "id": f"toolu_{self._answered}",
                "name": step.name,
                "input": {},
            }
            delta = {"type": "input_json_delta", "partial_json": json.dumps(step.input)}
        else:
            block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {"id": f"msg_{self._answered}", "type": "message", "role": "assistant"}
        message |= {"model": request["model"], "content": [], "usage": usage}
        ending = {"stop_reason": "tool_use" if isinstance(step, Tool) else "end_turn"}
        return [
            {"type": "message_start", "message": message},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": ending, "usage": usage},
            {"type": "message_stop"},
        ]


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from _strings(item)
    elif isinstance(value, dict):
        yield from _strings([value.get("content"), value.get("text")])


@contextmanager
def serving(model):
    """The environment that points the client at `model`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if self.path.split("?")[0] != "/v1/messages":
                return self.send_error(404)
            events = (
                f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in model.events(request)
            )
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            self.wfile.write("".join(events).encode())
            return None

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield {
                "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{server.server_port}",
                "ANTHROPIC_API_KEY": "made-up",
                "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
                # On a busy machine, the client would go ahead without our MCP server.
                "CLAUDE_CODE_MCP_STARTUP_WAIT_MS": "60000",
                "DISABLE_AUTOUPDATER": "1",
                "DISABLE_TELEMETRY": "1",
            }
        finally:
            server.shutdown()


def play(box, *steps):
    """Runs one headless prompt, and returns what reached the model after each step."""
    return played(box, *steps).heard


def played(box, *steps):
    model = Model(steps)
    with serving(model) as env:
        ended = box.run(CLAUDE, *HEADLESS, *PERMISSIONS, env=env)
    assert ended.returncode == 0, ended.stdout[-2000:] + ended.stderr
    return model


def answer_dialogs(box):
    """As a person does on first opening the project."""
    known = {
        "hasCompletedOnboarding": True,
        "customApiKeyResponses": {"approved": ["made-up"], "rejected": []},
        "projects": {str(box.root): {"hasTrustDialogAccepted": True}},
    }
    box.put(box.home / ".claude/.claude.json", json.dumps(known))


def attend(box, *steps):
    """Like `play`, at a terminal. It returns once the model has taken every step."""
    model = Model(steps)
    answer_dialogs(box)
    screen, terminal = os.openpty()
    shown = b""
    with serving(model) as env:
        client = subprocess.Popen(
            [CLAUDE, "go", *PERMISSIONS],
            cwd=box.root,
            env=box.env | env | {"TERM": "xterm"},
            stdin=terminal,
            stdout=terminal,
            stderr=terminal,
            start_new_session=True,
        )
        try:
            patience = time.monotonic() + 120
            while len(model.heard) < len(steps) and time.monotonic() < patience:
                if select.select([screen], [], [], 0.05)[0]:
                    shown += os.read(screen, 65536)
        finally:
            client.kill()
            client.wait()
            os.close(screen)
            os.close(terminal)
    assert len(model.heard) >= len(steps), shown[-3000:]
    return model.heard
