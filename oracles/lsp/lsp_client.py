"""One running language server."""

import os
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from oracles.core.errors import OutOfTimeError
from oracles.lsp.file_watcher import Changes, Disk
from oracles.lsp.jsonrpc import Connection
from oracles.lsp.notifications import Signals
from oracles.lsp.open_documents import Documents
from oracles.lsp.server_errors import BrokenServerError, RefusalError
from oracles.lsp.servers import Launch
from oracles.system.deadline import Deadline

_POLL_SECONDS = 0.05
_TRY_AGAIN = {-32800, -32801, -32802}
"""The server dropped the request because something changed under it."""

_MOST_OPEN = 300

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
    """It serves one query at a time, since each decides what the server sees."""

    def __init__(self, launch: Launch) -> None:
        kind = launch.kind
        self.launch = launch
        self.capabilities: dict[str, Any] = {}
        self.signals = Signals(launch.filled_in(kind.settings), launch.root)
        self._disk = (
            None
            if kind.self_contained
            else Disk(launch.root, [*kind.languages, *kind.reads], kind.configs)
        )
        env = {**launch.env, **launch.filled_in(kind.env)}
        self.connection = Connection(launch.command, launch.root, env, self.signals)
        self.documents = Documents(kind, self.connection.notify)

    def initialize(self, deadline: Deadline) -> None:
        root = self.launch.root
        params = {
            "processId": os.getpid(),
            "clientInfo": {"name": "oracles"},
            "rootUri": root.as_uri(),
            "workspaceFolders": [{"uri": root.as_uri(), "name": root.name}],
            "capabilities": _CAPABILITIES,
            "initializationOptions": self.launch.filled_in(self.launch.kind.options),
        }
        self.capabilities = dict(
            self.connection.request("initialize", params, deadline)["capabilities"]
        )
        self.connection.notify("initialized", {})

    def catch_up(self, texts: Mapping[Path, str], deadline: Deadline) -> bool:
        """Has it see `texts`, and everything else as it is on the disk.

        False if so much has changed that only a new server can be trusted.
        """
        changes = self._disk.changes() if self._disk else Changes([], [], [], reconfigured=False)
        kind = self.launch.kind
        stirred = [*changes.created, *changes.changed] if kind.slow_to_notice else []
        crowded = len({*self.documents.opened, *stirred}) > _MOST_OPEN + len(texts)
        # There is no telling when rust-analyzer has taken a deletion in.
        if changes.reconfigured or crowded or (kind.reports_status and changes.deleted):
            return False
        self.documents.show(texts, stirred, changes)
        if kind.diagnostics_by == "tsserver" and (changes.created or changes.deleted):
            # Left to itself, it takes seconds to see that a module has come or gone.
            self.ask_tsserver("reloadProjects", {}, deadline)
        return True

    def request(self, method: str, params: object, deadline: Deadline) -> Any:
        while True:
            if self.launch.kind.reports_status:
                self.wait(lambda: self.signals.at_rest, deadline)
            try:
                answer = self.connection.request(method, params, deadline)
                # If it has started to load meanwhile, an empty answer means nothing.
                if self.signals.at_rest or not self.launch.kind.reports_status:
                    return answer
            except RefusalError as refusal:
                if refusal.code not in _TRY_AGAIN or not deadline.remaining:
                    raise
                time.sleep(0.005)

    def ask_tsserver(self, command: str, arguments: object, deadline: Deadline) -> Any:
        call = {
            "command": "typescript.tsserverRequest",
            "arguments": [command, arguments, {"executionTarget": 0}],
        }
        return self.request("workspace/executeCommand", call, deadline)

    def wait(self, condition: Callable[[], object], deadline: Deadline) -> None:
        while not self.signals.wait(condition, min(deadline.remaining, _POLL_SECONDS)):
            if self.connection.ending:
                raise BrokenServerError(self.connection.ending)
            if not deadline.remaining:
                raise OutOfTimeError("the language server is still at work")
