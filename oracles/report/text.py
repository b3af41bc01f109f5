"""A verdict for a person at a terminal."""

from oracles.core.finding import Status, Verdict
from oracles.report.lines import counted, finding_line, plain, troubles


def render(verdict: Verdict) -> str:
    lines = []
    for finding in verdict.findings:
        lines.append(finding_line(finding))
        if finding.remedy:
            lines.append(f"  {plain(finding.remedy)}")
    return "\n".join([*lines, *troubles(verdict.outcomes).values(), _summary(verdict)])


def _summary(verdict: Verdict) -> str:
    if not verdict.outcomes:
        return "Nothing to check."
    blocking = sum(finding.blocks for finding in verdict.findings)
    summary = counted(blocking, "blocking finding") if blocking else "No blocking findings"
    if advice := len(verdict.findings) - blocking:
        summary += f", {advice} as advice"
    if any(outcome.status is not Status.RAN for outcome in verdict.outcomes):
        summary += ", but not everything was checked"
    return f"{summary}."
