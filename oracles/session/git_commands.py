"""Reads the command lines of git and of the forges' clients: what they are, and what they push."""

import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from oracles.git import repo
from oracles.git.repo import Git
from oracles.session import shell_steps
from oracles.session.shell_steps import UNKNOWN, Step
from oracles.system.deadline import Deadline


@dataclass(frozen=True)
class _Publisher:
    command: str
    needs: str | None = None
    """The option without which it publishes nothing."""
    sends_commits: bool = True


_PUBLISHERS = (
    *map(_Publisher, ("gh pr create", "gh pr new", "glab mr create", "glab mr new")),
    *map(_Publisher, ("glab stack sync", "hub pull-request", "tea pr create", "tea pulls create")),
    *map(_Publisher, ("gt submit", "gt ss", "gt stack submit", "jj git push", "arc diff")),
    *map(_Publisher, ("git review", "git-review", "git subtree push", "git svn dcommit")),
    *map(_Publisher, ("git town propose", "git town ship", "git town sync", "git spr update")),
    _Publisher("git flow feature publish"),
    _Publisher("az repos pr create"),
    _Publisher("gh repo create", needs="--push"),
    _Publisher("gh pr merge", sends_commits=False),
    _Publisher("glab mr merge", sends_commits=False),
)
"""The commands other than `git push` that publish the current branch."""

_PROGRAMS = {publisher.command.split()[0] for publisher in _PUBLISHERS}
_NAMES_A_PROGRAM = re.compile(rf"\b({'|'.join(_PROGRAMS)})\b")

_BUILT_IN = {
    *("add", "am", "apply", "bisect", "blame", "branch", "cat-file", "check-ignore", "checkout"),
    *("cherry-pick", "clean", "clone", "commit", "config", "describe", "diff", "fetch", "grep"),
    *("init", "log", "ls-files", "ls-tree", "merge", "merge-base", "mv", "pull", "push", "rebase"),
    *("reflog", "remote", "reset", "restore", "rev-list", "rev-parse", "revert", "rm", "shortlog"),
    *("show", "stage", "stash", "status", "submodule", "switch", "tag", "worktree"),
}
"""The usual subcommands. No alias can replace one, so git need not be asked about them."""
_MAX_ALIASES = 5

_GLOBAL_VALUES = {"-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env"}
_TAKES_A_VALUE = {
    "add": "--chmod --pathspec-from-file",
    "checkout": "-b -B --orphan",
    "commit": "-m -F -C -c -t --message --file --reuse-message --reedit-message --template --author"
    " --date --cleanup --fixup --squash --trailer --pathspec-from-file",
    "init": "-b --initial-branch --template",
    "merge": "-m -F -s -X --message --file --strategy --strategy-option",
    "push": "-o --push-option --repo --receive-pack --exec --recurse-submodules",
    "restore": "-s --source",
    "switch": "-c -C --create --force-create --orphan",
}
_FORGE_VALUES = "-R --repo --repository -t --title -b --body -m --message --description"
_ATTACHED_VALUE = {"commit": "Su"}
"""The short options whose value is optional, and so is in the same word."""


@dataclass(frozen=True)
class Arguments:
    options: frozenset[str]
    operands: tuple[str, ...]

    def has(self, *options: str) -> bool:
        return not self.options.isdisjoint(options)


@dataclass(frozen=True)
class Push:
    revisions: tuple[str, ...] = ()
    """The names of what it sends. Some may not exist until the command runs."""
    ref_sets: tuple[str, ...] = ()
    """The options of `git rev-list` that select what else it sends, such as `--tags`."""


def steps(text: str, cwd: Path, env: Mapping[str, str], deadline: Deadline) -> list[Step]:
    """List a script's steps, with each of git's as `git SUBCOMMAND ...` in the folder it acts on.

    The list is empty if the script cannot have anything to do with git.
    """
    if not _NAMES_A_PROGRAM.search(text):
        return []
    return list(_resolved(text, cwd, env, deadline, _MAX_ALIASES))


def _resolved(
    text: str, folder: Path, env: Mapping[str, str], deadline: Deadline, aliases_left: int
) -> Iterator[Step]:
    for step in shell_steps.read(text, folder, env, _PROGRAMS):
        if step.words[:2] == ("hub", "push"):
            step = replace(step, words=("git", *step.words[1:]))
        if step.words[:1] == ("git",):
            step = _without_global_options(step, env)
        name = subcommand(step)
        alias = ""
        if name and name not in _BUILT_IN and aliases_left and step.folder.is_dir():
            git = Git(step.folder, env, deadline)
            alias = git.run("config", "--get", f"alias.{name}", ok={0, 1}).decode(errors="replace")
        if not alias:
            yield step
            continue
        script, start = f"git {alias.strip()}", step.folder
        if alias.startswith("!"):
            script, start = alias[1:].strip(), repo.work_tree(start) or start
        script += f" {shlex.join(step.words[2:])}"
        for inner in _resolved(script, start, env, deadline, aliases_left - 1):
            yield replace(inner, settings=step.settings + inner.settings)


def _without_global_options(step: Step, env: Mapping[str, str]) -> Step:
    words, folder = list(step.words[1:]), step.folder
    while words and words[0].startswith("-") and words[0] not in ("-h", "--help"):
        option, equals, value = words.pop(0).partition("=")
        if option in _GLOBAL_VALUES and not equals and words:
            value = words.pop(0)
        if option == "-c":
            step = replace(step, settings=(*step.settings, value))
        elif option in ("-C", "--work-tree"):
            folder = shell_steps.enter(folder, value, env)
        elif option == "--git-dir" and Path(value).name == ".git":
            folder = shell_steps.enter(folder, str(Path(value).parent), env)
    return replace(step, words=("git", *words), folder=folder)


def subcommand(step: Step) -> str:
    """Return git's subcommand, or an empty string for another program."""
    return "".join(step.words[1:2]) if step.words[:1] == ("git",) else ""


def arguments(step: Step) -> Arguments:
    """Split what follows git's subcommand, or another program's name."""
    name = subcommand(step)
    valued = _TAKES_A_VALUE.get(name, "").split()
    return _split(step.words[2 if name else 1 :], valued, _ATTACHED_VALUE.get(name, ""))


def _split(args: Sequence[str], valued: Sequence[str], attached: str = "") -> Arguments:
    options: set[str] = set()
    operands: list[str] = []
    words = iter(args)
    for word in words:
        if word == "--":
            operands += words
        elif word.startswith("--"):
            options.add(word.partition("=")[0])
            if word in valued:
                next(words, None)
        elif word.startswith("-"):
            for position, letter in enumerate(word[1:], start=2):
                options.add(f"-{letter}")
                if f"-{letter}" in valued and position == len(word):
                    next(words, None)
                if f"-{letter}" in valued or letter in attached:
                    break
        else:
            operands.append(word)
    return Arguments(frozenset(options), tuple(operands))


def commits(step: Step) -> bool:
    """Say whether the step records the index in a commit."""
    name, args = subcommand(step), arguments(step)
    if name in ("merge", "rebase", "cherry-pick", "revert", "am"):
        return args.has("--continue")
    return name == "commit" and not args.has("--dry-run", "--short", "--porcelain", "--help", "-h")


def push_of(step: Step) -> Push | None:
    """Return what the step publishes, or `None` if it is not a push."""
    if subcommand(step) == "push":
        return _git_push(arguments(step))
    args = _split(step.words, _FORGE_VALUES.split())
    if args.has("--dry-run", "--help", "-h"):
        return None
    for publisher in _PUBLISHERS:
        words = tuple(publisher.command.split())
        if args.operands[: len(words)] == words and publisher.needs in (None, *args.options):
            return Push(("HEAD",) if publisher.sends_commits else ())
    return None


def _git_push(args: Arguments) -> Push | None:
    if args.has("--dry-run", "-n", "--delete", "-d", "--help", "-h"):
        return None
    by_option = {"--all": "--branches", "--branches": "--branches", "--tags": "--tags"}
    ref_sets = [ref_set for option, ref_set in by_option.items() if args.has(option)]
    if args.has("--mirror"):
        ref_sets.append("--glob=refs/*")
    revisions = []
    refspecs = [word.removeprefix("+") for word in args.operands[1:] if word != "tag"]
    for refspec in refspecs or ([] if ref_sets else ["HEAD"]):
        source = refspec.partition(":")[0]
        if refspec == ":":
            ref_sets.append("--branches")
        elif "*" in source:
            ref_sets.append(f"--glob={source}")
        elif source and not source.startswith("^"):
            revisions.append("HEAD" if UNKNOWN in source else source)
    return Push(tuple(revisions), tuple(ref_sets)) if revisions or ref_sets else None
