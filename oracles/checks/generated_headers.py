"""Reads in a file's opening comments whether a generator wrote it."""

import re

from oracles.core.change import Source

_HEADER_LENGTH = 400
_HEADER_LINES = 5
_START = r"(^\W*|[.!:;,-]\s+)"
_LINE_START = r"^\W*((note|warning|important|caution)\W+)?"
_THIS_FILE = r"this (\w+ )?(file|code|module|class|header) (is|was|has been) "
_AUTO = r"(auto[- ]?|automatically |machine[- ])"
_END = r"(\s*$|\s*[^\w\s-]|\s+-)"
_DECLARATION = re.compile(
    rf"^\W*@generated\b|{_START}{_THIS_FILE}{_AUTO}?@?generated\b"
    rf"|{_LINE_START}(this is an? |code |file )?{_AUTO}generated( file| code)?"
    rf"({_END}| (by|from|with|using|via|on|at|do not)\b)",
    re.IGNORECASE | re.MULTILINE,
)
"""It says that the file itself is generated, as "Auto-generated slugs are unique" does not."""
_CLAIM = re.compile(
    rf"({_START}|\b(edit|modify) )(this (is an? )?|it (is|was) |code |file )?{_AUTO}?generated\b",
    re.IGNORECASE | re.MULTILINE,
)
_WARNING = re.compile(
    rf"\b(do not|don't) (manually )?(edit|modify)( or \w+)?( it)?"
    rf"({_END}| (this (generated )?(file|code)|by hand|manually|directly)\b)",
    re.IGNORECASE | re.MULTILINE,
)
_OPENING_LENGTH = 4000
_OPENING_COMMENTS = re.compile(
    r"""(?:\s*+(?:/\*.*?\*/|<!--.*?-->|\"{3}.*?\"{3}|(?:#|//|--|;|<\?)[^\n]*+))*+""", re.DOTALL
)
_COMMENT_MARKS = re.compile(
    r"""^[ \t]*(<!--|<\?.*|[#/*;"]+|--)|(\*/|-->|\"{3})[ \t]*$""", re.MULTILINE
)
_WILL_BE_LOST = re.compile(rf"@generated|{_AUTO}generated|\b(overwritten|be lost)\b", re.IGNORECASE)
_INVITATION = re.compile(
    r"\b(feel free|(can|may|please|safe to) (safely )?(edit|modify))\b", re.IGNORECASE
)


def has_generated_header(source: Source | None) -> bool:
    header = source.text[:_HEADER_LENGTH] if source else ""
    if "generated" not in header.lower():
        return False
    lines = (line.lstrip() for line in header.split("\n")[:_HEADER_LINES])
    comments = "\n".join(line for line in lines if line.startswith(("#", "/", "*", "<!", "--")))
    if _DECLARATION.search(comments):
        return True
    return bool(_CLAIM.search(comments) and _WARNING.search(comments))


def warning_against_edits(source: Source) -> str:
    """Return the part of a file's opening comments that says that a generator maintains it.

    A scaffold is generated once and then edited, so the word alone is not enough.
    """
    opening = source.text[:_OPENING_LENGTH]
    match = _OPENING_COMMENTS.match(opening) if "generated" in opening.lower() else None
    text = _COMMENT_MARKS.sub("", match[0]) if match else ""
    claim = _DECLARATION.search(text) or (_WARNING.search(text) and _CLAIM.search(text))
    if not claim:
        return ""
    if not _WARNING.search(text) and (_INVITATION.search(text) or not _WILL_BE_LOST.search(text)):
        return ""
    # Leave out a licence above it.
    above = re.split(r"\n[ \t]*\n", text[: claim.end()])[-1]
    return above + text[claim.end() :]
