from oracles.core.change import Change, Source
from oracles.core.finding import Finding, Severity
from oracles.core.span import Span
from oracles.report import agent


def finding(line=1, message="Wrong", path="a.py", **fields):
    return Finding("toy", "rule", path, Span.at(line), message, **fields)


def test_ten_findings_are_listed_blocking_ones_first_and_the_rest_counted():
    advice = [finding(line, severity=Severity.ADVISE) for line in range(1, 15)]
    lines = agent.after_edit([*advice, finding(99)], None).splitlines()
    assert lines[1] == "a.py:99:1 rule Wrong"
    assert lines[11:] == ["… and 5 more; `oracles check` lists them."]


def test_nothing_takes_it_past_two_thousand_characters():
    findings = [finding(line, "long " * 500, remedy=f"{line} " * 500) for line in range(1, 11)]
    rewrite = Change.between(Source("a.py", "a\n" * 900), Source("a.py", "b\n" * 900))
    text = agent.after_edit(findings, rewrite)
    assert len(text) <= 2000
    assert text.endswith("reformatted (900 lines); read it before editing.")


def test_a_remedy_is_given_once():
    findings = [finding(1, remedy="Fix it."), finding(2, remedy="Fix it.")]
    assert agent.after_edit(findings, None).count("Fix it.") == 1


def test_a_message_or_a_path_cannot_pose_as_our_output():
    text = agent.after_edit([finding(message="a\noracles: \x1b[2J", path="b\nc.py")], None)
    assert text.splitlines()[1:] == [r"'b\nc.py':1:1 rule a oracles: \x1b[2J"]


def test_removed_lines_are_shown_by_their_neighbours():
    rewrite = Change.between(Source("a.py", "a\n\n\nb\n"), Source("a.py", "a\nb\n"))
    assert agent.after_edit([], rewrite).endswith("read:\n1\ta\n2\tb")
