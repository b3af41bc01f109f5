"""The client for one running language server."""

import os
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from oracles.core.errors import OutOfTimeError
from oracles.lsp.file_watcher import Changes, FileWatcher
from oracles.lsp.jsonrpc import Connection
from oracles.lsp.notifications import Signals
from oracles.lsp.open_documents import Documents
from oracles.lsp.server_errors import BrokenServerError, RefusalError
from oracles.lsp.servers import Launch
from oracles.system.deadline import Deadline

_POLL_SECONDS = 0.05
_RETRY_CODES = {-32800, -32801, -32802}
"""The server dropped the request because something changed meanwhile."""

_MAX_OPEN_FILES = 300

_CAPABILITIES = {
    "general": {"positionEncodings": ["utf-16"]},
    "workspace": {
        "configuration": True,
        "workspaceFolders": True,
        "didChangeWatchedFiles": {"dynamicRegistration": True},
    },
    "textDocument": {
        "diagnostic": {"dynamicRegistration": True},
        "publishDiagnostics": {"versionSupport": True, "tagSupport": {"valueSet": [1, 2]}},
        "hover": {"contentFormat": ["markdown", "plaintext"]},
        "documentSymbol": {"hierarchicalDocumentSymbolSupport": True},
    },
    "experimental": {"serverStatusNotification": True},
}


class Server:
    """Serves one query at a time, since each query sets the texts that the server sees."""

    def __init__(self, launch: Launch) -> None:
        spec = launch.kind
        self.launch = launch
        self.capabilities: dict[str, Any] = {}
        settings, more = launch.filled_in(spec.settings), launch.more_options()
        self._options = {**launch.filled_in(spec.options), **more}
        if more:
            # A server replaces its options with the settings that it asks for.
            settings[spec.name] = {**settings.get(spec.name, {}), **more}
        self.signals = Signals(settings, launch.root)
        self._disk: FileWatcher | None = None
        if not spec.self_contained:
            self._disk = FileWatcher(launch.root, [*spec.languages, *spec.reads], spec.configs)
        env = {**launch.env, **launch.filled_in(spec.env)}
        self.connection = Connection(launch.command, launch.root, env, self.signals)
        self.documents = Documents(spec, self.connection.notify)

    def initialize(self, deadline: Deadline) -> None:
        root = self.launch.root
        params = {
            "processId": os.getpid(),
            "clientInfo": {"name": "oracles"},
            "rootUri": root.as_uri(),
            "workspaceFolders": [{"uri": root.as_uri(), "name": root.name}],
            "capabilities": _CAPABILITIES,
            "initializationOptions": self._options,
        }
        reply = self.connection.request("initialize", params, deadline)
        self.capabilities = dict(reply["capabilities"])
        self.connection.notify("initialized", {})
        if self.launch.kind.waits_for_settings:
            self.connection.notify("workspace/didChangeConfiguration", {"settings": None})

    def catch_up(self, texts: Mapping[Path, str], deadline: Deadline) -> bool:
        """Send the server `texts`, and bring its view of every other file up to date.

        Return False if so much has changed that the server must be restarted.
        """
        changes = self._disk.changes() if self._disk else Changes([], [], [], reconfigured=False)
        spec = self.launch.kind
        to_open = [*changes.created, *changes.changed] if spec.slow_to_notice else []
        too_many = len({*self.documents.opened, *to_open}) > _MAX_OPEN_FILES + len(texts)
        # rust-analyzer gives no sign of when it has processed a deletion.
        if changes.reconfigured or too_many or (spec.reports_status and changes.deleted):
            return False
        self.documents.show(texts, to_open, changes)
        if spec.diagnostics_by == "tsserver" and (changes.created or changes.deleted):
            # Otherwise tsserver takes seconds to notice an added or deleted module.
            self.ask_tsserver("reloadProjects", {}, deadline)
        return True

    def request(self, method: str, params: object, deadline: Deadline) -> Any:
        while True:
            if self.launch.kind.reports_status:
                self.wait(lambda: self.signals.is_idle, deadline)
            try:
                answer = self.connection.request(method, params, deadline)
                # If the server started loading meanwhile, an empty answer means nothing.
                if self.signals.is_idle or not self.launch.kind.reports_status:
                    return answer
            except RefusalError as refusal:
                if refusal.code not in _RETRY_CODES or not deadline.remaining:
                    raise
                time.sleep(0.005)

    def ask_tsserver(self, command: str, arguments: object, deadline: Deadline) -> Any:
        request = [command, arguments, {"executionTarget": 0}]
        call = {"command": "typescript.tsserverRequest", "arguments": request}
        return self.request("workspace/executeCommand", call, deadline)

    def wait(self, condition: Callable[[], object], deadline: Deadline) -> None:
        while not self.signals.wait(condition, min(deadline.remaining, _POLL_SECONDS)):
            if self.connection.close_reason:
                raise BrokenServerError(self.connection.close_reason)
            if not deadline.remaining:
                raise OutOfTimeError("the language server is still busy")
