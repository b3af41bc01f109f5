"""Recognise templates, which look like notes and say nothing."""

import json
import os
from dataclasses import dataclass, field
from pathlib import Path

from oracles.documents.markdown import folded
from oracles.documents.vocabulary import Vocabulary
from oracles.system import files

_OBSIDIAN_SETTINGS = {
    "templates.json": "folder",
    "plugins/templater-obsidian/data.json": "templates_folder",
    "daily-notes.json": "template",
    "zk-prefixer.json": "template",
}
"""The files of `.obsidian` that name a folder of templates or one template, and under which key."""


@dataclass(frozen=True)
class Templates:
    root: Path
    vault: Path
    vocabulary: Vocabulary
    _named: dict[str, list[str]] = field(default_factory=dict)
    _folders: dict[str, bool] = field(default_factory=dict)

    def include(self, path: str) -> bool:
        folder, name = os.path.split(os.path.join(self.root, path))
        if folder not in self._folders:
            self._folders[folder] = self._holds_templates(folder)
        stem = name.rpartition(".")[0]
        is_named = f"{folder}/{stem}/".casefold() in self._named_by_obsidian(folder)
        return self._folders[folder] or is_named or self._is_for_records(folder, stem)

    def _is_for_records(self, folder: str, stem: str) -> bool:
        """Check for `adr/0000-template.md`, `adr-template-short.md` and `template-decision.md`."""
        if not self.vocabulary.pattern("templates", "names").search(stem):
            return False
        words = folded(stem).lstrip("0 ").split()
        if len(words) < 2:
            return self._is_among_records(os.path.basename(folder), "".join(words))
        first, second = words[:2]
        is_reversed = len(words) == 2 and self._is_among_records(second, first)
        return is_reversed or self._is_among_records(first, second)

    def _holds_templates(self, folder: str) -> bool:
        named = self._named_by_obsidian(folder)
        if f"{folder}/".casefold().startswith(tuple(named)):
            return True
        # A vault's `.obsidian` is often left out of git.
        top = folder.removeprefix(f"{self.vault}/").partition("/")[0]
        if not named and self._means_templates(folded(top).lstrip("0123456789 ")):
            return True
        above, name = os.path.split(folder)
        return self._is_among_records(os.path.basename(above), name)

    def _is_among_records(self, above: str, name: str) -> bool:
        records = ("decision", *self.vocabulary.words("records", "names"))
        return self._means_templates(name) and folded(above) in records

    def _means_templates(self, name: str) -> bool:
        return folded(name) in self.vocabulary.words("templates", "names")

    def _named_by_obsidian(self, folder: str) -> list[str]:
        """List what the settings of the Obsidian vault around `folder` name, as path prefixes."""
        if folder not in self._named:
            self._named[folder] = []
            if root := obsidian_root(Path(folder)):
                settings = _OBSIDIAN_SETTINGS.items()
                values = (_setting(root / ".obsidian" / file, key) for file, key in settings)
                self._named[folder] = [f"{root / value}/".casefold() for value in values if value]
        return self._named[folder]


def obsidian_root(folder: Path) -> Path | None:
    """Find the Obsidian vault that the folder is part of."""
    return next(
        (above for above in (folder, *folder.parents) if os.path.isdir(above / ".obsidian")), None
    )


def _setting(file: Path, key: str) -> str:
    try:
        value = json.loads(files.text_or_empty(file))[key]
    except (ValueError, LookupError, TypeError, RecursionError):
        return ""
    return value.strip("/ ").removesuffix(".md") if isinstance(value, str) else ""
