import pytest

from tests.sandbox import places

PATH = ".github/workflows/build.yaml"
WORKFLOW = """\
on: [push, pull_request]
permissions:
  contents: read
jobs:
  Build:
    runs-on: ubuntu-latest
    strategy:
      matrix: {anything: [1]}
    steps: &steps
      - uses: actions/checkout@v4
        with: {depth: 1}
      - run: make
  again:
    needs: build
    runs-on: ubuntu-latest
    steps: *steps
  ship:
    needs: [again]
    uses: ./.github/workflows/ship.yml
    secrets: inherit
"""


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("a: 1\nb: a\n'a': 2\n", [3]),
        ("- {a: 1, a: 2}\n- a: [a, a]\n  b: {a: 1}\n  b: 2\n", [1, 4]),
        ('1: a\n"1": b\n', []),
        ("a: &a {b: 1}\nc:\n  <<: *a\n  <<: *a\n  b: 2\n---\na: 1\n", []),
        ("# {% if a %}\na: 1\n# {% else %}\na: 2\n", []),
    ],
)
def test_a_key_may_be_set_once(box, text, lines):
    box.put("a.yml", text)
    assert places(box.check()) == [("a.yml", line, "duplicate-key") for line in lines]


def test_an_old_duplicate_stays_old_when_it_moves(box, agent):
    box.commit({"a.yml": "a: 1\na: 2\n"})
    assert agent.write("a.yml", "b: 0\na: 1\na: 2\n").agent == ""


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("pull_request", "pull-request", "no event `pull-request`"),
        ("permissions", "permission", "no key `permission`"),
        ("contents", "content", "no key `content`"),
        ("with:", "args:", "no key `args`"),
        ("with: {depth: 1}", "run: make", "no key `run`"),
        ("secrets: inherit", "timeout-minutes: 5", "no key `timeout-minutes`"),
        ("- run: make", "- name: make", "no `run` or `uses`"),
        ("    runs-on: ubuntu-latest\n    strategy", "    strategy", "no `runs-on`"),
        ("  again:", "  later:", "`again`, which is no job"),
        ("needs: build", "needs: ship", "circle"),
    ],
)
def test_what_github_refuses_is_one_finding(box, old, new, words):
    box.commit({PATH: WORKFLOW})
    box.put(PATH, WORKFLOW.replace(old, new))
    (finding,) = [item for item in box.check()["findings"] if item["oracle"] == "syntax"]
    assert words in finding["message"]


def test_valid_workflows_and_other_files_are_silent(agent):
    assert agent.write(PATH, WORKFLOW).agent == ""
    assert agent.write(".github/workflows/data/matrix.yml", "versions: [1]\n").agent == ""


@pytest.mark.parametrize("text", ["a: 1\n\t\nb: 2\n", "- {a:}\n", "- &a.b 1\n- *a.b\n"])
def test_what_only_yaml_1_2_allows_is_advice_and_hides_no_mistake_below(box, agent, text):
    valid = agent.write("a.yml", text)
    assert not valid.blocked
    assert "Valid YAML 1.2" in valid.agent
    assert agent.write("a.yml", f"{text}---\na: [1\n").blocked


@pytest.mark.parametrize(
    ("text", "basis"),
    [("a: [1\n", "proof"), ("a: 1\na: 2\n", "guess"), ("- " * 300 + "[", "guess")],
    ids=["unclosed", "duplicate", "too deep for the grammar"],
)
def test_an_error_is_proof_only_if_two_parsers_agree(box, text, basis):
    box.put("a.yml", text)
    assert [item["basis"] for item in box.check()["findings"]] == [basis]
