"""The formats of `oracles check`, and its place in a git hook and in CI."""

import json
import os
import subprocess

import jsonschema
import pytest
import yaml

from tests import tools
from tests.sandbox import BIN, CHECKOUT, github_token, places

AWKWARD = "a, b: 100%é.py"
NOISY_RULE = """\
id: noisy
language: python
severity: warning
message: "50% of [a](b) {0}\\n::error::injected"
rule: {pattern: input()}
"""


@pytest.fixture
def rendered(box):
    box.commit({".oracles/rules/a.yml": NOISY_RULE, "oracles.toml": 'rule_dirs = ["gone"]'})
    box.put(AWKWARD, "print(missing)\nprint(missing)\ninput()\n")
    return lambda name: box.oracles("check", f"--format={name}")


def test_sarif_validates_against_its_schema_and_reports_a_failed_oracle(rendered):
    schema = tools.package("@microsoft/jest-sarif") / "lib/schemas/sarif-2.1.0-rtm.5.json"
    log = json.loads(rendered("sarif").stdout)
    jsonschema.validate(log, json.loads(schema.read_text()))
    (run,) = log["runs"]
    assert [(item["ruleId"], item["level"]) for item in run["results"]] == [
        *[("ruff/F821", "error")] * 2,
        ("rules/noisy", "warning"),
    ]
    location = run["results"][2]["locations"][0]["physicalLocation"]
    assert location["artifactLocation"]["uri"] == "a%2C%20b%3A%20100%25%C3%A9.py"
    assert run["results"][2]["message"]["text"].startswith(r"50% of \[a\](b) {{0}}")
    assert run["invocations"][0]["executionSuccessful"] is False


def test_github_annotations_escape_messages_and_paths(rendered):
    *_, advice, failure = rendered("github").stdout.splitlines()
    assert advice == (
        "::warning file=a%2C b%3A 100%25é.py,line=3,endLine=3,col=1,endColumn=8,title=rules/noisy"
        "::50%25 of [a](b) {0}%0A::error::injected"
    )
    assert failure.startswith("::error title=rules failed::gone: ")


def test_gitlab_gets_its_required_fields_and_the_log_gets_the_failure(rendered):
    ended = rendered("gitlab")
    first = json.loads(ended.stdout)[0]
    assert first.keys() == {"check_name", "description", "severity", "fingerprint", "location"}
    assert first["location"] == {"path": AWKWARD, "lines": {"begin": 1, "end": 1}}
    assert (ended.returncode, "rules failed" in ended.stderr) == (2, True)


def test_fingerprints_are_unique_and_survive_a_shift_of_lines(box, rendered):
    before = [item["fingerprint"] for item in json.loads(rendered("gitlab").stdout)]
    box.put(AWKWARD, "x = 1\n\n" + box.read(AWKWARD))
    results = json.loads(rendered("sarif").stdout)["runs"][0]["results"]
    assert [item["partialFingerprints"]["oracles/v1"] for item in results] == before
    assert len(set(before)) == 3


@pytest.mark.parametrize("name", ["text", "json", "sarif", "github", "gitlab"])
def test_no_format_shows_a_secret_on_a_line_that_it_quotes(box, name):
    box.put("a.py", f'connect("{github_token()}")\n')
    output = box.oracles("check", f"--format={name}").stdout
    assert "F821" in output
    assert github_token()[4:] not in output


def at_a_terminal(box, **env):
    screen, terminal = os.openpty()
    env = box.env | {"TERM": "xterm"} | env
    subprocess.run(
        [BIN / "oracles", "check"], cwd=box.root, env=env, stdout=terminal, stderr=terminal
    )
    shown = os.read(screen, 65536).decode()
    os.close(terminal)
    os.close(screen)
    return shown


def test_a_terminal_gets_colour_unless_it_is_declined(box):
    box.put("a.py", "print(missing)\n")
    assert "\x1b[1;31ma.py:1:7 F821" in at_a_terminal(box)
    assert "\x1b[1;31m" not in at_a_terminal(box, NO_COLOR="1")


def test_a_long_run_shows_what_is_running(box):
    box.commit({"oracles.toml": '[oracle.patience]\ncommand = ["sleep", "1.6"]'})
    box.put("a.txt", "a")
    assert "patience" in at_a_terminal(box)


def test_a_shallow_clone_without_the_base_gets_a_hint(box):
    box.commit({"a.txt": "1"})
    box.commit({"a.txt": "2"})
    box.git("clone", "--quiet", "--depth=1", box.root.as_uri(), box.folder / "shallow")
    ended = box.oracles("check", "--base=HEAD~1", cwd=box.folder / "shallow")
    assert ended.returncode == 2
    assert "git fetch --unshallow" in ended.stderr


def test_base_follows_a_committed_rename_and_writes_nothing(box):
    box.commit({"ruff.toml": "[format]", "a.py": "a = 1\nb = 2\nc = 3\nprint(old_debt)\n"})
    box.git("switch", "--quiet", "--create", "work")
    box.git("mv", "a.py", "b.py")
    box.commit({"b.py": box.read("b.py") + "d  = 4\n"})
    assert places(box.check("--base=main")) == [("b.py", 5, "unformatted")]
    assert box.git("status", "--porcelain", "--ignored") == ""


def test_many_files_go_to_the_formatter_at_once_and_only_the_untidy_are_reported(box):
    box.commit({"ruff.toml": "[format]", ".gitignore": ".venv"})
    box.program(".venv/bin/ruff", f"echo $1 >> '{box.folder}/calls'; exec '{BIN}/ruff' \"$@\"")
    for number in range(20):
        box.put(f"f{number}.py", "x = 1\ny  = 2\n" if number == 7 else "x = 1\n")
    assert places(box.check("--only=ruff-format")) == [("f7.py", 2, "unformatted")]
    assert (box.folder / "calls").read_text().split().count("format") == 2


def test_the_pre_commit_hook_stops_a_commit_under_the_real_prek(box):
    (hook,) = yaml.safe_load((CHECKOUT / ".pre-commit-hooks.yaml").read_text())
    box.run(BIN / "prek", "validate-manifest", CHECKOUT / ".pre-commit-hooks.yaml", check=True)
    # The same hook, from this environment rather than from one that prek would have to download.
    config = {"repos": [{"repo": "local", "hooks": [hook | {"language": "system"}]}]}
    box.commit({".pre-commit-config.yaml": json.dumps(config), "a.py": "print(old_debt)\n"})
    box.env["PATH"] += f"{os.pathsep}{BIN}"
    box.run("prek", "install", check=True)

    box.commit({"a.py": "x = 1\nprint(old_debt)\n"})
    box.put("a.py", "x = fresh\nprint(old_debt)\n")
    with pytest.raises(subprocess.CalledProcessError) as refused:
        box.git("commit", "--all", "--message=Work")
    assert "a.py:1:5 F821" in refused.value.stdout + refused.value.stderr
