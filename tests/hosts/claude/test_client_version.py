"""An event that Claude Code does not know makes it ignore a whole settings file."""

import json

import pytest

from oracles.hosts.claude import audit, merged_settings

NEWEST = "InstructionsLoaded"


def pretend(box, version):
    box.program(box.home / ".local/bin/claude", f"echo '{version} (Claude Code)'")


def events(file):
    return set(json.loads(file.read_text())["hooks"]) if file.exists() else set()


def installed(box, *options, folder=None):
    """Return the events in the settings, and those in the plugin."""
    box.oracles("install", *options, check=True)
    folder = (folder or box.home) / ".claude"
    return events(folder / "settings.json"), events(folder / "skills/oracles/hooks/hooks.json")


def complaints(box):
    rows = audit.audit(merged_settings.read(box.root, box.env))
    return [(row.level, row.detail) for row in rows if row.level != "ok"]


@pytest.mark.parametrize(
    ("version", "left_out"),
    [
        ("2.1.358", set()),
        ("2.1.68", {NEWEST}),
        ("2.0.30", {NEWEST, "SubagentStart", "PostToolUseFailure"}),
        ("no version", {NEWEST}),
    ],
)
def test_events_that_the_client_may_not_know_go_in_the_plugin(box, version, left_out):
    pretend(box, version)
    in_settings, in_plugin = installed(box)
    assert in_plugin == left_out
    assert "PreToolUse" in in_settings
    assert in_settings.isdisjoint(left_out)
    assert complaints(box) == []


def test_shared_settings_suit_a_teammates_older_client(box):
    pretend(box, "2.1.358")
    in_settings, in_plugin = installed(box, "--scope=project", folder=box.root)
    assert (NEWEST in in_settings, in_plugin, complaints(box)) == (False, {NEWEST}, [])


def test_doctor_finds_an_event_that_voids_the_settings_and_install_takes_it_out(box):
    pretend(box, "2.1.358")
    installed(box)
    pretend(box, "no version")
    assert [level for level, _ in complaints(box)] == ["note"]

    pretend(box, "2.1.50")
    ((level, detail),) = complaints(box)
    assert level == "problem"
    assert f"our {NEWEST} entry makes Claude Code 2.1.50 ignore all of" in detail
    assert NEWEST not in installed(box)[0]
    assert complaints(box) == []
