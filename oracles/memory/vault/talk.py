"""Recognise decisions in what is said, for an agent session that changes no file."""

import re

_DISCUSSED = re.compile(
    r"\b(?:d[eé]ci[ds]|choos|chose|choice|agree|settl|rul(?:ed?|ing) out|opt(?:ed|ing)? for"
    r"|go(?:ing)? with|should we|choisi|choix|tranch|reten[ou]|convenu|écart[eé]|part(?:ons)? sur)",
    re.IGNORECASE,
)
_STATED = re.compile(
    r"\bwe(?: have|['\u2019]ve)? (?:decided|agreed|chose|chosen|settled on|opted)\b"
    r"|\bwe(?: will| are|['\u2019](?:ll|re))? go(?:ing)? with\b"
    r"|^\W*(?:final )?(?:d[eé]cision|decided|agreed|décidé)[\s*_]*:"
    r"|\b(?:on a|nous avons) (?:décidé|choisi|retenu|convenu|tranché)"
    r"|\b(?:on part sur|on retient|nous partons sur|nous retenons)\b",
    re.IGNORECASE,
)
_UNSURE = re.compile(r"\?|\b(?:if|once|unless|until|whether|si)\b", re.IGNORECASE)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")
_MAX_SENTENCES = 3


def is_about_a_decision(text: str) -> bool:
    return bool(_DISCUSSED.search(text))


def decision_in(message: str) -> str:
    """Return the sentences that state a decision outright, as in "We decided on Beta"."""
    sentences = _SENTENCE_END.split(message)
    stated = [text for text in sentences if _STATED.search(text) and not _UNSURE.search(text)]
    # One that ends in a colon says nothing without the list that follows.
    whole = [text.strip(" -") for text in stated if not text.rstrip("*_ ").endswith(":")]
    return " ".join(whole[:_MAX_SENTENCES])
