"""Tracks the documents that are open in a server, and keeps their texts in sync."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from oracles.core import jsonc
from oracles.lsp.file_watcher import Changes
from oracles.lsp.servers import ServerSpec
from oracles.system import files

_CREATED, _CHANGED, _DELETED = 1, 2, 3


@dataclass(frozen=True)
class Document:
    text: str
    version: int


class Documents:
    def __init__(self, spec: ServerSpec, notify: Callable[[str, object], None]) -> None:
        self.opened: dict[Path, Document] = {}
        self._spec = spec
        self._notify = notify
        self._versions = itertools.count(1)

    def show(self, texts: Mapping[Path, str], to_open: Sequence[Path], changes: Changes) -> None:
        """Send the server `texts`, and reset every other open file to its text on disk.

        So a text from one query, such as the text before an edit, never leaks into the next.
        """
        for path in dict.fromkeys([*self.opened, *to_open, *texts]):
            text = texts[path] if path in texts else self._on_disk(path)
            if text is None:
                self.close(path)
            else:
                self.set(path, text)
        by_type = {_CREATED: changes.created, _CHANGED: changes.changed, _DELETED: changes.deleted}
        events = []
        for change_type, paths in by_type.items():
            events += [{"uri": path.as_uri(), "type": change_type} for path in paths]
        if events:
            self._notify("workspace/didChangeWatchedFiles", {"changes": events})

    def close(self, path: Path) -> None:
        if self.opened.pop(path, None):
            self._notify("textDocument/didClose", {"textDocument": {"uri": path.as_uri()}})

    def set(self, path: Path, text: str) -> None:
        old = self.opened.get(path)
        if old and old.text == text:
            return
        new = self.opened[path] = Document(text, next(self._versions))
        identifier = {"uri": path.as_uri(), "version": new.version}
        if old:
            change = {"textDocument": identifier, "contentChanges": [{"text": text}]}
            self._notify("textDocument/didChange", change)
        else:
            language = self._spec.language(path.name)
            if language == "json" and jsonc.is_allowed(str(path)):
                language = "jsonc"
            document = identifier | {"languageId": language, "text": text}
            self._notify("textDocument/didOpen", {"textDocument": document})

    def _on_disk(self, path: Path) -> str | None:
        if self._spec.self_contained or not self._spec.language(path.name):
            return None
        content = files.read_or_none(path)
        return content.text if content else None
