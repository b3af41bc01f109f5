"""One of our handlers in a settings file: when Claude Code runs it, and whether doctor may."""

import os
import re
import shlex
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import dropwhile
from pathlib import Path
from typing import Any

from oracles.hosts import hook_table
from oracles.hosts.base import Scope
from oracles.hosts.claude.environment import PROJECT_VARIABLE
from oracles.hosts.translation import BACKGROUND
from oracles.system import dirs, executables

_VARIABLE = rf"\$(?:(?:HOME|{PROJECT_VARIABLE})(?!\w)|\{{(?:HOME|{PROJECT_VARIABLE})\}})"
_SIMPLE_COMMAND = re.compile(
    rf"""(?:[\w /.,:@%+=~-]|{_VARIABLE}|'(?:(?!{_VARIABLE})[^'])*'|"(?:[^"$`\\]|{_VARIABLE})*")*"""
)
"""A line in which a shell finds no second command, substitution, redirection or glob."""
_ORACLES_PREFIX = re.compile(r"ORACLES_\w+=|env$")
_LIST_OF_NAMES = re.compile(r"[\w|, -]+", re.ASCII)


@dataclass(frozen=True)
class Entry:
    scope: Scope
    file: Path
    event: str
    matcher: object
    fields: Mapping[str, Any]
    command: str
    """A shell command line, even if the settings give a program and its arguments."""
    words: tuple[str, ...]
    """The command's words, with `~`, `$HOME` and the project's folder expanded."""

    @property
    def in_background(self) -> bool:
        return BACKGROUND in self.words

    @property
    def timeout(self) -> float | None:
        seconds = self.fields.get("timeout")
        return seconds if type(seconds) in (int, float) else None

    def setup_command(self, verb: str = "install") -> str:
        """Return the quoted command that installs or uninstalls the hooks of this scope."""
        option = "" if self.scope is Scope.USER else f" --scope {self.scope}"
        return f"`oracles {verb}{option}`"

    @property
    def files(self) -> list[str]:
        """The program, and the script if the hook was set up by hand."""
        program, *arguments = dropwhile(hook_table.PREFIX.match, self.words)
        return [program, *(word for word in arguments if word.endswith(".py"))]

    @property
    def missing_file(self) -> str | None:
        paths = (name for name in self.files if os.path.isabs(name) and "$" not in name)
        return next((name for name in paths if not os.path.exists(name)), None)

    @property
    def is_safe_to_run(self) -> bool:
        """Allow a project's command only if it plainly starts the running installation.

        A cloned repository brings its own settings, and can name any program `oracles-hook`.
        """
        if self.scope is Scope.USER:
            return True
        if not _SIMPLE_COMMAND.fullmatch(self.command):
            return False
        words = dropwhile(_ORACLES_PREFIX.match, self.words)
        match [word for word in words if word != BACKGROUND]:
            case [hook_table.EXECUTABLE]:
                return True  # It is looked up on a PATH that the project does not control.
            case [program]:
                return _is_same_file(program, executables.bundled(hook_table.EXECUTABLE))
            case [python, script] | [python, "-I", script]:
                return (
                    _is_same_file(python, Path(sys.executable))
                    # A link to our Python would take its packages from beside the link.
                    and Path(python).parent == Path(sys.executable).parent
                    and _is_same_file(script, dirs.bundled("hooks") / Path(script).name)
                )
        return False

    def fires_for(self, subject: str) -> bool:
        """Test the matcher on `subject`, such as a tool's name, or "" if the event has none."""
        if subject and isinstance(self.matcher, str) and _LIST_OF_NAMES.fullmatch(self.matcher):
            return subject in map(str.strip, re.split("[|,]", self.matcher))
        return hook_table.matches(self.matcher, subject)


def read_entries(
    scope: Scope, file: Path, settings: hook_table.Settings, variables: Mapping[str, str]
) -> Iterator[Entry]:
    """Yield our handlers in one settings file, and skip those of other tools."""
    for event, matcher, fields in hook_table.handlers(settings):
        command = fields.get("command") if isinstance(fields, dict) else None
        if not isinstance(command, str):
            continue
        if isinstance(fields.get("args"), list):
            name, root = f"${{{PROJECT_VARIABLE}}}", variables[PROJECT_VARIABLE]
            command = shlex.join(str(arg).replace(name, root) for arg in [command, *fields["args"]])
        if hook_table.is_ours({"command": command}):
            words = tuple(_expand(word, variables) for word in shlex.split(command))
            yield Entry(scope, file, event, matcher, fields, command, words)


def _expand(word: str, variables: Mapping[str, str]) -> str:
    word = re.sub(r"^~(?=/)", "$HOME", word)
    return re.sub(_VARIABLE, lambda name: variables[name[0].strip("${}")], word)


def _is_same_file(name: str, ours: Path | None) -> bool:
    if ours is None or not os.path.isabs(name) or not os.path.exists(name):
        return False
    return os.path.realpath(name) == os.path.realpath(ours)
