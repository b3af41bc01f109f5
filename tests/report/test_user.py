from oracles.core.finding import Finding, Severity
from oracles.core.span import Span
from oracles.report import user


def test_tampering_is_shown_in_full_and_never_marked_as_advice():
    findings = [
        Finding("tamper", "suppression", "a.py", Span.at(1), "noqa: see the (advice)"),
        Finding("tamper", "suppression", "b.py", Span.at(1), "noqa", severity=Severity.ADVISE),
    ]
    assert sorted(user.tampering(findings).split("\n  ")[1:]) == [
        "a.py:1:1 suppression noqa: see the (advice)",
        "b.py:1:1 suppression noqa",
    ]
