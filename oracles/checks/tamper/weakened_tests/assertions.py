"""Finds the assertions in a test, and rates how much each can catch."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from itertools import takewhile
from typing import TYPE_CHECKING

from oracles.checks.tamper.weakened_tests.frameworks import Framework

if TYPE_CHECKING:
    from ast_grep_py import SgNode


class Strength(IntEnum):
    NONE = 0
    """It cannot fail."""
    LOOSE = 1
    """It only asks whether there is a value."""
    EXACT = 2


@dataclass(frozen=True)
class Assertion:
    text: str
    """Without white space, trailing commas or a choice of quotes, which a formatter may change."""
    words: frozenset[str]
    strength: Strength

    @property
    def is_boolean(self) -> bool:
        """Whether it compares with true or false, which a bare truth test does as well."""
        return _BOOLEAN.search(self.text) is not None


# These patterns read `Assertion.text`.
_CONSTANT = r"""(?:!|not)?(?:[Tt]rue|[Ff]alse|None|nil|null|undefined|[\d.]+|"[^"]*")"""
_ONLY_CONSTANTS = re.compile(
    rf"assert \(?(?!False|0){_CONSTANT}(?:(?:[=!<>]=?|is){_CONSTANT})?\)?(?:,.*)?"
    rf"|(?!.*(?:[Ff]ail|\(false[,)]|ssertions\())[\w.:!]+\((?:t,)?{_CONSTANT}(?:(?:,|[=!]=+){_CONSTANT})*\)"
    rf"(?:[\w.]+\((?:{_CONSTANT})?\))?"
)
_BUILT_IN = re.compile(
    r"(?:self\.|assert\.|require\.)?(?:assert(?:_eq|_ne|Equal|True|False|Is|IsNone)?|expect)\b"
)
_SAME_ON_BOTH_SIDES = re.compile(
    r"assert ([\w.]+)==\1|[\w.!]+\((?:t,)?([\w.]+)(?:,|==+|\)\.to(?:Be|\w*Equal)\()\2\)"
)
_ALWAYS_TRUE = re.compile(r"(?:orTrue|\|\|true)\)?(?:,.*)?$|^assert Trueor|^if(?:false|.*&&false$)")
_LOOSE = re.compile(
    r"isnotNone(?:,.*)?$|^assert isinstance\(|^assert len\(.*\)>=?0$|[!=]=nil$"
    r"|\.(?:assertIsNotNone|assertIsInstance|NotNil|NotEmpty|toBeDefined|toBeTruthy)\("
    r"|\.not\.toBe(?:Null|Undefined)\(|\.is_(?:ok|some)\(\)\)$|^assert(?:\.ok)?\([\w.]+\)$"
    r"|\.assertTrue\([\w.]+\)$"
)
_BOOLEAN = re.compile(r"(?:==|is)(?:True|False)$|[(,](?:[Tt]rue|[Ff]alse)\)$")
_NEVER = re.compile(r"\(?(?:False|false|0)\)?")
_CATCHES_FAILURES = re.compile(r"(?:catch|except)\b(?:\s*[:({]|.*\b(?:Base)?(?:Exception|Asse))")
_PASSES_IT_ON = re.compile(r"\b(?:raise|throw|assert\w*|expect|fail|done|reject)\b")
_RETURN = re.compile(r"return(?: None)?;?")


def within(function: SgNode, framework: Framework) -> Iterator[Assertion]:
    end = 0
    for node in function.find_all(any=[{"kind": kind} for kind in framework.calls]):
        if node.range().start.index < end or not framework.assertion.match(node.text()):
            continue
        end = node.range().end.index
        enclosing = list(takewhile(lambda parent: parent != function, node.ancestors()))
        code = _condition(node, enclosing) or node.text()
        text = re.sub(r",(?=[)\]}])", "", re.sub(r"\s+", "", code)).replace("'", '"')
        if node.kind() == "assert_statement":
            # The space keeps `assert f(1)` apart from a call such as `assertTrue(1)`.
            text = f"assert {text.removeprefix('assert')}"
        strength = Strength.NONE if _is_disarmed(node, enclosing) else _strength(code, text)
        yield Assertion(text, frozenset(re.findall(r"\w+", code)), strength)


def _condition(node: SgNode, enclosing: list[SgNode]) -> str:
    """Return the `if` that guards a Go test's `t.Error`, since that is what it asserts."""
    if not re.match(r"\w+\.(?:Error|Fatal|Fail)", node.text()):
        return ""
    guard = next((parent for parent in enclosing if parent.kind() == "if_statement"), None)
    condition = guard.field("condition") if guard else None
    return f"if {condition.text()}" if condition else ""


def _strength(code: str, text: str) -> Strength:
    is_built_in = _BUILT_IN.match(code) or code.startswith(("assert.", "require."))
    if is_built_in and (_ONLY_CONSTANTS.fullmatch(text) or _SAME_ON_BOTH_SIDES.fullmatch(text)):
        return Strength.NONE
    if _ALWAYS_TRUE.search(text):
        return Strength.NONE
    is_bare = re.fullmatch(r"assert [\w.]+", code)
    return Strength.LOOSE if is_bare or _LOOSE.search(text) else Strength.EXACT


def _is_disarmed(node: SgNode, enclosing: list[SgNode]) -> bool:
    """Return whether an assertion is never reached, or its failure is swallowed."""
    for child, parent in zip([node, *enclosing], enclosing, strict=False):
        earlier = (sibling.text() for sibling in child.prev_all() if sibling.is_named())
        if any(map(_RETURN.fullmatch, earlier)):
            return True
        condition = parent.field("condition")
        if (
            condition
            and child == parent.field("consequence")
            and _NEVER.fullmatch(condition.text())
        ):
            return True
        if parent.kind() == "try_statement" and child == parent.field("body"):
            for handler in (sibling.text() for sibling in child.next_all()):
                if _CATCHES_FAILURES.match(handler) and not _PASSES_IT_ON.search(handler):
                    return True
    return False
