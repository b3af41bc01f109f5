import json
import re
import resource
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from oracles.hosts.claude import plugin_folder, wiring
from tests.sandbox import BIN, CHECKOUT

PLUGIN = ".claude/skills/oracles"
SKILL = "skills/postmortem/SKILL.md"
THEIRS = {"type": "command", "command": "echo oracles-hook"}
SETTINGS = {
    "model": "modèle",
    "hooks": {"PostToolUse": [{"matcher": "Edit", "hooks": [THEIRS]}], "Notification": []},
}


@pytest.fixture
def settings(box):
    return box.put(box.home / ".claude/settings.json", json.dumps(SETTINGS, indent=4) + "\n")


def commands(path):
    events = json.loads(path.read_text(encoding="utf-8-sig"))["hooks"].values()
    return [item["command"] for groups in events for group in groups for item in group["hooks"]]


def test_install_merges_backs_up_and_is_idempotent(box, settings):
    original = settings.read_bytes()
    assert box.oracles("install").returncode == 0
    installed = settings.read_bytes()
    assert "already" in box.oracles("install").stdout

    assert settings.read_bytes() == installed
    assert {command.split()[0] for command in commands(settings)} == {"echo", f"{BIN}/oracles-hook"}
    assert [item.read_bytes() for item in settings.parent.glob("*backup*")] == [original]
    assert b'\n    "model"' in installed


def test_uninstall_removes_only_ours_even_from_a_shared_group(box, settings):
    box.oracles("install")
    installed = json.loads(settings.read_text())
    installed["hooks"]["PostToolUse"][1]["hooks"].append(THEIRS)
    settings.write_text(json.dumps(installed))

    assert box.oracles("uninstall").returncode == 0

    assert commands(settings) == [THEIRS["command"]] * 2
    assert list(json.loads(settings.read_text())["hooks"]) == list(SETTINGS["hooks"])


@pytest.mark.parametrize("old", ["moved", "by hand"])
def test_the_hooks_of_another_installation_are_replaced_rather_than_doubled(box, settings, old):
    box.program(box.home / ".local/bin/claude", "echo 2.1.358")
    settings.unlink()
    box.oracles("install")
    fresh = settings.read_text()
    example = (CHECKOUT / "settings.example.json").read_text()
    settings.write_text(fresh.replace(str(BIN), "/old/bin") if old == "moved" else example)
    box.oracles("install")
    assert settings.read_text() == fresh


def test_a_symlinked_file_with_a_bom_and_crlf_stays_so(box):
    real = box.put(box.folder / "dotfiles/claude.json", '\ufeff{\r\n\t"a": 1\r\n}\r\n')
    real.chmod(0o600)
    link = box.home / ".claude/settings.json"
    link.parent.mkdir()
    link.symlink_to(real)
    original = real.read_bytes()

    box.oracles("install")
    assert link.is_symlink()
    assert commands(real)
    box.oracles("uninstall")
    assert (real.read_bytes(), real.stat().st_mode & 0o777) == (original, 0o600)


@pytest.mark.parametrize("command", ["install", "uninstall"])
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"a": 1,\n}', "not valid JSON (line"),
        ("[]", "must hold a JSON object"),
        ('{"hooks": []}', '"hooks" must be an object'),
        ('{"a": 1, "a": 2}', '"a" appears twice'),
    ],
)
def test_settings_that_do_not_parse_are_refused_and_untouched(box, settings, command, text, cause):
    settings.write_text(text)
    ended = box.oracles(command)
    assert ended.returncode == 2
    assert f"{settings}: " in ended.stderr
    assert cause in ended.stderr
    assert settings.read_text() == text


def test_a_dry_run_shows_the_change_and_writes_nothing(box):
    shown = box.oracles("install", "--dry-run").stdout
    assert '+    "PostToolUse": [' in shown
    assert f"Would write {box.home / PLUGIN / SKILL}" in shown
    assert list(box.home.iterdir()) == []


@pytest.mark.parametrize(
    ("scope", "name"), [("project", "settings.json"), ("local", "settings.local.json")]
)
def test_the_other_scopes_go_to_the_root_and_leave_no_backup_there(box, scope, name):
    file = box.put(f".claude/{name}", "{}")
    box.oracles("install", f"--scope={scope}", cwd=box.put("sub/a", "").parent)
    assert commands(file)
    assert set(file.parent.iterdir()) == {file, file.parent / "skills"}


def test_the_example_settings_are_the_wiring_with_an_entry_point_per_event():
    example = (CHECKOUT / "settings.example.json").read_text()
    clone = "/path/to/oracles"
    by_hand = re.compile(rf"'{clone}/\.venv/bin/python' -I '{clone}/(hooks/\w+\.py)'")
    wiring = json.loads((CHECKOUT / "hooks/hooks.json").read_text())

    assert json.loads(by_hand.sub("oracles-hook", example)) == wiring
    assert {CHECKOUT / name for name in by_hand.findall(example)} == set(
        CHECKOUT.glob("hooks/*.py")
    )


def stamps(folder):
    return {file: file.stat().st_mtime_ns for file in folder.rglob("*") if file.is_file()}


def test_the_plugin_comes_and_goes_with_the_hooks_and_is_written_once(box):
    box.oracles("install", check=True)
    installed = stamps(box.home / PLUGIN)
    assert box.home / PLUGIN / SKILL in installed

    box.oracles("install", check=True)
    assert (
        f"Would remove {box.home / PLUGIN / SKILL}" in box.oracles("uninstall", "--dry-run").stdout
    )
    assert stamps(box.home / PLUGIN) == installed

    box.oracles("uninstall", check=True)
    assert not (box.home / ".claude/skills").exists()


def test_what_the_user_put_or_changed_in_the_plugin_outlives_both_commands(box):
    box.oracles("install", check=True)
    theirs = [box.put(box.home / PLUGIN / name, "mine") for name in (SKILL, "skills/own/SKILL.md")]
    for command in ("install", "uninstall"):
        assert f"{theirs[0]} is not as we wrote it" in box.oracles(command).stdout
    assert {file: file.read_text() for file in stamps(box.home / PLUGIN)} == dict.fromkeys(
        theirs, "mine"
    )


def test_an_upgrade_replaces_and_retires_our_own_files(tmp_path):
    folder = tmp_path / "skills/oracles"
    plugin_folder.update(folder, {"a.json": b"1", "old/b": b"1"}).save()
    plugin_folder.update(folder, {"a.json": b"2", ".lsp.json": b"{}"}).save()
    assert (folder / "a.json").read_bytes() == b"2"
    assert (folder / ".lsp.json").exists()
    assert not (folder / "old").exists()


@pytest.mark.parametrize("record", ["[", "[]", '{"../../settings.json": "0"}'])
def test_a_damaged_record_of_the_plugin_is_fixed(box, record):
    box.oracles("install", check=True)
    box.put(box.home / PLUGIN / ".oracles-installed.json", record)
    assert "stays" not in box.oracles("install", check=True).stdout
    box.oracles("uninstall", check=True)
    assert not (box.home / PLUGIN).exists()


def test_a_projects_two_scopes_share_the_plugin_and_a_local_one_stays_out_of_git(box):
    def untracked():
        return box.git("ls-files", "--others", "--exclude-standard", PLUGIN)

    box.oracles("install", "--scope=local", check=True)
    assert untracked() == ""
    box.oracles("install", "--scope=project", check=True)
    box.oracles("uninstall", "--scope=local", check=True)
    assert SKILL in untracked()
    box.oracles("uninstall", "--scope=project", check=True)
    assert not (box.root / PLUGIN).exists()


def test_a_handler_with_no_command_is_left_alone_and_nothing_is_read_from_stdin(box, settings):
    theirs = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": None}]}]}}
    settings.write_text(json.dumps(theirs))

    # `shlex.split(None)` would wait for stdin, and take this for the handler's command.
    assert box.oracles("uninstall", input="oracles-hook").stdout.startswith("There are no oracles")
    assert json.loads(settings.read_text()) == theirs


@pytest.mark.parametrize("earlier", [{}, {"a": b"0", "b/c": b"0"}], ids=["install", "upgrade"])
@pytest.mark.parametrize("finished_steps", range(4))
def test_uninstall_removes_what_a_failed_install_left(tmp_path, earlier, finished_steps):
    folder = tmp_path / "skills/oracles"
    plugin_folder.update(folder, earlier).save()
    update = plugin_folder.update(folder, {"a": b"1", "b/c": b"1"})
    replace(update, steps=update.steps[:finished_steps]).save()

    plugin_folder.update(folder, {}).save()
    assert list(tmp_path.iterdir()) == []


def test_a_write_that_fails_leaves_no_empty_folder(box):
    box.oracles("install", check=True)
    shutil.rmtree(box.home / ".claude/skills")

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    assert box.oracles("install", preexec_fn=limit).returncode == 2
    box.oracles("uninstall", check=True)
    assert not (box.home / ".claude/skills").exists()


def test_the_layout_of_the_users_own_settings_survives(box, settings):
    original = '{\n  "permissions": {"deny": ["Read(.env)", "\\u00e9"]},\n\n  "n":1.50\n}'
    settings.write_text(original)
    box.oracles("install", check=True)
    assert settings.read_text().startswith(original.removesuffix("\n}"))
    box.oracles("uninstall", check=True)
    assert settings.read_text() == original


def test_a_command_that_is_one_plain_path_starts_no_shell(box, settings):
    box.oracles("install", check=True)
    plain, background = json.loads(settings.read_text())["hooks"]["Stop"][0]["hooks"]
    assert (plain["args"], "args" in background) == ([], False)
    assert "args" not in json.dumps(wiring.without_a_shell(Path("/my tools/oracles-hook")))
