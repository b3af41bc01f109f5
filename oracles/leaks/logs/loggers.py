"""Describes each language: its strings and comments, and the calls that log."""

import re
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from oracles.core import languages


@dataclass(frozen=True)
class Language:
    grammar: str
    """Its name in ast-grep."""
    literals: re.Pattern[str]
    """A string or a comment. One that is never closed matches too, which keeps a scan linear."""
    functions: re.Pattern[str]
    """A function or macro that logs, up to its opening bracket."""
    methods: re.Pattern[str]
    """A method that logs if its receiver is a logger, from the dot to the opening bracket."""


def _language(grammar: str, literals: tuple[str, ...], functions: str, methods: str) -> Language:
    return Language(
        grammar,
        re.compile("|".join(literals), re.DOTALL),
        re.compile(rf"({'|'.join(functions.split())}) ?\("),
        re.compile(rf"\.\s{{0,80}}({'|'.join(methods.split())})(?:\?\.)? ?\("),
    )


_DOUBLE_QUOTED = r'"(?:[^"\\\n]++|\\.)*+"?'
_SINGLE_QUOTED = r"'(?:[^'\\\n]++|\\.)*+'?"
_SLASH_COMMENTS = (r"//[^\n]*", r"/\*.*?(?:\*/|\Z)")
_CHARACTER = r"'(?:[^'\\\n]|\\[^\n][^'\n]{0,8})'"

# In the text of a JSX element, `Don't` opens no string.
_NO_APOSTROPHE = r"'(?<![^\W\d]')" + _SINGLE_QUOTED[1:]
_AROUND_SCRIPTS = r"(?:\A|</script>).*?(?:<script[^>]{0,200}>|\Z)"

_INNER_TEMPLATE = r"`(?:[^`\\]++|\\.)*+`"
_SUBSTITUTION = rf"\$\{{(?:[^{{}}`]++|{_INNER_TEMPLATE}|\{{[^{{}}`]*+\}})*+\}}"
_TEMPLATE = rf"`(?:[^`\\$]++|\\.|{_SUBSTITUTION}|\$)*+`?"
# A slash opens a regular expression where an operand is expected.
_REGULAR_EXPRESSION = (
    r"/(?:(?<=[(,=:\[!&|?]/)|(?<=[(,=:\[!&|?>] /)|(?<=return /)|(?<=  /))"
    r"(?:[^/\\\[\n]|\\[^\n]|\[(?:[^\]\\\n]|\\[^\n]){0,100}+\]){1,300}+/"
)

PYTHON = _language(
    "python",
    literals=(
        r"#[^\n]*",
        r'"""(?:[^"\\]++|\\.|"(?!""))*+(?:""")?',
        r"'''(?:[^'\\]++|\\.|'(?!''))*+(?:''')?",
        _DOUBLE_QUOTED,
        _SINGLE_QUOTED,
    ),
    functions="print pprint rprint log log_[a-z]{4,9} debug info warn warning bind_contextvars",
    methods="""
        a?debug a?info a?warning warn a?error a?exception a?critical fatal trace success a?log msg
        notice bind contextualize bind_contextvars print pprint echo secho write syslog
    """,
)
JAVASCRIPT = _language(
    # The arguments of a call in JavaScript are valid TypeScript too.
    "typescript",
    literals=(*_SLASH_COMMENTS, _REGULAR_EXPRESSION, _TEMPLATE, _DOUBLE_QUOTED, _NO_APOSTROPHE),
    functions="log log(?:Debug|Info|Warn|Warning|Error) debug info warn",
    methods="""
        log debug info warn warning error fatal trace verbose silly http notice crit success
        dir table group groupCollapsed assert child write
    """,
)
COMPONENT = replace(
    JAVASCRIPT, literals=re.compile(f"{_AROUND_SCRIPTS}|{JAVASCRIPT.literals.pattern}", re.DOTALL)
)
RUST = _language(
    "rust",
    literals=(
        *_SLASH_COMMENTS,
        r'r(?P<hashes>#{0,8})".*?(?:"(?P=hashes)|\Z)',
        r'"(?:[^"\\]++|\\.)*+"?',
        _CHARACTER,
    ),
    functions="""
        println! print! eprintln! eprint! dbg! log! trace! debug! info! warn! error! event! span!
        trace_span! debug_span! info_span! warn_span! error_span! fields
    """,
    methods="record",
)
GO = _language(
    "go",
    literals=(*_SLASH_COMMENTS, r"`[^`]*+`?", _DOUBLE_QUOTED, _CHARACTER),
    functions="print println logf",
    methods="""
        (?:Print|Fprint|Trace|Debug|Info|Warn|Warning|Error|Fatal|D?Panic|Log)(?:f|ln|w|S|Context)?
        LogAttrs With WithFields? WithValues Str Strs Interface Any Msgf?
    """,
)

_BY_SUFFIX = {
    **dict.fromkeys((".py", ".pyw"), PYTHON),
    **dict.fromkeys(languages.SCRIPTS, JAVASCRIPT),
    **dict.fromkeys((".vue", ".svelte"), COMPONENT),
    ".rs": RUST,
    ".go": GO,
}


def language_of(path: str) -> Language | None:
    return _BY_SUFFIX.get(PurePosixPath(path).suffix)
