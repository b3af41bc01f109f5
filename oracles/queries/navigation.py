"""Hover, definition, references, implementations and symbols."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from oracles.core.errors import OraclesError, UnavailableError
from oracles.core.span import Span
from oracles.lsp.servers import Launch
from oracles.queries import outline, render, symbol_search, targets
from oracles.queries.outline import Symbol
from oracles.queries.query_context import Location, QueryContext
from oracles.queries.request import Query, Verb
from oracles.queries.targets import Target

_REQUESTS: dict[Verb, tuple[str, dict[str, object]]] = {
    Verb.DEFINITION: ("definition", {}),
    Verb.REFERENCES: ("references", {"context": {"includeDeclaration": True}}),
    Verb.IMPLEMENTATIONS: ("implementation", {}),
}


def hover(question: Query, target: Target, inquiry: QueryContext) -> list[str]:
    spot = _spot(target, question.limit, inquiry)
    with inquiry.consulting(inquiry.launch(spot.file)) as consultation:
        markdown = _flattened((consultation.at(spot, "hover") or {}).get("contents"))
        origins = consultation.definitions(spot)[:1]
    if not markdown.strip():
        return _none("type or documentation", spot, inquiry)
    # A constant's value is known for a secret only by the file that defines it.
    quoted = [each.file for each in (spot, *origins)]
    described = render.prose(markdown, quoted, question.limit, inquiry)
    return [render.spot_line((origins or [spot])[0], inquiry), *described]


def places(question: Query, target: Target, inquiry: QueryContext) -> list[str]:
    spot = _spot(target, question.limit, inquiry)
    launch = inquiry.launch(spot.file)
    feature, params = _REQUESTS[question.verb]
    others = [] if question.verb is Verb.DEFINITION else _fellow_users(spot, launch, inquiry)
    with inquiry.consulting(launch) as consultation:
        consultation.show(others)
        found = consultation.spots(spot, feature, **params)
    elsewhere = [each for each in found if not each.holds(spot)]
    if question.verb is Verb.IMPLEMENTATIONS:
        found = elsewhere
    elif question.verb is Verb.REFERENCES and not elsewhere:
        # The declaration alone would read as "nothing uses this".
        inquiry.distrust_silence()
    elif target.name and not found:
        found = [spot]
    if not found:
        return _none(question.verb, spot, inquiry)
    return render.spots(found, question.limit, inquiry)


def symbols(question: Query, target: Target, inquiry: QueryContext) -> list[str]:
    if target.file is None:
        found = symbol_search.candidates(target.name, None, inquiry)
    else:
        with inquiry.consulting(inquiry.launch(target.file)) as consultation:
            found = [each for each in outline.of(target.file, consultation) if not each.is_local]
    if not found:
        inquiry.distrust_silence()
    return render.symbols(found, question.limit, inquiry) or ["No symbols."]


def _spot(target: Target, limit: int, inquiry: QueryContext) -> Location:
    if target.file and target.position:
        targets.check_position(
            target.file, inquiry.context.files.text(target.file), *target.position
        )
        return Location(target.file, Span.at(*target.position))
    found = symbol_search.candidates(target.name, target.file, inquiry)
    if len(found) > 1 and not _are_overloads(found):
        problem = f'"{target.name}" is ambiguous; ask again with one of these places:'
        raise OraclesError("\n".join([problem, *render.symbols(found, limit, inquiry)]))
    return found[0].spot


def _are_overloads(found: list[Symbol]) -> bool:
    """Whether they are one function's overloads, or a getter and its setter. Rust has neither."""
    is_one_name = len({(each.spot.file, each.names) for each in found}) == 1
    return is_one_name and not found[0].is_local and found[0].spot.file.suffix != ".rs"


def _fellow_users(spot: Location, launch: Launch, inquiry: QueryContext) -> list[Path]:
    """Files to open first: a server may search only the packages in which one is open."""
    words = re.finditer(r"[\w$]+", inquiry.context.files.lines(spot.file)[spot.span.line - 1])
    word = next(
        (each[0] for each in words if each.start() < spot.span.column <= each.end() + 1), ""
    )
    files = []
    for file in symbol_search.mentions([word], inquiry) if word else ():
        with suppress(UnavailableError):
            if launch.kind.language(file.name) and inquiry.launch(file).key == launch.key:
                files.append(file)
    if len(files) > symbol_search.MOST_FILES:
        return list({file.parent: file for file in files}.values())
    return files


def _none(what: str, spot: Location, inquiry: QueryContext) -> list[str]:
    inquiry.distrust_silence()
    return [f"No {what} for {render.spot_line(spot, inquiry)}"]


def _flattened(contents: Any) -> str:
    if isinstance(contents, list):
        return "\n".join(map(_flattened, contents))
    return str(contents["value"] if isinstance(contents, dict) else contents or "")
