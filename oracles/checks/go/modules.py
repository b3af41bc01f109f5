"""Which Go modules a change can break."""

import json
import os
import re
from pathlib import Path

from oracles.checks import tree_files
from oracles.checks.project import Project
from oracles.checks.tree import Tree

_COMMENT = re.compile(r"//.*")
_USE = re.compile(r"^\s*use\s*(?:\(([^)]*)\)|(.+))", re.MULTILINE)
_REPLACEMENT = re.compile(r"=>(.*)")
_WORD = re.compile(r'"([^"]+)"|(\S+)')


def used_by(workspace: Path, project: Project) -> list[Path]:
    """The folders of the modules in a go.work."""
    return _folders(_USE, workspace, project)


def replacing(module: Path, tree: Tree, project: Project) -> list[Path]:
    """The folders of the modules that get `module` from its folder, through `replace`."""
    return [
        manifest.parent
        for manifest in tree_files.named(tree, "go-vet", project, "go.mod")
        if module in _folders(_REPLACEMENT, manifest, project)
    ]


def detach(workspace: Path, copy: Tree, project: Project) -> None:
    """Lets the go.work of a private copy find what lies outside it, and write only inside it."""

    def anchored(word: re.Match[str]) -> str:
        name = word[1] or word[2]
        live = copy.live / workspace.parent.relative_to(copy.root)
        target = Path(os.path.normpath(live / name))
        leaves = name.startswith("..") and not target.is_relative_to(copy.live)
        return json.dumps(str(target), ensure_ascii=False) if leaves else word[0]

    sums = workspace.with_name("go.work.sum")
    texts = {workspace: _WORD.sub(anchored, project.text(workspace)), sums: project.text(sums)}
    for file, text in texts.items():
        file.write_text(text)


def _folders(directive: re.Pattern[str], file: Path, project: Project) -> list[Path]:
    matches = directive.finditer(_COMMENT.sub("", project.text(file)))
    words = (word for match in matches for word in _WORD.findall("".join(match.groups(""))))
    return [Path(os.path.normpath(file.parent / "".join(word))) for word in words]
