import json

from oracles.core.finding import Finding, Severity
from oracles.core.span import Span
from oracles.report import agent, grouping, user

NAME = Span(2, 12, 2, 16)


def finding(oracle, message, span=NAME, rule="rule", **fields):
    return Finding(oracle, rule, "a.py", span, message, **fields)


def messages(*findings):
    return [item.message for item in grouping.condensed(findings)]


def test_tools_that_quote_one_name_on_one_line_are_merged_whatever_their_columns():
    found = [finding("a", "No `x`"), finding("b", 'Name "x" is unknown', Span.at(2), "name")]
    assert messages(*found) == ["No `x` (also b name)"]
    assert user.unresolved(found).startswith("the agent stopped with 1 finding left")


def test_another_complaint_about_the_same_place_keeps_its_words_and_its_remedy():
    advice = finding("a", "Too vague", severity=Severity.ADVISE, remedy="Rename it.")
    (merged,) = grouping.condensed([advice, finding("b", "Wrong type")])
    assert merged.blocks
    assert (merged.message, merged.remedy) == ("Wrong type (also a rule: Too vague)", "Rename it.")


def test_two_mistakes_on_one_line_stay_apart_and_each_gets_its_own_echo():
    other = Span(2, 20, 2, 21)
    found = [finding("a", "No `x`"), finding("a", "No `y`", other)]
    found += [finding("b", "Bad 'y'", other, "why"), finding("b", "Bad 'x'", rule="ex")]
    assert messages(*found) == ["No `x` (also b ex)", "No `y` (also b why)"]
    assert len(messages(finding("a", "One", Span.at(2)), finding("b", "Two", Span.at(2)))) == 2


def test_neither_repeats_nor_one_rule_crowd_out_another_mistake():
    repeats = [finding("a", "No `x`", Span.at(line)) for line in range(1, 30)]
    names = [finding("a", f"No `n{line}`", Span.at(line)) for line in range(30, 60)]
    text = agent.at_stop([*repeats, *names, finding("a", "Unsafe", Span.at(99), "other")])
    assert "Unsafe" in text
    assert text.count("`x`") == 1


def test_check_prints_one_line_for_real_tools_and_keeps_each_finding_in_json(box):
    box.commit({"pyproject.toml": "[tool.ruff]\n[tool.mypy]\n", "a.py": "size = 1\n"})
    box.put("a.py", "size = 1\nprint(sise)\n")
    assert {item["oracle"] for item in box.check()["findings"]} >= {"ruff", "mypy"}
    text = box.oracles("check").stdout
    assert text.count("a.py:2") == 1
    assert "1 blocking finding." in text


def test_a_failure_without_a_file_goes_under_its_oracles_name_in_every_format(box):
    box.personal('[oracle.api]\ncommand = ["test", "!", "-e", "z.txt"]\n')
    box.commit()
    agent = box.agent()
    agent.write("bystander.txt", "a\n")
    agent.write("z.txt", "z\n")
    assert "\napi: `test '!' -e z.txt` fails" in agent.end_turn().agent
    shown = {
        name: box.oracles("check", f"--format={name}").stdout
        for name in ("text", "json", "github", "gitlab", "sarif")
    }
    assert not any("bystander" in text for text in shown.values())
    assert shown["github"].startswith("::error title=api/api::")
    assert json.loads(shown["gitlab"])[0]["location"]["path"] == "."
