"""What users stored with a release opens whole in every later one."""

import json

from tests.compatibility import surface
from tests.compatibility.clients import is_denied, reply, run_commands, send, write, write_call


def test_the_configs_and_rules_give_the_same_findings(box, release):
    release.restore_project(box)
    release.restore(box, "written/mistakes")

    report = box.check()

    current = surface.findings(report)
    assert report["status"] == 1
    # This project shows no formatter, and a ruff config alone no longer selects one.
    withdrawn = {"lint.py ruff-format/unformatted block"}
    # A command that names no file is now reported under its own name alone.
    withdrawn.add("smoke/fire.txt smoke/smoke block")
    assert " smoke/smoke block" in current
    # A link to a note that is not written yet is now advice.
    withdrawn.add("docs/restart.md docs/dead-link block")
    assert "docs/restart.md docs/dead-link advise" in current
    assert set(release.surface["findings"]) - set(current) - withdrawn == set()
    # A ruff config that merely leaves out undefined names no longer hides them.
    quiet = [finding for finding in current if finding.startswith("quiet/")]
    assert quiet == ["quiet/masked.py ruff/F821 block"]
    assert {"retired", "mypy", "vulture"}.isdisjoint(row["oracle"] for row in report["outcomes"])


def test_the_config_in_pyproject_toml_is_honoured(box, release):
    release.restore(box, "written/pyproject")

    report = box.check("--only=rules")

    assert surface.findings(report) == ["new.py rules/no-breakpoint advise"]


def test_rules_still_pass_their_own_tests(box, release):
    release.restore_project(box)

    ended = box.oracles("rule", "test", "job-needs-guard", "no-system", "no-eval", "no-exec")

    assert ended.returncode == 0, ended.stdout + ended.stderr


def test_findings_keep_the_fingerprints_that_code_review_tools_stored(box, release):
    release.restore_project(box)
    release.restore(box, "written/mistakes")

    sarif, gitlab = run_commands(box, *surface.FINGERPRINT_COMMANDS)

    current = surface.fingerprints(sarif.stdout, gitlab.stdout)
    assert current == release.surface["fingerprints"]


def test_hooks_run_and_read_what_was_trusted(box, release):
    release.restore_project(box)
    env_file = box.home / "session-env"

    started = reply(send(box, "SessionStart", env={"CLAUDE_ENV_FILE": str(env_file)}))
    command = write(box, "api/orders.txt", "broken\n")
    outside_rule = write(box, "run.py", "exec('1')\n")

    # A notice would name any key that is unknown or not trusted.
    assert "systemMessage" not in started
    assert "contract-violated" in command["reason"]
    assert "no-exec" in outside_rule["reason"]
    assert str(box.home / "my-tools") in env_file.read_text()
    assert is_denied(send(box, "PreToolUse", _guarded_write(box, release)))


def _guarded_write(box, release):
    """Return a Write that `rules_before_write` denies."""
    rule = ".claude/rules/api.md"
    box.put(rule, release.files("written/mistakes")[rule])
    return write_call(box, "guarded/new.txt", "New.\n")


def test_trust_covers_the_stored_values_and_no_others(box, release):
    release.restore_project(box)
    commands = ("memory refresh", "lsp launch toy")

    refreshed, launched = run_commands(box, *commands)
    assert (refreshed.returncode, launched.stdout) == (0, "toy-started\n")
    assert (box.root / "refreshed").exists()

    config = box.read("oracles.toml").replace('"touch"', '"echo"').replace('"printenv"', '"echo"')
    box.put("oracles.toml", config)
    assert [result.returncode for result in run_commands(box, *commands)] == [2, 2]


def test_an_acknowledgement_silences_drift_until_the_code_changes(box, release):
    release.restore_project(box)
    release.restore(box, "written/reviewed", "recorded/acknowledged")
    assert box.check("--only=docs")["findings"] == []

    for path in ("src/pricing/total.py", "src/features/cart/a.sql"):
        box.put(path, box.read(path).replace("1", "2"))

    assert surface.findings(box.check("--only=docs")) == [
        "docs/pricing.md docs/drift block",
        "src/features/cart/AGENT.md docs/drift block",
    ]


def test_every_document_in_the_vault_can_be_found_and_acted_on(box, release):
    release.restore_project(box)
    searches = {
        "centimes": "notes/shop/notes/",
        "preheat": "notes/shop/lessons/",
        "round": "notes/shop/drafts/",
        "invoices": "notes/shop/journal/",
        "SHOP-12": "notes/shop/stubs/",
        "catamaran": "exports/",
    }

    *found, stats = run_commands(
        box,
        *(f"memory search {word} --format json" for word in searches),
        "memory stats --format json",
    )

    for folder, result in zip(searches.values(), found, strict=True):
        assert any(folder in hit["path"] for hit in json.loads(result.stdout)["hits"]), folder
    audit = json.loads(stats.stdout)
    (draft,) = audit["drafts"]
    (file,) = box.home.glob("notes/shop/notes/*staging*")
    note = file.stem.rpartition("-")[2]
    assert note in audit["waiting_notes"]
    results = run_commands(
        box, f"memory accept '{draft}'", f"memory sort {note} improve Preheat-it"
    )
    assert [result.returncode for result in results] == [0, 0], results
    lessons = box.home / "notes/shop/lessons"
    assert "staging clock" in (lessons / "preheat-it.md").read_text()
    assert "not each line" in (lessons / "round-last.md").read_text()


def test_a_vault_in_the_default_folder_briefs_a_new_session(box, release):
    release.restore(box, "recorded/vault")
    (box.root / ".oracles").mkdir()
    (box.home / "notes/shop").rename(box.root / ".oracles/memory")

    brief = reply(send(box, "SessionStart"))["hookSpecificOutput"]["additionalContext"]

    for words in ("centimes", "SHOP-12", "chargebacks", "warm cache", "invoices are migrated"):
        assert words in brief


def test_a_session_that_spans_an_upgrade_carries_on(box, release):
    release.restore_project(box)
    release.restore(box, "recorded/session")
    shell = {"tool_name": "Bash", "tool_use_id": "shell", "tool_input": {"command": "make"}}
    box.put("generated.txt", "By the shell command.\n")

    reply(send(box, "PostToolUse", shell, session="old"))
    edited = write(box, "later.py", "exec('1')\n", session="old")
    stopped = send(box, "Stop", session="old")

    assert edited["decision"] == "block"
    assert stopped.returncode == 2
    assert "later.py" in stopped.stderr
    later = [send(box, "Stop", session="old").stdout for _ in range(2)]
    assert "was lost or damaged" in later[-1]
    assert box.oracles("stats").returncode == 0
    assert not (box.home / ".local/state/oracles/faults.log").exists()
