"""Evaluates the plain part of GitHub's `${{ … }}` expressions, as for an ordinary change."""

import re
from collections.abc import Mapping

from oracles.adopt import steps

_EXPRESSION = re.compile(r"\$\{\{(.*?)\}\}", re.DOTALL)
_ORDINARY = {"github.workspace": "$GITHUB_WORKSPACE", "true": "true", "false": "false"}
_NEVER = re.compile(
    r"(failure|cancelled)\(\)|startsWith\(github\.(event\.)?ref, *'refs/tags[^']*'\)"
    r"|github\.event_name *== *'(?!push|pull_request|merge_group)\w+'|github\.ref_type *== *'tag'"
)
_FALSE = ("", "false", "0")


def fill(text: object, values: Mapping[str, str]) -> str:
    """Replace each expression with its value, or with a placeholder if only CI knows that."""

    def value(match: re.Match[str]) -> str:
        result = _evaluate(match[1], values)
        return steps.unknown(match[1]) if result is None else result

    return _EXPRESSION.sub(value, str(text))


def is_false(condition: str, values: Mapping[str, str]) -> bool:
    """Return whether an `if` is certain not to hold."""
    return bool(condition) and _evaluate(_EXPRESSION.sub(r"\1", condition), values) in _FALSE


def _evaluate(text: str, values: Mapping[str, str]) -> str | None:
    text = text.strip()
    if len(parts := _split(text, "||")) > 1:
        results = [_evaluate(part, values) for part in parts]
        fallback = None if None in results else results[-1]
        return next((result for result in results if result and result not in _FALSE), fallback)
    if len(parts := _split(text, "&&")) > 1:
        results = [_evaluate(part, values) for part in parts]
        fallback = None if None in results else results[-1]
        return next((result for result in results if result in _FALSE), fallback)
    if _NEVER.fullmatch(text):
        return "false"
    for operator in ("==", "!="):
        if len(parts := _split(text, operator)) == 2:
            left, right = (_evaluate(part, values) for part in parts)
            if left is None or right is None:
                return None
            return str((left.lower() == right.lower()) == (operator == "==")).lower()
    return _operand(text, values)


def _operand(text: str, values: Mapping[str, str]) -> str | None:
    if text.startswith("!"):
        inner = _evaluate(text[1:], values)
        return None if inner is None else str(inner in _FALSE).lower()
    if text.startswith("(") and text.endswith(")"):
        return _evaluate(text[1:-1], values)
    if literal := re.fullmatch(r"'([^']*)'|([\d.]+)", text):
        return literal[1] or literal[2] or ""
    # A key that this combination of the matrix lacks is empty.
    is_empty = "matrix" in values and re.fullmatch(r"matrix\.[\w.-]+", text)
    value = {**_ORDINARY, **values}.get(text, "" if is_empty else None)
    return None if value and steps.unknowns(value) else value


def _split(text: str, operator: str) -> list[str]:
    """Split at an operator, except inside brackets and strings."""
    parts, start, depth = [], 0, 0
    for token in re.finditer(rf"'[^']*'|[()]|{re.escape(operator)}", text):
        depth += {"(": 1, ")": -1}.get(token[0], 0)
        if token[0] == operator and not depth:
            parts.append(text[start : token.start()])
            start = token.end()
    return [*parts, text[start:]]
