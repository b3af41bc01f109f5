"""Runs a release, and records what it stores and offers. The test suite does not collect this file.

For a new release, copy the last `written/` folder to releases/VERSION/, add what is new to it, and
run this with a checkout of that release that has its own .venv:

    RELEASE_CHECKOUT=/path/to/checkout pytest tests/compatibility/record.py
"""

import json
import os
import re
import shlex
import sqlite3
from contextlib import closing
from datetime import date
from pathlib import Path

import pytest

from tests.compatibility import clients, surface
from tests.compatibility.release import RELEASES, Release, locate, sha256

_DRAFT = {"type": "lesson", "title": "Round last", "content": "Round the total, not each line."}


class Recorder:
    def __init__(self, box, checkout):
        self.box, self.checkout, self.programs = box, checkout, checkout / ".venv/bin"
        self.hook = shlex.quote(str(self.programs / "oracles-hook"))
        self.release = Release(RELEASES / self.oracles("--version").split()[-1])

    def oracles(self, *args, **options):
        ended = self.box.run(self.programs / "oracles", *args, **options)
        assert ended.returncode in (0, 1), ended.stderr
        return ended.stdout

    def run_commands(self, *commands):
        return [self.box.run(self.programs / "oracles", *shlex.split(line)) for line in commands]

    def send(self, event, **fields):
        return clients.send(self.box, event, fields, command=self.hook, session="old")

    def write(self, path, content):
        return clients.write(self.box, path, content, command=self.hook, session="old")

    def read(self, *names):
        """Read these files and folders, with placeholders for what depends on the sandbox."""
        files = {}
        for name in names:
            top = locate(name, self.box)
            for path in [top] if top.is_file() else sorted(top.rglob("*")):
                if path.is_file():
                    files[str(name / path.relative_to(top))] = _text(path)
        hashes = {
            sha256(text): f"@SHA256 {name}@"
            for name, text in files.items()
            if self._generalize(text) != text
        }
        return {name: _replace(self._generalize(text), hashes) for name, text in files.items()}

    def save(self, archive, comment, files):
        assert all(text.endswith("\n") for text in files.values())
        sections = "".join(f"-- {name} --\n{text}" for name, text in files.items())
        self.save_text(f"{archive}.txtar", f"{comment}\n{sections}")

    def save_text(self, name, text):
        self.box.put(self.release.folder / "recorded" / name, text)

    def _generalize(self, text):
        root = str(self.box.root)
        placeholders = {
            root: "@ROOT@",
            json.dumps(root)[1:-1]: "@ROOT@",
            os.fsencode(root).hex().upper(): "@ROOT_HEX@",
            str(self.box.home): "@HOME@",
            str(self.programs): "@HOME@/venv/bin",
            f"created: {date.today()}\n": "created: @TODAY@\n",
        }
        return re.sub(r"\b\d{10}\.\d+\b|\b1\.\d+e\+09\b", "@NOW@", _replace(text, placeholders))


def _replace(text, replacements):
    for old, new in replacements.items():
        text = text.replace(old, new)
    return text


def _text(path):
    if path.suffix != ".sqlite":
        return path.read_text(encoding="utf-8")
    with closing(sqlite3.connect(path)) as database:
        (version,) = database.execute("PRAGMA user_version").fetchone()
        return "\n".join([*database.iterdump(), f"PRAGMA user_version = {version};\n"])


@pytest.fixture
def recorder(box):
    recorder = Recorder(box, Path(os.environ["RELEASE_CHECKOUT"]))
    yield recorder
    recorder.oracles("daemon", "stop")


def test_record_what_a_user_stores(box, recorder):
    recorder.release.restore(box, "written/project")
    box.commit()
    _record_trust(box, recorder)
    _record_rules(box, recorder)
    box.commit()
    _record_vault_and_state(box, recorder)

    recorder.release.restore(box, "written/reviewed")
    recorder.oracles("memory", "ack", "docs/pricing.md", "src/features/cart/AGENT.md")
    recorder.save("acknowledged", "By `memory ack`.", recorder.read(".oracles/acknowledged.json"))

    box.put(box.home / ".claude/settings.json", '{"model": "opus"}\n')
    recorder.oracles("install", "--lsp=ty", "--lsp=prose")
    files = recorder.read("~/.claude/settings.json", "~/.claude/skills")
    recorder.save("install", "By `install --lsp`, over settings that only had `model`.", files)
    example = (recorder.checkout / "settings.example.json").read_text()
    recorder.save_text("settings-by-hand.json", example)


def _record_trust(box, recorder):
    keyboard, terminal = os.openpty()
    try:
        os.write(keyboard, b"y\n")
        recorder.oracles("trust", stdin=terminal)
    finally:
        os.close(keyboard)
        os.close(terminal)
    recorder.save("trust", "By `trust`.", recorder.read("~/.local/share/oracles/trust.json"))


def _record_rules(box, recorder):
    box.commit({"jobs/expire.py": "def expire():\n    guard()\n    delete_rows()\n"})
    recorder.oracles("rule", "new", "job-needs-guard", "--language=python", "--from-fix=HEAD")
    matcher = "kind: function_definition\n  not: {has: {pattern: guard(), stopBy: end}}"
    _finish(box.root / ".oracles/rules/job-needs-guard.yml", {"any: []": matcher})

    recorder.oracles("rule", "new", "no-system", "--language=python", "--personal")
    personal = box.home / ".config/oracles"
    _finish(personal / "rules/no-system.yml", {"any: []": "pattern: os.system($$$)"})
    examples = {
        "code that the rule must accept": "run(x)",
        "code that the rule must flag": "os.system(x)",
    }
    _finish(personal / "rule-tests/no-system-test.yml", examples)

    assert "FAIL" not in recorder.oracles("rule", "test", "job-needs-guard", "no-system")
    project = (".oracles/rules", ".oracles/rule-tests", "sgconfig.yml", "jobs")
    files = recorder.read(*project, "~/.config/oracles/rules", "~/.config/oracles/rule-tests")
    recorder.save("rules", "By `rule new` and `rule test`, with the TODOs filled in.", files)


def _finish(file, replacements):
    file.write_text(_replace(file.read_text(), {"TODO: ": "", **replacements}))


def _record_vault_and_state(box, recorder):
    recorder.oracles("memory", "init")
    recorder.send("SessionStart", source="startup")
    recorder.send("UserPromptSubmit", prompt="Do https://example.atlassian.net/browse/SHOP-12")
    recorder.oracles("memory", "note", "decision", "Amounts are in centimes, for SHOP-12")
    recorder.oracles("memory", "note", "open", "Which bank handles chargebacks?")
    noted = recorder.oracles("memory", "note", "discovery", "The database needs a warm cache")
    recorder.oracles("memory", "sort", noted.split()[-1].rstrip("."), "lesson", "Preheat it")
    with clients.mcp_server(box, recorder.programs / "oracles", "mcp") as request:
        assert not request("tools/call", name="add_memory", arguments=_DRAFT).get("isError")

    recorder.write("unfinished.py", "breakpoint()\nx = 1  # noqa\n")
    recorder.send("Stop", last_assistant_message="The invoices are migrated.")
    recorder.send("Stop", last_assistant_message="The invoices are migrated.")
    recorder.oracles("memory", "note", "discovery", "The staging clock runs late")
    recorder.send(
        "PreToolUse", tool_name="Bash", tool_use_id="shell", tool_input={"command": "make"}
    )
    recorder.oracles("daemon", "stop")

    recorder.save("vault", "By one agent session and `memory`.", recorder.read("~/notes/shop"))
    (ledger,) = box.home.glob(".local/state/oracles/*.sqlite")
    files = recorder.read("unfinished.py", f"~/{ledger.relative_to(box.home)}")
    head = box.git("rev-parse", "HEAD")
    files = {name: text.replace(head, "@HEAD@") for name, text in files.items()}
    comment = "An agent session in the middle of a shell command. The ledger is an SQL dump."
    recorder.save("session", comment, files)


def test_record_what_the_release_offers(box, recorder):
    release = recorder.release
    release.restore_project(box)
    release.restore(box, "written/mistakes")
    with clients.mcp_server(box, recorder.programs / "oracles", "mcp") as request:
        tools = surface.mcp_tools(request("tools/list"))
    sarif, gitlab = recorder.run_commands(*surface.FINGERPRINT_COMMANDS)
    recorded = {
        "options": _options(recorder, [""]),
        "mcp_tools": tools,
        "findings": surface.findings(json.loads(recorder.oracles("check", "--format=json"))),
        "fingerprints": surface.fingerprints(sarif.stdout, gitlab.stdout),
        "bundled_rules": re.findall(r"^(\S+) .* bundled ", recorder.oracles("rule", "list"), re.M),
    }

    recorder.write("unfinished.py", "breakpoint()\n")
    lines = (release.folder / "written/commands.txt").read_text().splitlines()
    commands = [line for line in lines if not line.startswith("#")]
    results = dict(zip(commands, recorder.run_commands(*commands), strict=True))
    recorded["statuses"] = {command: result.returncode for command, result in results.items()}
    recorded["json_fields"] = {
        command: surface.json_fields(result.stdout)
        for command, result in results.items()
        if result.stdout.startswith(("{", "["))
    }
    rows = json.loads(results["doctor --format json"].stdout)["checks"]
    own = re.findall(r"^\[oracle\.(\S+)\]\ncommand", box.read("oracles.toml"), re.M)
    names = {row["name"] for row in rows if row["section"] == "oracles"}
    recorded["oracles"] = sorted(names - set(own))
    recorder.save_text("surface.json", json.dumps(recorded, indent=2) + "\n")


def _options(recorder, commands):
    found, below = {}, []
    results = recorder.run_commands(*(f"{command} --help" for command in commands))
    for command, result in zip(commands, results, strict=True):
        found[command] = surface.options(result.stdout)
        below += [f"{command} {name}".strip() for name in surface.subcommands(result.stdout)]
    return found | (_options(recorder, below) if below else {})
