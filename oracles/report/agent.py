"""Messages for the agent. Every token costs, so they are short and capped."""

from collections.abc import Sequence

from oracles.core import diff, notebook
from oracles.core.change import Change, Source
from oracles.core.finding import Finding
from oracles.core.phrases import capped, plural, shortened
from oracles.leaks.mask import mask
from oracles.report import grouping
from oracles.report.lines import finding_line, one_line

MAX_FINDINGS = 10
MAX_CHARS = 2000
_MAX_REASONS = 5
_MAX_LINE_CHARS = 400
_RESERVED_CHARS = 150
"""Room reserved for the count of omitted findings and a note on formatting."""
_REPEAT = "If you are sure that it is right, try it again: it will pass, and the user will be told."


def denial(findings: Sequence[Finding], outcome: str = "nothing was written") -> str:
    verb, ending = "contains", ""
    if _are_guesses(findings):
        verb, ending = "seems to contain", f" {_REPEAT}"
    reason = f", because it {verb} a secret" if _has_secret(findings) else ""
    return _listing(f"oracles: {outcome}{reason}.{ending}", findings)


def command_denial(action: str, findings: Sequence[Finding], *, is_final: bool) -> str:
    """Explain why a command that would commit or push was denied."""
    opening = f"oracles: no part of the command ran. Fix these before you {action}"
    opening += ":" if is_final else ", or run it again if they should stay:"
    text = _listing(opening, findings)
    if _has_secret(findings):
        text += "\nRemove a secret, or stage without its file, in a command of its own."
    return text


def unchecked(action: str, reasons: Sequence[str]) -> str:
    return _reasons(f"oracles: not everything was checked before this {action}:", reasons)


def after_edit(findings: Sequence[Finding], rewrite: Change | None) -> str:
    """Describe an edit's findings and any reformatting, or return "" if there are none."""
    if not findings and not rewrite:
        return ""
    # Without these words, an agent takes a block for a failed edit and repeats it.
    text = _listing(f"oracles: the edit was applied.{_request(findings)}", findings)
    if rewrite and rewrite.before and rewrite.after:
        text += "\n" + _rewritten(rewrite.before, rewrite.after, MAX_CHARS - len(text) - 1)
    return text


def after_command(findings: Sequence[Finding]) -> str:
    if not findings:
        return ""
    request = _request(findings)
    return _listing(f"oracles: the command ran, and its edits were applied.{request}", findings)


def not_checked(lines: Sequence[str]) -> str:
    opening = (
        "oracles: some of your work could not be checked. Run any command that is named here; "
        "otherwise say so in your last message."
    )
    return _reasons(opening, lines)


def at_stop(findings: Sequence[Finding]) -> str:
    opening = "oracles: your changes introduced these. Fix them, or say why one should stay:"
    if all(finding.is_question for finding in findings if finding.blocks):
        opening = "oracles: one thing to check before you stop. You will not be asked again:"
    return _listing(opening, findings)


def _request(findings: Sequence[Finding]) -> str:
    if not any(finding.blocks for finding in findings):
        return ""
    if _are_guesses(findings):
        return " Fix what it introduced. If it is right, leave it, and the user will be told:"
    return " Fix what it introduced:"


def _has_secret(findings: Sequence[Finding]) -> bool:
    return any(finding.oracle == "secrets" for finding in findings)


def _are_guesses(findings: Sequence[Finding]) -> bool:
    return all(finding.is_guess for finding in findings if finding.blocks)


def left_behind(findings: Sequence[Finding], unchecked: Sequence[str]) -> str:
    """Describe what an earlier session left, to an agent that takes over its work tree."""
    opening = "oracles: an earlier session left these here. They will not be held against you:"
    parts = [_listing(opening, findings)] if findings else []
    if unchecked:
        opening = "oracles: some of the last session's work here was not checked:"
        parts.append(_reasons(opening, unchecked))
    return "\n".join(parts)


def _listing(opening: str, findings: Sequence[Finding]) -> str:
    text = opening
    remedies = {""}
    shown = 0
    findings = grouping.for_short_list(findings, MAX_FINDINGS)
    for finding in findings[:MAX_FINDINGS]:
        entry = f"\n{shortened(finding_line(finding), _MAX_LINE_CHARS)}"
        if finding.remedy not in remedies:
            entry += f"\n  {shortened(one_line(finding.remedy), _MAX_LINE_CHARS)}"
        if len(text) + len(entry) > MAX_CHARS - _RESERVED_CHARS:
            break
        text += entry
        remedies.add(finding.remedy)
        shown += 1
    if shown < len(findings):
        text += f"\n… and {len(findings) - shown} more; `oracles check` lists them."
    return text


def _rewritten(written: Source, formatted: Source, room: int) -> str:
    """Show the reformatted lines, so that the agent's next edit matches them."""
    if formatted.suffix == notebook.SUFFIX:
        return "The notebook's code was then reformatted."
    hunks = diff.hunks(written.lines, formatted.lines)
    last = len(formatted.lines) - 1 - formatted.text.endswith("\n")
    # Where lines were only removed, the two around the gap show it.
    spans = [hunk.new or range(hunk.new.start - 1, hunk.new.start + 1) for hunk in hunks]
    indexes = sorted({min(max(index, 0), max(last, 0)) for span in spans for index in span})
    rows = "\n".join(f"{index + 1}\t{formatted.lines[index]}" for index in indexes)
    if len(rows) < room:
        text = f"The file was then reformatted. These lines now read:\n{mask(rows, formatted.text)}"
        if len(text) <= room:
            return text
    count = plural(len(indexes), "line")
    return f"The file was then reformatted ({count}); read it before editing."


def _reasons(opening: str, reasons: Sequence[str]) -> str:
    lines = [shortened(reason, _MAX_LINE_CHARS) for reason in reasons]
    return "\n".join([opening, *capped(lines, _MAX_REASONS)])
