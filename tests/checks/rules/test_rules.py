import pytest
import yaml

from tests.sandbox import BIN, CHECKOUT, GUARD_RULE, notebook, places, rule


@pytest.mark.parametrize("collection", ["rules", "rules/optional"])
def test_every_bundled_rule_passes_its_valid_and_invalid_examples(box, collection):
    def documents(folder):
        texts = (file.read_text() for file in (CHECKOUT / collection / folder).glob("*.yml"))
        return [document for text in texts for document in yaml.safe_load_all(text)]

    proven = {doc["id"] for doc in documents("rule-tests") if doc["valid"] and doc["invalid"]}
    assert proven == {doc["id"] for doc in documents("rules")}
    ended = box.run(BIN / "ast-grep", "test", "--skip-snapshot-tests", cwd=CHECKOUT / collection)
    assert f"{len(proven)} passed; 0 failed" in ended.stdout


@pytest.mark.parametrize(
    ("path", "text", "name"),
    [
        ("a.rs", "fn f() { dbg!(1); }", "no-dbg-macro"),
        ("a.test.jsx", "it.only('a', () => <b/>);", "no-focused-test-js"),
        ("a.test.ts", "describe.only('a', f);", "no-focused-test-ts"),
        (".hidden/a.tsx", "debugger;", "no-debugger-tsx"),
        ("n.ipynb", notebook("!ls", "breakpoint()"), "no-breakpoint"),
    ],
)
def test_bundled_rules_block_with_no_set_up(agent, path, text, name):
    result = agent.write(path, text)
    assert result.blocked
    assert f" {name} " in result.agent


def test_rules_come_from_every_place(box):
    box.put(box.home / ".config/oracles/rules/a.yml", rule("personal", "print($A)"))
    box.put(box.folder / "extra/a.yml", rule("flag", "print($A)"))
    box.commit(
        {
            ".oracles/rules/deep/a.yaml": "---\n".join(
                rule(n, "print($A)") for n in ("own", "second")
            ),
            "sgconfig.yml": "ruleDirs: [lint]\n",
            "lint/a.yml": "\ufeff" + rule("sgconfig", "print($A)").replace("\n", "\r\n"),
            "oracles.toml": 'rule_dirs = ["more"]',
            "more/a.yml": rule("configured", "print($A)"),
        }
    )
    box.put("a.py", "print(breakpoint())\n")
    found = {name for _, _, name in places(box.check("--rules", box.folder / "extra"))}
    assert found == {"no-breakpoint", "personal", "own", "second", "sgconfig", "configured", "flag"}


def test_a_projects_rule_overrides_a_bundled_one_of_the_same_id(box, agent):
    box.put(".oracles/rules/a.yml", rule("no-breakpoint", "breakpoint()", "off"))
    result = agent.write("a.py", "breakpoint()\n")
    assert (result.agent, result.user) == ("", "")


def test_files_and_ignores_hold_for_the_text_before_as_well_as_after(box, agent):
    unguarded = "def old():\n    return 1\n"
    ignoring = GUARD_RULE + 'ignores: ["jobs/legacy/**", "**/tmp/**"]\n'
    box.commit({".oracles/rules/a.yml": ignoring, "jobs/a.py": unguarded})
    assert agent.edit("jobs/a.py", "1", "2").agent == ""
    assert agent.write("jobs/legacy/a.py", unguarded).agent == ""
    assert agent.write("web/jobs/a.py", unguarded).agent == ""
    assert agent.write("jobs/b.py", unguarded).blocked


def test_a_packages_own_sgconfig_keeps_its_globs_utilities_and_languages(box, agent):
    config = "ruleDirs: [lint]\nutilDirs: [utils]\nlanguageGlobs: {python: ['*.star']}\n"
    box.put("pkg/sgconfig.yml", config)
    box.put("pkg/utils/u.yml", "id: a-call\nlanguage: python\nrule: {kind: call}\n")
    box.put(
        "pkg/lint/a.yml", "id: calls\nlanguage: python\nfiles: [src/**]\nrule: {matches: a-call}"
    )
    assert "pkg/src/a.star:1:1 calls" in agent.write("pkg/src/a.star", "f()\n").agent
    assert agent.write("pkg/other/a.star", "f()\n").agent == ""


@pytest.mark.parametrize(
    "broken",
    [
        {"sgconfig.yml": "ruleDirs: [gone]"},
        {"sgconfig.yml": "ruleDirs: 3"},
        {"sgconfig.yml": "languageGlobs: [a]"},
        {"sgconfig.yml": "languageGlobs: {klingon: ['*.k']}"},
        {"sgconfig.yml": "utilDirs: [u]", "u/a.yml": "id: u\nlanguage: python\nrule: {kind: no}"},
    ],
)
def test_a_broken_sgconfig_does_not_stop_the_other_rules(box, agent, broken):
    box.commit(broken)
    result = agent.write("a.py", "breakpoint()\n")
    assert "no-breakpoint" in result.agent
    assert "rules failed" in result.user
    assert "fault" not in result.user


def test_a_changed_rule_applies_at_once(box, agent):
    box.put(".oracles/rules/a.yml", rule("r", "input()"))
    assert agent.write("a.py", "print(1)\n").agent == ""
    (box.root / "a.py").unlink()
    box.put(".oracles/rules/a.yml", rule("r", "print($A)"))
    assert box.agent().write("a.py", "print(1)\n").blocked


def test_a_suppression_comment_works_and_a_needless_one_is_silent(box):
    box.put("a.py", "breakpoint()  # ast-grep-ignore\nx = 1  # ast-grep-ignore\n")
    report = box.check("--only=rules")
    assert (places(report), report["status"]) == ([], 0)
