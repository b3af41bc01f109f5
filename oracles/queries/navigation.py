"""Answers hover, definition, references, implementations and symbols queries."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from oracles.core.errors import OraclesError, UnavailableError
from oracles.core.span import Span
from oracles.lsp.servers import Launch
from oracles.queries import outline, render, symbol_search, targets, untyped_uses
from oracles.queries.outline import Symbol
from oracles.queries.query_context import Location, QueryContext
from oracles.queries.request import Query, Verb
from oracles.queries.targets import Target

_REQUESTS: dict[Verb, tuple[str, dict[str, object]]] = {
    Verb.DEFINITION: ("definition", {}),
    Verb.REFERENCES: ("references", {"context": {"includeDeclaration": True}}),
    Verb.IMPLEMENTATIONS: ("implementation", {}),
}


def hover(query: Query, target: Target, lookup: QueryContext) -> list[str]:
    location = _locate(target, query.limit, lookup)
    with lookup.connect(lookup.launch(location.file)) as client:
        markdown = _flatten((client.at(location, "hover") or {}).get("contents"))
        origins = client.definitions(location)[:1]
    if not markdown.strip():
        return _not_found("type or documentation", location, lookup)
    # A constant's value can be recognised as a secret only from the file that defines it.
    quoted = [location.file, *(origin.file for origin in origins)]
    described = render.prose(markdown, quoted, query.limit, lookup)
    return [render.location_line((origins or [location])[0], lookup), *described]


def locations(query: Query, target: Target, lookup: QueryContext) -> list[str]:
    location = _locate(target, query.limit, lookup)
    launch = lookup.launch(location.file)
    feature, params = _REQUESTS[query.verb]
    word = "" if query.verb is Verb.DEFINITION else lookup.word_at(location)
    mentioning = symbol_search.mentions([word], lookup) if word else []
    others = _files_to_open(mentioning, launch, lookup)
    with lookup.connect(launch) as client:
        client.show(others)
        found = client.locations(location, feature, **params)
        is_search = query.verb is Verb.REFERENCES
        possible = untyped_uses.find(location, found, mentioning, client) if is_search else []
    elsewhere = [other for other in found if not other.contains(location)]
    if query.verb is Verb.IMPLEMENTATIONS:
        found = elsewhere
    elif query.verb is Verb.REFERENCES and not elsewhere:
        # The declaration alone would read as "nothing uses this".
        lookup.require_complete()
    elif target.name and not found:
        found = [location]
    if not found and not possible:
        return _not_found(query.verb, location, lookup)
    return render.locations(found, query.limit, lookup, by_name=possible)


def symbols(query: Query, target: Target, lookup: QueryContext) -> list[str]:
    if target.file is None:
        found = symbol_search.candidates(target.name, None, lookup)
    else:
        with lookup.connect(lookup.launch(target.file)) as client:
            found = [symbol for symbol in outline.of(target.file, client) if not symbol.is_local]
    if not found:
        lookup.require_complete()
    return render.symbols(found, query.limit, lookup) or ["No symbols."]


def _locate(target: Target, limit: int, lookup: QueryContext) -> Location:
    if target.file and target.position:
        targets.check_position(target.file, lookup.text(target.file), *target.position)
        return Location(target.file, Span.at(*target.position))
    if target.file and target.line is not None:
        targets.check_position(target.file, lookup.text(target.file), target.line, 1)
        return symbol_search.on_line(target.file, target.line, lookup)
    found = symbol_search.candidates(target.name, target.file, lookup)
    if len(found) > 1 and not _are_overloads(found):
        problem = f'"{target.name}" is ambiguous; ask again with one of these places:'
        raise OraclesError("\n".join([problem, *render.symbols(found, limit, lookup)]))
    return found[0].location


def _are_overloads(found: list[Symbol]) -> bool:
    """Say whether these are one function's overloads, or a getter and setter. Rust has neither."""
    is_one_name = len({(symbol.location.file, symbol.names) for symbol in found}) == 1
    return is_one_name and not found[0].is_local and found[0].location.file.suffix != ".rs"


def _files_to_open(mentioning: list[Path], launch: Launch, lookup: QueryContext) -> list[Path]:
    """Pick among the files with the name: a server may search only packages with an open file."""
    files = []
    for file in mentioning:
        with suppress(UnavailableError):
            if launch.kind.language(file.name) and lookup.launch(file).key == launch.key:
                files.append(file)
    if len(files) > symbol_search.MOST_FILES:
        return list({file.parent: file for file in files}.values())
    return files


def _not_found(what: str, location: Location, lookup: QueryContext) -> list[str]:
    lookup.require_complete()
    return [f"No {what} for {render.location_line(location, lookup)}"]


def _flatten(contents: Any) -> str:
    if isinstance(contents, list):
        return "\n".join(map(_flatten, contents))
    return str(contents["value"] if isinstance(contents, dict) else contents or "")
