"""The real Codex, Copilot and Gemini clients, each talking to a scripted model on loopback."""

import json
import os
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from oracles.hosts.codex import trust
from tests import tools
from tests.e2e.client import Tool


@dataclass(frozen=True)
class McpTool(Tool):
    """It is tried again until the result has `answer`, since no client waits for a slow server."""

    answer: str


class Model:
    """Answers each request with the next step: a tool call, or words that end the turn."""

    def __init__(self, steps):
        self.steps = list(steps)
        self.heard = []
        """What reached the model before its first step, and then after each."""
        self.printed = ""
        """What the client showed the user."""
        self.calls = 0
        self._known = []
        self._step = None

    def next_step(self, history):
        self.calls += 1
        texts = list(_strings(history))
        new = list(texts)
        for text in self._known:
            if text in new:
                new.remove(text)
        self._known = texts
        heard = "\n".join(new)
        if isinstance(self._step, McpTool) and self._step.answer not in heard and self.calls < 40:
            time.sleep(2)
            return self._step
        self.heard.append(heard)
        self._step = self.steps.pop(0) if self.steps else "Done."
        return self._step


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


def _patch(step):
    """Write one of Claude Code's edits as an `apply_patch` call."""

    def marked(mark, text):
        return "".join(f"{mark}{line}\n" for line in text.splitlines())

    call = step.input
    if step.name == "Write":
        body = f"*** Add File: {call['file_path']}\n{marked('+', call['content'])}"
    else:
        hunk = marked("-", call["old_string"]) + marked("+", call["new_string"])
        body = f"*** Update File: {call['file_path']}\n@@\n{hunk}"
    return patch(body)


def patch(body):
    return Tool("apply_patch", f"*** Begin Patch\n{body}*** End Patch\n")


def _responses_api(model, request, translate):
    step = model.next_step(request["input"])
    call_id = f"call_{model.calls}"
    if isinstance(step, str):
        content = [{"type": "output_text", "text": step, "annotations": []}]
        item = {"type": "message", "role": "assistant", "content": content}
    else:
        step = translate(step)
        namespace, _, name = step.name.rpartition("/")
        item = {"name": name, "call_id": call_id} | ({"namespace": namespace} if namespace else {})
        if isinstance(step.input, str):
            item |= {"type": "custom_tool_call", "input": step.input}
        else:
            item |= {"type": "function_call", "arguments": json.dumps(step.input)}
    item |= {"id": f"item_{call_id}", "status": "completed"}
    response = {"id": f"response_{call_id}", "output": [item], "status": "completed"}
    return [
        {"type": "response.created", "response": response | {"output": []}},
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": response},
    ]


class Codex:
    name = "codex"

    def __init__(self, model="gpt-5.5"):
        self.model = model

    def command(self, box, url):
        settings = {
            "model": self.model,
            "model_provider": "mock",
            "check_for_update_on_startup": False,
            "analytics.enabled": False,
            "features.plugins": False,
            "model_providers.mock.name": "mock",
            "model_providers.mock.base_url": f"{url}/v1",
            "model_providers.mock.wire_api": "responses",
            "model_providers.mock.env_key": "MOCK_KEY",
        }
        options = [f"--config={key}={json.dumps(value)}" for key, value in settings.items()]
        # Its own sandbox needs user namespaces, which a container may not have.
        return ["exec", "--sandbox=danger-full-access", *options, "go"], {"MOCK_KEY": "made-up"}

    def events(self, model, request):
        return _responses_api(model, request, self._translate)

    def _translate(self, step):
        if step.name == "Bash":
            return Tool("exec_command", {"cmd": step.input["command"], "login": False})
        return _patch(step) if step.name in ("Write", "Edit") else step


class Copilot:
    name = "copilot"

    def __init__(self, model="claude-sonnet-4.5"):
        self.model = model

    def command(self, box, url):
        env = {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
            "COPILOT_PROVIDER_API_KEY": "made-up",
            "COPILOT_PROVIDER_WIRE_API": "responses" if "gpt" in self.model else "completions",
            "COPILOT_MODEL": self.model,
        }
        return ["-p", "go", "--allow-all-tools", "--disable-builtin-mcps", "--trust-folder"], env

    def events(self, model, request):
        if "input" in request:
            return _responses_api(model, request, self._translate)
        step = model.next_step(request["messages"])
        delta, reason = {"role": "assistant", "content": step}, "stop"
        if isinstance(step, Tool):
            step = self._translate(step)
            function = {"name": step.name, "arguments": json.dumps(step.input)}
            call = {"index": 0, "id": f"call_{model.calls}", "type": "function"}
            delta = {"role": "assistant", "tool_calls": [call | {"function": function}]}
            reason = "tool_calls"
        choices = [{"delta": delta}, {"delta": {}, "finish_reason": reason}]
        return [*({"id": "chat", "choices": [{"index": 0, **item}]} for item in choices), "[DONE]"]

    def _translate(self, step):
        call = step.input
        match step.name:
            case "Bash":
                return Tool("bash", call | {"description": "Run it"})
            case "Write" | "Edit" if "gpt" in self.model:
                return _patch(step)
            case "Write":
                return Tool("create", {"path": call["file_path"], "file_text": call["content"]})
            case "Edit":
                texts = {"old_str": call["old_string"], "new_str": call["new_string"]}
                return Tool("edit", {"path": call["file_path"], **texts})
        return step


class Gemini:
    name = "gemini"

    def command(self, box, url):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "general": {"enableAutoUpdate": False},
        }
        box.put(".gemini/.gitignore", "*\n")
        box.put(".gemini/settings.json", json.dumps(settings))
        trusted = {str(box.root): "TRUST_FOLDER"}
        box.put(box.home / ".gemini/trustedFolders.json", json.dumps(trusted))
        env = {
            "GEMINI_API_KEY": "made-up",
            "GOOGLE_GEMINI_BASE_URL": url,
            "GEMINI_CLI_NO_RELAUNCH": "true",
        }
        return ["-p", "go", "-m", "gemini-2.5-pro", "--approval-mode=yolo"], env

    def events(self, model, request):
        step = model.next_step(request["contents"])
        part = {"text": step}
        if isinstance(step, Tool):
            names = {"Bash": "run_shell_command", "Write": "write_file", "Edit": "replace"}
            arguments = step.input | ({"instruction": "Edit it"} if step.name == "Edit" else {})
            part = {"functionCall": {"name": names.get(step.name, step.name), "args": arguments}}
        content = {"role": "model", "parts": [part]}
        return [{"candidates": [{"content": content, "finishReason": "STOP"}]}]


@contextmanager
def _serving(client, model):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for event in client.events(model, request):
                data = event if isinstance(event, str) else json.dumps(event)
                self.wfile.write(f"data: {data}\n\n".encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def provide(box, name):
    """Put one client and Node on the box's PATH, and nothing else that lies beside them."""
    folder = box.folder / "clients"
    folder.mkdir(exist_ok=True)
    for program in (name, "node"):
        if not (folder / program).exists():
            (folder / program).symlink_to(tools.find(program))
    box.env["PATH"] = f"{folder}{os.pathsep}{box.env['PATH']}"
    return Path(folder, name)


def trust_codex_hooks(box):
    """As a user does in Codex's /hooks."""
    provide(box, "codex")
    with (box.home / ".codex/config.toml").open("a") as config:
        for hook in trust.list_hooks(box.root, box.env):
            config.write(f"[hooks.state.{json.dumps(hook['key'])}]\n")
            config.write(f'trusted_hash = "{hook["currentHash"]}"\n')


def play(box, client, *steps):
    """Run one headless prompt, and return the model."""
    program, model = provide(box, client.name), Model(steps)
    with _serving(client, model) as url:
        arguments, env = client.command(box, url)
        ended = box.run(program, *arguments, env=env)
    assert ended.returncode == 0, ended.stdout[-2000:] + ended.stderr[-2000:]
    model.printed = ended.stdout + ended.stderr
    return model
