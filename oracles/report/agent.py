"""What the agent reads. It pays for each token, so this is short and capped."""

from collections.abc import Sequence

from oracles.core import diff, notebook
from oracles.core.change import Change, Source
from oracles.core.finding import Finding
from oracles.leaks.mask import mask
from oracles.report.lines import finding_line, one_line, plural

MOST_FINDINGS = 10
MOST_CHARACTERS = 2000
_LONGEST_LINE = 400
_CLOSING = 150
"""Room kept for the count of what was left out, and for a word on formatting."""


def denial(findings: Sequence[Finding]) -> str:
    has_secret = any(finding.oracle == "secrets" for finding in findings)
    reason = ", as the text holds a secret" if has_secret else ""
    return _listing(f"oracles: nothing was written{reason}.", findings)


def after_edit(findings: Sequence[Finding], rewrite: Change | None) -> str:
    """Empty when all is well."""
    if not findings and not rewrite:
        return ""
    # Without these words, an agent takes a block for a failed edit and repeats it.
    opening = "oracles: the edit was applied."
    if any(finding.blocks for finding in findings):
        opening += " Fix what it introduced:"
    text = _listing(opening, findings)
    if rewrite and rewrite.before and rewrite.after:
        text += "\n" + _rewritten(rewrite.before, rewrite.after, MOST_CHARACTERS - len(text) - 1)
    return text


def after_command(findings: Sequence[Finding]) -> str:
    if not findings:
        return ""
    wanted = " Fix what it introduced:" if any(finding.blocks for finding in findings) else ""
    return _listing(f"oracles: the command ran, and its edits were applied.{wanted}", findings)


def at_stop(findings: Sequence[Finding]) -> str:
    opening = "oracles: your changes introduced these. Fix them, or say why one should stay:"
    if all(finding.is_question for finding in findings if finding.blocks):
        opening = "oracles: one thing to check before you stop. You will not be asked again:"
    return _listing(opening, findings)


def _listing(opening: str, findings: Sequence[Finding]) -> str:
    text = opening
    remedies = {""}
    shown = 0
    for finding in sorted(findings, key=lambda each: not each.blocks)[:MOST_FINDINGS]:
        entry = f"\n{_clipped(finding_line(finding))}"
        if finding.remedy not in remedies:
            entry += f"\n  {_clipped(one_line(finding.remedy))}"
        if len(text) + len(entry) > MOST_CHARACTERS - _CLOSING:
            break
        text += entry
        remedies.add(finding.remedy)
        shown += 1
    if shown < len(findings):
        text += f"\n… and {len(findings) - shown} more; `oracles check` lists them."
    return text


def _rewritten(written: Source, formatted: Source, room: int) -> str:
    """The lines as they now stand, so that the agent's next edit matches them."""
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
    return (
        f"The file was then reformatted ({plural(len(indexes), 'line')}); read it before editing."
    )


def _clipped(line: str) -> str:
    return line if len(line) <= _LONGEST_LINE else line[: _LONGEST_LINE - 1] + "…"
