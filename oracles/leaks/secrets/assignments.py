"""Finds random-looking values under secret-like names, whatever the language.

A parser per language would miss the secrets in comments, in strings and in half-written code.
So the scan starts from each telling name, and reads on through what may link it to a value.
"""

import re
from collections.abc import Iterator
from functools import cache

from oracles.leaks.secrets.candidate import Candidate, Evidence
from oracles.leaks.secrets.names import STEMS, Meaning, meaning
from oracles.leaks.secrets.values import judge_password, judge_token

_LONGEST_NAME = 60
_LONG_VALUE = 100
_STEM = re.compile("(?:" + "|".join(sorted(STEMS)) + r")[\wéè-]*+", re.ASCII)
# Most names are used rather than given a value, and this spares them every link below.
_MERE_MENTION = re.compile(r"\.(?!equals)|\)\n|,(?!\s{0,120}+(?i:value|default))|\)[:,)]|\(\)")
_NAME_START = re.compile(r"[\w.-]*")

_SPACE = r"[ \t]{0,60}+"
_BLANK = r"\s{0,120}+"
_QUOTE = r"""\\?["'`]"""
_CLOSE = rf"(?:{_QUOTE})?[\])]?"
_ANNOTATION = r": ?(?:&'static |[\w.&<>\[\]?]| ?\| ?|, ){1,40}+"
_TYPE = rf"(?:{_ANNOTATION}| [A-Za-z ]{{3,16}}|\[\w{{0,12}}\]| \{{ get;[ a-z;]{{0,16}}\}})"
_OPERATOR = r"(?:[!=]==?|=>|[:?]=|\|\|=?|\?\?=?|<-|[:=])"
_ASSIGNS = rf"(?:{_TYPE}{_SPACE}=|{_SPACE}{_OPERATOR})"
_CALLS = rf"(?:(?:new )?[\w.:\[\]&!<>]{{1,40}}+\({_BLANK}){{0,2}}(?:\w{{1,12}} ?[=:] ?)?"
_FALLBACK = (
    r"""(?:\|\||\?\?|\?:| \? | or | else |\) \{(?= ")"""
    r"""|default ?[=:(]|(?i:unwrap_or|orElse)\(|[A-Z]["'],)"""
)
_VALUE_FIELD = rf"(?:{_QUOTE})?(?i:value|default)(?:{_QUOTE})? *[:=]{_SPACE}"

# What stands between a name and a value in quotes.
_LINKS_TO_QUOTED = (
    rf"{_CLOSE}{_ASSIGNS}{_BLANK}[(\[{{]?{_BLANK}{_CALLS}",  # name: T = f("v")
    rf"{_CLOSE}{_ASSIGNS}[^\n;{{]{{1,100}}?{_FALLBACK}{_BLANK}",  # name = env or "v"
    rf"{_CLOSE}{_SPACE}{_FALLBACK}{_BLANK}",  # env["NAME"] or "v"
    rf"{_QUOTE},{_BLANK}(?:default ?[=:] ?)?",  # set("name", "v")
    rf"(?:\.equals)?\({_BLANK}",  # setName("v")
    rf"{_CLOSE}[ \t]{_SPACE}",  # #define NAME "v"
    rf"{_CLOSE},?{_BLANK}{_VALUE_FIELD}",  # <add key="name" value="v">
    rf'" \{{[^{{}}]{{0,200}}?{_VALUE_FIELD}',  # variable "name" { default = "v" }
)
# What stands between a name and a value without quotes.
_LINKS_TO_BARE = (
    rf"{_CLOSE}{_BLANK}{_VALUE_FIELD}",  # - name: NAME, and below it, value: v
    rf":{_SPACE}[|>][+-]?\n{_SPACE}",  # a YAML block
    rf":{_SPACE}\n{_SPACE}- ",  # a YAML list
    rf"{_CLOSE}{_SPACE}(?::-|[:?]=|[:=]|%3D){_SPACE}",  # NAME=v, name: v, ${NAME:-v}
    rf'"?>{_BLANK}(?:<string>|<value>|<!\[CDATA\[)?',  # <name>v</name>
    rf"[ \t]{_SPACE}",  # ENV NAME v, --name v
)
_QUOTED = (
    r"""(?:[bruBRUL@]|r\#)?(?P<quote>\\?(?:"{3}|'{3}|["'`]))"""
    # The one secret with blanks in it is the app password of a Google account.
    r"(?P<value>(?:(?!(?P=quote))\S){8,2000}+|[a-z]{4}(?: [a-z]{4}){3})(?P=quote)"
)
_BARE = r"""(?P<value>[^\s"'`\\]{8,2000}+)"""

# Where a value without quotes ends before the next blank: a query, a connection string, a tag.
_BARE_END = re.compile(r"&(?:amp;)?[a-z_]{2,}=|;[A-Za-z ]{4,}(?:=|$)|</|\]\]>")
_EXPRESSION = re.compile(
    r"""
    [!&*$@(\[{<]*[A-Za-z_$][\w$]*(?:(?:\??\.|::|->)[A-Za-z_$][\w$]*)*
    (?: [(\[<] [\w$.,=:()\[\]<>*+-]* [)\]>(\[,;:] | [(\[<] )$
    | [!&*$@]*[A-Za-z_$][\w$]{0,30}(?:(?:\??\.|::|->)[A-Za-z_$][\w$]{0,30})+(?:$|[(\[,;:)|&])
    | [\w$.!(\[\])]+(?:\|\||&&)[\w$!(]+[.(\[|&;)]
    | .*(?:=>[({]|===|\)\.[a-z_]{3}|\(\)(?:$|[,;.)])|[)}];[a-z]{2}) | ![01]\b
    """,
    re.VERBOSE,
)
_SETTING = re.compile(r"(?:^ *|\n *|ENV |--|login \S+ )[\w-]+\Z")
_PLAIN = re.compile(r"[\w+/=.~-]+")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_AWS_SECRET_NAME = re.compile(r"aws.*secret|secret.?access.?key", re.IGNORECASE)
_AWS_SECRET = re.compile(r"(?=.*[A-Z])[A-Za-z0-9+/]{40}")


def detect(text: str) -> Iterator[Candidate]:
    # The dotted capital I is the one character that grows when lowered, and would shift offsets.
    lowered = text.replace("İ", "I").lower()
    position = 0
    while stem := _STEM.search(lowered, position):
        position = stem.end()
        if _MERE_MENTION.match(text, position):
            continue
        name = _name_ending_at(text, position)
        named = meaning(name)
        if named is None or _ends_path(text, position - len(name), position):
            continue
        for start, end in _values_after(text, stem.end()):
            # Or else each name inside a long value would have the rest of it judged again.
            if end - start > _LONG_VALUE:
                position = max(position, end - _LONGEST_NAME)
            if candidate := _judge(name, named, text[start:end], start):
                yield candidate
                break


def _name_ending_at(text: str, end: int) -> str:
    backwards = _NAME_START.match(text[max(0, end - _LONGEST_NAME) : end][::-1])
    start = end - (backwards.end() if backwards else 0)
    if text[start - 1 : start] == "\\":
        start += 1
    # In `self.client.token` only the end names the value, but `api.key` needs both its words.
    return ".".join(text[start:end].split(".")[-2:])


def _ends_path(text: str, start: int, end: int) -> bool:
    """In a manifest, `"src/auth"` is followed by its digest."""
    return text[start - 1 : start] == "/" and text.startswith('":', end)


def _values_after(text: str, position: int) -> Iterator[tuple[int, int]]:
    position += len("</key") if text.startswith("</key>", position) else 0
    for link in _compile(_LINKS_TO_QUOTED, _QUOTED):
        if match := link.match(text, position):
            yield match.span("value")
    for link in _compile(_LINKS_TO_BARE, _BARE):
        if match := link.match(text, position):
            if size := _bare_size(match):
                yield match.start("value"), match.start("value") + size
            return


def _bare_size(match: re.Match[str]) -> int:
    """How much of an unquoted text is a literal: none of it, if it reads as code."""
    written = match["value"]
    if _EXPRESSION.match(written[:_LONG_VALUE]):
        return 0
    end = _BARE_END.search(written)
    value = written[: end.start()] if end else written.rstrip(",;.)}]")
    # A quote right after punctuation opens a string: this was the start of a call.
    opens_string = match.string.startswith(('"', "'", "`"), match.end()) and written[-1] in "([{,:+"
    if opens_string or not (_PLAIN.fullmatch(value) or _may_hold_symbols(match)):
        return 0
    return len(value)


def _may_hold_symbols(match: re.Match[str]) -> bool:
    """After a mere blank, symbols are the punctuation of prose, unless the line is a setting."""
    if not match.string[match.start() : match.start("value")].isspace():
        return True
    before = match.string[max(0, match.start() - _LONGEST_NAME) : match.start()]
    return _SETTING.search(before) is not None


def _judge(name: str, named: Meaning, value: str, start: int) -> Candidate | None:
    evidence = judge_password(value) if named is Meaning.PASSWORD else judge_token(value)
    if evidence and named is Meaning.KEY:
        evidence = _judge_key(name, value)
    if evidence is None:
        return None
    end = start + len(value)
    if _AWS_SECRET_NAME.search(name) and _AWS_SECRET.fullmatch(value):
        return Candidate("aws-secret-key", "AWS secret access key", start, end, Evidence.FORMAT)
    if named is Meaning.PASSWORD:
        return Candidate("password", "password", start, end, evidence)
    return Candidate("generic-secret", "secret", start, end, evidence)


def _judge_key(name: str, value: str) -> Evidence | None:
    """Under a name that does not say what it unlocks, a value has to look the part."""
    if len(value) < 16 or not _PLAIN.fullmatch(value.replace(":", "").replace("|", "")):
        return None
    # Any map, list or table has a `key`.
    if name in {"key", "keys", "Key", "Keys"}:
        is_long_and_mixed = len(value) >= 32 and value not in {value.lower(), value.upper()}
        return Evidence.DOUBTFUL if is_long_and_mixed else None
    is_specific_token = name.lower().endswith("token") and len(name) > len("token")
    if _UUID.fullmatch(value) and not is_specific_token:
        return Evidence.DOUBTFUL
    return Evidence.LIKELY


@cache
def _compile(links: tuple[str, ...], value: str) -> tuple[re.Pattern[str], ...]:
    return tuple(re.compile(link + value) for link in links)
