"""Locates the log calls in a file.

Parsing a whole file is too slow for a clean edit, and half-written code misleads the parser.
So calls are cut out by their brackets, and only the promising ones are parsed, one at a time.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Set
from dataclasses import dataclass

from oracles.leaks.logs.loggers import KOTLIN, PHP, RUST, Language
from oracles.leaks.words import words_of

_LONGEST_CALL = 8000
_LONGEST_RECEIVER = 2000
_MAX_NESTING = 3

_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_BRACKET = re.compile(r"[()\[\]{}]")
_DEFINES = re.compile(r"(?:[\w$.]|\b(?:def|function|func|fun|fn) )\Z")
_BODY_FOLLOWS = re.compile(r" ?(?:\{|: ?void\b)")
# Read from right to left: a name, after the dot and the white space that tie it to the next link.
_LINK_REVERSED = re.compile(r"[?!&]{0,2}([\w$#]+)(\s*(?:\.|>-)\s*|::)?")

_LOGGER_WORDS = re.compile(
    r"\w*logger|(?:s|k|g|zero|struct|sys|app|audit)?log|logs|logging|logrus|loguru|logfire|console"
    r"|consola|pino|winston|bunyan|signale|zap|sugar|sugared|lg|l|journal|span|contextvars|timber"
)
# These mean logging on almost any receiver; `error` and `write` do not.
_LEVELS = re.compile(r"a?(?:debug|info|warn|warning|critical|trace)(?:f|ln|w|context)?|logf?|silly")
_SHOWN_TO_THE_USER = re.compile(
    r"messages?|toastr?|toaster|notifications?|notify|notifier|snackbar|alert|modal|st|ui|math|np"
)
_PRINTERS: dict[str, Set[str]] = {
    "write": {"stdout", "stderr"},
    "echo": {"click", "typer"},
    "secho": {"click", "typer"},
    "print": {"fmt", "rich", "builtins", "system", "stdout", "stderr"},
    "printf": {"fmt", "system"},
    "println": {"fmt", "system"},
    "puts": {"stdout", "stderr"},
    **dict.fromkeys(
        ("writeline", "traceinformation", "tracewarning"), frozenset({"debug", "trace"})
    ),
    "traceerror": {"trace"},
    "pprint": {"pprint"},
}
_TO_TERMINAL = re.compile(r"\(\s*os\.Std(?:out|err)\b")
_INSTRUMENT = re.compile(r"instrument\([^\]]*\Z")
_PRINTS = re.compile(r"[efpr]?print(?:f|ln)?!?|s?echo|write|puts|pp?|var_dump")
_TO_FILE = re.compile(r"\bfile\s*=(?!\s*(?:\w+\.)?_*std(?:out|err))")


@dataclass(frozen=True)
class Call:
    name: str
    is_method: bool
    start: int
    """The offset of its name, or of the dot before a method's name."""
    opening: int
    end: int
    """Past the closing bracket, or where the author stopped typing."""


@dataclass(frozen=True)
class Scanned:
    """A file's text, with what one pass can learn about it without a parser."""

    language: Language
    text: str
    code: str
    """The text with its strings and comments blanked."""
    partners: dict[int, int]
    """Maps the offset of each bracket to that of its partner, in both directions."""


def scan(text: str, language: Language) -> Scanned:
    code = language.literals.sub(lambda literal: " " * len(literal.group()), text)
    return Scanned(language, text, code, _pair_brackets(code))


def possible_calls(source: Scanned) -> Iterator[Call]:
    """Yield the calls that are named like a log call. `is_log_call` confirms them."""
    language, code = source.language, source.code
    heads = [*language.functions.finditer(code), *language.methods.finditer(code)]
    enclosing: list[int] = []
    heads.sort(key=lambda head: head.start())
    unclosed = [head.start() for head in heads if head.end() - 1 not in source.partners]
    for head in heads:
        start, opening = head.start(), head.end() - 1
        is_method = head.re is language.methods
        if not is_method and _DEFINES.search(code, max(0, start - len("function ")), start):
            continue
        while enclosing and enclosing[-1] <= start:
            enclosing.pop()
        # Each level of nesting parses the same text once more.
        if len(enclosing) < _MAX_NESTING:
            # Without a limit, unclosed calls would all contain each other.
            following = bisect_right(unclosed, opening)
            limit = unclosed[following] if following < len(unclosed) else len(code)
            end = _end_of_call(source, opening, limit)
            enclosing.append(end)
            yield Call(head.group(1), is_method, start, opening, end)


def is_log_call(call: Call, source: Scanned) -> bool:
    """Check from its receiver and arguments whether the call really logs or prints."""
    name = call.name.lower()
    arguments = source.code[call.opening : call.end]
    if name.startswith("fprint"):
        return _TO_TERMINAL.match(arguments) is not None
    if name == "fields":
        return _INSTRUMENT.search(source.code, max(0, call.start - 200), call.start) is not None
    if name == "print" and _TO_FILE.search(arguments):
        return False
    if not call.is_method:
        return source.language is RUST or not _BODY_FOLLOWS.match(source.code, call.end)
    receiver = _receiver_words(source, call.start)
    if not _PRINTERS.get(name, set()).isdisjoint(receiver):
        return True
    if any(_LOGGER_WORDS.fullmatch(word) for word in receiver):
        return True
    is_for_the_user = any(_SHOWN_TO_THE_USER.fullmatch(word) for word in receiver)
    return _LEVELS.fullmatch(name) is not None and not is_for_the_user


def is_print(call: Call, source: Scanned) -> bool:
    """Check whether a log call writes only to the terminal."""
    receiver = _receiver_words(source, call.start) if call.is_method else set()
    # A console command of Laravel prints with `$this->info()`.
    if "console" in receiver or (source.language is PHP and receiver == {"this"}):
        return True
    on_logger = any(_LOGGER_WORDS.fullmatch(word) for word in receiver)
    return _PRINTS.fullmatch(call.name.lower()) is not None and not on_logger


def missing_brackets(code: str) -> str:
    """Return the brackets that would close a half-written call."""
    partners = _pair_brackets(code)
    unpaired = (match.group() for match in _BRACKET.finditer(code) if match.start() not in partners)
    return "".join(_CLOSERS.get(bracket, "") for bracket in unpaired)[::-1]


def _pair_brackets(code: str) -> dict[int, int]:
    partners: dict[int, int] = {}
    waiting: list[int] = []
    for match in _BRACKET.finditer(code):
        bracket, offset = match[0], match.start()
        if bracket in _CLOSERS:
            waiting.append(offset)
            continue
        # The end of a block ends any call that was left open in it.
        while bracket == "}" and waiting and code[waiting[-1]] != "{":
            waiting.pop()
        if waiting and _CLOSERS[code[waiting[-1]]] == bracket:
            opening = waiting.pop()
            partners[opening], partners[offset] = offset, opening
    return partners


def _end_of_call(source: Scanned, opening: int, limit: int) -> int:
    if opening in source.partners:
        end = source.partners[opening] + 1
        if source.language is KOTLIN and source.code.startswith(" {", end):
            # The message is in a trailing lambda.
            end = source.partners.get(end + 1, end - 1) + 1
        return min(end, opening + _LONGEST_CALL)
    # Never closed, or without brackets: it goes on for as long as the lines are indented under it.
    line = source.text[max(0, opening - _LONGEST_RECEIVER) : opening].rpartition("\n")[2]
    indent = len(line) - len(line.lstrip())
    dedent = re.compile(rf"\n(?![ \t]{{{indent + 1}}})|\Z")
    match = dedent.search(source.text, opening, min(limit, opening + _LONGEST_CALL))
    return match.start() if match else opening + 1


def _receiver_words(source: Scanned, dot: int) -> set[str]:
    """Collect the words of a chain like `self.log.bind(…)`, reading leftwards from a dot."""
    floor = max(0, dot - _LONGEST_RECEIVER)
    backwards = source.code[floor:dot].rstrip()[::-1]
    last = floor + len(backwards) - 1
    words: set[str] = set()
    position = 0
    while position < len(backwards):
        if backwards[position] in ")]" and last - position in source.partners:
            position = last - source.partners[last - position] + 1
            continue
        link = _LINK_REVERSED.match(backwards, position)
        if link is None:
            break
        words.update(words_of(link.group(1)[::-1]))
        if link.group(2) is None:
            break
        position = link.end()
    return words
