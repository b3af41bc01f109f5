"""Gets a server's diagnostics for exactly the text that it was last sent.

Message order guarantees that pulled diagnostics are fresh. Pushed ones may be stale, so they are
only used with a server that offers nothing else.
"""

import contextlib
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from oracles.core.errors import OutOfTimeError
from oracles.core.span import Span
from oracles.lsp import positions
from oracles.lsp.server_errors import RefusalError
from oracles.system.deadline import Deadline

if TYPE_CHECKING:
    from oracles.lsp.lsp_client import Server

ERROR, WARNING = 1, 2
_UNNECESSARY = 1
_QUIET_SECONDS = 0.15
"""Some servers push an empty or a partial list first, and the full one a moment later."""

_CATEGORIES = {"error": ERROR, "warning": WARNING}


@dataclass(frozen=True)
class Diagnostic:
    span: Span
    code: str
    message: str
    severity: int
    is_unused_code: bool


def caveat(server: "Server") -> str | None:
    """Explain why the server's diagnostics may be stale, or return `None` if they cannot be."""
    if _can_be_pulled(server):
        return None
    return (
        f"{server.launch.kind.name} only pushes diagnostics: these came after it was sent this "
        "text, but it may not have finished with it, or with changes in other files"
    )


def of(path: Path, server: "Server", deadline: Deadline) -> list[Diagnostic]:
    if server.launch.kind.diagnostics_by == "tsserver":
        rows = _from_tsserver(path, server, deadline)
    elif _can_be_pulled(server):
        params = {"textDocument": {"uri": path.as_uri()}}
        rows = server.request("textDocument/diagnostic", params, deadline)["items"] or []
    else:
        rows = _pushed(path, server, deadline)
    lines = server.documents.opened[path].text.split("\n")
    return [
        Diagnostic(
            positions.span(lines, row["range"]),
            str(row.get("code", "")),
            row["message"],
            row.get("severity") or ERROR,
            _UNNECESSARY in (row.get("tags") or ()),
        )
        for row in rows
    ]


def has_tsconfig(path: Path, server: "Server", deadline: Deadline) -> bool:
    """Say whether TypeScript puts the file in a configured project, not an inferred one."""
    if server.launch.kind.diagnostics_by == "tsserver":
        arguments = {"file": path.as_uri(), "needFileNameList": False}
        config = server.ask_tsserver("projectInfo", arguments, deadline)["body"]["configFileName"]
    else:
        params = {"textDocument": {"uri": path.as_uri()}}
        config = server.request("custom/projectInfo", params, deadline)["configFilePath"]
    return str(config).endswith(".json")


def _can_be_pulled(server: "Server") -> bool:
    if server.launch.kind.diagnostics_by != "offer":
        return True
    return server.capabilities.get("diagnosticProvider") is not None or server.signals.offers_pull


def _from_tsserver(path: Path, server: "Server", deadline: Deadline) -> list[dict[str, Any]]:
    def position(point: dict[str, int]) -> dict[str, int]:
        return {"line": point["line"] - 1, "character": point["offset"] - 1}

    return [
        {
            "range": {"start": position(row["start"]), "end": position(row["end"])},
            "code": row.get("code", ""),
            "message": row["text"],
            "severity": _CATEGORIES.get(row["category"], WARNING + 1),
            "tags": [_UNNECESSARY] if row.get("reportsUnnecessary") else [],
        }
        for command in ("syntacticDiagnosticsSync", "semanticDiagnosticsSync")
        for row in server.ask_tsserver(command, {"file": path.as_uri()}, deadline)["body"]
    ]


def _pushed(path: Path, server: "Server", deadline: Deadline) -> list[dict[str, Any]]:
    # A change that leaves a file clean may push nothing, whereas opening a file always does.
    documents, pushes = server.documents, server.signals.pushes
    text = documents.opened[path].text
    documents.close(path)
    with contextlib.suppress(RefusalError):
        # Anything pushed before the reply to this request is about an earlier text.
        server.request("$/oracles/barrier", {}, deadline)
    pushes.pop(path, None)
    documents.set(path, text)
    current = (None, documents.opened[path].version)

    def is_newer_than(seen: object) -> bool:
        return path in pushes and pushes[path] is not seen and pushes[path].version in current

    server.wait(partial(is_newer_than, None), deadline)
    latest = pushes[path]
    while server.signals.wait(partial(is_newer_than, latest), _QUIET_SECONDS):
        latest = pushes[path]
        if not deadline.remaining:
            raise OutOfTimeError("the language server is still busy")
    return latest.diagnostics
