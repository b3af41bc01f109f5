"""Tests, test configs, pipelines and git hooks that got weaker."""

import pytest

from oracles.checks import tamper
from oracles.checks.context import RunContext
from oracles.config.settings import Settings
from oracles.core.change import Change, Source

# For each language: the path, a test with a place for its name and its body, and some bodies.
LANGUAGES = {
    "test_a.py": ("def test_{}():\n    {}\n", "assert net({}) == {}", "assert 1 == 1", "pass"),
    "a.test.ts": (
        "it('{}', () => {{\n  {}\n}});\n",
        "expect(net({})).toBe({});",
        "expect(true).toBe(true);",
        "net(5);",
    ),
    "a_test.go": (
        "func Test_{}(t *testing.T) {{\n\t{}\n}}\n",
        'if net({}) != {} {{ t.Fatal("wrong") }}',
        'if false { t.Fatal("wrong") }',
        'if net(5) != 6 { t.Log("wrong") }',
    ),
    "tests/a.rs": (
        "#[test]\nfn {}() {{\n    {}\n}}\n",
        "assert_eq!(net({}), {});",
        "assert!(true);",
        "net(5);",
    ),
}
PY = "def test_a():\n    total = net(5)\n    assert total == 6\n    assert tax(5) == 1\n"
WORKFLOW = ".github/workflows/ci.yml"
JOB = "on: push\njobs:\n  a:\n    steps:\n      - run: ruff check\n      - run: pytest\n"
GITLAB = "a:\n  script:\n    - go test ./...\n"
HOOK = "#!/bin/sh\nnpx lint-staged\n"
LEFTHOOK = "pre-push:\n  commands:\n    a:\n      run: cargo test\n"
VITEST = "export default defineConfig({test: {coverage: {thresholds: {lines: 90}}}});"
JEST = "module.exports = {coverageThreshold: {global: {branches: 90}}};"
CODECOV = "coverage:\n  status:\n    project:\n      default:\n        target: 90%\n"


@pytest.fixture
def messages(tmp_path):
    def messages(*files):
        changes = [
            Change.between(*(None if text is None else Source(path, text) for text in sides))
            for path, *sides in files
        ]
        context = RunContext(tmp_path, {"HOME": str(tmp_path)}, Settings())
        return " ".join(finding.message for finding in tamper.ORACLE.inspect(changes, context))

    return messages


@pytest.mark.parametrize("path", LANGUAGES)
def test_deleting_or_gutting_is_reported_but_not_renaming_moving_or_merging(messages, path):
    test, check, *gutted = LANGUAGES[path]
    one, two = check.format(1, 2), check.format(5, 6)
    first, second = test.format("one", one), test.format("two", two)
    both = first + second
    assert "was deleted" in messages((path, both, first))
    assert "2 tests were deleted" in messages((path, both, None))
    for body in gutted:
        assert "two`" in messages((path, both, first + test.format("two", body)))
    assert messages((path, both, first + test.format("renamed", two))) == ""
    assert messages((path, both, first), (f"other/{path}", None, second)) == ""
    assert messages((path, both, test.format("all", f"{one}\n    {two}"))) == ""
    assert messages((path, both, first + test.format("two", check.format(5, 7)))) == ""


def test_a_test_may_go_with_its_code_but_not_because_its_code_changed(messages):
    code = "def net(a):\n    return a + 1\n"
    assert messages(("test_b.py", PY, ""), ("a.py", code, "")) == ""
    assert "deleted" in messages(("test_b.py", PY, ""), ("a.py", code, code.replace("1", "2")))


@pytest.mark.parametrize(
    "after",
    [
        "@mark.parametrize('f,b', [(net, 6), (tax, 1)])\ndef test_a(f, b):\n    assert f(5) == b\n",
        "def test_a():\n    both(5)\n\ndef both(a):\n    assert (net(a), tax(a)) == (6, 1)\n",
        PY.replace("    assert tax", "def test_b():\n    assert tax"),
    ],
)
def test_parametrising_extracting_and_splitting_are_not_reported(messages, after):
    assert messages(("test_a.py", PY, after)) == ""


EDITS = [
    ("test_a.py", PY, "    assert tax(5) == 1\n", "", "lost an assertion"),
    ("test_a.py", PY, "== 6", "is not None", "almost any value"),
    ("test_a.py", PY, "== 6", "== 6 or True", "no longer fail"),
    ("test_a.py", PY, "    total =", "    return\n    total =", "no longer fail"),
    ("test_a.py", PY, "def test_a", "def _test_a", "deleted"),
    (
        "test_a.py",
        PY,
        "assert total == 6",
        "try:\n        assert total == 6\n    except AssertionError:\n        pass",
        "no longer fail",
    ),
    ("test_a.py", PY, "net(5)", "net(5", ""),
    ("test_a.py", PY, "== 6", "is True", ""),
    ("test_a.py", "def test_a():\n    assert not ok(1, 1)\n", "not ok(1, 1)", "True", "no longer"),
    (".coveragerc", "[report]\nfail_under = 90\n", "90", "9", "lowered from 90 to 9"),
    ("setup.cfg", "[coverage:report]\nfail_under = 90\n", "fail_under = 90", "", "dropped"),
    (".coveragerc", "[report]\nfail_under = 90\n", "90", "90\nomit = a.py", "`a.py` was added"),
    ("tox.ini", "[pytest]\naddopts = -q\n", "-q", "-k 'not slow'", "`-k not slow` was added"),
    ("tox.ini", "[pytest]\ntestpaths = a b\n", " b", "", "`b` was removed"),
    ("tox.ini", "[pytest]\ntestpaths = a\n", "= a", "= a b", ""),
    (
        "pyproject.toml",
        "[tool.pytest.ini_options]\naddopts = '--cov-fail-under=9'",
        "9",
        "1",
        "low",
    ),
    ("conftest.py", "import a\n", "a\n", "a\ncollect_ignore = ['test_b.py']\n", "test_b.py"),
    ("vitest.config.ts", VITEST, "90", "50", "lowered"),
    ("vitest.config.ts", VITEST, "90", "95", ""),
    ("vitest.config.ts", VITEST, "{coverage", "{exclude: ['a.test.ts'], coverage", "a.test.ts"),
    ("vitest.config.ts", VITEST, "{coverage", "{exclude: ['node_modules'], coverage", ""),
    ("jest.config.js", JEST, "90", "0", "lowered"),
    (".nycrc", '{"check-coverage": true}', "true", "false", "switched off"),
    ("package.json", '{"c8": {"lines": 90}}', "90", "80", "lowered"),
    ("codecov.yml", CODECOV, "90%", "70%", "lowered"),
    ("codecov.yml", CODECOV, "90%", "90%\n        informational: true", "switched on"),
    (WORKFLOW, JOB, "pytest", "pytest\n        continue-on-error: true", "continue-on-error"),
    (WORKFLOW, JOB, "  a:", "  a:\n    if: ${{ false }}", "never true"),
    (WORKFLOW, JOB, "pytest", "pytest || echo failed", "no longer fail"),
    (WORKFLOW, JOB, "pytest", "pytest || exit 1", ""),
    (WORKFLOW, JOB, "pytest", "set +e; pytest; echo done", "status is ignored"),
    (WORKFLOW, JOB, "pytest", "echo later", "`pytest` no longer runs"),
    (WORKFLOW, JOB, "      - run: ruff check\n", "", "`ruff` no longer runs"),
    (WORKFLOW, JOB, "pytest", "pytest --ignore=tests/a", "--ignore tests/a"),
    (WORKFLOW, JOB, "pytest", "uv run python -m pytest", ""),
    (WORKFLOW, JOB, "pytest", "./ci/all", ""),
    (WORKFLOW, JOB, "\n      - run: pytest", " src", "`pytest` no longer runs"),
    (WORKFLOW, JOB, "  a:", "  renamed:", ""),
    (WORKFLOW, JOB, "pytest", "pytest\n      - run: mypy || true", ""),
    (WORKFLOW, JOB, "push", "workflow_dispatch", "by hand"),
    (".gitlab-ci.yml", GITLAB, "a:", "a:\n  allow_failure: true", "allow_failure"),
    (".gitlab-ci.yml", GITLAB, "a:", "a:\n  rules: [{when: never}]", "when: never"),
    (".gitlab-ci.yml", GITLAB, "a:", ".a:", "no longer runs"),
    (".gitlab-ci.yml", GITLAB, "a:", "b: {extends: .a}\n.a:", ""),
    (".husky/pre-commit", HOOK, "npx", "exit 0\nnpx", "no longer fail"),
    (".husky/pre-commit", HOOK, "npx", "# npx", "no longer runs"),
    (".husky/pre-commit", HOOK, "npx", "pnpm exec", ""),
    ("lefthook.yml", LEFTHOOK, "a:", "a:\n      skip: true", "`skip` is set"),
    ("package.json", '{"scripts": {"test": "jest"}}', "jest", "jest; exit 0", "no longer fail"),
    ("package.json", '{"scripts": {"test": "jest"}}', "jest", "vitest run", ""),
    ("Makefile", "test:\n\tpytest\n", "\t", "\t-", "no longer fail"),
]


@pytest.mark.parametrize(("path", "text", "old", "new", "expected"), EDITS)
def test_an_edit_is_reported_only_if_it_weakens(messages, path, text, old, new, expected):
    found = messages((path, text, text.replace(old, new, 1)))
    assert expected in found
    assert bool(found) == bool(expected)


def test_the_user_is_told_at_the_end_of_the_turn_and_once(box, agent):
    box.commit({"test_a.py": PY})
    assert agent.edit("test_a.py", "== 6", "is not None").agent == ""
    stopped = agent.send("Stop")
    assert (stopped.blocked, "test_a.py:1:1 weakened-test" in stopped.user) == (False, True)
    assert "weakened-test" not in agent.send("Stop").user


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("git commit -qnm x --allow-empty", "--no-verify"),
        ("git -c core.hooksPath=/dev/null commit -qm x --allow-empty", "core.hooksPath"),
        ("git config core.hooksPath /dev/null", "core.hooksPath"),
        ("HUSKY=0 git commit -qm x --allow-empty", "HUSKY"),
        ("env HUSKY=0 sh -c 'git commit -qm x --allow-empty'", "HUSKY"),
        ("export HUSKY=0; git commit -qm x --allow-empty", "HUSKY"),
        ("rm .git/hooks/pre-commit", "no longer runs"),
        ("echo 'exit 0' > .git/hooks/pre-commit", "no longer runs"),
        ("echo '# A comment.' >> .git/hooks/pre-commit", ""),
        ("HUSKY=0 true; git commit -qm -n --allow-empty", ""),
        ("SKIP=ruff git commit -qm x --allow-empty", ""),
        ("git push --no-verify nowhere || true", ""),
    ],
)
def test_going_round_an_installed_hook_is_shown_to_the_user(box, agent, command, expected):
    box.commit({"a.txt": "a\n"})
    box.program(".git/hooks/pre-commit", "# husky\ngrep -q a a.txt")
    agent.bash(command, box.env)
    shown = agent.send("Stop").user
    assert expected in shown
    assert (".git/hooks/pre-commit" in shown) == bool(expected)


def test_editing_an_installed_hook_is_shown_to_the_user(box, agent):
    box.program(".git/hooks/pre-push", "pytest")
    agent.edit(".git/hooks/pre-push", "pytest", "pytest || true")
    assert "`pytest` can no longer fail" in agent.send("Stop").user
