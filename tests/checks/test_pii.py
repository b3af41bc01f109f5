"""The oracle around the finders, and masking in every report."""

import json
import random
import string

import pytest

from oracles.leaks.mask import mask
from tests.sandbox import BIN, github_token, notebook, places

ADDRESS, OTHER = ("@".join([name, "gmail.com"]) for name in ("vq.lzorr84", "kt.mbrel19"))
PASSWORD = "".join(random.Random(3).sample(string.ascii_letters + string.digits, 24))

QUOTING_RULE = """\
id: quoting
language: python
severity: error
message: The value is $VALUE
rule: {pattern: $NAME = $VALUE}
"""


def test_a_personal_address_blocks_in_code_and_only_advises_in_tests(agent):
    in_code, in_tests = (
        agent.write(path, f'to = "{ADDRESS}"\n') for path in ("a.py", "tests/a.py")
    )
    assert (in_code.blocked, in_tests.blocked) == (True, False)
    assert "a.py:1:7 email-address" in in_code.agent
    assert "(advice)" in in_tests.agent
    assert ADDRESS not in in_code.agent + in_tests.agent


def test_an_old_address_stays_old_but_another_in_its_place_is_new(box, agent):
    box.commit({"a.py": f'to = "{ADDRESS}"\n'})
    assert agent.edit("a.py", "to = ", "recipient = ").agent == ""
    assert agent.edit("a.py", ADDRESS, OTHER).blocked


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", 'import logging as log\ndef f(user):\n    log.info("in: %s", user.email)\n'),
        ("a.ts", "console.log(`in: ${user.email}`);\n"),
        ("a.rs", 'fn f() { tracing::info!("in: {email}"); }\n'),
        ("n.ipynb", notebook("user = input()", "print(user.email)")),
    ],
)
def test_an_address_passed_to_a_log_blocks(agent, path, text):
    result = agent.write(path, text)
    assert result.blocked
    assert "personal-data-in-log E-mail address written to a log" in result.agent


def test_a_project_adds_names_and_masking_functions(box):
    box.commit({"oracles.toml": '[oracle.pii]\nnames = ["badge"]\nmaskers = ["blur"]'})
    box.put("a.js", "console.log(user.badge);\nconsole.log(blur(user.email));\n")
    assert places(box.check()) == [("a.js", 1, "personal-data-in-log")]


def test_a_hook_with_no_daemon_leaves_presidio_to_the_end_of_the_turn(box):
    box.env["ORACLES_BUDGET_MS"] = "4000"
    agent = box.hooked_agent()
    call = {"file_path": str(box.put("a.txt", f"to: {ADDRESS}\n"))}
    result = agent.send(
        "PostToolUse", tool_name="Write", tool_input=call, tool_response={"type": "create"}
    )
    assert "pii skipped" in result.user
    assert "email-address" in agent.send("Stop").agent


@pytest.mark.parametrize("value", [github_token(), PASSWORD, ADDRESS])
def test_a_value_is_masked_where_another_oracle_quotes_it(box, agent, value):
    box.commit({".oracles/rules/a.yml": QUOTING_RULE})
    output = agent.bash(f"echo 'db_password = \"{value}\"' > a.py", box.env).agent
    output += agent.send("Stop").agent + box.oracles("check").stdout + json.dumps(box.check())
    kept = [file.read_bytes() for file in (box.home / ".cache").rglob("*") if file.is_file()]
    assert output.count('The value is "[masked]"') == 3
    assert value[4:] not in output
    assert kept
    assert not any(value.encode() in data for data in kept)


def test_a_value_is_masked_in_reformatted_lines_and_in_a_tools_error(box, agent):
    box.commit({"ruff.toml": "[format]", "a.py": f'key = "{github_token()}"\n'})
    assert agent.edit("a.py", "key = ", "key  =  ").agent.endswith('key = "[masked]"')
    box.program(".venv/bin/ruff", f"[ $1 = format ] && exec '{BIN}/ruff' \"$@\"; cat >&2; exit 2")
    assert agent.edit("a.py", "key", "other").user.endswith('other = "[masked]"')


def test_a_value_that_is_quoted_cut_short_is_masked_too():
    quoted = mask(f"Saw `{PASSWORD[:16]}...` on line 3", f'password = "{PASSWORD}"')
    assert quoted == "Saw `[masked]...` on line 3"
