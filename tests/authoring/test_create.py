import pytest

from tests.postmortems import (
    BUG,
    EXAMPLES_FILE,
    FIXED,
    RULE,
    RULE_FILE,
    ast_grep,
    finish,
    fix,
    loaded,
    start,
)
from tests.sandbox import github_token, places


def test_a_fixed_bug_becomes_a_proven_rule_that_blocks_its_relapse(box, agent):
    commit = fix(box)
    assert start(box, "--from-fix", commit).returncode == 0
    examples = loaded(box, EXAMPLES_FILE)
    assert examples["invalid"] == [BUG[BUG.index("def refund") :]]
    assert examples["valid"] == [FIXED[FIXED.index("def refund") :]]
    assert loaded(box, RULE_FILE)["files"] == ["shop/**"]
    assert loaded(box, RULE_FILE)["metadata"]["fix"] == commit

    finish(box)
    assert box.oracles("rule", "test").returncode == 0
    assert box.oracles("rule", "prove", "audited", "--fix", commit).returncode == 0
    assert [ast_grep(box, command).returncode for command in ("test", "scan")] == [0, 0]
    box.commit()

    box.git("switch", "--quiet", "--create", "relapse")
    result = agent.edit("shop/refunds.py", "    audit(order)\n", "")
    box.commit()
    report = box.check("--base", "main", "--only", "rules")
    assert places(report) == [("shop/refunds.py", 8, "audited")]
    assert (result.blocked, report["status"]) == (True, 1)
    assert f"shop/refunds.py:8:1 audited {report['findings'][0]['message']}" in result.agent
    assert "shop/refunds.py:8:1" in ast_grep(box, "scan").stdout


@pytest.mark.parametrize("options", [(), ("--from-fix=HEAD",)])
def test_an_unfinished_rule_is_silent_everywhere_and_fails_its_test(box, agent, options):
    fix(box)
    start(box, *options)
    result = agent.write("shop/other.py", BUG)
    assert (result.agent, result.user) == ("", "")
    assert ast_grep(box, "scan").returncode == 0
    assert "FAIL audited" in ast_grep(box, "test", "--skip-snapshot-tests").stdout
    tested = box.oracles("rule", "test")
    assert (tested.returncode, "unfinished" in tested.stdout) == (1, True)


def test_an_existing_sgconfig_says_where_the_files_go_and_is_left_as_it_is(box):
    config = "ruleDirs: [vendor/r, lint]\ntestConfigs: [{testDir: cases, snapshotDir: snaps}]\n"
    box.commit({"sgconfig.yml": config, "vendor/r/.keep": ""})
    fix(box)
    start(box, "--from-fix=HEAD")
    finish(box, "lint/audited.yml")
    assert [box.oracles("rule", "test").returncode for _ in range(2)] == [0, 0]
    assert "1 passed" in ast_grep(box, "test").stdout
    assert box.read("sgconfig.yml") == config
    assert not (box.root / ".oracles").exists()


def test_what_an_existing_sgconfig_lacks_is_reported(box):
    box.put("sgconfig.yml", "ruleDirs: [lint]\n")
    assert "add `- testDir: .oracles/rule-tests` under `testConfigs`" in start(box).stdout
    assert loaded(box, EXAMPLES_FILE)["id"] == "audited"


def test_a_personal_rule_leaves_nothing_in_the_project(box):
    fix(box)
    start(box, "--from-fix=HEAD", "--personal")
    personal = box.home / ".config/oracles"
    finish(box, personal / "rules/audited.yml")
    assert "PASS audited" in box.oracles("rule", "test").stdout
    assert "1 passed" in ast_grep(box, "test", cwd=personal).stdout
    assert box.git("status", "--porcelain") == ""


@pytest.mark.parametrize("path", [EXAMPLES_FILE, ".oracles/rules/other-name.yml"])
def test_nothing_is_written_if_a_file_or_the_id_is_taken(box, path):
    box.commit({path: RULE})
    ended = start(box)
    assert (ended.returncode, "already exists" in ended.stderr) == (2, True)
    assert box.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["../up", "--language=python"], "cannot be an id"),
        (["a: b\n", "--language=python"], "cannot be an id"),
        (["a", "--language=klingon"], 'no language "klingon"'),
        (["a", "--language=python", "--from-fix=--all"], 'does not know the commit "--all"'),
        (["a", "--language=python", "--from-fix=HEAD~"], "is the first commit"),
        (["a", "--language=rust", "--from-fix=HEAD"], "changes no rust code"),
    ],
)
def test_a_bad_request_is_explained_and_writes_nothing(box, arguments, cause):
    fix(box)
    ended = box.oracles("rule", "new", *arguments)
    assert (ended.returncode, cause in ended.stderr) == (2, True)
    assert box.git("status", "--porcelain") == ""


def test_an_id_that_yaml_would_take_for_a_number_stays_text(box):
    box.oracles("rule", "new", "1.10", "--language=Go", check=True)
    assert loaded(box, ".oracles/rules/1.10.yml")["id"] == "1.10"


def test_secrets_in_the_copied_code_are_masked(box):
    token = github_token()
    leak = ("order.id", f'"{token}"')
    fix(box, BUG.replace(*leak), FIXED.replace(*leak))
    start(box, "--from-fix=HEAD")
    assert token not in box.read(EXAMPLES_FILE)
    assert 'bank.refund("[masked]"' in box.read(EXAMPLES_FILE)


def test_a_merged_fix_that_renames_its_file_and_adds_a_test_is_learnt_and_proven(box):
    box.commit({"old/refunds.py": BUG, "tests/test_a.py": "def test_a():\n    pass\n"})
    box.git("switch", "--quiet", "--create", "fix")
    (box.root / "old/refunds.py").unlink()
    box.commit({"app/[id]/r.py": FIXED, "tests/test_a.py": "def test_a():\n    refund()\n"})
    box.git("switch", "--quiet", "main")
    box.git("merge", "--quiet", "--no-ff", "--message=Merge: audit #1", "fix")

    start(box, "--from-fix=HEAD")
    finish(box)

    assert loaded(box, RULE_FILE)["files"] == [r"app/\[id\]/**", "old/**"]
    tested = box.oracles("rule", "test", "audited")
    assert (tested.returncode, tested.stdout.count("matches no file")) == (0, 1)
    assert box.oracles("rule", "prove", "audited", "--fix=HEAD").returncode == 0
    box.put("app/[id]/r.py", BUG)
    assert places(box.check("--only=rules")) == [("app/[id]/r.py", 8, "audited")]


def test_the_row_level_security_rule_covers_job_modules_of_every_form_once(box):
    job = "async fn run(pool: &PgPool) {\n    let tx = pool.begin().await?;\n}\n"
    flagged = {
        **dict.fromkeys(["src/jobs.rs", "src/jobs/mod.rs", "a/src/scheduler/b/c.rs"], job),
        **dict.fromkeys(["src/lib.rs", "src/executor.rs"], f"mod jobs {{ {job} }}"),
    }
    box.commit(flagged | dict.fromkeys(["src/web.rs", "src/cronjobs.rs", "src/jobs_ui/a.rs"], job))
    assert places(box.check("--all", "--only=rules")) == []

    box.oracles("rule", "add", "job-needs-bypass-rls", check=True)

    assert [path for path, _, _ in places(box.check("--all", "--only=rules"))] == sorted(flagged)
    assert ast_grep(box, "scan").stdout.count("error[job-needs") == len(flagged)
    assert "2 passed; 0 failed" in ast_grep(box, "test").stdout
    tested = box.oracles("rule", "test")
    assert (tested.returncode, "note:" in tested.stdout) == (0, False)
    assert "already exists" in box.oracles("rule", "add", "job-needs-bypass-rls").stderr
    assert 'did you mean "job-needs' in box.oracles("rule", "add", "bypass-rls").stderr
