"""A worktree for each ticket: what its journal says, where it lasts, and who hears of it."""

import json
from datetime import date

import pytest

from oracles.engine import project_loader
from oracles.hosts.registry import caller
from oracles.memory import lookup
from tests.sample_vault import KEYWORDS_ONLY, was_recalled
from tests.sandbox import GUARD_RULE

VAULT = ".oracles/memory"
MARKER = {f"{VAULT}/.oracles-vault.json": '{"format": 1}'}
MISSING_TOOL = '[oracle.types]\ncommand = ["no-such-checker"]\nfiles = ["*.py"]\n'
JOB = "def run():\n    work()\n"


@pytest.fixture(autouse=True)
def _project(box):
    box.commit({"a.py": "x = 1\n", "oracles.toml": KEYWORDS_ONLY})


@pytest.fixture
def vault(box):
    box.commit(MARKER)


def ticket(box, branch, repository=None):
    box.git("worktree", "add", "--quiet", "-b", branch, box.folder / branch, cwd=repository)
    return box.agent(box.folder / branch)


def finish(box, agent, message="Done."):
    box.git("add", "--all", cwd=agent.cwd)
    box.git("commit", "--quiet", "--message=Work", cwd=agent.cwd)
    return agent.send("Stop", last_assistant_message=message)


def section(box, heading):
    (file,) = box.root.glob(f"{VAULT}/journal/*.md")
    text = file.read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return [line[2:] for line in text.split("\n") if line.startswith("- ")]


def found(box, word, cwd=None):
    answer = box.oracles("memory", "search", word, "--format=json", cwd=cwd)
    return [hit["path"] for hit in json.loads(answer.stdout)["hits"]]


def brief(box, tree):
    heard = box.agent(tree).send("SessionStart", source="startup")
    assert not heard.blocked
    return heard.agent


def test_a_journal_outlives_its_worktree_and_other_worktrees_find_it(box, vault):
    agent, other = ticket(box, "102-retry"), ticket(box, "other")
    agent.edit("a.py", "1", "2")
    finish(box, agent, "Doubled the zanzibar delay.")
    box.git("worktree", "remove", agent.cwd)
    box.git("merge", "102-retry")
    assert [len(found(box, "zanzibar", cwd)) for cwd in (box.root, other.cwd)] == [1, 1]


def test_a_journal_that_both_checkouts_have_is_found_once(box, vault):
    box.commit({f"{VAULT}/journal/old.md": "# Zanzibar\n"})
    assert found(box, "zanzibar", ticket(box, "a").cwd) == [f"{VAULT}/journal/old.md"]


def test_a_bare_repositorys_journals_last_too(box, vault):
    bare = box.folder / "bare.git"
    box.git("clone", "--quiet", "--bare", box.root, bare)
    agent = ticket(box, "a", bare)
    agent.edit("a.py", "1", "2")
    finish(box, agent, "Doubled the zanzibar delay.")
    box.git("worktree", "remove", agent.cwd, cwd=bare)
    later = ticket(box, "b", bare).cwd
    (path,) = found(box, "zanzibar", later)
    context = project_loader.open_project(later, later, box.env, caller(box.env))
    assert "zanzibar" in lookup.read(context.library, box.env, path, "", 1)
    assert "zanzibar" in brief(box, later)


def test_hooks_change_no_committed_note_or_lesson_in_a_worktree(box, vault):
    lesson = "---\ntype: lesson\nowner: machine\ncreated: 2020-01-01\n---\n# Preheat\n\nFirst.\n"
    box.commit({f"{VAULT}/lessons/a.md": lesson})
    agent = ticket(box, "102-retry")
    agent.send("SessionStart", source="startup")
    assert found(box, "preheat", agent.cwd)
    note = f"---\ntype: note\nkind: decision\nsession: {agent.session}\n---\nRetry twice\n"
    agent.write(f"{VAULT}/notes/{date.today()}-a.md", note)
    finish(box, agent)
    assert box.git("status", "--porcelain", cwd=agent.cwd) == ""
    assert section(box, "Decided") == ["Retry twice"]
    assert was_recalled(box.root / f"{VAULT}/lessons/a.md")


def test_the_journal_names_the_branch_and_the_forges_tickets(box, vault):
    box.git("remote", "add", "origin", "git@git.example.com:team/app.git")
    agent = ticket(box, "102-retry")
    agent.send("UserPromptSubmit", prompt="Answer the review of !201")
    agent.edit("a.py", "1", "2")
    finish(box, agent)
    assert section(box, "Branch") == ["`102-retry`"]
    tickets = ["[[team-app-mr-201]] (team/app!201)", "[[team-app-102]] (team/app#102)"]
    assert section(box, "Tickets") == tickets
    assert (section(box, "Not checked"), section(box, "Silenced")) == ([], [])
    assert box.check(VAULT)["findings"] == []


@pytest.mark.parametrize("is_attended", [False, True])
def test_the_journal_names_a_skipped_check_until_it_has_run(box, agent, vault, is_attended):
    def stop():
        agent.send("Stop")
        agent.send("Stop", "--background")

    box.env["CLAUDE_CODE_SESSION_ATTENDED"] = str(int(is_attended))
    box.personal(MISSING_TOOL)
    agent.edit("a.py", "1", "2")
    stop()
    (line,) = section(box, "Not checked")
    assert "no-such-checker" in line
    box.personal(MISSING_TOOL.replace("no-such-checker", "true"))
    stop()
    assert section(box, "Not checked") == []


def test_the_journal_names_a_silenced_check_until_that_is_undone(box, agent, vault):
    agent.edit("a.py", "x = 1", "x = one  # noqa: F821")
    for _ in range(2):
        agent.send("Stop")
        assert any("noqa" in line for line in section(box, "Silenced"))
    agent.edit("a.py", "one  # noqa: F821", "2")
    agent.send("Stop")
    assert section(box, "Silenced") == []


def test_a_session_that_is_cut_short_has_a_journal_that_says_so(box, vault):
    agent = ticket(box, "a")
    agent.edit("a.py", "1", "one")
    agent.send("SessionEnd", reason="other")
    assert "never checked" in section(box, "Not checked")[0]
    assert section(box, "Findings left") == ["ruff F821 in `a.py`"]


def test_a_journal_from_before_these_sections_gains_them(box, agent, vault):
    agent.edit("a.py", "1", "2")
    agent.send("Stop")
    (file,) = box.root.glob(f"{VAULT}/journal/*.md")
    parts = file.read_text().split("\n## ")
    file.write_text("\n## ".join(part for part in parts if not part.startswith("Not checked")))
    box.personal(MISSING_TOOL)
    agent.send("Stop")
    assert len(section(box, "Not checked")) == 1


def test_the_brief_quotes_the_last_session_on_the_same_branch(box, vault):
    agents = {name: ticket(box, name) for name in ("apples", "pears")}
    for name, agent in agents.items():
        agent.edit("a.py", "1", "2")
        finish(box, agent, f"Counted {name}.")
    assert all(f"Counted {name}." in brief(box, agents[name].cwd) for name in agents)


@pytest.mark.parametrize("has_stopped", [True, False])
def test_the_next_agent_is_briefed_on_what_was_left_and_never_blocked(box, has_stopped):
    first = ticket(box, "a")
    first.edit("a.py", "1", "one")
    if has_stopped:
        first.send("Stop")
    box.put(first.cwd / "a.py", "# Moved down.\nx = one\n")
    text = brief(box, first.cwd)
    assert "a.py:2:5 F821 Undefined name `one`" in text
    assert ("not checked" in text) == (not has_stopped)
    assert brief(box, box.root) == ""

    second = box.agent(first.cwd)
    second.write("b.py", "y = 1\n")
    assert not second.send("Stop").blocked
    assert "F821" in brief(box, first.cwd)


def test_a_finding_that_was_fixed_on_another_line_is_not_passed_on(box):
    box.commit({".oracles/rules/guard.yml": GUARD_RULE})
    agent = ticket(box, "a")
    agent.write("jobs/a.py", f"from jobs import guard, work\n\n\n{JOB}")
    agent.send("Stop")
    assert "job-needs-guard" in brief(box, agent.cwd)
    box.put(agent.cwd / "jobs/a.py", f"from jobs import guard, work\n\n\n{JOB}    guard()\n")
    assert "job-needs-guard" not in brief(box, agent.cwd)


def test_the_next_agent_hears_of_a_slow_tools_finding_and_of_a_skipped_check(box):
    failing = '[oracle.two]\ncommand = ["sh", "-c", "! grep 2 a.py"]\n'
    box.personal(failing + MISSING_TOOL)
    agent = ticket(box, "a")
    agent.edit("a.py", "1", "2")
    agent.send("Stop")
    assert all(word in brief(box, agent.cwd) for word in ("two:", "no-such-checker"))

    box.git("worktree", "remove", "--force", agent.cwd)
    box.git("worktree", "add", "--quiet", "--detach", agent.cwd)
    assert brief(box, agent.cwd) == ""


@pytest.mark.parametrize("source", ["clear", "resume"])
def test_a_session_that_goes_on_is_not_briefed_on_its_neighbours_findings(box, source):
    box.commit()
    box.agent().write("a.py", "print(missing)\n")
    assert "missing" not in box.agent().send("SessionStart", source=source).agent
    assert "missing" in box.agent().send("SessionStart", source="startup").agent
