"""Doctor's report on a project and on the state folders."""

import json
import os
import sys

import pytest

from oracles.doctor import config_rows, state_rows
from oracles.doctor import oracle_rows as roster
from oracles.doctor import server_rows as servers
from oracles.doctor.oracle_rows import take_samples
from oracles.engine import project_loader
from oracles.hosts.registry import DEFAULT, agent_caller
from oracles.state import error_log
from tests.sandbox import BIN, GIT, rule
from tests.servers import SAMPLES


def opened(box):
    return project_loader.open_project(box.root, box.root, box.env, agent_caller(box.env))


def by_name(rows):
    return {row.name: row for row in rows}


def problems(rows):
    return {row.name: row.detail for row in rows if row.level == "problem"}


def oracle_rows(box):
    return roster.examine(opened(box), take_samples(opened(box)))


def server_rows(box):
    project = opened(box)
    return list(
        servers.examine(
            project, take_samples(project), DEFAULT.installer().installation(box.root, box.env)
        )
    )


def test_each_oracle_is_on_with_its_program_and_config_or_off_with_a_reason(box):
    config = "[oracle.pii]\nenabled = false\n[edit]\nformat = 'off'\n"
    box.commit({"api/a.py": "", "api/ruff.toml": "", "oracles.toml": config, "web.js": ""})
    rows = by_name(oracle_rows(box))

    assert problems(rows.values()) == {}
    assert rows["ruff"].programs == (BIN / "ruff",)
    assert rows["ruff"].configs == (box.root / "api/ruff.toml",)
    assert (rows["pii"].level, rows["pii"].detail) == (
        "off",
        "`enabled = false` under [oracle.pii]",
    )
    assert rows["ruff-format"].detail == "formatting is off"
    assert rows["eslint"].level == "off"


def test_what_the_project_calls_for_and_cannot_run_is_a_problem(box):
    box.commit(
        {
            "a.py": "",
            "ruff.toml": "lint.select = 3\n[format]\n",
            ".oracles/rules/bad.yml": rule("bad", "f()", extra="  kind: no_such_kind\n"),
            "web/tsconfig.json": "{}",
            "web/a.ts": "",
        }
    )
    box.program(".venv/bin/vulture", "echo its Python has gone >&2; exit 127")
    box.env["PATH"] = str(box.program(box.folder / "bin/git", f'exec {GIT} "$@"').parent)
    box.env["HOMEBREW_PREFIX"] = str(box.home)
    found = problems(oracle_rows(box))

    assert set(found) == {"ruff", "ruff-format", "rules", "tsc", "vulture"}
    assert "ruff.toml" in found["ruff"]
    assert "the rule `bad` is broken" in found["rules"]
    assert "npm install" in found["tsc"]


def test_an_untrusted_command_and_a_bad_key_are_problems_and_no_command_is_run(box):
    box.commit({"oracles.toml": 'exclud = []\n[oracle.own]\ncommand = ["touch", "ran"]\n'})
    found = problems(config_rows.examine(opened(box)))
    assert 'did you mean "exclude"' in found["config"]
    assert "oracle.own.command" in found["trust"]
    assert by_name(oracle_rows(box))["own"].level == "off"

    box.personal(f'[project."{box.root}".oracle.own]\ncommand = ["touch", "ran"]\n')
    assert by_name(oracle_rows(box))["own"].programs[0].name == "touch"
    assert not (box.root / "ran").exists()


def test_a_server_is_started_and_only_one_that_hooks_use_can_be_a_problem(box):
    crashing = json.dumps([sys.executable, "-c", "raise SystemExit('out of cheese')"])
    table = f'[lsp.toy]\ncommand = {crashing}\nextensions = ["toy"]\n'
    box.commit({"a.py": "", "a.toy": ""})
    box.personal(table)
    rows = by_name(server_rows(box))
    assert (rows["ty"].level, rows["toy"].level) == ("ok", "problem")
    assert "out of cheese" in rows["toy"].detail
    assert "starts a language server" in rows["toy"].hint
    assert "starts a language server" not in rows["toy"].detail

    box.personal(f"{table}diagnostics = false\n")
    assert by_name(server_rows(box))["toy"].level == "note"


def test_it_says_when_a_server_leaves_a_headless_agents_edits_to_the_compiler(box):
    SAMPLES["rust-analyzer"].set_up(box)
    assert "not a headless agent's" in by_name(server_rows(box))["rust-analyzer"].detail
    box.personal("[lsp.rust-analyzer]\ndiagnostics = true\n")
    assert by_name(server_rows(box))["rust-analyzer"].detail.endswith("checks edits")


def test_a_server_that_never_shakes_hands_is_given_up_on(box):
    box.commit({"a.toy": ""})
    table = '[lsp.toy]\ncommand = ["sleep", "600"]\nextensions = ["toy"]\n'
    box.personal(f"{table}[oracle.lsp]\ntimeout_s = 1\n")
    assert "still loading" in problems(server_rows(box))["toy"]


def test_cargo_off_the_hosts_path_is_a_problem_once_a_plugin_of_the_host_needs_it(box):
    box.commit({"src/lib.rs": ""})
    box.personal("[lsp.rust-analyzer]\nenabled = false\n")
    folder = box.program(box.home / ".cargo/bin/cargo", "").parent
    box.program(box.folder / "bin/rust-analyzer", "")
    settings = {"env": {"PATH": str(box.folder / "bin")}}
    box.put(".claude/settings.json", json.dumps(settings))
    box.env["PATH"] = f"{folder}:{box.env['PATH']}"
    row = by_name(server_rows(box))["PATH"]
    assert (row.level, str(folder) in row.hint) == ("note", True)

    settings["enabledPlugins"] = {"rust-analyzer-lsp@claude-plugins-official": True}
    box.put(".claude/settings.json", json.dumps(settings))
    assert "cargo is not on Claude Code's own PATH" in problems(server_rows(box))["PATH"]


@pytest.mark.parametrize(
    ("name", "place"),
    [
        ("state", "home/.local/state"),
        ("cache", "home/.cache"),
        ("daemon", f"oracles-{os.getuid()}"),
    ],
)
def test_a_file_in_the_place_of_one_of_our_folders_is_a_problem(box, name, place):
    file = box.put(box.folder / place, "")
    found = problems(state_rows.examine(box.root, box.env))
    file.unlink()
    assert list(found) == [name]


def test_only_recent_faults_are_a_problem(box):
    box.put(error_log.path(box.env), "2020-01-01T00:00:00+0000 KeyError\n\n")
    assert problems(state_rows.examine(box.root, box.env)) == {}
    error_log.log_fault(IndexError(), box.env)
    assert "1 fault in oracles" in problems(state_rows.examine(box.root, box.env))["faults"]


def test_it_says_when_a_hook_last_ran_here_or_else_anywhere(box, agent):
    def last(root):
        return by_name(state_rows.examine(root, box.env))["last hook"].detail

    assert last(box.root).startswith("none has run")
    agent.write("a.txt", "Words.\n")
    assert last(box.root).endswith("ago in this project: claude PostToolUse Write")
    assert f"ago in {box.root}; none here" in last(box.home)
