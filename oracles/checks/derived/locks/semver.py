"""Tests a version against a range, as npm and cargo write them."""

import re

_Version = tuple[int, ...]

_RELEASE = re.compile(r"(\d{1,20})\.(\d{1,20})\.(\d{1,20})(?:\+.*)?")
_TERM = re.compile(r"(\^|~>?|[<>]=?|=)?v?((?:\d{1,20}|[xX*])(?:\.(?:\d{1,20}|[xX*])){0,2})")


def rules_out(wanted: str, version: str, bare: str = "=") -> bool:
    """Check whether the range surely excludes the version. `bare` is the default operator.

    What cannot be read, such as a tag, a URL or a pre-release, excludes nothing.
    """
    release = _RELEASE.fullmatch(version)
    if not release:
        return False
    numbers = tuple(map(int, release.groups()))
    return not any(_may_allow(option, numbers, bare) for option in wanted.split("||"))


def _may_allow(option: str, version: _Version, bare: str) -> bool:
    option = re.sub(r"^\s*(\S+) - (\S+)", r">=\1 <=\2", option)
    words = re.sub(r"(?<=[<>=^~])\s+", "", option).replace(",", " ").split()
    terms = [term for word in words if (term := _TERM.fullmatch(word))]
    return len(terms) < len(words) or all(_allows(term, version, bare) for term in terms)


def _allows(term: re.Match[str], version: _Version, bare: str) -> bool:
    fixed, *wildcard = re.split(r"[xX*]", term[2], maxsplit=1)
    bound = tuple(map(int, re.findall(r"\d+", fixed)))
    head = version[: len(bound)]
    match term[1] or ("=" if wildcard else bare):
        case "^":
            kept = next((index + 1 for index, number in enumerate(bound) if number), len(bound))
            return head >= bound and version[:kept] == bound[:kept]
        case "~" | "~>":
            return head >= bound and head[:2] == bound[:2]
        case operator:
            relation = "<" if head < bound else ">" if head > bound else "="
            return relation in operator
