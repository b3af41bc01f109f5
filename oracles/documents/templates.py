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

    def include(self, path: str) -> bool:
        file = os.path.join(self.root, path)
        named = self._named_by_obsidian(os.path.dirname(file))
        if any(f"{os.path.splitext(file)[0]}/".casefold().startswith(start) for start in named):
            return True
        names = self.vocabulary.words("templates", "names")
        # A vault's `.obsidian` is often left out of git.
        if not named and file.startswith(f"{self.vault}/"):
            top, slash, _ = file.removeprefix(f"{self.vault}/").partition("/")
            if slash and folded(top) in names:
                return True
        # As `adr/template.md`, `adr/templates/short.md` and `adr-template.md`.
        parts = [folded(part).lstrip("0 ") for part in os.path.splitext(path)[0].split("/")[-3:]]
        records = self.vocabulary.words("records", "names")
        for above, part in zip(["", *parts], parts, strict=False):
            words = part.split()
            if above in records and part in names:
                return True
            if len(words) > 1 and words[0] in records and words[1] in names:
                return True
        return False

    def _named_by_obsidian(self, folder: str) -> list[str]:
        """List what the settings of the Obsidian vault around `folder` name, as path prefixes."""
        if folder not in self._named:
            if os.path.isdir(f"{folder}/.obsidian"):
                settings = _OBSIDIAN_SETTINGS.items()
                values = (_setting(Path(folder, ".obsidian", file), key) for file, key in settings)
                found = [os.path.join(folder, value, "").casefold() for value in values if value]
            else:
                parent = os.path.dirname(folder)
                found = self._named_by_obsidian(parent) if parent != folder else []
            self._named[folder] = found
        return self._named[folder]


def _setting(file: Path, key: str) -> str:
    try:
        value = json.loads(files.text_or_empty(file))[key]
    except (ValueError, LookupError, TypeError, RecursionError):
        return ""
    return value.strip("/ ").removesuffix(".md") if isinstance(value, str) else ""
