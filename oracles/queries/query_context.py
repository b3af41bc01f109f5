"""One question's dealings with servers, and its reasons to doubt what they answer."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from oracles.checks.context import RunContext
from oracles.checks.lsp import select_server
from oracles.core.errors import OraclesError, OutOfTimeError
from oracles.core.span import Span
from oracles.lsp import pool, positions
from oracles.lsp.server_errors import RefusalError
from oracles.lsp.servers import Launch
from oracles.system import files

if TYPE_CHECKING:
    from oracles.lsp.lsp_client import Server

PATIENCE = "ask again in a moment, or raise `timeout_s` under [oracle.lsp]"


@dataclass(frozen=True, order=True)
class Location:
    file: Path
    span: Span

    def holds(self, other: "Location") -> bool:
        start, end = self.span, (self.span.end_line, self.span.end_column)
        point = (other.span.line, other.span.column)
        return self.file == other.file and (start.line, start.column) <= point <= end


@dataclass(frozen=True)
class QueryContext:
    context: RunContext
    doubts: dict[str, None] = field(default_factory=dict)
    """Why the answer may be incomplete, each with its cure."""

    def path(self, file: Path) -> str:
        root = self.context.root
        return str(file.relative_to(root) if file.is_relative_to(root) else file)

    def launch(self, file: Path) -> Launch:
        return select_server.for_questions(self.path(file), self.context)

    def distrust_silence(self) -> None:
        """Raises if there are doubts. To be called before answering "there is none"."""
        if self.doubts:
            raise OraclesError("\n".join(f"the answer is unknown: {each}" for each in self.doubts))

    @contextmanager
    def consulting(self, launch: Launch) -> Iterator["ServerQuery"]:
        kind, slot = launch.kind, pool.slot(launch)
        try:
            with slot.query(launch, {}, self.context.deadline) as server:
                were_open = set(server.documents.opened)
                try:
                    yield ServerQuery(server, self)
                finally:
                    # Each open file would cost every later edit a read.
                    for file in server.documents.opened.keys() - were_open:
                        server.documents.close(file)
                    if slot.degraded_reason:
                        hint = f"{kind.hint}, and then `oracles lsp status`"
                        self.doubts[f"{kind.name} is degraded ({slot.degraded_reason}); {hint}"] = (
                            None
                        )
        except OutOfTimeError as error:
            raise OutOfTimeError(f"the answer is unknown: {error}; {PATIENCE}") from error
        except RefusalError as refusal:
            self.distrust_silence()
            raise OraclesError(f"{kind.name} refused to answer: {refusal}") from refusal


@dataclass(frozen=True)
class ServerQuery:
    """A server, to oneself."""

    server: "Server"
    inquiry: QueryContext

    def offers(self, feature: str) -> bool:
        return self.server.capabilities.get(f"{feature}Provider") not in (None, False)

    def show(self, wanted: Iterable[Path]) -> None:
        for file in wanted:
            self.server.documents.set(file, self.inquiry.context.files.text(file))

    def request(self, method: str, params: object) -> Any:
        return self.server.request(method, params, self.inquiry.context.deadline)

    def about(self, file: Path, feature: str, **params: object) -> Any:
        if not self.offers(feature):
            name = self.server.launch.kind.name
            raise OraclesError(f"{name} does not answer `{feature}` requests; search the text")
        self.show([file])
        document = {"textDocument": {"uri": file.as_uri()}}
        return self.request(f"textDocument/{feature}", document | params)

    def at(self, spot: Location, feature: str, **params: object) -> Any:
        lines = self.inquiry.context.files.lines(spot.file)
        position = positions.position(lines, spot.span.line, spot.span.column)
        return self.about(spot.file, feature, position=position, **params)

    def spots(self, spot: Location, feature: str, **params: object) -> list[Location]:
        answer = self.at(spot, feature, **params) or []
        rows = answer if isinstance(answer, list) else [answer]
        found = sorted({self._spot(row) for row in rows})
        # In a file that it read by itself, a server may count the BOM as a column.
        unseen = {each.file for each in found if each.span.line == 1}
        if marked := list(filter(_has_bom, unseen - self.server.documents.opened.keys())):
            self.show(marked)
            return self.spots(spot, feature, **params)
        return found

    def definitions(self, spot: Location) -> list[Location]:
        """Where it is defined. Empty, rather than an error, if the server cannot tell."""
        try:
            return self.spots(spot, "definition") if self.offers("definition") else []
        except RefusalError:
            return []

    def _spot(self, row: dict[str, Any]) -> Location:
        file = positions.path_of(row.get("targetUri") or row["uri"])
        span = row.get("targetSelectionRange") or row["range"]
        if not self.inquiry.context.files.text(file):
            # Such as a library inside the server itself, which leaves only its own count to go by.
            return Location(
                file, Span.at(span["start"]["line"] + 1, span["start"]["character"] + 1)
            )
        return Location(file, positions.span(self.inquiry.context.files.lines(file), span))


def _has_bom(file: Path) -> bool:
    content = files.read_or_none(file)
    return bool(content and content.mark)
