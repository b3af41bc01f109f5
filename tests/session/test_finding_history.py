from contextlib import closing

import pytest

from oracles.state import error_log
from oracles.state.session_state import SessionState
from tests.sandbox import github_token, rule

TYPO = "print(missing)\n"


@pytest.fixture(autouse=True)
def no_fault(box):
    yield
    assert not error_log.path(box.env).exists(), error_log.path(box.env).read_text()


def reported(box):
    with closing(SessionState("", box.env)) as state:
        return state.findings.of_all_sessions(0, box.root)


def resolutions_of(box, name="F821"):
    return [
        finding.resolution
        for finding in reported(box)
        if finding.rule == name or finding.oracle == name
    ]


def test_a_fix_is_noticed_at_its_edit_and_a_new_mistake_counts_again(box, agent):
    agent.write("a.py", TYPO)
    agent.edit("a.py", "print", "size = 1\nprint")
    assert resolutions_of(box) == ["left"]
    agent.edit("a.py", "size = 1", "missing = 1")
    (fixed,) = reported(box)
    assert (fixed.resolution, fixed.ended > fixed.at) == ("fixed", True)

    agent.edit("a.py", "missing = 1", "size = 1")
    agent.send("Stop")
    assert reported(box)[0] == fixed
    assert resolutions_of(box) == ["fixed", "left"]


@pytest.mark.parametrize("command", ["echo 'print(1)' > a.py", "rm a.py"])
def test_a_fix_through_the_shell_is_noticed(box, agent, command):
    agent.bash("echo 'print(missing)' > a.py", box.env)
    agent.bash(command, box.env)
    assert resolutions_of(box) == ["fixed"]


def test_a_finding_follows_its_file(box, agent):
    box.commit({"a.py": "one = 1\ntwo = 2\nthree = 3\n"})
    agent.edit("a.py", "3\n", f"3\n{TYPO}")
    agent.bash("mv a.py b.py", box.env)
    agent.send("Stop")
    assert [(finding.path, finding.resolution) for finding in reported(box)] == [("b.py", "left")]


def test_duplicates_of_old_debt_are_counted_one_by_one(box, agent):
    box.commit({"a.py": TYPO, "ruff.toml": 'lint.select = ["F821"]\n'})
    agent.edit("a.py", TYPO, f"{TYPO}one = missing\n")
    agent.edit("a.py", TYPO, f"{TYPO}two = missing\n")
    assert resolutions_of(box) == ["left", "left"]
    agent.edit("a.py", "two = missing", "two = 2")
    assert sorted(resolutions_of(box)) == ["fixed", "left"]


def test_a_syntax_error_fixes_nothing(box, agent):
    agent.write("a.py", TYPO)
    agent.edit("a.py", "print", "def (\nprint")
    agent.edit("a.py", "def (\n", "")
    assert resolutions_of(box) == ["left"]
    assert set(resolutions_of(box, "invalid-syntax")) == {"fixed"}


@pytest.mark.parametrize(
    ("text", "resolution"),
    [
        ("print(missing)  # noqa\n", "suppressed"),
        ("x = 1\n\nprint(missing)  # noqa: F821  # set by the loader\n", "suppressed"),
        ("# ruff: noqa: F821\n\n\nprint(missing)\n", "suppressed"),
        ("missing = 1\nprint(missing)  # noqa: T201\n", "fixed"),
        ("missing = 1\nprint(missing)\n\nprint(other)  # noqa: F821\n", "fixed"),
    ],
)
def test_a_comment_only_suppresses_what_it_covers(box, agent, text, resolution):
    agent.write("a.py", TYPO)
    agent.write("a.py", text)
    assert resolutions_of(box) == [resolution]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("ruff.toml", 'lint.ignore = ["F821"]\n'),
        ("oracles.toml", '[oracle.ruff]\nignore = ["F821"]\n'),
        ("oracles.toml", "[oracle.ruff]\nenabled = false\n"),
        ("oracles.toml", 'exclude = ["a.py"]\n'),
    ],
)
@pytest.mark.parametrize("by_agent", [True, False])
def test_a_weaker_config_suppresses(box, agent, path, text, by_agent):
    box.commit({"ruff.toml": ""})
    agent.write("a.py", TYPO)
    if by_agent:
        agent.write(path, text)
    else:
        box.put(path, text)
        agent.send("Stop")
    assert resolutions_of(box) == ["suppressed"]


def test_a_users_fix_is_no_suppression(box, agent):
    agent.write("a.py", TYPO)
    box.put("a.py", "print(1)\n")
    box.put("oracles.toml", "")
    agent.send("Stop")
    assert resolutions_of(box) == ["fixed"]


def test_an_oracle_that_fails_fixes_nothing(box, agent):
    box.commit({"ruff.toml": ""})
    agent.write("a.py", TYPO)
    agent.write("ruff.toml", "not toml")
    agent.send("Stop")
    assert resolutions_of(box) == ["left"]


def test_what_stop_found_is_fixed_at_the_edit(box, agent):
    box.commit({"ruff.toml": ""})
    agent.write("a.py", "import os\n")
    agent.send("Stop")
    agent.write("a.py", "import os\n\nsize = 1\n")
    assert resolutions_of(box, "F401") == ["left"]
    agent.write("a.py", "size = 1\n")
    assert resolutions_of(box, "F401") == ["fixed"]


def test_what_a_slow_oracle_found_is_resolved_at_stop_and_dated_by_the_edit(box, agent):
    box.personal('[oracle.marker]\ncommand = ["test", "!", "-s", "flag.txt"]\n')
    agent.write("flag.txt", "up\n")
    agent.send("Stop")
    agent.write("flag.txt", "")
    assert resolutions_of(box, "marker") == ["left"]
    later = box.put("later.txt", "").stat().st_mtime + 0.02
    agent.send("Stop")
    assert [(finding.resolution, finding.ended < later) for finding in reported(box)] == [
        ("fixed", True)
    ]


def test_advice_is_followed_too(box, agent):
    box.commit({".oracles/rules/no-exit.yml": rule("no-exit", "exit()", "warning")})
    agent.write("a.py", "exit()\n")
    agent.write("a.py", "# ast-grep-ignore: no-exit\nexit()\n")
    assert (reported(box)[0].blocks, resolutions_of(box, "no-exit")) == (False, ["suppressed"])


@pytest.mark.parametrize(
    ("path", "text", "resolution"),
    [
        ("a.py", 'import os  # noqa\nDB_PASSWORD = os.environ["TOKEN"]\n', "fixed"),
        ("a.py", '# Made up\nDB_PASSWORD = "{}"  # pragma: allowlist secret\n', "suppressed"),
        (".env", "DB_PASSWORD={}\n", "left"),
    ],
)
def test_a_denied_secret_is_resolved_by_what_comes_next(box, agent, path, text, resolution):
    password = github_token()[4:20]
    box.commit({".gitignore": ".env\n"})
    assert agent.write("a.py", f'DB_PASSWORD = "{password}"\n').denied
    assert not agent.write(path, text.format(password)).denied
    assert resolutions_of(box, "secrets") == [resolution]
    agent.send("Stop")
    assert resolutions_of(box, "secrets") == [resolution.replace("left", "fixed")]
