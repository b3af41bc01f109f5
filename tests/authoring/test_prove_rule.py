import pytest

from tests.postmortems import BUG, FIXED, RULE, RULE_FILE, finish, fix, loaded


def prove(box, commit, *options, **settings):
    return box.oracles("rule", "prove", "audited", f"--fix={commit}", *options, **settings)


def test_a_proof_shows_the_fixed_place_todays_hits_and_the_commits_that_brought_them(box):
    commit = fix(box)
    box.commit({"legacy.py": BUG})
    culprit = box.git("rev-parse", "--short=10", "HEAD")
    (box.root / "legacy.py").unlink()
    box.commit({"moved.py": f"# Shifted.\n{BUG}"})
    box.put(RULE_FILE, RULE)
    box.put(".oracles/rules/unrelated.yml", "id: [")
    git_files = {file: file.stat().st_mtime_ns for file in (box.root / ".git").rglob("*")}

    ended = prove(box, commit, "--last=3")

    proven, today, history = ended.stdout.split("\n\n")
    assert ended.returncode == 0
    assert "shop/refunds.py:8:1 audited" in proven
    assert today == "In today's tree: 1 hit.\n  moved.py:9:1 audited Not audited"
    assert history.splitlines() == [
        "Of the last 3 commits, it would have blocked 1.",
        f"  {culprit} (Work): legacy.py:8",
    ]
    assert {file: file.stat().st_mtime_ns for file in (box.root / ".git").rglob("*")} == git_files


def test_a_hit_that_remains_elsewhere_in_the_file_does_not_spoil_the_proof(box):
    other = "\n\ndef cancel(order):\n    bank.refund(order.id)\n"
    box.commit({RULE_FILE: RULE})
    assert prove(box, fix(box, BUG + other, FIXED + other)).returncode == 0


@pytest.mark.parametrize(
    ("rule", "after", "cause"),
    [
        (RULE, "\n\n" + BUG.replace("order.id", "order.key"), "still fires at the same places"),
        (RULE + "files: [web/**]", FIXED, "fires in none of the files"),
        ("id: audited\nlanguage: python\nrule: {any: []}", FIXED, "unfinished"),
    ],
)
def test_a_rule_that_does_not_tell_the_bug_from_the_fix_is_not_proven(box, rule, after, cause):
    box.commit({RULE_FILE: rule})
    ended = prove(box, fix(box, after=after))
    assert (ended.returncode, cause in ended.stdout) == (1, True)


def test_a_rule_can_be_proven_before_it_is_switched_on(box):
    config = '[oracle.rules]\nignore = ["audited"]'
    box.commit({RULE_FILE: RULE.replace("error", "off"), "oracles.toml": config})
    assert prove(box, fix(box)).returncode == 0


@pytest.mark.parametrize(
    ("rule", "commit", "cause"),
    [
        (RULE, "nowhere", 'does not know the commit "nowhere"'),
        (RULE.replace("id: audited", "id: audits"), "HEAD", 'did you mean "audits"'),
        (RULE.replace("function_definition", "nothing"), "HEAD", "the rule `audited` is broken"),
    ],
)
def test_what_cannot_be_tried_is_an_error_rather_than_a_verdict(box, rule, commit, cause):
    box.commit({RULE_FILE: rule})
    ended = prove(box, commit)
    assert (ended.returncode, cause in ended.stderr) == (2, True)


def test_the_oldest_commit_of_a_shallow_clone_is_neither_a_fix_nor_blamed_for_everything(box):
    box.commit({RULE_FILE: RULE})
    fix(box)
    clone = box.folder / "clone"
    box.git("clone", "--quiet", "--depth=2", box.root.as_uri(), clone)
    assert "last 1 commit, it would have blocked 0" in prove(box, "HEAD", cwd=clone).stdout
    assert "git fetch --unshallow" in prove(box, "HEAD~", cwd=clone).stderr


def test_a_rule_made_from_a_fix_takes_its_language_and_is_proven_by_it(box):
    box.commit({"shop/refunds.py": BUG, "ci.yml": "a: 1\n", "tests/a.test.ts": "a();\n"})
    longer = "".join(f"key{number}: 1\n" for number in range(9))
    box.commit({"shop/refunds.py": FIXED, "ci.yml": longer, "tests/a.test.ts": longer})
    box.oracles("rule", "new", "audited", "--from-fix=HEAD", check=True)
    assert loaded(box, RULE_FILE)["language"] == "python"
    finish(box)
    box.commit()
    assert "Proven" in box.oracles("rule", "prove", "audited", check=True).stdout


@pytest.mark.parametrize("metadata", ["", f"metadata: {{fix: {'a' * 40}}}"])
def test_a_rule_without_a_known_fix_asks_for_one(box, metadata):
    box.commit({RULE_FILE: RULE + metadata})
    ended = box.oracles("rule", "prove", "audited")
    assert (ended.returncode, "--fix" in ended.stderr) == (2, True)
