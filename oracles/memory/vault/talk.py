"""Recognise decisions in what is said, for an agent session that changes no file."""

import re

_DISCUSSED = re.compile(
    r"\b(?:d[eé]ci[ds]|choos|chose|choice|agree|settl|rul(?:ed?|ing) out|opt(?:ed|ing)? for"
    r"|go(?:ing)? with|should we|shall we|pick(?:ed)?\b(?! up)|stick(?:ing)? with"
    r"|choisi|choix|tranch|reten[ou]|convenu|écart[eé]|part(?:ons)? sur|opt(?:é|er|ons) pour)",
    re.IGNORECASE,
)
_CHOICE = re.compile(r" (?:or|ou) [^.?\n]{1,80}\?")
_STATED = re.compile(
    r"\b(?:we|it was)(?: have|['\u2019]ve)? (?:decided|agreed|chose|chosen|settled on|opted)\b"
    r"|\bwe(?: have|['\u2019]ve)? picked\b(?! up)"
    r"|\b(?:we(?: will| are|['\u2019](?:ll|re))?|let['\u2019]s) (?:go|stick)(?:ing)? with\b"
    r"|\bwe(?: will|['\u2019]ll) (?:use|keep|drop|adopt)\b|\b(?:the|our) decision is\b"
    r"|^\W*(?:final |c['\u2019]est )?(?:d[eé]cisions?|decided|agreed|décidé)[\s*_]*:"
    r"|\b(?:on a|nous avons) (?:décidé|choisi|retenu|convenu|tranché|opté)"
    r"|\b(?:on (?:part sur|retient|garde)|nous (?:partons sur|retenons|gardons))\b",
    re.IGNORECASE,
)
_UNSURE = re.compile(r"\?|\b(?:if|once|unless|until|whether|yet|yours|si)\b", re.IGNORECASE)
_DECISION_HEADING = re.compile(r"^#+ (d[eé]cisions?)[ \t]*$", re.IGNORECASE | re.MULTILINE)
_LEAD_IN = re.compile(r":[*_]*+[ \t]*+\n\s*+((?:[-*] .*\n?)++|.*)")
"""A colon at the end of a line, and the list or the line that it introduces."""
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")
_MAX_SENTENCES = 3


def asks_for_a_decision(prompt: str) -> bool:
    return is_about_a_decision(prompt) or bool(_CHOICE.search(prompt))


def is_about_a_decision(text: str) -> bool:
    return bool(_DISCUSSED.search(text) or _STATED.search(text))


def decision_in(message: str) -> str:
    """Return the sentences that state a decision outright, as in "We decided on Beta"."""
    message = _LEAD_IN.sub(_in_one_line, _DECISION_HEADING.sub(r"\1:", message))
    sentences = _SENTENCE_END.split(message)
    stated = [text for text in sentences if _STATED.search(text) and not _UNSURE.search(text)]
    whole = [text.strip(" -") for text in stated if not text.rstrip("*_ ").endswith(":")]
    return " ".join(whole[:_MAX_SENTENCES])


def _in_one_line(lead_in: re.Match[str]) -> str:
    items = (line.strip("-* .") for line in lead_in[1].splitlines())
    return f": {'; '.join(items)}\n"
