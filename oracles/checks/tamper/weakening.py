"""Builds the finding for a check that got weaker in a way that only a whole turn can show."""

from oracles.core.finding import Finding, Severity, Tempo
from oracles.core.span import Span

REMEDY = "Unless the user asked for this, undo it and fix the code. It will be reported to them."


def at_stop(rule: str, path: str, span: Span, message: str, identity: str = "") -> Finding:
    """Wait for the end of the turn, since what one edit removes the next may put elsewhere."""
    return Finding(
        "tamper",
        rule,
        path,
        span,
        message,
        REMEDY,
        Severity.ADVISE,
        Tempo.STOP,
        identity=identity or message,
        notify_user=True,
    )
