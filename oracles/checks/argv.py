"""Reads and edits the options on a command line.

A set of names is one string, separated by spaces.
"""

import re
from collections.abc import Collection, Iterator, Sequence


def after(phrase: str, words: Sequence[str]) -> list[str] | None:
    """Return the words that follow `phrase`, or `None` if the command starts otherwise."""
    start = phrase.split()
    return list(words[len(start) :]) if list(words[: len(start)]) == start else None


def leading(args: Sequence[str], valued: Collection[str]) -> tuple[list[str], list[str]]:
    """Split `args` at the first word that is neither an option nor the value of a `valued` one."""
    index = 0
    while index < len(args) and args[index].startswith("-"):
        index += 2 if args[index] in valued else 1
    return list(args[:index]), list(args[index:])


def split_filters(args: Sequence[str], flags: str) -> tuple[list[str], list[str]]:
    """Separate the options from the paths or patterns. `flags` are known to take no value."""
    options: list[str] = []
    filters: list[str] = []
    for previous, arg in zip(["", *args], args, strict=False):
        wants_value = previous.startswith("-") and "=" not in previous
        is_flag = previous in flags.split() or previous.startswith("--no-")
        is_value = wants_value and not is_flag
        if arg != "--":
            (options if arg.startswith("-") or is_value else filters).append(arg)
    return options, filters


def values(args: Sequence[str], names: str) -> list[str]:
    """Return the values of the named options, given as `--name=x`, `--name x` or `-nx`."""
    return [value for _, value in _occurrences(args, names.split()) if value]


def without(args: Sequence[str], flags: str = "", valued: str = "") -> list[str]:
    """Remove the `flags`, which have a value only after `=`, and the `valued` options."""
    dropped = {index for indexes, _ in _occurrences(args, valued.split()) for index in indexes}
    return [
        arg
        for index, arg in enumerate(args)
        if index not in dropped and arg.partition("=")[0] not in flags.split()
    ]


def _occurrences(args: Sequence[str], names: list[str]) -> Iterator[tuple[list[int], str]]:
    for index, arg in enumerate(args):
        name, equals, value = arg.partition("=")
        if arg in names and index + 1 < len(args):
            yield [index, index + 1], args[index + 1]
        elif equals and name in names:
            yield [index], value
        elif arg[:2] in names:
            yield [index], arg[2:].lstrip()


def parse(words: Sequence[str], valued: Sequence[str]) -> Iterator[tuple[str, str | None]]:
    """Yield each option with its value, whether that is joined to it or is the next word."""
    rest = list(words)
    while rest:
        word = rest.pop(0)
        name, equals, value = word.partition("=")
        if word in valued:
            yield word, rest.pop(0) if rest else None
        elif word[:2] in valued and not word.startswith("--"):
            yield word[:2], word[2:].lstrip("= ")
        elif re.match(r"-[A-Za-z]{2}", word):
            yield word[:2], None
            rest.insert(0, f"-{word[2:]}")
        elif word.startswith("-"):
            yield name, value if equals else None


def unless_given(args: Sequence[str], later: Sequence[str], *names: str) -> tuple[str, ...]:
    """Drop each of the options `names` that `later` has too. Some tools refuse one twice."""
    given = {name for name, _ in parse(later, ())}.intersection(names)
    return tuple(arg for arg in args if arg.partition("=")[0] not in given)
