"""Finds the suppressions and skips in one text, by its syntax."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from oracles.checks.tamper.suppressions import patterns
from oracles.checks.tamper.suppressions.by_language import Language
from oracles.checks.tamper.suppressions.patterns import Form, Skip
from oracles.core.span import LineIndex

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_STRING = r'"(?:[^"\\]|\\.)*+"'
_QUOTED_OR_COMMENT = (
    r"""(?s:\"\"\".*?\"\"\"|'''.*?''')|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*'|(?<!\S)(#.*)"""
)
_CODE = r"[\w@*][\w@/.*-]*(?:::\w+)*"
_VALUE = r"""(?:\s*=|(?<!:):(?!:))\s*["']?(?:false|none|off|0)\b|\([^)]*\)"""
"""What a code is set to, which is no code itself."""
_LONGEST_COMMENT = 4000
_NO_PROSE = (
    r"^#!.*|-\*-.*|\b(?:copyright|spdx-license)\b.*|<explanation>"
    r"|\bpragma:\s*no ?\w+|\b(?:fmt|isort|yapf|ruff|pylint|type|go|coding):\s*\S+"
    r"|\b(?:prettier-ignore|biome-ignore-end|(?:es|ox)lint-enable|(?:istanbul|c8|v8) ignore)\b.*"
    r"|\bshellcheck \w+=.*"
)
"""Headers, placeholders, and directives that silence nothing."""
_DOCUMENTATION = ("///", "//!", "/**")
"""It describes the item below, not what is silenced on it."""

_WORD = r"https?://\S+|#\d+|\b[A-Z]+-\d+\b|\b[^\W\d_]{3,}\b|[\u2e80-\ud7ff]"
"""A link or a ticket will do. In Chinese, Japanese or Korean, a character is taken for a word."""
_FILLER = frozenset(
    {"todo", "fixme", "xxx", "hack", "tbd", "wip", "fix", "later", "now", "temp", "temporary"}
    | {"ignore", "ignored", "skip", "skipped", "skipping", "disable", "disabled", "suppress"}
    | {"silence", "noqa", "lint", "linter", "error", "warning", "test", "reason", "why"}
    | {"explanation", "the", "this", "for", "here", "line", "needed", "because", "none"}
)


@dataclass(frozen=True)
class Mark:
    """One suppression or skip."""

    form: Form
    line: int
    column: int
    spelling: str
    codes: tuple[str, ...]
    reason: str
    stands_alone: bool
    """Nothing comes before it on its line, so it is about the next one."""


_Span = tuple[int, str]
"""Where a piece of the text starts, and the piece."""


def marks(text: str, language: Language) -> list[Mark]:
    root = _parse(text, language.grammar) if language.grammar else None
    comments = _spans(root, language.comment_kinds) if root else _after_hashes(text)
    page = _Page(text, LineIndex(text), {}, {})
    directives = (*language.directives, *patterns.ANYWHERE)
    found = [mark for comment in comments for mark in _in_comment(comment, directives, page)]
    if root and language.attributes:
        attributes = _spans(root, ("attribute_item", "inner_attribute_item"))
        found += [mark for each in attributes for mark in _in_attribute(each, language, page)]
    if root and language.skips:
        found += _skips(root, language, page)
    return [replace(mark, reason=mark.reason or page.reason_near(mark.line)) for mark in found]


@dataclass(frozen=True)
class _Page:
    text: str
    index: LineIndex
    beside: dict[int, str]
    """By line: the words of the comment that starts on it."""
    above: dict[int, str]
    """By line: the words of the comment that ends just above it, on a line of its own."""

    def stands_alone(self, offset: int) -> bool:
        start = self.text.rfind("\n", 0, offset) + 1
        return not self.text[start:offset].strip(" \t{@")

    def mark(self, form: Form, offset: int, spelling: str, codes: str, reason: str) -> Mark:
        named = re.findall(_CODE, re.sub(_VALUE, "", codes))
        line, column = self.index.position(offset)
        spelling = " ".join(spelling.split())
        return Mark(form, line, column, spelling, tuple(named), reason, self.stands_alone(offset))

    def reason_near(self, line: int) -> str:
        return self.beside.get(line) or self.above.get(line, "")


def _parse(text: str, grammar: str) -> SgNode:
    # Only an edit with a candidate pays for this import.
    from ast_grep_py import SgRoot

    # A lone surrogate cannot cross into the parser.
    return SgRoot(text.encode(errors="replace").decode(), grammar).root()


def _spans(root: SgNode, kinds: Sequence[str]) -> list[_Span]:
    nodes = root.find_all(any=[{"kind": kind} for kind in kinds])
    return [(node.range().start.index, node.text().rstrip()) for node in nodes]


def _after_hashes(text: str) -> list[_Span]:
    return [(each.start(), each[1]) for each in re.finditer(_QUOTED_OR_COMMENT, text) if each[1]]


def _in_comment(comment: _Span, directives: Sequence[Form], page: _Page) -> list[Mark]:
    """The directives in a comment. Its other words are noted on `page`, as possible reasons."""
    offset, whole = comment
    text = rest = whole[:_LONGEST_COMMENT]
    matches = [(form, each) for form in directives for each in re.finditer(form.pattern, text)]
    for _, match in matches:
        rest = rest.replace(match[0], " ")

    line = page.index.position(offset)[0]
    page.beside[line] = _reason_within(rest)
    if page.stands_alone(offset):
        # The words after a directive are its own reason. Those above it also serve the next one.
        own = "" if matches else _reason_above(text)
        page.above[line + whole.count("\n") + 1] = page.above.get(line) or own
    return [
        page.mark(form, offset, match[0].lstrip("#/*<!- \n"), _codes(match), "")
        for form, match in matches
    ]


def _codes(match: re.Match[str]) -> str:
    return match.groupdict().get("codes") or ""


def _in_attribute(attribute: _Span, language: Language, page: _Page) -> Iterator[Mark]:
    offset, text = attribute
    code = re.sub(rf"({_STRING})|//.*", lambda match: match[1] or "", text)
    reason = re.search(rf"\b(?:reason|ignore)\s*=\s*r?#*({_STRING})", code)
    line = page.index.position(offset)[0]
    # A comment above a stack of attributes serves them all.
    page.above.setdefault(line + text.count("\n") + 1, page.above.get(line, ""))
    for form in language.attributes:
        if match := re.search(form.pattern, re.sub(_STRING, '""', code), re.DOTALL):
            spelling = re.sub(rf",?\s*(?:\breason\s*)?=\s*{_STRING}\s*,?\s*(?=[)\]]+$)", "", code)
            said = _reason_within(reason[1][1:-1]) if reason else ""
            yield page.mark(form, offset, spelling, _codes(match), said)


def _skips(root: SgNode, language: Language, page: _Page) -> Iterator[Mark]:
    names = "|".join(form.pattern for form in language.skips)
    for node in root.find_all(any=[{"kind": k} for k in language.name_kinds], regex=f"^({names})$"):
        name, parent = node.text(), node.parent()
        form = next(each for each in language.skips if re.fullmatch(each.pattern, name))
        call = parent if parent and _is(parent.field("function"), node) else None
        holders = [parent, call.parent()] if call else [parent]
        if form.within == "call_expression" and not call:
            continue
        if not form.within or any(each and each.kind() == form.within for each in holders):
            reason = _argument(call, form) if call else ""
            yield page.mark(form, node.range().start.index, name, "", reason)


def _is(node: SgNode | None, other: SgNode) -> bool:
    return node is not None and node.range().start.index == other.range().start.index


def _argument(call: SgNode, form: Skip) -> str:
    """The reason that a call gives. One that is worked out at run time is taken on trust."""
    listed = call.field("arguments")
    given = [each for each in listed.named_children() if each.kind() != "comment"] if listed else []
    plain = [each for each in given if each.kind() != "keyword_argument"]
    values = [each.field("value") for each in given if re.match(r"(reason|msg)\s*=", each.text())]
    if form.reason_at is not None:
        values += plain[form.reason_at :][:1]
    for value in filter(None, values):
        kind = value.kind()
        if "string" in kind:
            text = re.sub(r"^\w*[\"'`]+|[\"'`]+$|[\"']\s+\w?[\"']", "", value.text())
            return text if re.search(r"%[sv]|\{\w", text) else _reason_within(text)
        # Outside Python, a later argument that is no string is the test's own function.
        if call.kind() == "call" or form.reason_at == 0:
            return "" if kind in ("none", "true", "false", "nil") else value.text()
    return ""


def _reason_within(text: str) -> str:
    """The reason in a string, or in what is left of a comment without its directives."""
    return _prose(text, fewest=1)


def _reason_above(comment: str) -> str:
    """The reason in a comment on the line above, where a lone word is more likely a heading."""
    return "" if comment.startswith(_DOCUMENTATION) else _prose(comment, fewest=2)


def _prose(text: str, fewest: int) -> str:
    text = re.sub(_NO_PROSE, " ", text, flags=re.IGNORECASE)
    words = [word for word in re.findall(_WORD, text) if word.lower() not in _FILLER]
    if len(words) < fewest and not any(re.search(r"[/\d]", word) for word in words):
        return ""
    bare = re.sub(r"(?<!\S)(?:[#*]+|//+|/\*+|\*/|<!--|-->)(?!\S)", " ", text)
    return " ".join(bare.split()).strip("/*-:;, ")
