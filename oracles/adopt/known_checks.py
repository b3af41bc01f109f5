"""Loads the list of commands that are checks, and finds the one that a command runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from oracles.checks import argv
from oracles.checks.pins import Registry
from oracles.core import toml

ANY = "*"


@dataclass(frozen=True)
class KnownCheck:
    """An entry of `known_checks.toml`. A set of options is one string, separated by spaces."""

    phrase: str
    """The words that start it, such as `ruff check`."""
    oracle: str = ""
    files: str = "*"
    """Globs of the files that it reads."""
    fetch: Registry | None = None
    """Where to get it, if it works apart from the project's other packages."""
    fixes: str = ""
    """Options that make it rewrite files. They are neither adopted nor shown."""
    drops: str = ""
    """Options that make it cache or report otherwise. A final `=` marks a value."""
    values: str = ""
    """Options whose value may be a path, which is then not a path to check."""
    only_checks: str = ""
    """Options that keep a formatter from writing. A command is given the first."""
    strict: str = ""
    """Options with which its warnings fail too."""
    implied: str = ""
    """Options that its oracle has no use for, or `ANY`."""
    unsupported: str = ""
    """Options that its oracle cannot honour, or `ANY`. It then runs as a command."""
    refused: str = ""
    """Arguments with which it is no check."""
    runs_code: bool = False
    """It imports the project, and so may need what CI gives to tests."""
    writes: bool = False
    """As a command it leaves files behind, so it runs in a copy."""
    is_suite: bool = False
    """Its targets are tests, which it finds itself and which a change elsewhere can break."""
    env: Mapping[str, str] = field(default_factory=dict, compare=False)
    """Keeps it off the network as a command."""

    @property
    def program(self) -> str:
        return self.phrase.split()[0]


@cache
def known() -> tuple[KnownCheck, ...]:
    data = toml.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    checks = []
    for phrase, keys in data["check"].items():
        for key, shared in data["every_check"].items():
            keys[key] = f"{shared} {keys.get(key, '')}"
        if keys.get("files") in data["files"]:
            keys["files"] = data["files"][keys["files"]]
        checks.append(KnownCheck(phrase, **keys))
    return tuple(checks)


def find(words: Sequence[str]) -> tuple[KnownCheck, list[str]] | None:
    """Return the check that a command runs, and the arguments that it gives it."""
    words = [word for at, word in enumerate(words) if not (at == 1 and word.startswith("+"))]
    match words:
        case ["ruff", first, *_] if first.startswith((".", "-")) or "/" in first:
            words.insert(1, "check")  # Ruff once needed no subcommand.
        case ["python3", *rest]:
            words = ["python", *rest]
    for check in known():
        if (args := argv.after(check.phrase, words)) is not None:
            return check, args
    return None
