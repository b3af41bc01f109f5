import json

import pytest

from tests.sandbox import BIN, GIT

TYPO = "print(missing)\n"


def spy(box, path, real="ruff"):
    box.program(path, f"touch '{box.folder}/ran'; exec '{BIN / real}' \"$@\"")
    return box.folder / "ran"


@pytest.mark.parametrize(
    ("program", "link", "tracked"),
    [
        ("venv/bin/ruff", None, "venv"),
        ("tools/lint", ("node_modules/.bin/ruff", "../../tools/lint"), "tools"),
        ("../elsewhere/bin/ruff", (".venv", "../elsewhere"), ".venv"),
    ],
)
def test_the_bundled_tool_stands_in_until_the_user_trusts(box, agent, program, link, tracked):
    ran = spy(box, program)
    if link:
        (box.root / link[0]).parent.mkdir(parents=True, exist_ok=True)
        (box.root / link[0]).symlink_to(link[1])
    box.git("add", tracked)
    results = [agent.write("a.py", TYPO), agent.write("b.py", TYPO), agent.end_turn()]
    assert all(result.blocked for result in results)
    assert [result.user.count("oracles trust") for result in results] == [1, 0, 0]
    assert not ran.exists()
    box.trust()
    agent.write("c.py", TYPO)
    assert ran.exists()


def test_a_tracked_python_is_not_run_for_a_type_check(box, agent):
    ran = spy(box, ".venv/bin/python", "python")
    box.commit({"mypy.ini": "[mypy]\n"})
    result = agent.write("a.py", 'x: int = "one"\n') + agent.end_turn() + agent.end_turn()
    assert "assignment" in result.agent
    assert "oracles trust" in result.user
    assert not ran.exists()


def test_a_users_own_check_runs_a_tracked_program(box):
    ran = spy(box, ".venv/bin/ruff")
    box.commit()
    box.put("a.py", TYPO)
    assert box.check()["status"] == 1
    assert ran.exists()


def test_git_is_asked_once_while_the_index_stays_the_same(box, agent):
    spy(box, ".venv/bin/ruff")
    box.program(box.folder / "bin/git", f"echo \"$@\" >> '{box.folder}/calls'; exec '{GIT}' \"$@\"")
    box.env["PATH"] = f"{box.folder}/bin:{box.env['PATH']}"
    agent.write("a.py", "x = 1\n")
    agent.write("b.py", "x = 2\n")
    assert (box.folder / "calls").read_text().count(".venv/bin/ruff") == 1


def test_a_proposed_edit_runs_the_projects_tool_only_once_an_edit_was_allowed(box, agent):
    ran = spy(box, ".venv/bin/ruff")

    def propose(text):
        call = {"file_path": str(box.root / "b.py"), "content": text}
        payload = {"session_id": agent.session, "cwd": str(box.root), "tool_input": call}
        payload |= {"hook_event_name": "PreToolUse", "tool_name": "Write"}
        for work in agent.hook(json.dumps(payload).encode(), ()).afterwards:
            work()

    propose("x = 1\n")
    assert not ran.exists()
    agent.write("a.py", "x = 2\n")
    ran.unlink()
    propose("x = 3\n")
    assert ran.exists()
