"""Evaluates the expressions of a justfile, as they would come out on Linux."""

import re
import shlex
from collections import deque
from collections.abc import Callable, Mapping

from oracles.adopt import steps

_TOKEN = re.compile(r"""'[^']*'|"(?:[^"\\]|\\.)*"|`[^`]*`|#.*|[\w-]+|[=!:]=|=~|\S""")
_CONSTANT_FUNCTIONS = {
    **dict.fromkeys(("justfile_directory", "justfile_dir", "invocation_directory"), "."),
    "just_executable": "just",
    "os": "linux",
    "os_family": "unix",
}

Tokens = deque[str]


def tokens(text: str) -> Tokens:
    return deque(token for token in _TOKEN.findall(text) if not token.startswith("#"))


def take(rest: Tokens, *wanted: str) -> str:
    """Remove and return the next token if it is one of `wanted`."""
    return rest.popleft() if rest and rest[0] in wanted else ""


class Evaluator:
    """Each method removes what it has evaluated from the start of `rest`."""

    def __init__(self, value_of: Callable[[str], str], env: Mapping[str, str]) -> None:
        self._value_of, self._env = value_of, env

    def expression(self, rest: Tokens) -> str:
        if take(rest, "if"):
            left, operator, right = self.expression(rest), rest.popleft(), self.expression(rest)
            then = self.term(rest)
            take(rest, "else")
            otherwise = self.expression(rest)
            return then if (left == right) != (operator == "!=") else otherwise
        value = self.term(rest)
        if operator := take(rest, "+", "/"):
            return value + operator.strip("+") + self.expression(rest)
        return value

    def term(self, rest: Tokens) -> str:
        token = rest.popleft()
        if token in ("(", "{"):
            return "".join(self.until_closed(rest))
        if token[0] in "'\"":
            return token[1:-1].replace('\\"', '"')
        if token[0] == "`":
            return token  # The reader of shell scripts knows some commands' output.
        if rest and rest[0] == "(" and token.isidentifier():
            rest.popleft()
            return self._call(token, self.until_closed(rest))
        return self._value_of(token)

    def until_closed(self, rest: Tokens) -> list[str]:
        values = []
        while not take(rest, ")", "}"):
            values.append(self.expression(rest))
            take(rest, ",")
        return values

    def _call(self, function: str, arguments: list[str]) -> str:
        match function, *arguments:
            case "env" | "env_var" | "env_var_or_default", name, *default:
                return self._env.get(name, default[0] if default else steps.unknown(name))
            case "quote", text:
                return shlex.quote(text)
        return _CONSTANT_FUNCTIONS.get(function, steps.unknown(function))
