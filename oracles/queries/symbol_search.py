"""Finds the symbols that a name refers to.

A text search finds the files, and so the servers and roots, that can know the name. Their outlines
then show where it is defined. The protocol's own search is fuzzy, capped and not always offered,
so it is only used to shorten a long list of files.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from oracles.checks.lsp import select_server
from oracles.core import languages
from oracles.core.errors import OraclesError, UnavailableError
from oracles.core.span import LineIndex, Span
from oracles.engine import exclusions, selections
from oracles.lsp import positions
from oracles.lsp.servers import Launch
from oracles.queries import outline
from oracles.queries.outline import Symbol
from oracles.queries.query_context import Location, QueryClient, QueryContext

MOST_FILES = 40
_MAX_USES = 20
_DECORATOR = re.compile(r"\s*(@[\w.]+(\(.*\))?|#\[.*\])\s*$")
_IMPORT = re.compile(r"\s*(import|from|(pub )?use) ")

_Group = tuple[Launch, list[Path]]


def candidates(name: str, file: Path | None, lookup: QueryContext) -> list[Symbol]:
    """Find the name's definitions in `file` or the project, or else one use of each meaning."""
    wanted = outline.parts(name)
    files = [file] if file else mentions(wanted, lookup)
    specs = select_server.enabled_specs(lookup.context)
    data_suffixes = {suffix for spec in specs if spec.self_contained for suffix in spec.languages}
    # A key in a JSON file is seldom what is meant, so such files are only the last resort.
    for is_data in (False, True):
        among = [path for path in files if (path.suffix.lower() in data_suffixes) == is_data]
        groups = _by_server(among, lookup)
        found = _search(_defined, wanted, groups, lookup) or _search(_used, wanted, groups, lookup)
        if found:
            found = [symbol for symbol in found if not symbol.is_local] or found
            # Within a file, `total` must be able to select the function rather than `Cart.total`.
            return [symbol for symbol in found if file and symbol.names == wanted] or found
    lookup.require_complete()
    where = lookup.path(file) if file else f"the source files of {lookup.context.root}"
    raise OraclesError(f'there is no symbol "{name}" in {where}; check it, or write FILE:LINE:COL')


def on_line(file: Path, line: int, lookup: QueryContext) -> Location:
    """Find the name that a line defines. A decorator or an attribute stands for what follows it."""
    lines = lookup.lines(file)
    number = line
    while number < len(lines) and _DECORATOR.match(lines[number - 1]):
        number += 1
    words = re.finditer(r"[^\W\d][\w$]*", lines[number - 1])
    places = [Location(file, Span.at(number, word.start() + 1)) for word in words]
    with lookup.connect(lookup.launch(file)) as client:
        for symbol in outline.of(file, client) if client.offers("documentSymbol") else ():
            if symbol.location.span.line == number:
                return symbol.location
        # Outlines leave out imports, and most local variables and attributes.
        is_import = _IMPORT.match(lines[number - 1])
        for place in reversed(places[-_MAX_USES:]) if is_import else places[:_MAX_USES]:
            origins = client.definitions(place)
            if origins and (is_import or any(origin.contains(place) for origin in origins)):
                return place
    raise OraclesError(f"line {line} of {file.name} defines no name; write FILE:LINE:COL")


def mentions(words: Sequence[str], lookup: QueryContext) -> list[Path]:
    """List the files whose text has the last of `words`, and whose text or path has the rest."""
    context = lookup.context
    if git := context.git:
        paths = git.files_with(words[-1:], "-wF", "--untracked")
    else:
        paths = selections.all_paths(context)
    last = re.compile(outline.whole_word(words[-1]))
    files = []
    for path in served(paths, lookup):
        text, module = context.files.text(context.root / path), _module(path, lookup)
        if last.search(text) and all(word in text or word in module for word in words[:-1]):
            files.append(context.root / path)
    return files


def _module(path: str, lookup: QueryContext) -> tuple[str, ...]:
    """Return the names that may qualify a file's symbols: its crate, its folders and its own."""
    names = list(Path(path).with_suffix("").parts)
    context = lookup.context
    if path.endswith(languages.RUST) and (manifest := context.nearest(path, "Cargo.toml")):
        tables = (context.files.table(manifest, key) for key in ("package", "lib"))
        names[:0] = ["crate", *(str(table["name"]) for table in tables if "name" in table)]
    return tuple(name.replace("-", "_") for name in names)


def served(paths: Sequence[str], lookup: QueryContext) -> list[str]:
    """Keep the `paths` that are the project's own code and that some server handles."""
    specs = select_server.enabled_specs(lookup.context)
    suffixes = tuple(suffix for spec in specs for suffix in spec.languages)
    known = [path for path in dict.fromkeys(paths) if path.lower().endswith(suffixes)]
    foreign = exclusions.unlinted(known, (), lookup.context)
    return [path for path in known if path not in foreign]


def _by_server(files: list[Path], lookup: QueryContext) -> list[_Group]:
    groups: dict[object, _Group] = {}
    for file in files:
        try:
            launch = lookup.launch(file)
            groups.setdefault(launch.key, (launch, []))[1].append(file)
        except UnavailableError as error:
            lookup.doubts[f"{file.suffix} files were not searched, since {error}"] = None
    return list(groups.values())


def _search(
    finder: Callable[[tuple[str, ...], list[Path], QueryClient], list[Symbol]],
    wanted: tuple[str, ...],
    groups: list[_Group],
    lookup: QueryContext,
) -> list[Symbol]:
    found = []
    for launch, files in groups:
        try:
            with lookup.connect(launch) as client:
                found += finder(wanted, files, client)
        except OraclesError as error:
            # One language's broken server should not hide what the others know.
            if len(groups) == 1:
                raise
            lookup.doubts[str(error)] = None
    return found


def _defined(wanted: tuple[str, ...], files: list[Path], client: QueryClient) -> list[Symbol]:
    if not client.offers("documentSymbol"):
        return []
    return [
        symbol
        for file in _shortlist(files, wanted[-1], client)
        for symbol in outline.of(file, client)
        if _matches(symbol, wanted, client.lookup) and not _is_import(symbol, client)
    ]


def _shortlist(files: list[Path], word: str, client: QueryClient) -> list[Path]:
    if len(files) <= MOST_FILES or not client.offers("workspaceSymbol"):
        return files
    # TypeScript's servers search only the projects that have a file open.
    client.show(files[:: len(files) // MOST_FILES])
    defining = {
        positions.path_of(row["location"]["uri"])
        for row in client.request("workspace/symbol", {"query": word}) or ()
        if outline.parts(row["name"])[-1:] == (word,)
    }
    return [file for file in files if file in defining] or files


def _matches(symbol: Symbol, wanted: tuple[str, ...], lookup: QueryContext) -> bool:
    """Match the symbol's name, optionally qualified by its folders, module and containers."""
    outer = iter((*_module(lookup.path(symbol.location.file), lookup), *symbol.names[:-1]))
    in_order = all(word in outer for word in wanted[:-1])
    return symbol.names[-1] == wanted[-1] and in_order and not symbol.is_heading


def _is_import(symbol: Symbol, client: QueryClient) -> bool:
    origins = client.definitions(symbol.location) if symbol.may_be_imported else []
    is_defined_here = any(origin.file == symbol.location.file for origin in origins)
    # Rust's `mod prices;` leads to another file too, but not to a name there.
    return not is_defined_here and any(origin.span.column > 1 for origin in origins)


def _used(wanted: tuple[str, ...], files: list[Path], client: QueryClient) -> list[Symbol]:
    """Find one use of each meaning of a name that no outline lists, such as a library's."""
    by_origin: dict[Location, Symbol] = {}
    for location in islice(_uses(wanted, files, client.lookup), _MAX_USES):
        if origins := client.definitions(location):
            by_origin.setdefault(origins[0], Symbol(wanted, location, is_local=True))
    return list(by_origin.values())


def _uses(wanted: tuple[str, ...], files: list[Path], lookup: QueryContext) -> Iterator[Location]:
    lead = "".join(rf"{outline.whole_word(word)}(?:\.|::)" for word in wanted[:-1])
    for file in files:
        text = lookup.text(file)
        index = LineIndex(text)
        for match in re.finditer(f"{lead}({outline.whole_word(wanted[-1])})", text):
            yield Location(file, index.span(*match.span(1)))
