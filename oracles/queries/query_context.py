"""Sends one query's requests to servers, and records why the answer may be incomplete."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from oracles.checks.context import RunContext
from oracles.checks.lsp import select_server
from oracles.core.errors import OraclesError, OutOfTimeError
from oracles.core.span import Span, line_at
from oracles.lsp import pool, positions
from oracles.lsp.server_errors import RefusalError
from oracles.lsp.servers import Launch
from oracles.system import files

if TYPE_CHECKING:
    from oracles.lsp.lsp_client import Server

RETRY_HINT = "ask again in a moment, or raise `timeout_s` under [oracle.lsp]"


@dataclass(frozen=True, order=True)
class Location:
    file: Path
    span: Span

    def contains(self, other: "Location") -> bool:
        start, end = self.span, (self.span.end_line, self.span.end_column)
        point = (other.span.line, other.span.column)
        return self.file == other.file and (start.line, start.column) <= point <= end


@dataclass(frozen=True)
class QueryContext:
    context: RunContext
    doubts: dict[str, None] = field(default_factory=dict)
    """Why the answer may be incomplete, each with a hint."""

    def path(self, file: Path) -> str:
        return self.context.library.name(file)

    def launch(self, file: Path) -> Launch:
        return select_server.for_questions(self.path(file), self.context)

    def text(self, file: Path) -> str:
        return self.context.files.text(file)

    def lines(self, file: Path) -> list[str]:
        return self.context.files.lines(file)

    def line_at(self, location: Location) -> str:
        return line_at(self.lines(location.file), location.span.line)

    def word_at(self, location: Location) -> str:
        words = re.finditer(r"[\w$]+", self.line_at(location))
        return next((w[0] for w in words if w.start() < location.span.column <= w.end() + 1), "")

    def require_complete(self) -> None:
        """Raise if the answer may be incomplete. Call this before answering "there is none"."""
        if self.doubts:
            raise OraclesError("\n".join(f"the answer is unknown: {why}" for why in self.doubts))

    @contextmanager
    def connect(self, launch: Launch) -> Iterator["QueryClient"]:
        spec, slot = launch.kind, pool.slot(launch)
        try:
            with slot.query(launch, {}, self.context.deadline) as server:
                were_open = set(server.documents.opened)
                try:
                    yield QueryClient(server, self)
                finally:
                    # Each open file would cost every later edit a read.
                    for file in server.documents.opened.keys() - were_open:
                        server.documents.close(file)
                    if slot.degraded_reason:
                        problem = f"{spec.name} is degraded ({slot.degraded_reason})"
                        hint = f"{spec.hint}, and then `oracles lsp status`"
                        self.doubts[f"{problem}; {hint}"] = None
        except OutOfTimeError as error:
            raise OutOfTimeError(f"the answer is unknown: {error}; {RETRY_HINT}") from error
        except RefusalError as refusal:
            self.require_complete()
            raise OraclesError(f"{spec.name} refused to answer: {refusal}") from refusal


@dataclass(frozen=True)
class QueryClient:
    """Sends requests to a server that this query has locked."""

    server: "Server"
    lookup: QueryContext

    def offers(self, feature: str) -> bool:
        return self.server.capabilities.get(f"{feature}Provider") not in (None, False)

    def show(self, wanted: Iterable[Path]) -> None:
        for file in wanted:
            self.server.documents.set(file, self.lookup.text(file))

    def request(self, method: str, params: object) -> Any:
        return self.server.request(method, params, self.lookup.context.deadline)

    def about(self, file: Path, feature: str, **params: object) -> Any:
        if not self.offers(feature):
            name = self.server.launch.kind.name
            raise OraclesError(f"{name} does not answer `{feature}` requests; search the text")
        self.show([file])
        document = {"textDocument": {"uri": file.as_uri()}}
        return self.request(f"textDocument/{feature}", document | params)

    def at(self, location: Location, feature: str, **params: object) -> Any:
        lines = self.lookup.lines(location.file)
        position = positions.position(lines, location.span.line, location.span.column)
        return self.about(location.file, feature, position=position, **params)

    def locations(self, location: Location, feature: str, **params: object) -> list[Location]:
        answer = self.at(location, feature, **params) or []
        rows = answer if isinstance(answer, list) else [answer]
        found = sorted({self._location(row) for row in rows})
        # In a file that it read by itself, a server may count the BOM as a column.
        on_line_one = {hit.file for hit in found if hit.span.line == 1}
        if with_bom := list(filter(_has_bom, on_line_one - self.server.documents.opened.keys())):
            self.show(with_bom)
            return self.locations(location, feature, **params)
        return found

    def definitions(self, location: Location) -> list[Location]:
        """Find the definitions. Return an empty list if the server cannot tell."""
        try:
            return self.locations(location, "definition") if self.offers("definition") else []
        except RefusalError:
            return []

    def _location(self, row: dict[str, Any]) -> Location:
        file = positions.path_of(row.get("targetUri") or row["uri"])
        span = row.get("targetSelectionRange") or row["range"]
        if not self.lookup.text(file):
            # For example, a library built into the server. Without its text, trust the column.
            start = span["start"]
            return Location(file, Span.at(start["line"] + 1, start["character"] + 1))
        return Location(file, positions.span(self.lookup.lines(file), span))


def _has_bom(file: Path) -> bool:
    content = files.read_or_none(file)
    return bool(content and content.bom)
