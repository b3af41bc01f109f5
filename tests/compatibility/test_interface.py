"""What a release offered keeps working in every later one. Offering more is fine."""

import re
import time
import tomllib

from tests.compatibility import surface
from tests.compatibility.clients import is_denied, mcp_server, run_commands, send, write, write_call
from tests.compatibility.release import ALLOWED_TOKEN
from tests.sandbox import BIN, github_token


def test_every_command_flag_and_choice_is_still_offered(box, release):
    released = release.surface["options"]

    results = run_commands(box, *(f"{command} --help" for command in released))

    for (command, options), result in zip(released.items(), results, strict=True):
        assert result.returncode == 0, command
        assert set(options) <= set(surface.options(result.stdout)), command


def test_commands_keep_their_exit_statuses_and_json_fields(box, release):
    release.restore_project(box)
    release.restore(box, "written/mistakes")
    # Gives `stats` a hook, an oracle and a rule to count.
    write(box, "unfinished.py", "breakpoint()\n")
    statuses = release.surface["statuses"]

    results = dict(zip(statuses, run_commands(box, *statuses), strict=True))

    assert {command: result.returncode for command, result in results.items()} == statuses
    for command, fields in release.surface["json_fields"].items():
        current = surface.json_fields(results[command].stdout)
        assert surface.missing_fields(fields, current) == [], command


def test_every_oracle_and_bundled_rule_keeps_its_name(box, release):
    names = ",".join(release.surface["oracles"])

    checked, listed = run_commands(box, f"check --only {names}", "rule list")

    assert checked.returncode == 0, checked.stderr
    assert set(release.surface["bundled_rules"]) <= set(listed.stdout.split())


def test_every_mcp_tool_takes_the_same_parameters(box, release):
    with mcp_server(box, BIN / "oracles", "mcp") as request:
        tools = surface.mcp_tools(request("tools/list"))

    for name, released in release.surface["mcp_tools"].items():
        assert set(released["accepts"]) <= set(tools[name]["accepts"]), name
        assert set(tools[name]["requires"]) <= set(released["requires"]), name


def test_a_secrets_finding_names_the_fingerprint_that_allows_it(box, release):
    config = tomllib.loads(release.files("written/project")["oracles.toml"])
    box.put("token.txt", ALLOWED_TOKEN)

    (finding,) = box.check("--only=secrets")["findings"]

    assert (
        re.findall(r"\bfingerprint (\w+)", finding["message"])
        == config["oracle"]["secrets"]["allow"]
    )


def test_daemon_status_names_the_pid_once_a_hook_has_started_it(box):
    assert box.oracles("daemon", "status").returncode == 1
    send(box, "SessionEnd")

    deadline = time.monotonic() + 60
    while (ended := box.oracles("daemon", "status")).returncode and time.monotonic() < deadline:
        time.sleep(0.05)

    (pid,) = re.findall(r"\bpid (\d+)", ended.stdout)
    assert "oracles" in box.run("ps", "-ww", "-o", "args=", "-p", pid).stdout


def test_oracles_disable_switches_the_hooks_off(box):
    call = write_call(box, "token.txt", github_token())

    assert not is_denied(send(box, "PreToolUse", call, env={"ORACLES_DISABLE": "1"}))


def test_oracles_budget_ms_overrides_the_configured_budget(box):
    box.put(
        box.home / ".config/oracles/oracles.toml",
        '[edit]\nbudget_ms = 1\n[oracle.slow]\ntempo = "edit"\nparser = "lines"\n'
        'command = ["sh", "-c", "sleep 0.1; test ! -e new.txt || echo new.txt:1: late"]\n',
    )

    answer = write(box, "new.txt", "New.\n", env={"ORACLES_BUDGET_MS": "60000"})

    assert answer["decision"] == "block"
