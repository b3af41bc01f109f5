"""Parses a text to find its suppressions and skips."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from oracles.checks.syntax_tree import syntax_tree
from oracles.checks.tamper.suppressions.by_language import ANYWHERE, Form, Language, Skip
from oracles.core.span import LineIndex

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_STRING = r'"(?:[^"\\]|\\.)*+"'
_STRING_OR_HASH = r"""(?s:\"\"\".*?\"\"\"|'''.*?''')|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*'|(?<!\S)(#.*)"""
_CODE = r"[\w@*][\w@/.*-]*(?:::\w+)*"
_VALUE = r"""(?:\s*=|(?<!:):(?!:))\s*["']?(?:false|none|off|0)\b|\([^)]*\)"""
"""The value that a code is set to, which is not itself a code."""
_MAX_COMMENT = 4000
_NO_PROSE = (
    r"^#!.*|-\*-.*|\b(?:copyright|spdx-license)\b.*|<explanation>"
    r"|\bpragma:\s*no ?\w+|\b(?:fmt|isort|yapf|ruff|pylint|type|go|coding):\s*\S+"
    r"|\b(?:prettier-ignore|biome-ignore-end|(?:es|ox)lint-enable|(?:istanbul|c8|v8) ignore)\b.*"
    r"|\bshellcheck \w+=.*"
)
"""Headers, placeholders, and directives that silence nothing."""
_DOCUMENTATION = ("///", "//!", "/**")
"""A doc comment describes the item below it, so it is not a reason."""

_WORD = r"https?://\S+|#\d+|\b[A-Z]+-\d+\b|\b[^\W\d_]{3,}\b|[\u2e80-\ud7ff]"
"""A link or a ticket counts as a word, and so does one Chinese, Japanese or Korean character."""
_FILLER = frozenset(
    {"todo", "fixme", "xxx", "hack", "tbd", "wip", "fix", "later", "now", "temp", "temporary"}
    | {"ignore", "ignored", "skip", "skipped", "skipping", "disable", "disabled", "suppress"}
    | {"silence", "noqa", "lint", "linter", "error", "warning", "test", "reason", "why"}
    | {"explanation", "the", "this", "for", "here", "line", "needed", "because", "none"}
)


@dataclass(frozen=True)
class Suppression:
    form: Form
    line: int
    column: int
    spelling: str
    codes: tuple[str, ...]
    reason: str
    stands_alone: bool
    """Nothing precedes it on its line, so it applies to the next line."""


_Snippet = tuple[int, str]
"""An offset into the text, and the text that starts there."""


def find_all(text: str, language: Language) -> list[Suppression]:
    root = syntax_tree(text, language.grammar) if language.grammar else None
    if root:
        comments = _snippets(root, language.comment_kinds)
    else:
        comments = [(hit.start(), hit[1]) for hit in re.finditer(_STRING_OR_HASH, text) if hit[1]]
    file = _File(text, LineIndex(text), {}, {})
    directives = (*language.directives, *ANYWHERE)
    found: list[Suppression] = []
    for comment in comments:
        found += _in_comment(comment, directives, file)
    if root and language.attributes:
        for attribute in _snippets(root, ("attribute_item", "inner_attribute_item")):
            found += _in_attribute(attribute, language, file)
    if root and language.skips:
        found += _skips(root, language, file)
    return [replace(item, reason=item.reason or file.reason_near(item.line)) for item in found]


@dataclass(frozen=True)
class _File:
    text: str
    index: LineIndex
    beside: dict[int, str]
    """For each line, the reason in the comment that starts on it."""
    above: dict[int, str]
    """For each line, the reason in a stand-alone comment that ends just above it."""

    def stands_alone(self, offset: int) -> bool:
        start = self.text.rfind("\n", 0, offset) + 1
        return not self.text[start:offset].strip(" \t{@")

    def build(self, form: Form, offset: int, spelling: str, codes: str, reason: str) -> Suppression:
        named = re.findall(_CODE, re.sub(_VALUE, "", codes))
        line, column = self.index.position(offset)
        spelling = " ".join(spelling.split())
        alone = self.stands_alone(offset)
        return Suppression(form, line, column, spelling, tuple(named), reason, alone)

    def reason_near(self, line: int) -> str:
        return self.beside.get(line) or self.above.get(line, "")


def _snippets(root: SgNode, kinds: Sequence[str]) -> list[_Snippet]:
    nodes = root.find_all(any=[{"kind": kind} for kind in kinds])
    return [(node.range().start.index, node.text().rstrip()) for node in nodes]


def _in_comment(
    comment: _Snippet, directives: Sequence[Form], file: _File
) -> Iterator[Suppression]:
    """Yield the directives in a comment, and record its other words as possible reasons."""
    offset, full_text = comment
    text = rest = full_text[:_MAX_COMMENT]
    matches = [(form, hit) for form in directives for hit in re.finditer(form.pattern, text)]
    for _, match in matches:
        rest = rest.replace(match[0], " ")

    line = file.index.position(offset)[0]
    file.beside[line] = _reason(rest)
    if file.stands_alone(offset):
        # The words after a directive are its own reason. Those above it also serve the next one.
        # A lone word above a line is more likely a heading than a reason.
        reason = "" if matches or text.startswith(_DOCUMENTATION) else _reason(text, min_words=2)
        file.above[line + full_text.count("\n") + 1] = file.above.get(line) or reason
    for form, match in matches:
        codes = match.groupdict("").get("codes", "")
        yield file.build(form, offset, match[0].lstrip("#/*<!- \n"), codes, "")


def _in_attribute(attribute: _Snippet, language: Language, file: _File) -> Iterator[Suppression]:
    offset, text = attribute
    code = re.sub(rf"({_STRING})|//.*", lambda match: match[1] or "", text)
    reason = re.search(rf"\b(?:reason|ignore)\s*=\s*r?#*({_STRING})", code)
    line = file.index.position(offset)[0]
    # A comment above a stack of attributes serves them all.
    file.above.setdefault(line + text.count("\n") + 1, file.above.get(line, ""))
    for form in language.attributes:
        if match := re.search(form.pattern, re.sub(_STRING, '""', code), re.DOTALL):
            spelling = re.sub(rf",?\s*(?:\breason\s*)?=\s*{_STRING}\s*,?\s*(?=[)\]]+$)", "", code)
            why = _reason(reason[1][1:-1]) if reason else ""
            yield file.build(form, offset, spelling, match.groupdict("").get("codes", ""), why)


def _skips(root: SgNode, language: Language, file: _File) -> Iterator[Suppression]:
    names = "|".join(form.pattern for form in language.skips)
    for node in root.find_all(any=[{"kind": k} for k in language.name_kinds], regex=f"^({names})$"):
        name, parent = node.text(), node.parent()
        form = next(skip for skip in language.skips if re.fullmatch(skip.pattern, name))
        offset, callee = node.range().start.index, parent.field("function") if parent else None
        call = parent if callee and callee.range().start.index == offset else None
        parents = [parent, call.parent()] if call else [parent]
        if form.within == "call_expression" and not call:
            continue
        if not form.within or any(outer and outer.kind() == form.within for outer in parents):
            reason = _reason_argument(call, form) if call else ""
            yield file.build(form, offset, name, "", reason)


def _reason_argument(call: SgNode, form: Skip) -> str:
    """Return the reason passed to a call. One computed at run time is accepted as it is."""
    listed = call.field("arguments")
    given = [arg for arg in listed.named_children() if arg.kind() != "comment"] if listed else []
    plain = [arg for arg in given if arg.kind() != "keyword_argument"]
    values = [arg.field("value") for arg in given if re.match(r"(reason|msg)\s*=", arg.text())]
    if form.reason_at is not None:
        values += plain[form.reason_at :][:1]
    for value in filter(None, values):
        kind = value.kind()
        if "string" in kind:
            text = re.sub(r"^\w*[\"'`]+|[\"'`]+$|[\"']\s+\w?[\"']", "", value.text())
            return text if re.search(r"%[sv]|\{\w", text) else _reason(text)
        # Outside Python, a later argument that is no string is the test's own function.
        if call.kind() == "call" or form.reason_at == 0:
            return "" if kind in ("none", "true", "false", "nil") else value.text()
    return ""


def _reason(text: str, min_words: int = 1) -> str:
    """Extract the reason from a string, or from a comment with its directives removed."""
    text = re.sub(_NO_PROSE, " ", text, flags=re.IGNORECASE)
    words = [word for word in re.findall(_WORD, text) if word.lower() not in _FILLER]
    if len(words) < min_words and not any(re.search(r"[/\d]", word) for word in words):
        return ""
    bare = re.sub(r"(?<!\S)(?:[#*]+|//+|/\*+|\*/|<!--|-->)(?!\S)", " ", text)
    return " ".join(bare.split()).strip("/*-:;, ")
