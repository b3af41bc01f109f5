import json
import os
import shutil
import subprocess
import time
from datetime import datetime, timedelta

import pytest

from oracles.transcripts.claude.rows import ROW_LIMIT
from tests.e2e.client import CLAUDE, PERMISSIONS, bash, serving
from tests.sandbox import BIN, eventually
from tests.tools import nested_worktree
from tests.transcripts.recording import (
    MeteredModel,
    listed,
    record,
    rewrite,
    sessions,
    subagent,
    transcript,
)


def ids(box, *args, **options):
    return [session["id"] for session in sessions(box, "list", *args, **options)["sessions"]]


@pytest.mark.parametrize("name", ["bare", "hooked"])
def test_counts_equal_what_the_model_served(night, name):
    recording = getattr(night, name)
    session = listed(night.box, recording)

    assert (session["tokens"], session["model_calls"]) == (recording.served, recording.calls)
    assert not session["at_least"]
    assert not session["model_calls_at_least"]
    assert session["unread_rows"] == {"unknown": 0, "broken": 0}


def test_the_table_has_the_latest_first_and_no_zero_for_a_session_without_hooks(night):
    header, hooked, bare = night.box.oracles("sessions", "list").stdout.splitlines()[:3]

    assert header.split()[-4:] == ["CAUGHT", "LEFT", "FIRST", "PROMPT"]
    assert hooked.startswith(night.hooked.id[:8])
    assert bare.split()[-4:] == ["-", "-", "Add", "VAT"]
    assert f"{night.bare.served['cache_read']:,}" in bare


def test_findings_are_counted_as_caught_and_left(night):
    session = listed(night.box, night.hooked)
    assert (session["caught"], session["left"], session["left_at_least"]) == (3, 1, False)


def test_findings_are_still_counted_once_the_ledger_has_forgotten_them(night, tmp_path):
    session = listed(night.box, night.hooked, env={"XDG_STATE_HOME": str(tmp_path)})
    assert (session["caught"], session["left"], session["left_at_least"]) == (3, 1, True)


@pytest.mark.parametrize(("ending", "at_least"), [("kill", True), ("terminate", False)])
def test_a_session_that_is_ended_during_a_subagent_is_never_overcounted(box, ending, at_least):
    waiting = "touch waiting; while kill -0 $PPID && test -e waiting; do sleep 0.1; done"
    model = MeteredModel([subagent("Wait"), bash(waiting)])
    with serving(model) as env:
        client = subprocess.Popen(
            [CLAUDE, "-p", "go", *PERMISSIONS],
            cwd=box.root,
            env=box.env | env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
        )
        try:
            assert eventually((box.root / "waiting").exists)
            assert eventually(lambda: '"Bash": 1' in json.dumps(sessions(box, "list")))
        finally:
            getattr(client, ending)()
            client.wait()
    (session,) = sessions(box, "list")["sessions"]

    assert (session["tokens"], session["at_least"]) == (model.served, at_least)
    assert ("at least" in box.oracles("sessions", "list").stdout) == at_least


def test_output_that_never_reached_a_replys_rows_comes_from_the_clients_totals(box):
    recording = record(box, "go", bash("true"))

    def without_final_usage(rows):
        for row in rows:
            if row["type"] == "assistant":
                row["message"]["usage"]["output_tokens"] = 1
        return rows

    rewrite(transcript(box, recording), without_final_usage)
    session = listed(box, recording)
    assert (session["tokens"], session["at_least"]) == (recording.served, False)


def test_a_fork_is_not_charged_with_its_parents_work(box):
    parent = record(box, "First way", bash("true"))
    fork = record(box, "Second way", bash("true"), resume=parent, fork=True)
    session = listed(box, fork)

    assert (session["tokens"], session["tool_calls"]) == (fork.served, {"Bash": 1})
    assert (session["first_prompt"], session["forked_from"]) == ("Second way", parent.id)


def test_the_wait_for_the_next_prompt_is_not_time_at_work(box):
    recording = record(box, "Again", resume=record(box, "go"))

    def a_day_later(rows):
        resumed = next(n for n, row in enumerate(rows) if row["type"] == "cost-state")
        for row in rows[resumed:]:
            if "timestamp" in row:
                row["timestamp"] = str(datetime.fromisoformat(row["timestamp"]) + timedelta(1))
        return rows

    rewrite(transcript(box, recording), a_day_later)
    session = listed(box, recording)
    started, ended = (datetime.fromisoformat(session[key]) for key in ("started", "ended"))
    assert session["seconds"] < 3600 < (ended - started).total_seconds()


def test_worktrees_are_listed_even_when_removed_and_other_projects_are_not(box):
    nested = nested_worktree(box)
    beside = box.folder / "ticket"
    box.git("worktree", "add", "--quiet", beside)
    # The client files this one's transcripts in the same folder as the project's.
    other = box.folder / "my-projè"
    box.git("init", "--quiet", other)
    box.git("commit", "--quiet", "--allow-empty", "--message=Other", cwd=other)
    ours = [record(box, "go", cwd=folder).id for folder in (nested, beside, box.root / ".claude")]
    record(box, "go", cwd=other)

    assert ids(box) == ids(box, cwd=beside) == ours[::-1]
    for tree in (nested, beside):
        box.git("worktree", "remove", tree)
    shutil.rmtree(other)
    assert ids(box) == ours[::-1]


def test_days_leaves_out_older_sessions(box):
    recording = record(box, "go")
    os.utime(transcript(box, recording), (0, time.time() - 36 * 3600))
    assert (ids(box, "--days=1"), ids(box, "--days=2")) == ([], [recording.id])


def test_unknown_and_broken_rows_are_counted_and_the_rest_is_read(box):
    recording = record(box, "one\u2028line", bash("true"))
    file = transcript(box, recording)
    odd = [b'{"type": "novel"}', b'{"type": "user"}', b"\xff\xfe{", b"[1]", b"[" * 100_000]
    odd.append(json.dumps({"type": "mode", "text": "x" * ROW_LIMIT}).encode())
    lines = [*odd, b"", *file.read_bytes().splitlines(), b'{"type": "assis']
    file.write_bytes(b"\r\n".join(lines))
    session = listed(box, recording)

    assert (session["tokens"], session["first_prompt"]) == (recording.served, "one line")
    assert session["unread_rows"] == {"unknown": 1, "broken": 6}
    assert "1 unknown row and 6 broken rows" in box.oracles("sessions", "list").stdout


def test_hundreds_of_subagents_need_few_open_files(box):
    recording = record(box, "go", subagent("Look"), "Seen.")
    (file,) = transcript(box, recording).with_suffix("").glob("subagents/agent-*.jsonl")
    rows = [json.loads(line) for line in file.read_bytes().splitlines()]
    (reply,) = [row for row in rows if row["type"] == "assistant"]
    for number in range(200):
        reply["message"]["id"] = f"copy-{number}"
        reply["timestamp"] = str(datetime.fromisoformat(reply["timestamp"]) + timedelta(0, 1))
        file.with_name(f"agent-{number}.jsonl").write_text(json.dumps(reply))

    script = 'ulimit -n 50 && exec "$0" sessions list --format=json'
    ended = box.run("sh", "-c", script, BIN / "oracles", check=True)
    assert json.loads(ended.stdout)["sessions"][0]["model_calls"] == recording.calls + 200


@pytest.mark.parametrize("output", ["text", "html"])
def test_a_project_without_sessions_says_so(box, output):
    ended = box.oracles("sessions", "list", f"--format={output}", check=True)
    assert "No Claude Code session was found" in ended.stdout
