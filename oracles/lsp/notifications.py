"""Handles the messages that a server initiates: requests, status and pushed diagnostics."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from oracles.lsp import positions
from oracles.lsp.server_errors import RefusalError

_METHOD_NOT_FOUND = -32601
_ERROR = 1

_REFUSED_METHODS = {"workspace/applyEdit", "vscode/content"}
"""We never let a server write a file, nor fetch anything for it."""


@dataclass(frozen=True)
class Push:
    version: int | None
    diagnostics: list[dict[str, Any]]


class Signals:
    """Answers the server's requests, since most servers hang if one is refused or ignored."""

    def __init__(self, settings: Mapping[str, Any], root: Path) -> None:
        self.is_idle = False
        self.degraded_reason: str | None = None
        """The problem that the server itself reports."""
        self.last_logged_error: str | None = None
        self.offers_pull = False
        self.pushes: dict[Path, Push] = {}
        self._settings = settings
        self._root = root
        self._changed = threading.Condition()

    def wait(self, condition: Callable[[], object], seconds: float) -> bool:
        with self._changed:
            return bool(self._changed.wait_for(condition, seconds))

    def __call__(self, method: str, params: Any) -> object:
        if method in _REFUSED_METHODS:
            raise RefusalError(_METHOD_NOT_FOUND, f"{method} is not supported")
        if method == "workspace/configuration":
            return [self._section(item.get("section") or "") for item in params["items"]]
        if method == "workspace/workspaceFolders":
            return [{"uri": self._root.as_uri(), "name": self._root.name}]
        with self._changed:
            self._record(method, params)
            self._changed.notify_all()
        return None

    def _record(self, method: str, params: Any) -> None:
        if method == "textDocument/publishDiagnostics":
            push = Push(params.get("version"), params["diagnostics"])
            self.pushes[positions.path_of(params["uri"])] = push
        elif method == "client/registerCapability":
            methods = {registration["method"] for registration in params["registrations"]}
            self.offers_pull |= "textDocument/diagnostic" in methods
        elif method == "experimental/serverStatus":
            self.is_idle = params["quiescent"]
            reason = params.get("message") or "no reason"
            self.degraded_reason = None if params["health"] == "ok" else reason
        elif method == "window/showMessage" and params["type"] == _ERROR:
            self.degraded_reason = params["message"]
        elif method == "window/logMessage" and params["type"] == _ERROR:
            self.last_logged_error = params["message"]

    def _section(self, name: str) -> object:
        # Never return null: the CSS server would then report every file as clean.
        value: Any = self._settings
        for key in filter(None, name.split(".")):
            value = value.get(key, {}) if isinstance(value, dict) else {}
        return value
