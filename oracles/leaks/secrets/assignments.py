"""Finds random-looking values under secret-like names, whatever the language.

A parser per language would miss the secrets in comments, in strings and in half-written code.
So the scan starts from each such name, and looks for syntax that links it to a value.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from oracles.leaks.secrets.evidence import Candidate, Evidence, rate_password, rate_token
from oracles.leaks.secrets.key_names import STEMS, Meaning, has_unknown_suffix, meaning_of

_LONGEST_NAME = 60
_LONG_VALUE = 100
_STEM = re.compile("(?:" + "|".join(sorted(STEMS)) + r")[\wéè-]*+", re.ASCII)
# Most names are read rather than assigned. Spotting those saves trying the links below.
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

# What can come between a name and a quoted value.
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
# In `API_KEYS = {"prod": "v"}` the plural name applies to the values.
_MAP = re.compile(rf"(?<=[sS]){_CLOSE}{_ASSIGNS}{_SPACE}\{{([^{{}}]{{1,2000}}+)\}}")
_MAP_ENTRY = re.compile(r"""(?<![\w-])(?P<key>[\w-]++)["']?: ["'](?P<value>[^\s"']{8,}+)["']""")
# What can come between a name and an unquoted value.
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
_BEFORE_KEY = re.compile(r"[,{\[\n]\s*\Z")
_AFTER_KEY = re.compile(rf"\]?{_SPACE}[:=]")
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

_LONGEST_TARGETS = 200

_TUPLE_ITEM = re.compile(
    r"""b?"(?P<double>[^"\n]{0,500}+)"|b?'(?P<single>[^'\n]{0,500}+)'"""
    r"""|[\w.]{1,60}+(?:[(\[][^()\[\]\n]{0,100}+[)\]])?"""
)
_ANY_ITEM = re.sub(r"\?P<\w+>", "?:", _TUPLE_ITEM.pattern)
_TUPLE_VALUES = re.compile(
    # Commas are rarer than assignments, so the search starts from the one before the last name.
    r", ?[\w$@.]{1,60}+[)\]]? :?(?P<equals>=)"
    rf" [(\[]?\s{{0,40}}+(?P<items>(?:{_ANY_ITEM})(?:,\s{{0,40}}+(?:{_ANY_ITEM})){{1,8}})"
)
_TUPLE_TARGETS = re.compile(
    r"\s*+(?:(?:const|let|var|my) )?[(\[]?(?P<names>[\w$@.]++(?:, ?[\w$@.]++)++)[)\]]? :?"
)


def detect(text: str) -> Iterator[Candidate]:
    # The dotted capital I is the one character that grows when lowered, and would shift offsets.
    lowered = text.replace("İ", "I").lower()
    bindings = {binding.name_end: binding for binding in _tuple_bindings(text)}
    for binding in bindings.values():
        if binding.literal and (meaning := meaning_of(binding.name)):
            start, end = binding.literal
            value = text[start:end]
            if " " not in value and (candidate := _candidate(binding.name, meaning, value, start)):
                yield candidate

    position = 0
    while stem := _STEM.search(lowered, position):
        position = stem.end()
        is_mention = _MERE_MENTION.match(text, position) and not _GETTER.match(text, position)
        if is_mention or position in bindings:
            continue
        if word_after := _WORD_AFTER.match(text, position):
            position = word_after.end()
        if not _may_have_value(text, position):
            continue
        name = _name_ending_at(text, stem.end()) + text[stem.end() : position]
        meaning = meaning_of(name)
        if meaning is None or _is_part_of_path(text, position - len(name), position):
            continue
        yield from _in_map(name, meaning, text, position)
        for start, end in _values_after(text, position):
            # Skip ahead, or each name inside a long value would have the rest checked again.
            if end - start > _LONG_VALUE:
                position = max(position, end - _LONGEST_NAME)
            if candidate := _candidate(name, meaning, text[start:end], start):
                yield candidate
                break


def _may_have_value(text: str, position: int) -> bool:
    """Rule out most names before reading them, which takes longer than trying the links."""
    return bool(
        _compile(_LINKS_TO_BARE, _BARE).match(text, position)
        or _compile(_LINKS_TO_QUOTED, _QUOTED).match(text, position)
        or _MAP.match(text, position)
        or _GETTER.match(text, position)
        or text.startswith("</key>", position)
    )


def _in_map(name: str, meaning: Meaning, text: str, position: int) -> Iterator[Candidate]:
    mapping = _MAP.match(text, position) if meaning in {Meaning.PASSWORD, Meaning.SECRET} else None
    # Credentials come in pairs, of which one half is not secret.
    if mapping is None or "cred" in name.lower():
        return
    for entry in _MAP_ENTRY.finditer(text, *mapping.span(1)):
        candidate = _candidate(name, meaning, entry["value"], entry.start("value"))
        if candidate and meaning_of(f"{name}_{entry['key']}"):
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
    """Detect a manifest's `"src/auth"` before its digest, or an ARN's `secret:` before a name."""
    if text[start - 1 : start] == "/" and text.startswith('":', end):
        return True
    return _PATH_START.search(text, max(0, start - _LONG_VALUE), start) is not None


def _values_after(text: str, position: int) -> Iterator[tuple[int, int]]:
    """Yield the span of each value that may be assigned to the name that ends at `position`."""
    if text.startswith("</key>", position):
        position += len("</key")
    if getter := _GETTER.match(text, position):
        position = getter.end() - 1
    for match in _match_links(_LINKS_TO_QUOTED, _QUOTED, text, position):
        if not _is_key(match):
            yield match.span("value")
    bare = next(_match_links(_LINKS_TO_BARE, _BARE, text, position), None)
    if bare and (size := _bare_size(bare)):
        yield bare.start("value"), bare.start("value") + size


def _is_key(match: re.Match[str]) -> bool:
    """Check whether a string opens the next entry of a mapping, or the first of a nested one."""
    text, link = match.string, match.string[match.start() : match.start("quote")]
    # `API_KEYS = {"v": "alice"}` does have its secrets as keys.
    if "{" in link and text[match.start() - 1] in "sS":
        return False
    return bool(_BEFORE_KEY.search(link) and _AFTER_KEY.match(text, match.end()))


def _bare_size(match: re.Match[str]) -> int:
    """Return the length of the literal in an unquoted value, or 0 if it looks like code."""
    written = match["value"]
    is_key = written.endswith(":") and "\n" in match[0]
    if is_key or _EXPRESSION.match(written[:_LONG_VALUE]):
        return 0
    end = _BARE_END.search(written)
    value = written[: end.start()] if end else written.rstrip(",;.)}]")
    # A quote right after punctuation opens a string: this was the start of a call.
    opens_string = match.string.startswith(('"', "'", "`"), match.end()) and written[-1] in "([{,:+"
    if opens_string or not (_PLAIN.fullmatch(value) or _may_hold_symbols(match)):
        return 0
    return len(value)


def _may_hold_symbols(match: re.Match[str]) -> bool:
    """Allow symbols after an operator, but after a plain space only in a setting."""
    if not match.string[match.start() : match.start("value")].isspace():
        return True
    before = match.string[max(0, match.start() - _LONGEST_NAME) : match.start()]
    return _SETTING.search(before) is not None


def _candidate(name: str, meaning: Meaning, value: str, start: int) -> Candidate | None:
    evidence = rate_password(value) if meaning is Meaning.PASSWORD else rate_token(value)
    if evidence and meaning in {Meaning.KEY, Meaning.UNKNOWN_KEY}:
        evidence = _rate_key(name, meaning, value)
    if evidence is None:
        return None
    is_pgp_key_id = "sign" in name.lower() and _PGP_KEY_ID.fullmatch(value)
    if is_pgp_key_id or (has_unknown_suffix(name) and _IDENTIFIER.fullmatch(value)):
        evidence = Evidence.DOUBTFUL
    end = start + len(value)
    if _AWS_SECRET_NAME.search(name) and _AWS_SECRET.fullmatch(value):
        return Candidate("aws-secret-key", "AWS secret access key", start, end, Evidence.FORMAT)
    if meaning is Meaning.PASSWORD:
        return Candidate("password", "password", start, end, evidence)
    return Candidate("generic-secret", "secret", start, end, evidence)


def _rate_key(name: str, meaning: Meaning, value: str) -> Evidence | None:
    """Rate a value more strictly when its name does not say what it unlocks."""
    if len(value) < 16:
        return None
    if not _PLAIN.fullmatch(value.replace(":", "").replace("|", "")):
        return Evidence.DOUBTFUL if meaning is Meaning.KEY else None
    # Any map, list or table has a `key`.
    if name in {"key", "keys", "Key", "Keys"}:
        is_long_and_mixed = len(value) >= 32 and value not in {value.lower(), value.upper()}
        return Evidence.DOUBTFUL if is_long_and_mixed else None
    is_specific_token = name.lower().endswith("token") and len(name) > len("token")
    if _UUID.fullmatch(value) and not is_specific_token:
        return Evidence.DOUBTFUL
    # A constant is a setting, where a variable or a field is more often a record's id.
    is_setting = name.isupper() and len(value) >= 32 and not _DIGEST.fullmatch(value)
    if meaning is Meaning.UNKNOWN_KEY and not is_setting:
        return Evidence.DOUBTFUL
    return Evidence.LIKELY


def _match_links(
    links: tuple[str, ...], value: str, text: str, position: int
) -> Iterator[re.Match[str]]:
    # Usually no link matches, and one combined pattern shows that faster.
    if _compile(links, value).match(text, position):
        for link in links:
            if match := _compile((link,), value).match(text, position):
                yield match


@cache
def _compile(links: tuple[str, ...], value: str) -> re.Pattern[str]:
    return re.compile(f"(?:{'|'.join(links)}){value}")


@dataclass(frozen=True)
class _Binding:
    name: str
    name_end: int
    literal: tuple[int, int] | None
    """The span of the value, if it is a string."""


def _tuple_bindings(text: str) -> Iterator[_Binding]:
    """Pair the names of a statement like `user, password = "a", "b"` with their values."""
    for values in _TUPLE_VALUES.finditer(text):
        equals = values.start("equals")
        floor = max(0, equals - _LONGEST_TARGETS)
        line_start = max(floor, text.rfind("\n", floor, equals) + 1)
        targets = _TUPLE_TARGETS.fullmatch(text, line_start, equals)
        if targets is None:
            continue
        names = list(re.finditer(r"[\w.]+", targets["names"]))
        items = list(_TUPLE_ITEM.finditer(text, *values.span("items")))
        if len(names) == len(items):
            for name, item in zip(names, items, strict=True):
                literal = item.span(item.lastgroup) if item.lastgroup else None
                yield _Binding(name[0], targets.start("names") + name.end(), literal)
