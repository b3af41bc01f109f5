"""Recognises the addresses that authors publish on purpose, to sign their work."""

import re
from itertools import takewhile
from pathlib import PurePosixPath

_REACH = 200
_REACH_OF_LISTS = 1500

_SIGNED_FILES = re.compile(
    r"""
    (?:authors?|contributors?|maintainers?|credits|thanks|owners|codeowners|licen[cs]e[\w-]*|copying
       |copyright|notice|changelog|changes|history|news|security|code[_-]of[_-]conduct|governance
       |humans|third[_-]party[\w-]*)(?:\.(?:md|rst|txt|adoc))?
    | \.mailmap | \.all-contributorsrc | \.zenodo\.json | citation\.cff | pkg-info | metadata
    | package\.json | composer\.json | bower\.json | pyproject\.toml | setup\.(?:py|cfg)
    | cargo\.toml(?:\.orig)? | pom\.xml | chart\.yaml | description | pkgbuild
    | .*\.(?:po|pot|gemspec|podspec|cabal|nuspec)
    """,
    re.VERBOSE,
)
_SIGNATURE = re.compile(
    r"""
    (?<![a-z])(?:(?:module|code|section)?authors?|auteurs?|maintainers?|mainteneurs?|contributors?
       |translators?|copyright(?:ed)?|credits|thanks|committer|packager)(?![a-z])
    | (?:signed-off|authored|reviewed|acked|reported|tested|suggested)-by
    | (?:written|created|contributed|maintained|developed|modified|ported|patch|adapted)\ by
    | (?:code|version|implementation|work|implemented|inspired)\ by | filecopyrighttext | :contact:
    | (?:écrit|créé|développé)\ par | report\ (?:bugs|issues) | (?<![\w)])\(c\)\ ?\w | ©
    | __(?:email|contact)__
    """,
    re.VERBOSE,
)
_FILLED_FIELD = re.compile(r"""\b(?:credits|thanks|copyright)["']? ?[:=] ?\w+,""")
_SOMEONE_ELSE = re.compile(r"\b(?:customer|client|patient|user|utilisateur)\b", re.IGNORECASE)
_NAME_BEFORE = re.compile(r"<\Z|^\W*(?:[A-Z][\w.-]+ ){2,3}\(\Z")
_COMMENT_OPENERS = ("#", "//", "/*", "*", "--", ";", "<!--", "%")
# A line that only continues a list of people: `"name": "…",` or `- Some Name <…>`.
_LISTED_PERSON = re.compile(
    r"@|^\W*(?:name|e?mail|url|github)\b|^\W*$|^\W*(?:\d{4}|[A-Z]\w+ [A-Z])"
)


def is_credits_file(path: str) -> bool:
    """Check whether the file is a list of authors or a package's manifest."""
    return _SIGNED_FILES.fullmatch(PurePosixPath(path).name.lower()) is not None


def is_signature(text: str, start: int) -> bool:
    """Check whether the address that begins at `start` is an author's."""
    *above, line = text[max(0, start - _REACH_OF_LISTS) : start].split("\n")
    # In `{"credits": 10, "email": …}` the address has a field of its own.
    if _has_signature(_FILLED_FIELD.sub("", line[-_REACH:])):
        return True
    if _is_comment(line):
        paragraph = takewhile(_is_comment, reversed(above))
        is_bare_name = _NAME_BEFORE.search(line) and not _SOMEONE_ELSE.search(line)
        if is_bare_name or any(map(_has_signature, paragraph)):
            return True
    if not _LISTED_PERSON.search(line) and not line.endswith("<"):
        return False
    for earlier in reversed(above):
        if not earlier.strip():
            return False
        if _has_signature(earlier[-_REACH:]):
            return True
        if not _LISTED_PERSON.search(earlier):
            return False
    return False


def _is_comment(line: str) -> bool:
    return line.lstrip().startswith(_COMMENT_OPENERS)


def _has_signature(line: str) -> bool:
    return _SIGNATURE.search(line.lower()) is not None
