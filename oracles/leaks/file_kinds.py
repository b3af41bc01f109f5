"""Classifies a file by its path: sample, translation, command-line tool or generated."""

import re
from functools import lru_cache
from locale import locale_alias
from pathlib import PurePosixPath

from oracles.leaks.words import word_set

# A folder counts by its last word, which covers `__tests__`, `integration-tests` and `App.Tests`.
_SAMPLE_FOLDERS = word_set("""
    test tests testing testdata testsuite testutil testutils unittest unittests spec specs e2e
    fixture fixtures mock mocks snapshots cassettes stories cypress bench benches benchmarks
    doc docs documentation example examples sample samples demo demos tutorial tutorials
""")
_SAMPLE_FOLDER_PREFIXES = word_set("test tests docs example examples sample mock")
# A file counts by any word of its name but the extension: `test_a.py`, `a.spec.ts`, `ATest.java`.
_SAMPLE_FILE_WORDS = word_set("""
    test tests conftest spec fixture fixtures mock mocks stories example examples sample samples
""")
_SAMPLE_SUFFIXES = word_set("""
    .md .mdx .markdown .rst .adoc .asciidoc .pod .rdoc .snap .feature .example .sample .dist
""")
_DOCUMENTS = word_set("readme changelog changes contributing history news faq metadata pkg-info")
_SAMPLE_ENV_WORDS = _SAMPLE_FOLDERS | word_set("template tmpl tpl dist skel")

_TRANSLATION = re.compile(
    r"""
    (?:^|[/_.-]) (?:locales?|locali[sz]ations?|langs?|languages|i18n|l10n|intl|translations?) [/.]
    | \.(?:pot?|xlf|xliff|arb|ftl|strings|xcstrings|resx)$ | /strings\.xml$
    """,
    re.VERBOSE | re.IGNORECASE,
)
_NAMED_AFTER_LANGUAGE = re.compile(
    r"(?:^|/|[Mm]essages[._])([a-z]{2})(?:[_-][A-Z][A-Za-z]{1,3})?\.(?:json|ya?ml|properties)$"
)

_COMMAND_WORDS = word_set("cli command commands scripts bin")

_LOCKFILES = word_set("""
    package-lock.json npm-shrinkwrap.json pnpm-lock.yaml packages.lock.json package.resolved
    go.sum go.work.sum .terraform.lock.hcl pylock.toml .secrets.baseline
""")
_MACHINE_ENDINGS = (
    *(".lock", ".lockb", ".lockfile", "-lock.json", "-lock.yaml", "-lock.yml"),
    *(".min.js", ".min.mjs", ".min.cjs", "-min.js", ".min.css", ".chunk.js", ".bundle.js"),
    *(".map", ".svg"),
)
_MINIFIABLE = (".js", ".mjs", ".cjs", ".css")
_MINIFIED_SIZE = 2000
_MINIFIED_LINE_LENGTH = 300

# `src/main/java/com/example/demo` is what project generators call production code.
_JVM_PACKAGE = re.compile(r"\bsrc/main/(?:java|kotlin|scala)/.*")
_WORD = re.compile(r"[A-Z]?[a-z0-9]+|[A-Z0-9]+(?![a-z])")


@lru_cache(maxsize=256)
def is_sample(path: str) -> bool:
    """Check whether the file is a test, a fixture, an example or documentation."""
    file = PurePosixPath(path)
    suffix = file.suffix.lower()
    if suffix in _SAMPLE_SUFFIXES or not _SAMPLE_FILE_WORDS.isdisjoint(_split(file.stem)):
        return True
    words = _split(file.name)
    if "env" in words and not _SAMPLE_ENV_WORDS.isdisjoint(words):
        return True
    if suffix in {"", ".txt"} and file.stem.lower() in _DOCUMENTS:
        return True
    folders = _JVM_PACKAGE.sub("", str(file.parent)).split("/")
    return any(_is_sample_folder(name) for name in folders)


def is_translation(path: str) -> bool:
    """Check whether the file seems to hold an application's labels in some language."""
    named = _NAMED_AFTER_LANGUAGE.search(path)
    return bool(_TRANSLATION.search(path) or (named and named[1] in locale_alias))


@lru_cache(maxsize=256)
def is_command_line(path: str) -> bool:
    """Check whether the file is part of a command-line tool, whose output a user reads."""
    file = PurePosixPath(path.lower())
    if file.suffix == ".rake" or file.name == "seeds.rb":
        return True
    return file.stem == "__main__" or not _COMMAND_WORDS.isdisjoint([*file.parent.parts, file.stem])


def is_machine_written(path: str, text: str) -> bool:
    """Check whether the file is a lockfile, minified code, a source map or an SVG image."""
    name = path.rpartition("/")[2].lower()
    if name in _LOCKFILES or name.endswith(_MACHINE_ENDINGS):
        return True
    if not name.endswith(_MINIFIABLE) or len(text) < _MINIFIED_SIZE:
        return False
    return len(text) / (text.count("\n") + 1) > _MINIFIED_LINE_LENGTH


def _is_sample_folder(name: str) -> bool:
    words = _split(name)
    return bool(words) and (words[-1] in _SAMPLE_FOLDERS or words[0] in _SAMPLE_FOLDER_PREFIXES)


def _split(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]
