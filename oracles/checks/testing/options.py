"""Reads and edits the options on a test runner's command line.

A set of names is one string, separated by spaces.
"""

from collections.abc import Collection, Iterator, Sequence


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
    return [value for _, value in _occurrences(args, names.split())]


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
            yield [index], arg[2:]
