"""Decides from the code around a log call whether a value in it blocks."""

import re
from bisect import bisect_left
from dataclasses import dataclass, field

from oracles.core.finding import Severity
from oracles.leaks.logs import names, vocabulary
from oracles.leaks.logs.calls import Call, Scanned
from oracles.leaks.logs.flow import Exposure
from oracles.leaks.logs.names import Meaning
from oracles.leaks.words import joined, word_set, words_of

_REACH = 1500
_LONGEST_VALUE = 200

_AUTHENTICATION = word_set("""
    auth authenticated authentication authenticating authorization authorized bearer jwt oauth login
    logged signin session password reset issued refresh refreshed credential connexion
""")
_LOGINS = re.compile(r"auth(?!ors?\b)|bearer|jwt|login|signin|password|credential|connexion")
_USED_AS_MESSAGE = r"\.(?:subject|body|send|attach|html|Subject|Body)\b"
_TAKES_A_PATH = re.compile(r"(?:open|link|path\.\w+|Path|chmod|[Ff]ile(?:Sync)?)\(([^()\n]{1,200})")
_BINDS = r"(?:(?P<flag>\??:? (?:bool|boolean)\b(?![(.]))| ?:?=(?![=>]))"
# Up to the end of the line, since a test may go on to choose a value: `a == b ? email : c`.
_FLAG_OR_MASK = re.compile(
    r"""
    (?: [\w.]+\ (?:is\ (?:not\ )?None|[!=]==?\ [\w."']+) | (?:!|not\ )!?[\w.]+
      | (?:bool|Boolean|len)\([\w.]+\) | ["'](?:\*{3,}|\W?(?i:redacted|hidden|masked)\W?)["']
    ) ;?\n
    """,
    re.VERBOSE,
)
_ENDS_PARAMETERS = re.compile(r"[^(){}]*+\)(?:(?!\b(?:def|fn|function)\b)[^}])*+")
_NAME_IN_QUOTES = re.compile(r"""["']([A-Za-z_-]+)["'];?\n""")
_CALLEE = re.compile(r"([\w.:]*)\(")
_COUNT_FORMAT = re.compile(r"%d\b|\{\w*\} e-?mails")


@dataclass(frozen=True)
class Context:
    source: Scanned
    maskers: frozenset[str]
    _offsets: dict[re.Pattern[str], list[int]] = field(default_factory=dict)
    """Caches where each pattern matches, so that one pass over the text serves every call."""

    def severity(self, exposure: Exposure, expression: str, call: Call) -> Severity | None:
        """Rate a logged value. Return `None` if it should not be reported."""
        meaning = exposure.meaning
        if self._is_harmless_here(expression, call):
            return None
        if meaning.is_hedged:
            return Severity.ADVISE
        if not meaning.is_certain:
            return None if exposure.is_wrapped else self._severity_if_ambiguous(meaning, call)
        if exposure.is_wrapped or self._is_used_as_something_else(meaning, expression, call):
            return Severity.ADVISE
        return Severity.BLOCK

    def _severity_if_ambiguous(self, meaning: Meaning, call: Call) -> Severity | None:
        """Rate a name that also has a harmless sense, such as `token`."""
        arguments = self.source.text[call.opening : call.end]
        is_credential = meaning.category.rule == vocabulary.CREDENTIAL
        is_faint = meaning.word in vocabulary.FAINT
        if is_credential and not is_faint and not _AUTHENTICATION.isdisjoint(words_of(arguments)):
            return Severity.BLOCK
        other_sense = vocabulary.OTHER_SENSES.get(meaning.word)
        if other_sense is None:
            if _is_labelled(meaning.word, arguments):
                return Severity.BLOCK
            return None if is_faint else Severity.ADVISE
        if not self._is_near(other_sense, call):
            return Severity.BLOCK
        # Code that parses requests has both kinds of token.
        if is_credential and self._is_near(_LOGINS, call):
            has_other_sense = other_sense.search(arguments.lower())
            blocks = _is_labelled(meaning.word, arguments) and not has_other_sense
            return Severity.BLOCK if blocks else Severity.ADVISE
        return None

    def _is_near(self, pattern: re.Pattern[str], call: Call) -> bool:
        if pattern not in self._offsets:
            matches = pattern.finditer(self.source.text.lower())
            self._offsets[pattern] = [match.start() for match in matches]
        offsets = self._offsets[pattern]
        return bisect_left(offsets, call.start - _REACH) < bisect_left(offsets, call.end + _REACH)

    def _is_used_as_something_else(self, meaning: Meaning, expression: str, call: Call) -> bool:
        """Check whether the code uses the value as an e-mail message, a count or a key's path."""
        text = self.source.text
        around = text[max(0, call.start - _REACH) : call.end + _REACH]
        if meaning.category.kind == "e-mail address":
            if expression.endswith("emails") and _COUNT_FORMAT.search(text, call.opening, call.end):
                return True
            as_message = _standing_alone(expression) + _USED_AS_MESSAGE
            return f"{expression}." in around and re.search(as_message, around) is not None
        is_key = "priv" in expression.lower()
        return is_key and any(expression in taken for taken in _TAKES_A_PATH.findall(around))

    def _is_harmless_here(self, expression: str, call: Call) -> bool:
        """Check whether the last binding above the call makes it a mask, a flag or a name."""
        code, floor = self.source.code, max(0, call.start - _REACH)
        above = code[floor : call.start]
        if "=" not in above and "bool" not in above:
            return False
        binding = re.compile(_standing_alone(expression) + _BINDS)
        found = list(binding.finditer(code, floor, call.start))
        if not found:
            return False
        start = found[-1].end()
        if found[-1]["flag"]:
            # Only as a parameter of this function: a field of that name may be another's.
            return _ENDS_PARAMETERS.fullmatch(code, start, call.start) is not None
        value = self.source.text[start : min(start + _LONGEST_VALUE, call.start)].lstrip(" ")
        if _FLAG_OR_MASK.match(value):
            return True
        if name := _NAME_IN_QUOTES.match(value):
            return expression.isupper() and joined(name[1]).endswith(joined(expression))
        if callee := _CALLEE.match(value):
            *owners, function = re.split(r"[.:]+", callee[1])
            return names.is_masker(function, "".join(owners[-1:]), self.maskers)
        return False


def _standing_alone(expression: str) -> str:
    name = re.escape(expression)
    # With the name before the look-behind, a search can skip straight to it.
    return rf"{name}(?<![\w.]{name})"


def _is_labelled(word: str, arguments: str) -> bool:
    """Check whether the call labels the value, as in `"secret: %s"` or `{ id, secret }`."""
    spelled = "[ _-]?".join(word)
    label = rf"""\b{spelled}(?:["']? ?[:=]|["'],)|\{{(?:[\w ]*+,){{0,12}} {spelled}[, ]"""
    return bool(word) and re.search(label, arguments, re.IGNORECASE) is not None
