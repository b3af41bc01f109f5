"""Works out what a command would commit and push in one work tree, without changing anything."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from oracles.core import globs
from oracles.core.change import Source
from oracles.git import diffs, pathspecs, repo
from oracles.git.diffs import Version
from oracles.git.repo import Git
from oracles.session import git_commands
from oracles.session.git_commands import Arguments, Push
from oracles.session.shell_steps import UNKNOWN, Step
from oracles.system import files

Files = dict[str, Version | Source | None]

_EVERYTHING = (":/",)
_IGNORE_FILE = ".gitignore"


@dataclass
class Forecast:
    """Follows a command's steps, with a picture of the index and of the files that they write."""

    git: Git
    staged: Files
    """What differs between the index and the last commit."""
    commits: list[Files] = field(default_factory=list)
    amended: Files | None = None
    """What it changes in the commit that is HEAD now, if it replaces that before any push."""
    pushes: list[Push] = field(default_factory=list)
    """Their revisions are names that exist now."""
    _head: tuple[str, ...] = ("HEAD",)
    """What HEAD will contain, after any checkouts and merges."""
    _branch: str = ""
    _written: dict[str, Source | None] = field(default_factory=dict)
    _also_tracked: set[str] = field(default_factory=set)
    _also_untracked: set[str] = field(default_factory=set)
    """Paths that a step may pick up although today's index would not have git list them."""

    @classmethod
    def of(cls, steps: Iterable[Step], git: Git) -> "Forecast":
        pairs = diffs.since(git, git.commit("HEAD"), staged=True)
        forecast = cls(git, dict(diffs.by_path(pairs)))
        forecast._branch = repo.branch(git.root)
        forecast._also_tracked = {before.path for before, _ in pairs if before}
        forecast._also_untracked = forecast.staged.keys() - forecast._also_tracked
        for step in steps:
            forecast._follow(step)
        return forecast

    def _follow(self, step: Step) -> None:
        name, args = git_commands.subcommand(step), git_commands.arguments(step)
        if push := git_commands.push_of(step):
            names = [name for revision in push.revisions for name in self._contents_of(revision)]
            self.pushes.append(Push(tuple(names), push.ref_sets))
        elif git_commands.commits(step):
            self._commit(args, step.folder)
        elif name in ("add", "stage") and not args.has("-n", "--dry-run"):
            self._add(args, step.folder)
        elif name == "rm" and not args.has("-n", "--dry-run"):
            self._remove(args, step.folder)
        elif name == "reset" and not args.has("--soft"):
            is_revision = args.operands and self.git.commit(args.operands[0])
            self._unstage(args.operands[1 if is_revision else 0 :] or _EVERYTHING, step.folder)
        elif name == "restore" and args.has("--staged", "-S"):
            self._unstage(args.operands, step.folder)
        elif name in ("checkout", "switch", "merge"):
            self._move_head(name, args)
        elif not name:
            self._write(step, args)

    def _contents_of(self, revision: str) -> tuple[str, ...]:
        is_head = revision in ("HEAD", "@", self._branch) or not self.git.commit(revision)
        return self._head if is_head else (revision,)

    def _move_head(self, name: str, args: Arguments) -> None:
        named = tuple(word for word in args.operands if self.git.commit(word))
        if name == "merge":
            self._head += named
        elif len(named) == len(args.operands) == 1 and named[0] != self._branch:
            is_new = args.has("-b", "-B", "-c", "-C", "--create")
            self._head, self._branch = named, "" if is_new else named[0]

    def _add(self, args: Arguments, folder: Path) -> None:
        only_tracked = args.has("-u", "--update", "-p", "--patch")
        specs = _pathspecs(args)
        if not specs and (only_tracked or args.has("-A", "--all")):
            specs = _EVERYTHING
        found = self._tracked(specs, folder)
        if not only_tracked:
            found |= self._untracked(specs, folder, forced=args.has("-f", "--force"))
        if args.has("-N", "--intent-to-add"):
            self._also_tracked |= found.keys()
        else:
            self.staged |= found

    def _commit(self, args: Arguments, folder: Path) -> None:
        specs = _pathspecs(args)
        takes_all = args.has("-a", "--all", "-p", "--patch") and not specs
        recorded = self._tracked(_EVERYTHING if takes_all else specs, folder)
        if args.has("-i", "--include") or not (specs or args.has("-o", "--only")):
            recorded = self.staged | recorded
        self.staged = {path: item for path, item in self.staged.items() if path not in recorded}
        if args.has("--amend") and not (self.commits or self.pushes) and self._head == ("HEAD",):
            self.amended = recorded
        self.commits.append(recorded)

    def _remove(self, args: Arguments, folder: Path) -> None:
        listed = self._list(args.operands, folder, "--cached")
        removed = dict.fromkeys([*listed, *self._select(self.staged, args.operands, folder)])
        self.staged |= removed
        if not args.has("--cached"):
            self._written |= removed

    def _unstage(self, specs: Sequence[str], folder: Path) -> None:
        for path in self._select(self.staged, specs, folder):
            del self.staged[path]

    def _tracked(self, specs: Sequence[str], folder: Path) -> Files:
        """Take from the work tree the tracked files that may differ from the last commit."""
        paths = self._list(specs, folder, "--modified")
        paths += self._select([*self.staged, *self._also_tracked], specs, folder)
        if written := self._select(self._written, specs, folder):
            paths += set(written).intersection(self._list(specs, folder, "--cached"))
        removed = self._removed()
        return {path: None if path in removed else self._content(path) for path in paths}

    def _untracked(self, specs: Sequence[str], folder: Path, *, forced: bool) -> Files:
        unlisted = [*self._written, *self._removed(), *self._also_untracked]
        paths = self._select(unlisted, specs, folder)
        if forced:
            paths += self._list(specs, folder, "--others")
        elif _IGNORE_FILE in self._written:
            # Git would read the file as it is now, so apply its coming lines here.
            lines = map(str.strip, self._text(self.git.root / _IGNORE_FILE).split("\n"))
            rules = [line for line in lines if line and not line.startswith("#")]
            paths = [path for path in paths if not globs.matches(path, rules)]
            paths += self._list(specs, folder, "--others", *(f"--exclude={rule}" for rule in rules))
            sources = self.git.ignore_sources(paths)
            paths = [path for path in paths if sources.get(path, _IGNORE_FILE) == _IGNORE_FILE]
        else:
            ignored = self.git.match_ignore_rules(paths) if paths else set()
            paths = [path for path in paths if path not in ignored]
            paths += self._list(specs, folder, "--others", "--exclude-standard")
        return {path: self._content(path) for path in paths}

    def _removed(self) -> set[str]:
        return {path for path, content in self.staged.items() if content is None}

    def _list(self, specs: Sequence[str], folder: Path, *options: str) -> list[str]:
        from_root = pathspecs.from_root(specs, folder, self.git.root)
        return self.git.fields("ls-files", "-z", *options, "--", *from_root) if from_root else []

    def _select(self, paths: Iterable[str], specs: Sequence[str], folder: Path) -> list[str]:
        return pathspecs.select(paths, specs, folder, self.git.root)

    def _content(self, path: str) -> Version | Source | None:
        if path in self._written:
            return self._written[path]
        file = self.git.root / path
        return Version(path) if os.path.isfile(file) and not os.path.islink(file) else None

    def _write(self, step: Step, args: Arguments) -> None:
        """Follow the plainest ways of writing a file. What other programs write is not known."""
        program = "".join(step.words[:1])
        named = [step.folder / word for word in args.operands]
        if program in ("cp", "mv") and len(named) > 1:
            *sources, target = named
            for source in filter(self._exists, sources):
                self._put(target / source.name if target.is_dir() else target, self._text(source))
                if program == "mv":
                    self._put(source, None)
        elif program == "rm":
            for file in named:
                self._put(file, None)
        elif program in ("sed", "perl") and args.has("-i", "--in-place"):
            # The script is not run, but any text in it may end up in the file.
            for file in filter(self._exists, named):
                self._put(file, "\n".join([self._text(file), *args.operands]))
        elif program == "tee" and step.input:
            for file in named:
                self._put(file, (self._text(file) if args.has("-a") else "") + step.input)
        elif program in ("echo", "printf", "cat") and step.output:
            printed = " ".join(args.operands).replace("\\n", "\n") + "\n"
            if program == "cat":
                printed = step.input + "".join(map(self._text, named))
            self._put(step.output, (self._text(step.output) if step.appends else "") + printed)

    def _exists(self, file: Path) -> bool:
        return os.path.isfile(file) or bool(self._written.get(self._path(file)))

    def _text(self, file: Path) -> str:
        if (path := self._path(file)) not in self._written:
            return files.text_or_empty(file)
        source = self._written[path]
        return source.text if source else ""

    def _put(self, file: Path, text: str | None) -> None:
        if path := self._path(file):
            self._written[path] = None if text is None else Source(path, text)

    def _path(self, file: Path) -> str:
        """Return a file's path in the work tree, or an empty string if it is outside."""
        with suppress(ValueError):
            return str(Path(os.path.realpath(file)).relative_to(self.git.root))
        return ""


def _pathspecs(args: Arguments) -> Sequence[str]:
    """Return the paths that a command names. One that is not known yet may be any file."""
    specs = [
        os.path.join(os.path.dirname(word.partition(UNKNOWN)[0]), ".") if UNKNOWN in word else word
        for word in args.operands
    ]
    return _EVERYTHING if args.has("--pathspec-from-file") else specs
