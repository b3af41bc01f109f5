"""The library gives the findings that the program gives."""

import pytest

from oracles.system import process
from tests.sandbox import GUARD_RULE, rule

CODE = """\
from app import guard, send


def job(é):
    send("é", send(é))
    guard()


def other():
    send(
        2,
    )
"""
SEND = rule("no-send", "send($$$)")
UNGUARDED = GUARD_RULE.replace('files: ["jobs/**"]\n', "")
CONSTRAINED = rule("no-send", "send($A)", extra="constraints:\n  A: {kind: identifier}\n")
SECOND = SEND.replace("rule:\n", "rule:\n  nthChild: {position: 1, reverse: true}\n")


@pytest.mark.parametrize(
    ("text", "code", "needs_program"),
    [
        (SEND, CODE, False),
        (UNGUARDED, CODE, False),
        (CONSTRAINED, CODE, False),
        (rule("no-send", "send($$$)", "warning"), CODE, False),
        (SEND, CODE.replace("    send(\n", "    # ast-grep-ignore: no-send\n    send(\n"), True),
        (CONSTRAINED.replace("no-send matched", "$A is sent"), CODE, True),
        (SEND + 'files: ["a*.py"]\n', CODE, True),
        (SECOND, CODE, True),
    ],
)
def test_a_rule_says_the_same_once_it_runs_in_process(box, monkeypatch, text, code, needs_program):
    # With a text of its own, the rule is new to this process.
    box.commit({".oracles/rules/rule.yml": f"{text}url: {box.folder}\n"})
    started, start = [], process.start
    monkeypatch.setattr(process, "start", lambda *args: started.append(args[0][0]) or start(*args))

    def write(path):
        started.clear()
        heard = box.agent().write(path, code)
        (box.root / path).unlink()
        return heard.agent.replace(path, ""), any("ast-grep" in name for name in started)

    by_program, was_started = write("a1.py")
    assert was_started
    assert text.split()[1] in by_program
    assert write("a2.py") == (by_program, needs_program)


def test_a_rule_that_is_off_stays_off(box):
    box.commit({".oracles/rules/rule.yml": rule("no-print", "print($$$)", "off")})
    assert [box.agent().write(path, "print(1)\n").agent for path in ("a.py", "b.py")] == ["", ""]
