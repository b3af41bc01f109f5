import re

import pytest

from tests.sandbox import CHECKOUT, github_token, rule

RULE = rule("r", "f($A)")
EXAMPLES = "id: r\nvalid: [g(1)]\ninvalid: [f(1)]\n"
SOUND = {".oracles/rules/r.yml": RULE, ".oracles/rule-tests/r.yml": EXAMPLES}


@pytest.mark.parametrize("cwd", [None, CHECKOUT], ids=["an empty project", "this one"])
def test_with_no_rules_of_its_own_the_bundled_ones_are_tested(box, cwd):
    ended = box.oracles("rule", "test", cwd=cwd)
    assert (ended.returncode, ended.stdout.count("PASS no-breakpoint")) == (0, 1)
    assert "Wrote" not in ended.stdout


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({".oracles/rule-tests/r.yml": ""}, "it has no examples"),
        ({".oracles/rule-tests/r.yml": "id: r\ninvalid: [f(1)]"}, "listed under `valid`"),
        ({".oracles/rule-tests/r.yml": "id: r\nvalid: [g(1)]\ninvalid:"}, "listed under `invalid`"),
        ({".oracles/rule-tests/r.yml": EXAMPLES.replace("g(1)", "f(2)")}, "[Noisy]"),
        ({".oracles/rule-tests/r.yml": EXAMPLES.replace("f(1)", "h(2)")}, "found in:\n    h(2)"),
        ({".oracles/rule-tests/r.yml": EXAMPLES.replace("g(1)", "{a: b}")}, "cannot run these"),
        ({".oracles/rule-tests/x.yml": "id: x"}, "no rule has that id"),
        ({".oracles/rules/twin.yml": RULE}, "`r` is already used in .oracles/rules/r.yml"),
        ({"sgconfig.yml": "ruleDirs: [l]", "l/r.yml": RULE}, "`r` is already used in l/r.yml"),
        ({".oracles/rules/r.yml": RULE + "files: ['[']"}, "r.yml: the rule `r` is broken"),
        ({".oracles/rules/x.yml": "id: ["}, "x.yml: not valid YAML"),
    ],
)
def test_each_fault_fails_by_name_and_the_other_rules_are_still_tested(box, files, cause):
    box.commit(SOUND | files)
    ended = box.oracles("rule", "test")
    assert ended.returncode == 1
    assert cause in ended.stdout
    assert "PASS no-breakpoint" in ended.stdout


@pytest.mark.parametrize("file", SOUND)
def test_asking_for_one_rule_still_names_the_file_that_does_not_parse(box, file):
    box.commit(SOUND | {file: "id: r\n\tvalid: []"})
    ended = box.oracles("rule", "test", "r")
    assert f"{file}: not valid YAML on line" in ended.stdout + ended.stderr


def test_globs_that_match_nothing_are_pointed_out_without_failing(box):
    globs = (
        "files: ['*.py', '**/src/{a,b}/**', {glob: SRC/**, caseInsensitive: true}, src, ./src/**]"
    )
    box.commit(SOUND | {".oracles/rules/r.yml": RULE + globs, "src/a/b.py": ""})
    ended = box.oracles("rule", "test", "r")
    assert re.findall(r"`(.*)` under `files`", ended.stdout) == ["src", "./src/**"]
    assert ended.returncode == 0
    assert box.git("status", "--porcelain") == ""


def test_an_override_is_tested_by_its_own_examples_and_needs_none_to_switch_a_rule_off(box):
    box.commit({name: text.replace("id: r", "id: no-breakpoint") for name, text in SOUND.items()})
    box.put(".oracles/rules/off.yml", rule("no-dbg-macro", "x", "off"))
    assert box.oracles("rule", "test").returncode == 0


def test_a_packages_rules_are_tested_with_its_own_utilities_and_examples(box):
    box.commit(
        {
            "pkg/sgconfig.yml": "ruleDirs: [r]\nutilDirs: [u]\ntestConfigs: [{testDir: t}]",
            "pkg/u/u.yml": "id: u\nlanguage: python\nrule: {pattern: f($A)}",
            "pkg/r/r.yml": "id: r\nlanguage: python\nfiles: [t/**]\nrule: {matches: u}",
            "pkg/t/r.yml": EXAMPLES,
        }
    )
    assert box.oracles("rule", "test", "r").stdout == "PASS r\n1 passed, 0 failed.\n"


def test_a_secret_in_a_failing_example_is_not_shown(box):
    token = github_token()
    box.commit(SOUND | {".oracles/rule-tests/r.yml": EXAMPLES.replace("g(1)", f'f("{token}")')})
    assert 'f("[masked]")' in box.oracles("rule", "test", "r").stdout


def test_the_list_shows_source_severity_scope_and_what_is_overridden_or_broken(box):
    box.put(box.home / ".config/oracles/rules/p.yml", rule("p", "f()", "warning", "files: [a/**]"))
    box.put(".oracles/rules/off.yml", rule("no-breakpoint", "x", "off"))
    box.put(".oracles/rules/bad.yml", "id: bad\nlanguage: python\nrule: {kind: nothing}")
    listing = re.sub(" +", " ", box.oracles("rule", "list", check=True).stdout)
    assert f"p warning python personal {box.home}/.config/oracles/rules/p.yml a/**" in listing
    assert "no-breakpoint error (overridden by project) python bundled all files" in listing
    assert "no-breakpoint off python project .oracles/rules/off.yml all files" in listing
    assert ".oracles/rules/bad.yml: the rule `bad` is broken" in listing
    assert "job-needs-bypass-rls" in listing


@pytest.mark.parametrize(
    ("note", "status"), [("'TODO: say how'", 1), ("todo", 1), ("TODO comments need a ticket.", 0)]
)
def test_a_remedy_that_is_still_to_be_written_fails(box, note, status):
    box.commit(SOUND | {".oracles/rules/r.yml": f"{RULE}note: {note}\n"})
    assert box.oracles("rule", "test", "r").returncode == status


def test_a_typescript_rule_is_said_to_miss_tsx_until_it_has_a_twin(box):
    box.commit(SOUND | {".oracles/rules/r.yml": RULE.replace("python", "TypeScript")})
    assert "does not cover .tsx" in box.oracles("rule", "test", "r", check=True).stdout
    box.put(".oracles/rules/twin.yml", rule("twin", "f($A)").replace("python", "tsx"))
    assert "does not cover" not in box.oracles("rule", "test").stdout
