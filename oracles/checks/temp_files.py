"""Shows texts to a tool that only reads files, without writing in the project.

A scratch folder is laid out like the project. The texts are files at their own paths and all that
surrounds them is a link to the real thing, so the tool finds the same nested configs, ignore files
and imports, and matches the same path patterns.
"""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from oracles.checks.context import RunContext
from oracles.checks.tools import Plan
from oracles.checks.workspace import Workspace
from oracles.core.change import Source
from oracles.system import dirs, temp_tree


@dataclass(frozen=True)
class Shown:
    """Texts as files, and the plan that runs a tool among them."""

    plan: Plan
    folder: Path
    sources: Mapping[Path, Source]

    @property
    def names(self) -> list[str]:
        """For a command line, where none of them can pass for an option."""
        return [f"./{file.relative_to(self.folder)}" for file in self.sources]

    def source(self, name: str) -> Source | None:
        """The text that the tool calls `name`, unless that is some other file."""
        return self.sources.get(self.folder / name)


@contextmanager
def readable(
    sources: Sequence[Source],
    plan: Plan,
    context: RunContext,
    others: Callable[[], Sequence[Path]] = tuple,
) -> Iterator[Shown]:
    """The project's own files if they are these very texts, or else a scratch folder."""
    if all(_is_on_disk(source, context) for source in sources):
        yield _shown(sources, plan, context, context.root)
    else:
        with copied(sources, plan, context, others()) as shown:
            yield shown


@contextmanager
def copied(
    sources: Sequence[Source], plan: Plan, context: RunContext, others: Sequence[Path] = ()
) -> Iterator[Shown]:
    """A scratch folder, whose texts are the tool's to rewrite. `others` are copied, not linked."""
    # A tool may follow a link to its config, and read that one's patterns from the real folder.
    real = [file for file in (*plan.configs, *others) if _is_inside(file, context.root)]
    texts = {str(file.relative_to(context.root)): context.files.text(file) for file in real}
    texts |= {source.path: source.text for source in sources}
    files = {f"project/{path}": text for path, text in texts.items()}
    with temp_tree.create(files, dirs.temporary(context.env), context.deadline) as parent:
        scratch = parent / "project"
        # Every file is written before any link is made, so that no write can go through one.
        _link_the_rest(scratch, texts, context)
        yield _shown(sources, plan, context, scratch)


def _is_inside(file: Path, root: Path) -> bool:
    return file.is_relative_to(root) and ".." not in file.parts and os.path.isfile(file)


def _is_on_disk(source: Source, workspace: Workspace) -> bool:
    # CRLF or a BOM would shift offsets, and draw findings that the text before cannot have.
    size = len(source.text.encode())
    return workspace.matches_disk(source) and os.path.getsize(workspace.root / source.path) == size


def _shown(sources: Sequence[Source], plan: Plan, workspace: Workspace, root: Path) -> Shown:
    folder = root / (plan.folder or workspace.root).relative_to(workspace.root)
    files = {root / source.path: source for source in sources}
    return Shown(replace(plan, folder=folder), folder, files)


def _link_the_rest(scratch: Path, texts: Mapping[str, str], context: RunContext) -> None:
    for folder in {folder for path in texts for folder in context.parents(path)}:
        twin = scratch / folder.relative_to(context.root)
        for name in os.listdir(folder) if os.path.isdir(folder) else ():
            with suppress(FileExistsError):
                os.symlink(folder / name, twin / name)
    # A worktree inside its main checkout gets its packages from there.
    outer = (folder / "node_modules" for folder in context.root.parents)
    if packages := next(filter(os.path.isdir, outer), None):
        os.symlink(packages, scratch.parent / packages.name)
