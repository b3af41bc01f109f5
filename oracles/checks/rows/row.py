"""Loads rows, from our data files and from the user's config."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Literal

from oracles.checks import pins
from oracles.config import known_keys, schema
from oracles.config.settings import OracleSettings
from oracles.core import toml
from oracles.core.finding import Tempo

FILES = "{files}"
DATA = Path(__file__).parent / "data"
# Compiling every row's patterns would slow each start.
_SCHEMA = schema.Section(
    {
        key: schema.TEXT if value is schema.REGEX else value
        for key, value in known_keys.CUSTOM_ORACLE.keys.items()
    }
)


@dataclass(frozen=True, kw_only=True)
class Row:
    """An `[oracle.NAME]` table that has a command. Most fields are its keys."""

    name: str
    is_bundled: bool = False
    command: tuple[str, ...]
    """Empty if the user has not trusted it."""
    scope: Literal["file", "project"] = "project"
    tempo: Tempo
    files: tuple[str, ...] = ("**",)
    env: tuple[tuple[str, str], ...] = ()

    # How we know that a project uses the tool.
    configs: tuple[str, ...] = ()
    """Each is `FILE`, `FILE [SECTION]` or `FILE KEY`."""
    needs_config: bool = False
    """To depend on its package is no sign of use, since it does nothing without a config."""
    comes_with: tuple[str, ...] = ()
    """Tools that depend on it. Beside one of those, to be listed as a package is no sign of use."""
    replaced_by: str = ""
    """A tool that reads the same configs, and runs in its place if the project has it."""
    registry: pins.Registry | None = None
    install: str = ""
    """How to get a tool that is in no registry."""

    # How it runs.
    folder: str = ""
    """The working directory, relative to the root."""
    run_beside: str = ""
    """The file whose folder it runs in. By default that is its config."""
    config_options: tuple[tuple[str, str], ...] = ()
    """For a tool that does not look for its config: the option that names it, by file or `*`."""
    exclude_options: tuple[str, ...] = ()
    """Its options that list folders to skip, which it obeys only when it looks for files itself."""
    exclude_file: str = ""
    """A file with more of those, one on each line."""
    file_prefix: str = ""
    subcommands: tuple[str, ...] = ()
    """The subcommands with which a project runs this check."""
    drop_args: tuple[str, ...] = ()
    """A project's options that would make it write or print otherwise. `=` marks a value."""
    unsupported: str = ""
    """Matches a config under which it would use the network."""
    reads_others: bool = False
    writes: bool = False
    """It may write in the project, so it runs in a copy. With the file scope, every tool does."""
    regenerates: tuple[str, ...] = ()
    """The files that it generates. They are stale if a run would change them."""

    # How its output is read.
    parser: Literal["sarif", "lines"] | None = None
    pattern: str = ""
    message: str = "{message}"
    exit_codes: tuple[int, ...] = ()
    declines: str = ""
    """Matches the errors with which it turns down a file, as for bad syntax."""
    advice: str = ""
    strict: str = ""
    """Matches the arguments under which `advice` blocks too."""
    lenient: str = ""
    """Matches the arguments or the config under which nothing blocks."""
    parse_errors: tuple[str, ...] = ()
    stop_rules: tuple[str, ...] = ()
    """Rules that wait for the end of the turn, since half-finished work breaks them."""

    formats: bool = False
    check_args: tuple[str, ...] = ()
    fix_command: str = ""

    sample: Mapping[str, Any] = field(default_factory=dict, compare=False)
    """Of a bundled row: a `path`, a `good` and a `bad` text, the `rule` broken, `setup` files."""

    @property
    def program(self) -> str:
        return self.command[0]

    @property
    def package(self) -> str:
        """The package in `registry` that installs the program."""
        return pins.packages(self.program)[0]

    def arguments(self, words: Sequence[str]) -> tuple[str, ...] | None:
        """Return what a project's command passes to this check. `None` if it runs another."""
        if not words or os.path.basename(words[0]) != self.program:
            return None
        rest = tuple(words[1:])
        if not self.subcommands or not rest or rest[0].startswith("-"):
            return rest
        return rest[1:] if rest[0] in self.subcommands else None


@cache
def bundled() -> tuple[Row, ...]:
    rows = []
    for file in sorted(DATA.glob("*.toml")):
        for name, table in toml.loads(file.read_text("utf-8"))["oracle"].items():
            sample = table.pop("sample")
            keys = schema.check(table, _SCHEMA, _refuse)
            keys.setdefault("tempo", _tempo(keys))
            rows.append(Row(name=name, is_bundled=True, sample=sample, **keys))
    return tuple(rows)


def of_user(name: str, config: OracleSettings) -> Row:
    assert config.command is not None
    keys = {key: value for key, value in config.own if key in Row.__dataclass_fields__}
    keys["folder"] = keys.get("folder") or ""  # One that is not trusted is an empty tuple.
    return Row(
        name=name,
        command=config.command,
        tempo=config.tempo or _tempo(keys),
        files=config.files,
        parser=config.parser,
        **keys,
    )


def _tempo(keys: Mapping[str, Any]) -> Tempo:
    return Tempo.EDIT if keys.get("scope") == "file" else Tempo.STOP


def _refuse(problem: str) -> None:
    raise ValueError(f"a bundled row is invalid: {problem}")
