"""Records sessions of the real client, and counts the tokens that the scripted model served."""

import itertools
import json
import uuid
from collections import Counter
from dataclasses import dataclass

from tests.e2e.client import CLAUDE, PERMISSIONS, Model, Tool, serving

HOSTILE = '"><img src=//x.invalid/a onerror=alert(1)><script>alert(1)</script>{{7*7}}\x1b[2J\u202e'

_USAGE_KEYS = {
    "input": "input_tokens",
    "output": "output_tokens",
    "cache_read": "cache_read_input_tokens",
    "cache_write": "cache_creation_input_tokens",
}
_numbers = itertools.count(1)


class MeteredModel(Model):
    """Gives each reply its own id and usage, and says a word before each tool call."""

    def __init__(self, steps):
        super().__init__(steps)
        self.calls = 0
        self.served = Counter()

    def events(self, request):
        start, *block, ending, stop = super().events(request)
        number = next(_numbers)
        tokens = {"input": 900 + number, "output": 300 + 7 * number}
        tokens |= {"cache_read": 4000 + 150 * number, "cache_write": 1200 + number}
        self.calls += 1
        self.served.update(tokens)
        usage = {_USAGE_KEYS[kind]: count for kind, count in tokens.items()}
        start["message"] |= {"id": f"msg_{number}", "usage": usage | {"output_tokens": 1}}
        if block[0]["content_block"]["type"] == "tool_use":
            block[0]["content_block"]["id"] = f"toolu_{number}"
            block = [*_words("Next."), *(event | {"index": 1} for event in block)]
        return [start, *block, ending | {"usage": usage}, stop]


def _words(text):
    return [
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": text}},
        {"type": "content_block_stop", "index": 0},
    ]


@dataclass(frozen=True)
class Recording:
    id: str
    calls: int
    served: Counter


def read(path):
    return Tool("Read", {"file_path": str(path)})


def subagent(description):
    task = {"description": description, "prompt": "Go.", "subagent_type": "general-purpose"}
    return Tool("Agent", task | {"run_in_background": False})


def record(box, prompt, *steps, cwd=None, resume=None, fork=False):
    """Runs one headless prompt. A resumed session's counts include those of `resume`."""
    session = resume.id if resume and not fork else str(uuid.uuid4())
    options = [f"--resume={resume.id}"] if resume else []
    if fork or not resume:
        options += [f"--session-id={session}", *(["--fork-session"] if fork else [])]
    model = MeteredModel(steps)
    with serving(model) as env:
        ended = box.run(CLAUDE, "-p", prompt, *options, *PERMISSIONS, env=env, cwd=cwd)
    assert ended.returncode == 0, ended.stdout[-2000:] + ended.stderr
    if resume and not fork:
        return Recording(session, resume.calls + model.calls, resume.served + model.served)
    return Recording(session, model.calls, model.served)


def transcript(box, recording):
    (file,) = (box.home / ".claude/projects").glob(f"*/{recording.id}.jsonl")
    return file


def rewrite(file, change):
    """Replaces a transcript's rows by what `change` makes of their list."""
    rows = [json.loads(line) for line in file.read_bytes().splitlines()]
    file.write_text("".join(json.dumps(row) + "\n" for row in change(rows)))


def listed(box, recording, **options):
    (found,) = [s for s in sessions(box, "list", **options)["sessions"] if s["id"] == recording.id]
    return found


def sessions(box, *args, **options):
    """The JSON report of `oracles sessions`."""
    ended = box.oracles("sessions", *args, "--format=json", **options)
    assert ended.stdout, ended.stderr
    return json.loads(ended.stdout)
