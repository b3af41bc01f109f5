"""Passes texts to a tool that only reads files, without writing in the project.

A scratch folder mirrors the project: each text is a file at its usual path, and everything else is
a symlink to the real thing. The tool therefore finds the same nested configs, ignore files and
imports, and matches the same path patterns.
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
    """Sources as files on disk, and the plan that runs a tool on them."""

    plan: Plan
    root: Path
    folder: Path
    sources: Mapping[Path, Source]

    @property
    def names(self) -> list[str]:
        """The file arguments, prefixed so that none can be mistaken for an option."""
        return [f"./{file.relative_to(self.folder)}" for file in self.sources]

    def source(self, name: str) -> Source | None:
        """Return the source that the tool calls `name`, or `None` for any other file."""
        return self.sources.get(self.folder / name)


@contextmanager
def readable(
    sources: Sequence[Source],
    plan: Plan,
    context: RunContext,
    others: Callable[[], Sequence[Path]] = tuple,
) -> Iterator[Shown]:
    """Provide the sources as files: the real ones if they match, else scratch copies."""
    if all(_is_on_disk(source, context) for source in sources):
        yield _shown(sources, plan, context, context.root)
    else:
        with copied(sources, plan, context, others()) as shown:
            yield shown


@contextmanager
def copied(
    sources: Sequence[Source], plan: Plan, context: RunContext, others: Sequence[Path] = ()
) -> Iterator[Shown]:
    """Write the sources to a scratch folder for a tool to rewrite. `others` are copied too."""
    # A tool may follow a link to its config, and read that one's patterns from the real folder.
    inside = (file for file in (*plan.configs, *others) if file.is_relative_to(context.root))
    real = [file for file in inside if ".." not in file.parts and os.path.isfile(file)]
    texts = {str(file.relative_to(context.root)): context.files.text(file) for file in real}
    texts |= {source.path: source.text for source in sources}
    files = {f"project/{path}": text for path, text in texts.items()}
    with temp_tree.create(files, dirs.temporary(context.env), context.deadline) as parent:
        scratch = parent / "project"
        # Every file is written before any link is made, so that no write can go through one.
        _link_the_rest(scratch, texts, context)
        yield _shown(sources, plan, context, scratch)


def _is_on_disk(source: Source, workspace: Workspace) -> bool:
    # CRLF or a BOM would shift offsets, and cause findings that the old text cannot have.
    size = len(source.text.encode())
    return workspace.matches_disk(source) and os.path.getsize(workspace.root / source.path) == size


def _shown(sources: Sequence[Source], plan: Plan, workspace: Workspace, root: Path) -> Shown:
    folder = root / (plan.folder or workspace.root).relative_to(workspace.root)
    files = {root / source.path: source for source in sources}
    return Shown(replace(plan, folder=folder), root, folder, files)


def _link_the_rest(scratch: Path, texts: Mapping[str, str], context: RunContext) -> None:
    for folder in {folder for path in texts for folder in context.parents(path)}:
        if not os.path.isdir(folder):
            continue
        for name in os.listdir(folder):
            with suppress(FileExistsError):
                os.symlink(folder / name, scratch / folder.relative_to(context.root) / name)
    # A worktree inside its main checkout gets its packages from there.
    for parent in context.root.parents:
        if os.path.isdir(parent / "node_modules"):
            os.symlink(parent / "node_modules", scratch.parent / "node_modules")
            break
