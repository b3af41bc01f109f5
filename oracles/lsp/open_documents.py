"""Keeps what a server believes of each file in step with what we mean it to see."""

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
    def __init__(self, kind: ServerSpec, notify: Callable[[str, object], None]) -> None:
        self.opened: dict[Path, Document] = {}
        self._kind = kind
        self._notify = notify
        self._versions = itertools.count(1)

    def show(self, texts: Mapping[Path, str], to_open: Sequence[Path], changes: Changes) -> None:
        """Has the server see `texts`, and every other file as it is on the disk.

        So what one query showed it, such as a text before an edit, is gone by the next.
        """
        for path in dict.fromkeys([*self.opened, *to_open, *texts]):
            text = texts[path] if path in texts else self._on_disk(path)
            if text is None:
                self.close(path)
            else:
                self.set(path, text)
        kinds = {_CREATED: changes.created, _CHANGED: changes.changed, _DELETED: changes.deleted}
        if events := [
            {"uri": path.as_uri(), "type": kind} for kind in kinds for path in kinds[kind]
        ]:
            self._notify("workspace/didChangeWatchedFiles", {"changes": events})

    def close(self, path: Path) -> None:
        if self.opened.pop(path, None):
            self._notify("textDocument/didClose", {"textDocument": {"uri": path.as_uri()}})

    def set(self, path: Path, text: str) -> None:
        old = self.opened.get(path)
        if old and old.text == text:
            return
        new = self.opened[path] = Document(text, next(self._versions))
        name = {"uri": path.as_uri(), "version": new.version}
        if old:
            change = {"textDocument": name, "contentChanges": [{"text": text}]}
            self._notify("textDocument/didChange", change)
        else:
            language = self._kind.language(path.name)
            if language == "json" and jsonc.is_allowed(str(path)):
                language = "jsonc"
            document = name | {"languageId": language, "text": text}
            self._notify("textDocument/didOpen", {"textDocument": document})

    def _on_disk(self, path: Path) -> str | None:
        if self._kind.self_contained or not self._kind.language(path.name):
            return None
        content = files.read_or_none(path)
        return content.text if content else None
