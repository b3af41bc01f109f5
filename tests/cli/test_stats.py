import json
import time
from contextlib import closing

from oracles.state import event_log
from oracles.state.database import Database
from tests.sandbox import eventually, github_token


def stats(box, *args, **options):
    ended = box.oracles("stats", "--format=json", *args, **options)
    assert ended.returncode == 0, ended.stderr
    return json.loads(ended.stdout)


def runs(box, oracle):
    found = (run for item in event_log.read(box.env) for run in item.runs)
    return [tempo for name, tempo, _ in found if name == oracle]


def test_with_nothing_recorded_it_says_how_to_get_figures(box):
    ended = box.oracles("stats")
    assert ended.returncode == 0
    assert "No hook has run" in ended.stdout
    assert "oracles install" in ended.stdout


def test_it_counts_fates_and_names_the_rule_that_cries_wolf(box, agent):
    box.commit({"ruff.toml": 'lint.select = ["F821", "T201"]\n'})
    for count in range(1, 6):
        agent.write("a.py", "".join(f"print({n})\n" for n in range(count)) + "size = missing\n")
    agent.edit("a.py", "missing", "1")
    agent.edit("a.py", "print(0)\nprint(1)\n", "print(0)  # noqa: T201\n")

    report = stats(box)
    counts = ("rule", "fired", "fixed", "suppressed", "left", "cries_wolf")
    assert [tuple(row[key] for key in counts) for row in report["rules"]] == [
        ("T201", 5, 1, 1, 3, True),
        ("F821", 1, 1, 0, 0, False),
    ]
    assert {row["hook"]: row["calls"] for row in report["hooks"]}["PostToolUse Edit"] == 2
    text = " ".join(box.oracles("stats").stdout.split())
    assert "ruff/T201 5 5 1 1 3" in text
    assert 'ruff/T201: 1 of 5 incidents fixed Hint: add "T201" to `ignore`' in text


def test_it_covers_this_project_with_its_work_trees_or_all_and_the_days_asked_for(box):
    linked = box.folder / "linked"
    box.commit()
    box.git("worktree", "add", "--quiet", linked)
    box.agent(linked).write("a.py", "print(missing)\n")
    box.git("worktree", "remove", "--force", linked)
    box.agent(box.home).write("b.json", "{")
    assert [row["oracle"] for row in stats(box)["rules"]] == ["ruff"]

    earlier = time.time() - 2 * event_log.DAY_SECONDS
    event_log.record(event_log.LogEntry(earlier, str(box.root), "Stop", 1.0), box.env)
    with closing(Database(box.env)) as database:
        age = "UPDATE findings SET at = ? WHERE oracle = 'ruff'"
        database.write(lambda db: db.execute(age, [earlier]))
    report = stats(box, "--all", "--days=1")
    assert [row["oracle"] for row in report["rules"]] == ["syntax"]
    assert "Stop" not in [row["hook"] for row in report["hooks"]]


def test_cached_results_and_oracles_that_do_not_apply_are_not_timed(box, agent):
    box.commit({"a.py": "size = 0\n"})
    for size in (1, 2, 1, 2):
        agent.write("a.py", f"size = {size}\n")
    agent.send("Stop")
    assert runs(box, "ruff") == ["stop", "edit", "edit"]
    assert runs(box, "secrets") == ["stop", "write", "write"]
    assert runs(box, "shellcheck") == runs(box, "docs") == []


def test_the_daemon_times_a_rehearsal_once_and_notices_a_fix(box):
    box.commit({"a.py": "size = 0\n"})
    box.oracles("daemon", "start")
    agent = box.hooked_agent()

    def write_after_the_rehearsal():
        assert eventually(lambda: runs(box, "ruff"))
        box.put("a.py", "size = 1\n")

    tool = agent.dialect.write(box.root / "a.py", "size = 0\n", "size = 1\n")
    agent.use(tool, write_after_the_rehearsal)
    assert eventually(lambda: len(list(event_log.read(box.env))) == 3)
    assert runs(box, "ruff") == ["edit"]
    agent.edit("a.py", "1", "missing")
    agent.edit("a.py", "missing", "2")
    assert eventually(lambda: stats(box)["rules"][0]["fixed"] == 1)


def test_what_was_put_off_or_failed_is_noted(box, agent):
    box.program(".venv/bin/ruff", "exit 9")
    agent.write("a.py", "size = 1\n")
    box.program(".venv/bin/ruff", "sleep 60")
    box.env["ORACLES_BUDGET_MS"] = "200"
    agent.write("a.py", "size = 2\n")
    agent.send("PostToolUse", tool_name="Edit")

    report = stats(box)
    (ruff,) = (row for row in report["oracles"] if row["oracle"] == "ruff")
    assert (ruff["runs"], ruff["median_ms"], ruff["put_off"], ruff["failed"]) == (0, None, 1, 1)
    assert [row["hook"] for row in report["hooks"] if row["failed"]] == ["PostToolUse Edit"]


def test_the_records_hold_no_source_text_message_or_secret(box, agent):
    agent.write("a.py", f'TOKEN = "{github_token()}"\n')
    agent.bash("echo 'print(zebra)' > a.py", box.env)
    with closing(Database(box.env)) as database:
        rows = database.read("SELECT * FROM findings")
    kept = repr(rows) + "".join(file.read_text() for file in event_log.folder(box.env).iterdir())
    assert len(rows) == 2
    assert not [word for word in ("zebra", "Undefined", "TOKEN", github_token()) if word in kept]


def test_a_tool_that_quotes_our_words_for_a_deferral_has_still_failed(box, agent):
    box.program(".venv/bin/ruff", "echo 'so it is left to the end of the turn' >&2; exit 9")
    agent.write("a.py", "size = 1\n")
    (ruff,) = (row for row in stats(box)["oracles"] if row["oracle"] == "ruff")
    assert (ruff["put_off"], ruff["failed"]) == (0, 1)
