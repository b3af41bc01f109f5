"""`oracles doctor` as a person runs it."""

import json
import subprocess

from tests import tools
from tests.sandbox import BIN, CHECKOUT, github_token


def doctor(box, **options):
    ended = box.oracles("doctor", "--format=json", **options)
    assert ended.stdout, ended.stderr
    report = json.loads(ended.stdout)
    problems = [item for item in report["checks"] if item["status"] == "problem"]
    assert all(item["cure"] for item in problems)
    assert (report["problems"], ended.returncode) == (len(problems), int(bool(problems)))
    return report["checks"], problems


def proven(checks):
    return {item["name"] for item in checks if (item["section"], item["status"]) == ("proof", "ok")}


def test_a_fresh_install_is_proven_whatever_the_person_switched_off_and_nothing_stays(box):
    box.commit({"app.py": "print(old_debt)\n"})
    box.personal('exclude = ["*.py"]\n[oracle.secrets]\nenabled = false\n')
    box.oracles("install", check=True)
    before = tools.contents(box.folder)

    checks, problems = doctor(box, env={"ORACLES_BUDGET_MS": "1"})

    assert problems == []
    assert proven(checks) >= {"a typo", "a token", "a rule violation", "an attended turn"}
    assert tools.contents(box.folder) == before
    processes = subprocess.run(["ps", "-A", "-ww", "-o", "args="], capture_output=True, text=True)
    assert str(box.folder) not in processes.stdout


def test_a_set_up_by_hand_is_run_as_written_and_its_matchers_count(box):
    example = (CHECKOUT / "settings.example.json").read_text()
    example = example.replace("/path/to/oracles/.venv/bin", str(BIN))
    settings = json.loads(example.replace("/path/to/oracles", str(CHECKOUT)))
    settings["hooks"]["PreToolUse"][0]["matcher"] = "Edit|NotebookEdit|Bash"
    theirs = {"type": "command", "command": f"touch {box.folder}/theirs"}
    settings["hooks"]["PostToolUse"][0]["hooks"].append(theirs)
    box.put(".claude/settings.local.json", json.dumps(settings))

    checks, (gap, token) = doctor(box)

    assert gap["detail"] == "no oracles hook runs at PreToolUse of Write"
    assert gap["cure"] == "run `oracles install --scope local`"
    assert token["name"] == "a token"
    assert proven(checks) >= {"a typo", "a rule violation", "a headless turn"}
    assert not (box.folder / "theirs").exists()


def test_outside_a_project_it_says_what_is_missing_as_plain_text(box):
    box.personal(f'"\\u001b[31m {github_token()}" = 1\n')
    ended = box.oracles("doctor", cwd=box.home)

    assert ended.returncode == 1
    assert "not installed" in ended.stdout
    assert "hint: run `oracles install`" in ended.stdout
    assert "unknown key" in ended.stdout
    assert ended.stdout.endswith("2 problems.\n")
    assert "\x1b" not in ended.stdout
    assert github_token() not in ended.stdout
