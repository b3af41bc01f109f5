"""What is found in Claude Code's settings, and which of their commands are run."""

import json
import shlex
from pathlib import Path

import pytest

from oracles.hosts import hook_table
from oracles.hosts.claude import audit, merged_settings, self_test, wiring
from tests.sandbox import BIN, eventually, is_alive

HOOK = shlex.quote(str(BIN / "oracles-hook"))
PROJECT, LOCAL = ".claude/settings.json", ".claude/settings.local.json"


def hooks(command=HOOK, **fields):
    wired = {"hooks": wiring.wiring(Path("oracles-hook"))}
    for _, _, handler in hook_table.handlers(wired):
        handler.update(command=handler["command"].replace("oracles-hook", command), **fields)
    return wired


def install(box, settings, file=None):
    text = settings if isinstance(settings, str) else json.dumps(settings)
    box.put(file or box.home / PROJECT, text)


def problems(box, examine=audit.audit, **env):
    rows = examine(merged_settings.read(box.root, box.env | env))
    return "\n".join(f"{row.detail} -> {row.hint}" for row in rows if row.level == "problem")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("// mine\n{}", "not valid JSON (line 1"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
        (hooks() | {"permissions": 3}, '"permissions" must be an object'),
        ({"hooks": {"Stop": [3, {"hooks": [None, {"command": 3}]}]}}, "not installed"),
        (hooks("/moved/oracles-hook"), "/moved/oracles-hook, which does not exist"),
        (hooks(type="prompt"), 'its "type" is not "command"'),
        (hooks(timeout="30"), 'its "timeout" is not a number'),
        (hooks(**{"async": True}), "its answer is dropped"),
        (hooks(**{"if": "Edit(*.py)"}), "misses some calls"),
        (hooks(asyncRewake=False), "does not wake the agent"),
        (hooks() | {"disableAllHooks": True}, '"disableAllHooks" in'),
        (hooks() | {"env": {"ORACLES_DISABLE": 1}}, 'ORACLES_DISABLE under "env"'),
        (hooks() | {"env": {"PATH": "/opt/bin:$PATH"}}, "does not expand"),
    ],
)
def test_settings_under_which_hooks_fail_in_silence_are_a_problem(box, settings, cause):
    install(box, settings)
    assert cause in problems(box)


def test_a_switch_counts_unless_a_later_scope_takes_it_back(box):
    install(box, hooks() | {"disableAllHooks": True})
    assert "in the environment" in problems(box, ORACLES_DISABLE="1")
    install(box, {"disableAllHooks": False, "env": {"ORACLES_DISABLE": "0"}}, LOCAL)
    assert problems(box, ORACLES_DISABLE="1") == ""


def test_settings_that_only_lack_the_newer_tools_are_no_problem(box):
    settings = hooks()
    del settings["hooks"]["SessionEnd"]
    settings["hooks"]["PreToolUse"][0]["matcher"] = "Edit|Write|NotebookEdit|Bash"
    install(box, settings)
    rows = audit.audit(merged_settings.read(box.root, box.env))
    assert problems(box) == ""
    assert any("PreToolUse of mcp__.*" in row.detail and row.level == "note" for row in rows)


def test_a_missing_event_is_named(box):
    settings = hooks()
    del settings["hooks"]["SubagentStart"], settings["hooks"]["Stop"][0]["hooks"][1]
    install(box, settings)
    assert "runs at Stop in the background, SubagentStart ->" in problems(box)


@pytest.mark.parametrize(
    ("matcher", "fires"),
    [("*", True), ("Edit, Bash", True), ("as.", True), ("bash", False), ("(Bash", False)],
)
def test_matchers_are_read_as_the_host_reads_them(box, matcher, fires):
    settings = hooks()
    settings["hooks"]["PostToolUseFailure"][0]["matcher"] = matcher
    install(box, settings)
    assert (problems(box) == "") is fires


def test_hooks_in_two_scopes_are_installed_twice_except_where_those_are_one_file(box):
    install(box, hooks())
    assert not [
        row
        for row in audit.audit(merged_settings.read(box.home, box.env))
        if row.level == "problem"
    ]
    install(box, hooks(f"env {HOOK}"), PROJECT)
    assert "installed twice" in problems(box)
    assert "both run -> run `oracles uninstall --scope project`" in problems(box)


def test_a_plugin_of_an_installation_that_has_gone_is_a_problem(box):
    install(box, hooks())
    servers = {"mcpServers": {"oracles": {"command": "/moved/oracles"}}}
    install(box, servers, box.home / ".claude/skills/oracles/.mcp.json")
    assert "names /moved/oracles, which does not exist" in problems(box)


@pytest.mark.parametrize(
    "command",
    [
        '"$CLAUDE_PROJECT_DIR"/bin/oracles-hook',
        f'{BIN}/python "$CLAUDE_PROJECT_DIR/hooks/oracles_stop.py"',
        f'PYTHONPATH="$CLAUDE_PROJECT_DIR" {HOOK}',
        f"ORACLES_X=$(true) {HOOK}",
        f"{HOOK}\n--background",
    ],
)
def test_a_projects_command_that_is_not_plainly_this_installation_is_not_run(box, command):
    box.program("bin/oracles-hook", f"touch {box.folder}/ran")
    box.put("hooks/oracles_stop.py", f"open('{box.folder}/ran', 'w')")
    install(box, hooks(command), PROJECT)

    assert "so it was not run" in problems(box)
    assert [row.level for row in self_test.prove(merged_settings.read(box.root, box.env))] == [
        "off"
    ]
    assert not (box.folder / "ran").exists()


def test_a_project_may_name_this_installation_by_its_own_folder_but_not_set_our_environment(box):
    (box.root / "bin").symlink_to(BIN)
    settings = hooks('"${CLAUDE_PROJECT_DIR}"/bin/oracles-hook')
    install(box, settings | {"env": {"PYTHONPATH": ".", "PATH": "/theirs"}}, PROJECT)
    found = merged_settings.read(box.root, box.env)

    assert audit.runnable(found) == found.entries != []
    assert "PYTHONPATH" not in found.env
    assert found.env["PATH"] == f"{box.env['PATH']}:/theirs"


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("true", "not kept off the disk; `~/oracles-hook` at PreToolUse said nothing"),
        ("echo no module >&2; exit 1", "exit status 1: no module"),
        ("echo Welcome", "prints something that is not a reply: Welcome"),
        ("""echo '{"decision": "block", "reason": "No."}'""", "not let through; the hook said"),
    ],
)
def test_a_command_that_is_there_but_does_not_work_fails_the_proof(box, script, cause):
    box.program(box.home / "oracles-hook", script)
    install(box, hooks("~/oracles-hook"))
    assert problems(box) == ""
    assert cause in problems(box, self_test.prove)


def test_the_command_gets_the_real_project_folder_and_the_hook_does_not(box):
    box.program("oracles-hook", 'echo "$CLAUDE_PROJECT_DIR" > ~/seen; exit 1')
    install(box, hooks('"$CLAUDE_PROJECT_DIR"/oracles-hook'))
    self_test.prove(merged_settings.read(box.root, box.env))
    assert box.read(box.home / "seen").endswith("/project\n")


def test_a_command_that_needs_the_shells_path_fails_the_proof(box):
    install(box, hooks("oracles-hook"))
    assert "exit status 127" in problems(box, self_test.prove, PATH=f"{BIN}:{box.env['PATH']}")


def test_a_command_that_hangs_is_ended_at_its_timeout(box):
    program = box.program(box.home / "oracles-hook", "echo $$ > ~/pid; exec sleep 600")
    install(box, hooks(str(program), timeout=1))
    assert "did not answer within 1 s" in problems(box, self_test.prove)
    assert eventually(lambda: not is_alive(int(box.read(box.home / "pid"))))
