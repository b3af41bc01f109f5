"""Finds how a project itself calls a tool: with which options, and on which files."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from urllib.parse import quote, unquote

from oracles.checks import argv, command_lines, pre_commit_config
from oracles.checks.pre_commit_config import Hook
from oracles.checks.workspace import Workspace
from oracles.core import globs

_SCRIPTS = re.compile(
    r"(GNU)?[Mm]akefile|\.?[Jj]ustfile|Taskfile\.ya?ml|tox\.(ini|toml)|noxfile\.py|tasks\.py"
    r"|pyproject\.toml|(hatch|pixi|\.?mise)\.toml|package\.json|\.lintstagedrc.*"
    r"|\.?(gitlab-ci|lefthook|travis|azure-pipelines)\.ya?ml"
)
_SCRIPT_FOLDERS = {
    ".github/workflows": re.compile(r".*\.ya?ml"),
    ".circleci": re.compile(r"config\.yml"),
    ".husky": re.compile(r"pre-.*"),
    "scripts": re.compile(r"(lint|format|fmt|check)(\.sh)?"),
}
_TO_PLAIN_COMMANDS = (
    (re.compile(r"(^|\s)#.*", re.M), ""),
    (re.compile(r"uses: *psf/black@.*\n(?:.*\n){0,3}? *options:"), "black . "),
    (re.compile(r"uses: *psf/black@.*"), "black ."),
    (re.compile(r"uses: *[\w-]+/ruff-action@.*\n(?:.*\n){0,3}? *args:"), "ruff "),
    (re.compile(r"\$[({]([A-Z]+)[)}](?= )"), lambda variable: variable[1].lower()),
    (re.compile(r"\$[({]\w+[)}](?=\w)"), ""),
    # A pattern such as 'a|b' has to stay one word, though the next step removes its quotes.
    (re.compile(r"""(\\?["'])([^\s"'|]*\|[^\s"']*?)\1"""), lambda m: f"{m[1]}{quote(m[2])}{m[1]}"),
    (re.compile(r"""["'], *["']|\\?["'],?|[\[\]]"""), " "),
    (re.compile(r"\w+\.run\(|\{ +(?=\w)|[\w.:-]+ ?: |^[ \t]*[\w.-]+ +=|\bcmd *=", re.M), "\n"),
    (re.compile(r"^[ \t@-]+| \)$", re.M), ""),
)
"""These strip the syntax of a Makefile, a pipeline or a task runner from around its commands."""
_VARIABLE = re.compile(r"\$[\w({]")
_CHANGES_FOLDER = re.compile(r"working-directory:|\bcd +\w|changedir")


@dataclass(frozen=True)
class Options:
    """The options of a tool that are safe to pass on. None of them may write a file."""

    flags: str = ""
    """Separated by spaces, like `valued` and `paths`."""
    valued: str = ""
    paths: str = ""
    """Those whose value may name a file."""


@dataclass(frozen=True)
class Invocation:
    source: Path
    """The file that holds the command."""
    folder: Path
    words: tuple[str, ...]
    """What follows the tool's name and subcommand."""
    hook: Hook | None = None

    def covers(self, file: Path) -> bool:
        """Return whether this call of the tool would check the file."""
        if self.hook and self.hook.pass_filenames:
            return self.hook.is_given(file)
        if self.hook and not (self.hook.always_run or self.hook.is_given(file)):
            return False
        targets = self.targets()
        path = os.path.relpath(file, self.folder)
        return not targets or "." in targets or globs.matches(path, [f"/{t}" for t in targets])

    def targets(self) -> list[str]:
        """List the folders, source files and globs that the command names."""
        found = []
        for previous, word in zip(("", *self.words), self.words, strict=False):
            is_value = re.fullmatch(r"-c|--[\w-]*(config|exclude|ignore|rcfile)[\w-]*", previous)
            if word and not (is_value or word.startswith("-")):
                found += [word] if "*" in word or os.path.exists(self.folder / word) else []
        return list(map(os.path.normpath, found))

    def args(self, options: Options) -> tuple[str, ...]:
        """Keep the words that `options` allows, with the files that they name made absolute."""
        kept: list[str] = []
        valued = f"{options.valued} {options.paths}".split()
        for name, value in argv.parse(self.words, valued):
            if value is None:
                kept += [name] if name in options.flags.split() else []
            elif name in valued and not _VARIABLE.search(value):
                if name in options.paths.split() and os.path.isfile(self.folder / value):
                    value = os.path.normpath(self.folder / value)
                kept += [f"{name}={value}"] if name.startswith("--") else [name, value]
        return tuple(kept)

    def inputs(self, options: Options) -> tuple[Path, ...]:
        """List the files that decide its options, and those that the options name."""
        named = argv.values(self.args(options), options.paths)
        return (self.source, *(Path(value) for value in named if os.path.isabs(value)))


def in_hooks(
    path: str, workspace: Workspace, *command: str, manual: bool = False
) -> list[Invocation]:
    """List the pre-commit entries that run the command. `manual` adds those of other stages."""
    hooks = pre_commit_config.running(path, workspace, *command)
    automatic = [hook for hook in hooks if hook.is_automatic]
    return [
        Invocation(hook.config, hook.config.parent, hook.arguments(*command) or (), hook)
        for hook in (automatic or (hooks if manual else []))
    ]


def in_scripts(path: str, workspace: Workspace, *command: str) -> list[Invocation]:
    """List the calls of the command in the pipelines, Makefiles and task lists above `path`."""

    def find() -> Iterator[Invocation]:
        for folder in workspace.parents(path):
            for file in workspace.files.memo(("scripts", folder), partial(_scripts, folder)):
                for words in _calls(workspace.files.text(file), command):
                    call = Invocation(file, folder, words)
                    # The bare name of a tool is more often an entry in a list of packages.
                    is_command = len(command) > 1 or any(word[:1] in ("-", "$") for word in words)
                    if is_command or call.targets():
                        yield call

    return workspace.files.memo(("calls", os.path.dirname(path), command), lambda: list(find()))


def covering(calls: Sequence[Invocation], path: str, workspace: Workspace) -> list[Invocation]:
    return [call for call in calls if call.covers(workspace.root / path)]


def is_left_out(path: str, workspace: Workspace, *command: str) -> bool:
    """Return whether pre-commit runs the command, but never on this file."""
    calls = in_hooks(path, workspace, *command)
    if not calls or is_adopted(command[0], path, workspace):
        return False
    return not covering(calls, path, workspace)


def is_adopted(oracle: str, path: str, workspace: Workspace) -> bool:
    """Return whether the config says that the project runs the oracle's tool on this file."""
    settings = workspace.settings.of(oracle)
    return settings.opted_in and settings.covers(path)


def first_hook(path: str, workspace: Workspace, *command: str) -> Invocation | None:
    """Return the first pre-commit entry that runs the command on the file."""
    return next(iter(covering(in_hooks(path, workspace, *command), path, workspace)), None)


def may_run_elsewhere(call: Invocation, workspace: Workspace) -> bool:
    """Return whether the script changes its folder somewhere, which we do not follow."""
    return call.hook is None and bool(_CHANGES_FOLDER.search(workspace.files.text(call.source)))


def _scripts(folder: Path) -> list[Path]:
    found = []
    for name, pattern in {".": _SCRIPTS, **_SCRIPT_FOLDERS}.items():
        names = os.listdir(folder / name) if os.access(f"{folder}/{name}/.", os.R_OK) else []
        found += [folder / name / file for file in sorted(filter(pattern.fullmatch, names))]
    return found


@lru_cache(maxsize=256)
def _calls(text: str, command: tuple[str, ...]) -> tuple[tuple[str, ...], ...]:
    if command[0] not in text.lower():
        return ()
    for pattern, replacement in _TO_PLAIN_COMMANDS:
        text = pattern.sub(replacement, text)
    lines = (line for line in text.replace("\\\n", " ").split("\n") if command[0] in line)
    found = (words for line in lines for words in command_lines.in_script(line))
    calls = (words[len(command) :] for words in found if words[: len(command)] == command)
    return tuple(tuple(map(unquote, words)) for words in calls)
