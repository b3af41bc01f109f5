"""Builds the finding for a check or a test that got weaker."""

from dataclasses import replace

from oracles.core.finding import Finding, Severity, Tempo
from oracles.core.span import Span

_REMEDY = "Unless the user asked for this, undo it and fix the code. It will be reported to them."


def at_stop(rule: str, path: str, span: Span, message: str, identity: str = "") -> Finding:
    """Wait for the end of the turn, since what one edit removes the next may put elsewhere."""
    return Finding(
        "tamper",
        rule,
        path,
        span,
        message,
        _REMEDY,
        Severity.ADVISE,
        Tempo.STOP,
        identity=identity or message,
        notify_user=True,
    )


def at_edit(rule: str, path: str, span: Span, message: str, identity: str = "") -> Finding:
    return replace(at_stop(rule, path, span, message, identity), min_tempo=Tempo.EDIT)
