"""A full disk, or someone else's write, while we change a user's file."""

import errno
import os

import pytest

from oracles.core.errors import OraclesError
from oracles.hosts import settings_file
from oracles.system import safe_write
from tests.faults.harm import REPORTED, files_in, full_disk, meddling_ruff, read_only

UNTIDY = "print( typo )\n"
SETTINGS = '{"model": "theirs"}\n'


@pytest.fixture
def formatted(box):
    box.commit({"ruff.toml": "[format]", ".gitignore": ".venv/\n"})


def test_a_disk_that_fills_during_a_format_leaves_the_agents_text(box, agent, formatted):
    text = UNTIDY + "x=[1,2,3]\n" * 12_000
    before = files_in(box.root)
    # Room for the text, but not for the spaces that it would gain.
    with full_disk(room=len(text)):
        heard = agent.write("a.py", text)
    assert files_in(box.root) == before | {"a.py": text.encode()}
    assert f"a.py:1:8 {REPORTED}" in heard.agent
    assert "a.py could not be written" in heard.user


@pytest.mark.parametrize("call", ["fsync", "replace"])
def test_a_disk_that_only_then_says_it_is_full_loses_nothing(box, call, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    file = box.put("a.py", "theirs")
    monkeypatch.setattr(os, call, refuse)
    with pytest.raises(OraclesError, match="No space left"):
        safe_write.replace(file, b"ours", expected=b"theirs")
    assert files_in(box.root) == {"a.py": b"theirs"}


def test_a_folder_that_takes_no_new_file_leaves_the_agents_text(box, agent, formatted):
    file = box.put("src/a.py", "")
    with read_only(file.parent):
        file.chmod(0o644)
        heard = agent.write("src/a.py", UNTIDY)
    assert files_in(file.parent) == {"a.py": UNTIDY.encode()}
    assert REPORTED in heard.agent
    assert "could not be written" in heard.user


def test_an_install_on_a_full_disk_keeps_the_settings_and_can_be_done_again(box):
    settings = box.put(box.home / ".claude/settings.json", SETTINGS)
    # Room for the backup, but not for the new settings.
    with full_disk(room=300):
        ended = box.oracles("install", env={"PYTHONDONTWRITEBYTECODE": "1"})
    assert ended.returncode == 2
    assert "could not be written" in ended.stderr
    assert set(files_in(settings.parent).values()) == {SETTINGS.encode()}
    assert box.oracles("install").returncode == 0
    assert all(word in settings.read_text() for word in ("theirs", "oracles-hook"))


def test_settings_that_change_during_an_install_are_left_as_they_are(box):
    settings = box.put(box.home / ".claude/settings.json", "{}")
    revision = settings_file.revise(settings, lambda old: old | {"hooks": {}})
    settings.write_text(SETTINGS)
    with pytest.raises(OraclesError, match="changed by something else"):
        revision.save(settings.parent)
    assert settings.read_text() == SETTINGS


def test_what_a_person_saves_during_a_format_is_kept(box, agent, formatted):
    meddling_ruff(box, "format", "grep -q theirs a.py || echo '# theirs' >> a.py")
    heard = agent.write("a.py", UNTIDY)
    assert box.read("a.py") == UNTIDY + "# theirs\n"
    assert REPORTED in heard.agent
    assert "changed by something else" in heard.user
    assert REPORTED in agent.send("Stop").agent


@pytest.mark.parametrize("script", ["rm a.py", "rm a.py; mkfifo a.py", "rm a.py; mkdir a.py"])
def test_a_file_that_goes_during_a_format_is_not_brought_back(box, agent, formatted, script):
    # The linter would race with the script, and could object to the formatted text.
    box.personal("[oracle.ruff]\nenabled = false\n")
    meddling_ruff(box, "format", script)
    before = files_in(box.root)
    assert "ruff-format failed" in agent.write("a.py", "x=1\n").user
    assert files_in(box.root) == before
