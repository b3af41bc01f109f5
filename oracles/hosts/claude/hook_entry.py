"""One handler of ours in a settings file: when the host runs it, and whether we may."""

import os
import re
import shlex
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import dropwhile
from pathlib import Path
from typing import Any

from oracles.hosts.base import Scope
from oracles.hosts.claude import wiring
from oracles.hosts.claude.environment import BACKGROUND, PROJECT_VARIABLE
from oracles.system import dirs, executables

_KNOWN = rf"\$(?:(?:HOME|{PROJECT_VARIABLE})(?!\w)|\{{(?:HOME|{PROJECT_VARIABLE})\}})"
_ONLY_WORDS = re.compile(
    rf"""(?:[\w /.,:@%+=~-]|{_KNOWN}|'(?:(?!{_KNOWN})[^'])*'|"(?:[^"$`\\]|{_KNOWN})*")*"""
)
"""A line in which a shell finds no second command, substitution, redirection or glob."""
_OWN_VARIABLE = re.compile(r"ORACLES_\w+=|env$")
_LIST_OF_NAMES = re.compile(r"[\w|, -]+", re.ASCII)


@dataclass(frozen=True)
class Entry:
    scope: Scope
    file: Path
    event: str
    matcher: object
    fields: Mapping[str, Any]
    command: str
    """For a shell, even if the settings give it as a program and its arguments."""
    words: tuple[str, ...]
    """With `~`, `$HOME` and the project's folder filled in."""

    @classmethod
    def of(
        cls, scope: Scope, file: Path, found: tuple[str, object, Any], places: Mapping[str, str]
    ) -> "Entry | None":
        """`None` for another tool's handler."""
        event, matcher, fields = found
        command = fields.get("command") if isinstance(fields, dict) else None
        if not isinstance(command, str):
            return None
        if isinstance(fields.get("args"), list):
            name, root = f"${{{PROJECT_VARIABLE}}}", places[PROJECT_VARIABLE]
            command = shlex.join(str(w).replace(name, root) for w in [command, *fields["args"]])
        if not wiring.is_ours({"command": command}):
            return None
        words = tuple(_filled(word, places) for word in shlex.split(command))
        return cls(scope, file, event, matcher, fields, command, words)

    @property
    def in_background(self) -> bool:
        return BACKGROUND in self.words

    @property
    def timeout(self) -> float | None:
        seconds = self.fields.get("timeout")
        return seconds if type(seconds) in (int, float) else None

    @property
    def install(self) -> str:
        return f"oracles install{self._scope_option}"

    @property
    def uninstall(self) -> str:
        return f"oracles uninstall{self._scope_option}"

    @property
    def _scope_option(self) -> str:
        return "" if self.scope is Scope.USER else f" --scope {self.scope}"

    @property
    def files(self) -> list[str]:
        """The program, and the entry point of a set-up by hand."""
        program, *arguments = dropwhile(wiring.PREFIX.match, self.words)
        return [program, *(word for word in arguments if word.endswith(".py"))]

    @property
    def lost_file(self) -> str | None:
        paths = (name for name in self.files if os.path.isabs(name) and "$" not in name)
        return next((name for name in paths if not os.path.exists(name)), None)

    @property
    def may_be_run(self) -> bool:
        """A clone brings its own settings, and can call anything `oracles-hook`. So of a project's
        commands, only those are run that plainly start the very installation that is running."""
        if self.scope is Scope.USER:
            return True
        if not _ONLY_WORDS.fullmatch(self.command):
            return False
        words = dropwhile(_OWN_VARIABLE.match, self.words)
        match [word for word in words if word != BACKGROUND]:
            case [wiring.EXECUTABLE]:
                return True  # It is looked for under a PATH that no project has a say in.
            case [program]:
                return _is(program, executables.bundled(wiring.EXECUTABLE))
            case [python, script] | [python, "-I", script]:
                return (
                    _is(python, Path(sys.executable))
                    # A link to our Python would take its packages from beside the link.
                    and Path(python).parent == Path(sys.executable).parent
                    and _is(script, dirs.bundled("hooks") / Path(script).name)
                )
        return False

    def fires_for(self, subject: str) -> bool:
        """`subject` is a tool's name or the like; it is empty for an event that has none."""
        if not subject or self.matcher in (None, "", "*"):
            return True
        if not isinstance(self.matcher, str):
            return False
        if _LIST_OF_NAMES.fullmatch(self.matcher):
            return subject in map(str.strip, re.split("[|,]", self.matcher))
        try:
            return bool(re.search(self.matcher, subject))
        except re.error:
            return False


def _filled(word: str, places: Mapping[str, str]) -> str:
    word = re.sub(r"^~(?=/)", "$HOME", word)
    return re.sub(_KNOWN, lambda name: places[name[0].strip("${}")], word)


def _is(name: str, ours: Path | None) -> bool:
    if ours is None or not os.path.isabs(name) or not os.path.exists(name):
        return False
    return os.path.realpath(name) == os.path.realpath(ours)
