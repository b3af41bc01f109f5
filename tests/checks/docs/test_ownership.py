import pytest

from oracles.system import files
from tests.sample_documents import MARKER, TICKET

NOTE = "notes/refund é.md"


@pytest.fixture(autouse=True)
def _note(box):
    box.commit({NOTE: TICKET})


@pytest.mark.parametrize(
    ("old", "new"),
    [("Open.", "Closed.\n\nBy the bank."), ("None.", "Some."), ("Open.", "Open.\n\n### More")],
)
def test_a_managed_section_may_be_written(box, agent, old, new):
    assert (agent.edit(NOTE, old, new) + agent.send("Stop")).agent == ""
    assert new in box.read(NOTE)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("a day", "a week"),
        ("owner: human", "owner: agent"),
        (f"{MARKER}\n", ""),
        ("Open.", f"Open.\n{MARKER}"),
        ("The bank", f"{MARKER}\nThe bank"),
        ("## State", "## Status"),
        ("Open.", "Open.\n\n## Mine"),
        ("Open.", "Mine\n----"),
        ("None.", "```"),
        ("slow.\n", "slow.\nMore.\n"),
        ("\nThe bank is slow.\n", ""),
    ],
)
def test_any_other_change_is_denied(box, agent, old, new):
    result = agent.edit(NOTE, old, new)
    assert result.denied
    assert 'Write only under "State"' in result.agent
    assert "secret" not in result.agent
    assert box.read(NOTE) == TICKET


@pytest.mark.parametrize(
    "quoted",
    [f"`{MARKER}`", f"```\n{MARKER}\n```", f"\n    {MARKER}"],
    ids=["span", "fence", "tab"],
)
def test_a_marker_that_is_only_quoted_opens_nothing(box, agent, quoted):
    box.put(NOTE, TICKET.replace("The bank", f"{quoted}\n\nThe bank"))
    assert agent.edit(NOTE, "slow", "quick").denied


def test_a_marker_below_the_title_opens_only_the_introduction(box, agent):
    box.put(NOTE, TICKET.replace("# Refunds\n", f"# Refunds\n{MARKER}\nHello.\n"))
    assert not agent.edit(NOTE, "Hello", "Hi").denied
    assert agent.edit(NOTE, "a day", "a week").denied


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + TICKET.replace("\n", "\r\n"),
        TICKET.replace("owner: human", 'owner: "Human"  # me'),
        TICKET.replace("owner: human", "owner: human\ntags: [a"),
    ],
    ids=["windows", "quoted", "broken"],
)
def test_any_form_of_the_note_is_guarded(box, agent, text):
    box.put(NOTE, text)
    assert agent.edit(NOTE, "a day", "a week").denied
    assert not agent.edit(NOTE, "Open.", "Closed.").denied


def test_a_straight_quote_for_a_curly_one_is_no_way_round(box, agent):
    file = box.put(NOTE, TICKET.replace("bank is", "bank\u2019s"))
    call = {"file_path": str(file), "old_string": "bank's slow", "new_string": "fine"}
    assert agent.send("PreToolUse", tool_name="Edit", tool_input=call).denied


def test_a_note_that_git_ignores_or_that_is_elsewhere_is_guarded(box, agent):
    box.commit({".gitignore": "private/\n"})
    for path in ("private/a.md", str(box.home / "vault/a.md")):
        box.put(path, TICKET)
        assert agent.write(path, "Gone.\n").denied


def test_a_shell_command_is_reported_at_once_and_may_be_undone(box, agent):
    result = agent.bash(f"sed -i.bak 's/a day/a week/' '{NOTE}'; rm notes/*.bak", box.env)
    assert result.blocked
    assert f"{NOTE}:8:1 human-owned" in result.agent
    assert agent.send("Stop").blocked
    assert (agent.edit(NOTE, "a week", "a day") + agent.send("Stop")).agent == ""


def test_deleting_it_is_reported_and_moving_it_is_not(box, agent):
    assert agent.bash(f"mv '{NOTE}' moved.md", box.env).agent == ""
    assert "it was deleted" in agent.bash("rm moved.md", box.env).agent


def test_the_user_writes_where_they_like(box, agent):
    agent.edit(NOTE, "Open.", "Closed.\nFor good.")
    box.put(NOTE, box.read(NOTE).replace("slow", "quick"))
    assert agent.send("Stop").agent == ""
    assert box.check()["findings"] == []
    agent.edit(NOTE, "Closed.", "Shut.")
    assert agent.send("Stop").agent == ""


def test_a_text_too_large_to_read_does_not_replace_it(agent):
    assert agent.write(NOTE, "x\n" * 1_100_000).denied


def test_a_command_that_changes_a_note_over_the_size_limit_is_reported(box, agent):
    log = "word " * (files.SIZE_LIMIT // 5) + "\n"
    box.commit(
        {"a.md": TICKET + log, "b.md": TICKET + log, "c.md": TICKET, "plain.md": "#\n" + log}
    )
    for command in ("echo gone > a.md", "rm b.md", "cat plain.md >> c.md"):
        heard = agent.bash(command, box.env)
        assert (heard.blocked, "owner: human" in heard.agent) == (True, True)
    assert not agent.bash("rm plain.md", box.env).blocked


@pytest.mark.parametrize("command", ["echo gone > a.md", ": > a.md", "rm a.md", "echo >> a.md"])
def test_a_command_that_changes_a_large_note_never_committed_is_reported(box, agent, command):
    box.put("a.md", TICKET + "word " * (files.SIZE_LIMIT // 5))
    assert agent.bash("touch b.txt", box.env).agent == ""
    heard = agent.bash(command, box.env)
    assert (heard.blocked, "owner: human" in heard.agent) == (True, True)
