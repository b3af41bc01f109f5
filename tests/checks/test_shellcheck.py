from pathlib import Path

import pytest

from tests import tools
from tests.sandbox import places

BASH = "#!/usr/bin/env bash\n"


@pytest.fixture(autouse=True)
def _shellcheck(box):
    tools.provide(box, "shellcheck")


@pytest.mark.parametrize(
    "bug", ["if true; then", "fi", "a = 1", "$a=1", "local a", "[ a=b ]", '["$1" ]', "break"]
)
def test_without_a_config_a_certain_bug_blocks(agent, bug):
    assert agent.write("a.sh", f"{BASH}{bug}\n").blocked


def test_without_a_config_taste_is_silent_and_a_likely_bug_advises(agent):
    assert agent.write("a.sh", 'echo $1 "`date`"\n').agent == ""
    result = agent.write("b.sh", f"{BASH}cp $@ /tmp\n")
    assert (result.blocked, "SC2068" in result.agent) == (False, True)


def test_with_a_config_its_errors_block_and_the_rest_advises(box):
    box.commit({"ops/.shellcheckrc": "disable=SC2006\n"})
    box.put("ops/é.sh", f'{BASH}cp $@ /tmp\n\techo "é😀" $1 "`date`"\n')
    found = box.check("--only=shellcheck", env={"LANG": "C"})["findings"]
    assert [(finding["rule"], finding["column"], finding["severity"]) for finding in found] == [
        ("SC2068", 4, "block"),
        ("SC2086", 12, "advise"),
    ]


def test_a_script_without_an_extension_is_known_by_its_shebang(agent):
    assert agent.write("bin/deploy", f"{BASH}local a\n").blocked
    for path, shebang in {"a": "#!/usr/bin/env python3", "b": "", "c.sh": "#!/bin/zsh"}.items():
        result = agent.write(path, f"{shebang}\nif (\n")
        assert (result.agent, result.user) == ("", "")


def test_old_debt_stays_old_in_a_renamed_script_and_in_one_with_crlf(box):
    text = f"{BASH}local a\necho 1\necho 2\n"
    box.commit({"old": text, "dos.sh": text.replace("\n", "\r\n")})
    box.git("mv", "old", "new")
    box.put("dos.sh", box.read("dos.sh") + "echo 3\r\n")
    assert places(box.check("--only=shellcheck")) == []


@pytest.mark.parametrize("temporary", ["/no/such/folder", "tmp"])
def test_a_tmpdir_that_is_gone_or_relative_is_ignored(box, agent, temporary):
    box.commit({"a.sh": f"{BASH}local old\necho 1\n"})
    box.env["TMPDIR"] = temporary
    result = agent.edit("a.sh", "echo 1", "break")
    assert (result.blocked, "SC2168" in result.agent, result.user) == (True, False, "")


def test_a_sourced_file_is_followed_and_an_unused_variable_waits_for_the_end(box, agent):
    box.commit({"lib.sh": "name=a\n"})
    assert agent.write("a.sh", f'{BASH}. ./lib.sh\nlater=1\necho "$name"\n').agent == ""
    assert places(box.check("--only=shellcheck")) == [("a.sh", 3, "SC2034")]


def test_a_broken_config_in_the_users_home_is_named_as_the_cause(box):
    box.personal("[oracle.shellcheck]\nenabled = true\n")
    Path(box.env["HOME"], ".shellcheckrc").write_text('disable="\n')
    box.put("a.sh", "#!/bin/sh\necho 1\n")
    (outcome,) = box.check("--only=shellcheck")["outcomes"]
    assert "cannot read your shellcheckrc" in outcome["reason"]
