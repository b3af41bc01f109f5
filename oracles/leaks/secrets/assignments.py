"""Finds random-looking values under secret-like names, whatever the language.

A parser per language would miss the secrets in comments, in strings and in half-written code.
So the scan starts from each telling name, and reads on through what may link it to a value.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from oracles.leaks.secrets import tuples
from oracles.leaks.secrets.candidate import Candidate, Evidence
from oracles.leaks.secrets.key_names import STEMS, Meaning, meaning, trails_off
from oracles.leaks.secrets.values import judge_password, judge_token

_LONGEST_NAME = 60
_LONG_VALUE = 100
_STEM = re.compile("(?:" + "|".join(sorted(STEMS)) + r")[\wéè-]*+", re.ASCII)
# Most names are used rather than given a value, and this spares them every link below.
_MERE_MENTION = re.compile(r"\.(?!equals)|\)\n|,(?!\s{0,120}+(?i:value|default))|\)[:,)]|\(\)")
_NAME_START = re.compile(r"[\w.-]*")
# A label, as in `"API key"` or `"clé api"`, may be two words.
_WORD_BEFORE = re.compile(r"(?i:api|access|secret|private|license) \Z")
_WORD_AFTER = re.compile(r" (?:d')?(?i:api|secr[eè]te|priv[ée]e|acc[eè]s)\b")
_PATH_START = re.compile(
    r"\b(?:[au]rn:[\w:${}.*-]*:|(?:checksum|hash)/|kubectl .*\b(?:get|describe|delete|edit) )\Z"
)
_GETTER = re.compile(r"\((?:self)?\)[^\n(){]{0,30}+\{?\s{1,40}+return (?=b?[\"'])")

_SPACE = r"[ \t]{0,60}+"
_BLANK = r"\s{0,120}+"
_QUOTE = r"""\\?["'`]"""
_CLOSE = rf"(?:{_QUOTE})?[\])]?"
_ANNOTATION = r": ?(?:&'static |[\w.&<>\[\]?]|\([^()\n]{0,60}+\)| ?\| ?|, |; (?=\d)){1,60}+"
_TYPE = rf"(?:{_ANNOTATION}| [A-Za-z ]{{3,16}}|\[\w{{0,12}}\]| \{{ get;[ a-z;]{{0,16}}\}})"
_OPERATOR = r"(?:[!=]==?|=>|[:?]=|\|\|=?|\?\?=?|<-|[:=])"
_ASSIGNS = rf"(?:{_TYPE}{_SPACE}=|{_SPACE}{_OPERATOR})"
_CALLS = rf"(?:(?:new )?(?:[\w.:\[\]&!<>]|\(\)){{1,40}}+\({_BLANK}){{0,2}}(?:\w{{1,12}} ?[=:] ?)?"
_FALLBACK = (
    r"""(?:\|\||\?\?|\?:| \? | or | else |\) \{(?= ")"""
    r"""|default ?[=:(]|(?i:unwrap_or|orElse)\(|or_else\(\|_?\||[A-Z]["'],)"""
)
_IN_TAG = rf"(?=[^\s<]{{1,2000}}+{_BLANK}</)"
_VALUE_FIELD = rf"(?:{_QUOTE})?(?i:value|default)(?:{_QUOTE})? *[:=]{_SPACE}"

# What stands between a name and a value in quotes.
_LINKS_TO_QUOTED = (
    rf"{_CLOSE}{_ASSIGNS}(?: \\\n| !!str)?{_BLANK}[(\[{{]?{_BLANK}{_CALLS}",  # name: T = f("v")
    rf"{_CLOSE}{_ASSIGNS}[^\n;{{]{{1,100}}?{_FALLBACK}{_BLANK}",  # name = env or "v"
    rf"{_CLOSE}{_SPACE}\.?(?:unwrap_)?{_FALLBACK}{_BLANK}",  # env["NAME"] or "v"
    rf"{_QUOTE},{_BLANK}(?:default ?[=:] ?)?",  # set("name", "v")
    rf"(?:\.equals)?\({_BLANK}",  # setName("v")
    rf"{_CLOSE}[ \t]{_SPACE}",  # #define NAME "v"
    rf"{_CLOSE},?{_BLANK}{_VALUE_FIELD}",  # <add key="name" value="v">
    rf'" \{{[^{{}}]{{0,200}}?{_VALUE_FIELD}',  # variable "name" { default = "v" }
)
# In `API_KEYS = {"prod": "v"}` the plural speaks for the values.
_MAP = re.compile(rf"(?<=[sS]){_CLOSE}{_ASSIGNS}{_SPACE}\{{([^{{}}]{{1,2000}}+)\}}")
_MAP_ENTRY = re.compile(r"""(?<![\w-])(?P<key>[\w-]++)["']?: ["'](?P<value>[^\s"']{8,}+)["']""")
# What stands between a name and a value without quotes.
_LINKS_TO_BARE = (
    rf"{_CLOSE}{_BLANK}{_VALUE_FIELD}",  # - name: NAME, and below it, value: v
    rf":{_SPACE}[|>][+-]?\n{_SPACE}",  # a YAML block
    rf":{_SPACE}\n{_SPACE}- ",  # a YAML list
    rf":\n {_SPACE}(?=[\w+/=-]{{16,2000}}+\n)",  # a YAML value on a line of its own
    r": !!(?:str|binary) ",
    rf"{_CLOSE}{_SPACE}(?::-|[:?]=|[:=]|%3D){_SPACE}",  # NAME=v, name: v, ${NAME:-v}
    rf'"?>{_BLANK}(?:<string>|<value>|<!\[CDATA\[)?{_IN_TAG}',  # <name>v</name>
    rf"[ \t]{_SPACE}",  # ENV NAME v, --name v
)
_QUOTED = (
    r"""(?:[bruBRUL@]|r\#)?(?P<quote>\\?(?:"{3}|'{3}|["'`]))"""
    # The one secret with blanks in it is the app password of a Google account.
    r"(?P<value>(?:(?!(?P=quote))\S){8,2000}+|[a-z]{4}(?: [a-z]{4}){3})(?P=quote)"
)
_BARE = r"""(?P<value>[^\s"'`\\]{8,2000}+)"""

# Where a value without quotes ends before the next blank: a query, a connection string, a tag.
_BARE_END = re.compile(
    r"&(?:amp;)?[a-z_]{2,}=|(?<=[\w-]{16})&\w{1,30}=|;[A-Za-z ]{4,}(?:=|$)|</|\]\]>"
)
_EXPRESSION = re.compile(
    r"""
    [!&*$@(\[{<]*[A-Za-z_$][\w$]*(?:(?:\??\.|::|->)[A-Za-z_$][\w$]*)*
    (?: [(\[<] [\w$.,=:()\[\]<>*+-]* [)\]>(\[,;:] | [(\[<]\{? )$
    | [!&*$@]*[A-Za-z_$][\w$]{0,30}(?:(?:\??\.|::|->)[A-Za-z_$][\w$]{0,30})+(?:$|[(\[,;:)|&])
    | [\w$.!(\[\])]+(?:\|\||&&)[\w$!(]+[.(\[|&;)]
    | .*(?:=>[({]|===|\)\.[a-z_]{3}|\(\)(?:$|[,;.)])|[)}];[a-z]{2}) | ![01]\b
    """,
    re.VERBOSE,
)
_SETTING = re.compile(r"(?:^ *|\n *|ENV |--|login \S+ )[\w-]+\Z")
_PLAIN = re.compile(r"[\w+/=.~-]+")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_DIGEST = re.compile("[0-9a-f]+")
_IDENTIFIER = re.compile(rf"{_UUID.pattern}|[0-9a-f]{{40}}|(?:[a-z]{{3,12}}|\d{{4}})[_-]\w+")
_PGP_KEY_ID = re.compile(r"(?:0x)?(?:[0-9A-F]{16}|[0-9A-F]{40})")
_AWS_SECRET_NAME = re.compile(r"aws.*secret|secret.?access.?key", re.IGNORECASE)
_AWS_SECRET = re.compile(r"(?=.*[A-Z])[A-Za-z0-9+/]{40}")


def detect(text: str) -> Iterator[Candidate]:
    # The dotted capital I is the one character that grows when lowered, and would shift offsets.
    lowered = text.replace("İ", "I").lower()
    bindings = {binding.name_end: binding for binding in tuples.bindings(text)}
    yield from _in_tuples(bindings.values(), text)
    position = 0
    while stem := _STEM.search(lowered, position):
        position = stem.end()
        if _MERE_MENTION.match(text, position) and not _GETTER.match(text, position):
            continue
        if position in bindings:
            continue
        if word_after := _WORD_AFTER.match(text, position):
            position = word_after.end()
        name = _name_ending_at(text, stem.end()) + text[stem.end() : position]
        named = meaning(name)
        if named is None or _is_part_of_path(text, position - len(name), position):
            continue
        yield from _in_map(name, named, text, position)
        for start, end in _values_after(text, position):
            # Or else each name inside a long value would have the rest of it judged again.
            if end - start > _LONG_VALUE:
                position = max(position, end - _LONGEST_NAME)
            if candidate := _judge(name, named, text[start:end], start):
                yield candidate
                break


def _in_tuples(bindings: Iterable[tuples.Binding], text: str) -> Iterator[Candidate]:
    for binding in bindings:
        if binding.literal and (named := meaning(binding.name)):
            start, end = binding.literal
            value = text[start:end]
            if " " not in value and (candidate := _judge(binding.name, named, value, start)):
                yield candidate


def _in_map(name: str, named: Meaning, text: str, position: int) -> Iterator[Candidate]:
    found = _MAP.match(text, position) if named in {Meaning.PASSWORD, Meaning.SECRET} else None
    # Credentials come in pairs, of which one half is no secret.
    if found is None or "cred" in name.lower():
        return
    for entry in _MAP_ENTRY.finditer(text, *found.span(1)):
        is_secret = meaning(f"{name}_{entry['key']}") is not None
        if is_secret and (candidate := _judge(name, named, entry["value"], entry.start("value"))):
            yield candidate


def _name_ending_at(text: str, end: int) -> str:
    backwards = _NAME_START.match(text[max(0, end - _LONGEST_NAME) : end][::-1])
    start = end - (backwards.end() if backwards else 0)
    if text[start - 1 : start] == "\\":
        start += 1
    if word_before := _WORD_BEFORE.search(text, max(0, start - len("license ")), start):
        start = word_before.start()
    # In `self.client.token` only the end names the value, but `api.key` needs both its words.
    return ".".join(text[start:end].split(".")[-2:])


def _is_part_of_path(text: str, start: int, end: int) -> bool:
    """In a manifest `"src/auth"` is followed by its digest, and in an ARN `secret:` by a name."""
    if text[start - 1 : start] == "/" and text.startswith('":', end):
        return True
    return _PATH_START.search(text, max(0, start - _LONG_VALUE), start) is not None


def _values_after(text: str, position: int) -> Iterator[tuple[int, int]]:
    """The start and end of each value that the name ending at `position` may be given."""
    position += len("</key") if text.startswith("</key>", position) else 0
    if getter := _GETTER.match(text, position):
        position = getter.end() - 1
    for link in _promising(_LINKS_TO_QUOTED, _QUOTED, text, position):
        if match := link.match(text, position):
            yield match.span("value")
    for link in _promising(_LINKS_TO_BARE, _BARE, text, position):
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
    """Whether symbols may be part of the value: after a mere blank, only in a setting."""
    if not match.string[match.start() : match.start("value")].isspace():
        return True
    before = match.string[max(0, match.start() - _LONGEST_NAME) : match.start()]
    return _SETTING.search(before) is not None


def _judge(name: str, named: Meaning, value: str, start: int) -> Candidate | None:
    evidence = judge_password(value) if named is Meaning.PASSWORD else judge_token(value)
    if evidence and named in {Meaning.KEY, Meaning.UNKNOWN_KEY}:
        evidence = _judge_key(name, named, value)
    if evidence is None:
        return None
    if _may_identify(name, value):
        evidence = Evidence.DOUBTFUL
    end = start + len(value)
    if _AWS_SECRET_NAME.search(name) and _AWS_SECRET.fullmatch(value):
        return Candidate("aws-secret-key", "AWS secret access key", start, end, Evidence.FORMAT)
    if named is Meaning.PASSWORD:
        return Candidate("password", "password", start, end, evidence)
    return Candidate("generic-secret", "secret", start, end, evidence)


def _may_identify(name: str, value: str) -> bool:
    if "sign" in name.lower() and _PGP_KEY_ID.fullmatch(value):
        return True
    return trails_off(name) and _IDENTIFIER.fullmatch(value) is not None


def _judge_key(name: str, named: Meaning, value: str) -> Evidence | None:
    """Under a name that does not say what it unlocks, a value has to look the part."""
    if len(value) < 16:
        return None
    if not _PLAIN.fullmatch(value.replace(":", "").replace("|", "")):
        return Evidence.DOUBTFUL if named is Meaning.KEY else None
    # Any map, list or table has a `key`.
    if name in {"key", "keys", "Key", "Keys"}:
        is_long_and_mixed = len(value) >= 32 and value not in {value.lower(), value.upper()}
        return Evidence.DOUBTFUL if is_long_and_mixed else None
    is_specific_token = name.lower().endswith("token") and len(name) > len("token")
    if _UUID.fullmatch(value) and not is_specific_token:
        return Evidence.DOUBTFUL
    # A constant is a setting, where a variable or a field is more often a record's id.
    is_setting = name.isupper() and len(value) >= 32 and not _DIGEST.fullmatch(value)
    if named is Meaning.UNKNOWN_KEY and not is_setting:
        return Evidence.DOUBTFUL
    return Evidence.LIKELY


def _promising(
    links: tuple[str, ...], value: str, text: str, position: int
) -> tuple[re.Pattern[str], ...]:
    """Each link with its value, or none if none matches there, which one pattern tells sooner."""
    return _each(links, value) if _any(links, value).match(text, position) else ()


@cache
def _any(links: tuple[str, ...], value: str) -> re.Pattern[str]:
    return re.compile(f"(?:{'|'.join(links)}){value}")


@cache
def _each(links: tuple[str, ...], value: str) -> tuple[re.Pattern[str], ...]:
    return tuple(re.compile(link + value) for link in links)
