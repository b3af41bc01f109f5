"""Maps each file type to the suppression forms that apply in it."""

import os
from dataclasses import dataclass, replace

from oracles.checks.tamper.suppressions import patterns
from oracles.checks.tamper.suppressions.patterns import Form, Skip
from oracles.core import languages

_ANYWHERE = r"ast-grep-ignore|list[ -](?:nextline[ -])?secret|gitleaks:|trufflehog:|nosemgrep"


@dataclass(frozen=True)
class Language:
    grammar: str | None
    """ast-grep's name for it. Without one, a comment is what follows `#` outside quotes."""
    extra_hints: str = ""
    directives: tuple[Form, ...] = ()
    comment_kinds: tuple[str, ...] = ("comment",)
    skips: tuple[Skip, ...] = ()
    name_kinds: tuple[str, ...] = ()
    """The node kinds that can name a skip."""
    attributes: tuple[Form, ...] = ()

    @property
    def hints(self) -> str:
        """A pattern that matches every form in lower case, in full if it can span lines."""
        return "|".join(filter(None, [self.extra_hints, _ANYWHERE]))


_PYTHON = Language(
    "python",
    r"noqa|nosec|:\s*(?:file-)?ignore|ruff:|mypy:|pyright:|pylint:"
    r"|\.skip|@skip|skiptest|xfail|expectedfailure",
    patterns.PYTHON,
    skips=patterns.PYTHON_SKIPS,
    name_kinds=("attribute", "identifier"),
)
_JAVASCRIPT = Language(
    "javascript",
    r"/\*\s*(?:es|ox)lint[^*]{0,2000}|lint-disable|biome-ignore|@ts-|\.skip|\.fixme|\.runif"
    r"|x(?<!\wx)(?:it|test|describe|context)\b",
    patterns.JAVASCRIPT,
    skips=patterns.JAVASCRIPT_SKIPS,
    name_kinds=("member_expression", "identifier"),
)
_TYPESCRIPT = replace(_JAVASCRIPT, grammar="typescript")
_LINE_AND_BLOCK = ("line_comment", "block_comment")
_RUST = Language(
    "rust",
    r"#!?\[\s*(?:allow|expect|ignore|cfg_attr)[^\]]{0,2000}",
    comment_kinds=_LINE_AND_BLOCK,
    attributes=patterns.RUST_ATTRIBUTES,
)
_GO = Language(
    "go",
    r"nolint|lint:|nosec|gosec:|\.skip",
    patterns.GO,
    skips=patterns.GO_SKIPS,
    name_kinds=("selector_expression",),
)

COMPONENTS = (".vue", ".svelte", ".astro")
"""File types in which only the scripts are read."""

_LANGUAGES = {
    languages.PYTHON + languages.NOTEBOOK: _PYTHON,
    languages.JAVASCRIPT: _JAVASCRIPT,
    languages.TYPESCRIPT + COMPONENTS: _TYPESCRIPT,
    languages.TSX: replace(_JAVASCRIPT, grammar="tsx"),
    (".css",): Language("css", "biome-ignore", patterns.JAVASCRIPT),
    languages.RUST: _RUST,
    languages.GO: _GO,
    languages.SHELL: Language("bash", "shellcheck", patterns.SHELL),
    (".c", ".h"): Language("c", "nolint", patterns.C),
    (".cc", ".cpp", ".hpp"): Language("cpp", "nolint", patterns.C),
    (".java",): Language("java", comment_kinds=_LINE_AND_BLOCK),
    (".kt", ".kts"): Language("kotlin", comment_kinds=("line_comment", "multiline_comment")),
    (".swift",): Language("swift", comment_kinds=("comment", "multiline_comment")),
    (".cs",): Language("csharp"),
    (".rb",): Language("ruby"),
    (".php",): Language("php"),
    (".html",): Language("html"),
    languages.YAML: Language("yaml"),
    (".toml", ".ini", ".cfg", ".conf", ".env", ".properties", ".tf", ""): Language(None),
}
_BY_SUFFIX = {suffix: lang for suffixes, lang in _LANGUAGES.items() for suffix in suffixes}
_BY_INTERPRETER = {"python": ".py", "node": ".js", "sh": ".sh"}


def of(path: str, text: str = "") -> Language | None:
    name = os.path.basename(path).lower()
    suffix = ".env" if name.startswith(".env.") else os.path.splitext(name)[1]
    if not suffix and text.startswith("#!"):
        shebang = text[:200].partition("\n")[0]
        for interpreter, usual_suffix in _BY_INTERPRETER.items():
            if interpreter in shebang:
                return _BY_SUFFIX[usual_suffix]
    return _BY_SUFFIX.get(suffix)
