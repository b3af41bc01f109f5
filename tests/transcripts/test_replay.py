import pytest

from oracles.core.finding import Outcome, Status
from oracles.transcripts import replay_report, shell_writes
from oracles.transcripts.events import ShellRun
from oracles.transcripts.replay import Replayed
from tests.e2e.client import Tool, bash, edit, write
from tests.sandbox import github_token, notebook
from tests.tools import contents
from tests.transcripts.recording import read, record, sessions, subagent


def found(report, *keys):
    return [tuple(finding[key] for key in keys) for finding in report["findings"]]


def test_new_mistakes_are_found_in_small_files_large_files_and_subagents_edits(night):
    report = sessions(night.box, "replay", night.bare.id[:8])

    assert found(report, "path", "line", "rule", "outcome", "calls_sooner") == [
        ("app.py", 2, "F821", "fixed", 2),
        ("rates.py", 1, "F821", "left", 5),
        ("keys.py", 1, "github-token", "left", 4),
        ("long.py", 2401, "F821", "left", 2),
    ]
    assert (report["edits"], report["checked"], report["unchecked"]) == (6, 5, 1)
    assert report["recurring"] == []


def test_the_text_says_what_was_not_checked_and_suggests_rules(night):
    before = contents(night.box.root)
    text = night.box.oracles("sessions", "replay", check=True).stdout

    assert "1 edit could not be checked: a shell command made it." in text
    assert "Checked 8 of 9 edits in 2 sessions: 6 mistakes would have been caught." in text
    assert "ruff/F821 (5 times in 2 sessions)" in text
    assert "pytst: command not found (2 times in 2 sessions)" in text
    assert contents(night.box.root) == before


def test_a_large_file_that_was_read_in_part_is_taken_from_the_sessions_commit(box):
    text = "".join(f"value_{number} = {number}\r\n" for number in range(1000))
    box.commit({"ruff.toml": "", "same.py": text, "dirty.py": text})
    box.put("dirty.py", f"{text}import os\n")
    steps = []
    for name in ("same.py", "dirty.py"):
        steps.append(Tool("Read", {"file_path": str(box.root / name), "limit": 5}))
        steps.append(edit(box.root / name, "value_0 = 0", "value_0 = os.sep"))
    record(box, "go", *steps)
    box.commit({"same.py": "rewritten = 1\n"})
    report = sessions(box, "replay")

    assert found(report, "path", "rule") == [("same.py", "F821")]
    assert (report["checked"], report["unchecked"]) == (1, 1)


def test_a_text_that_changed_unseen_is_not_guessed_at_but_its_secret_is_found(box):
    file = box.put("a.py", "SEP = 1\nKEY = 2\n")
    box.commit({"ruff.toml": ""})
    unseen = "printf 'import os\\n' | cat - a.py | dd status=none of=b.py && mv b.py a.py"
    secret = edit(file, "KEY = 2", f'KEY = "{github_token()}"')
    record(box, "go", subagent("Go"), read(file), bash(unseen), edit(file, "1", "os.sep"), secret)
    report = sessions(box, "replay")

    assert found(report, "rule", "line") == [("github-token", None)]
    assert (report["checked"], report["unchecked"]) == (0, 2)


def test_a_secret_in_a_here_document_is_found_unless_git_ignores_the_file(box):
    box.commit({".gitignore": ".env\n"})
    line = f"TOKEN={github_token()}\n"
    commands = [bash(f"cat > {name} <<'EOF'\n{line}EOF") for name in ("run.sh", ".env")]
    record(box, "go", *commands, write(box.root / ".env", line), bash("ls > /dev/null"))
    report = sessions(box, "replay")

    assert (found(report, "path", "rule"), report["edits"]) == ([("run.sh", "github-token")], 1)


def test_a_mistake_is_not_called_left_or_fixed_when_that_cannot_be_seen(box):
    box.commit({"ruff.toml": ""})
    first, second = box.root / "a.py", box.root / "b.py"
    steps = [write(first, "A = x\n"), bash("sed -i.old s/x/1/ a.py")]
    record(box, "go", *steps, write(second, "B = y\n"), edit(second, "y\n", "y\n)\n"))

    assert found(sessions(box, "replay"), "path", "outcome")[:2] == [
        ("a.py", "unknown"),
        ("b.py", "unknown"),
    ]


def test_a_removed_worktrees_edits_and_a_notebooks_are_checked(box):
    box.commit({"ruff.toml": "", "n.ipynb": notebook("x = 1\n")})
    tree = box.folder / "ticket"
    box.git("worktree", "add", "--quiet", tree)
    cell = {"notebook_path": str(tree / "n.ipynb"), "cell_id": "c1", "new_source": "x = y"}
    steps = [read(tree / "n.ipynb"), Tool("NotebookEdit", cell), write(tree / "src/a.py", "z\n")]
    record(box, "go", *steps, cwd=tree)
    box.git("worktree", "remove", "--force", tree)

    assert {("n.ipynb", "F821"), ("src/a.py", "F821")} <= set(
        found(sessions(box, "replay"), "path", "rule")
    )


def test_a_command_writes_from_the_folder_that_it_started_in(box):
    box.commit({"sub/kept.txt": ""})
    steps = [
        f"cd sub && echo T={github_token()} > a.sh",
        f"cd .. && echo T={github_token(1)} > b.sh",
    ]
    record(box, "go", *map(bash, steps))

    assert found(sessions(box, "replay"), "path") == [("sub/a.sh",), ("b.sh",)]


@pytest.mark.parametrize(
    ("command", "names"),
    [
        ("sed -i s/a/b/ a.py b.py", ["a.py", "b.py"]),
        ("sed -Ei '' s/a/b/ a.py", ["a.py"]),
        ("sed -i -e s/a/b/ -e s/c/d/ a.py b.py", ["a.py", "b.py"]),
        ("sed --in-place --expression=s/a/b/ a.py", ["a.py"]),
        ("perl -0pi -e s/a/b/ a.py b.py", ["a.py", "b.py"]),
        ("perl -Ilib -Mstrict run.pl a.py", []),
        ("sed -n 1p a.py", []),
    ],
)
def test_every_file_that_is_edited_in_place_counts(tmp_path, command, names):
    writes = shell_writes.find(ShellRun(command, str(tmp_path)))
    assert [write.file for write in writes] == [str(tmp_path / name) for name in names]


def test_a_failure_is_named_however_many_oracles_were_skipped():
    gaps = [Outcome("lsp", Status.SKIPPED, f"reason {number}") for number in range(20)]
    gaps.append(Outcome("ruff", Status.FAILED, "it crashed"))
    report = replay_report.Report([Replayed("id", gaps=dict.fromkeys(gaps))])

    assert "ruff failed: it crashed" in replay_report.as_text(report)
