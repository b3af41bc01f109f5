"""Finds what a name stands for.

A text search tells which files, and so which servers and roots, can know the name. Their outlines
then tell where it is defined. The protocol's own search is fuzzy, capped and not always offered,
so it only serves to thin out a long list of files.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from oracles.checks.lsp import select_server
from oracles.core.errors import OraclesError, UnavailableError
from oracles.core.span import LineIndex
from oracles.engine import exclusions, git_range
from oracles.lsp import positions
from oracles.lsp.servers import Launch
from oracles.queries import outline
from oracles.queries.outline import Symbol
from oracles.queries.query_context import Location, QueryContext, ServerQuery

MOST_FILES = 40
_MOST_USES = 20

_Group = tuple[Launch, list[Path]]


def candidates(name: str, file: Path | None, inquiry: QueryContext) -> list[Symbol]:
    """Its definitions, in `file` or in the project. Failing that, a use of each thing so called."""
    wanted = outline.parts(name)
    files = [file] if file else mentions(wanted, inquiry)
    kinds = select_server.known_kinds(inquiry.context)
    data_suffixes = {suffix for kind in kinds if kind.self_contained for suffix in kind.languages}
    # A key in a JSON file is seldom what is meant, so such files are only the last resort.
    for is_data in (False, True):
        among = [each for each in files if (each.suffix.lower() in data_suffixes) == is_data]
        groups = _by_server(among, inquiry)
        defined = _search(_defined, wanted, groups, inquiry)
        if found := defined or _search(_used, wanted, groups, inquiry):
            found = [each for each in found if not each.is_local] or found
            # Within a file, `total` has to be a way to name the function beside `Cart.total`.
            return [each for each in found if file and each.names == wanted] or found
    inquiry.distrust_silence()
    where = inquiry.path(file) if file else f"the source files of {inquiry.context.root}"
    raise OraclesError(f'there is no symbol "{name}" in {where}; check it, or write FILE:LINE:COL')


def mentions(words: Sequence[str], inquiry: QueryContext) -> list[Path]:
    """The files with the last of `words` in their text, and the others there or in their path."""
    context = inquiry.context
    if git := context.git:
        options = ("-lzwIF", "--untracked", "--no-color", "--no-recurse-submodules")
        paths = git.fields("grep", *options, "-e", words[-1], ok={0, 1})
    else:
        paths = git_range.all_paths(context)
    last = re.compile(outline.whole_word(words[-1]))
    return [
        context.root / path
        for path in served(paths, inquiry)
        if last.search(text := context.files.text(context.root / path))
        and all(word in text or word in path.replace("-", "_") for word in words[:-1])
    ]


def served(paths: Sequence[str], inquiry: QueryContext) -> list[str]:
    """Those of `paths` that are the project's own, and of a kind that some server takes."""
    kinds = select_server.known_kinds(inquiry.context)
    suffixes = tuple(suffix for kind in kinds for suffix in kind.languages)
    known = [path for path in dict.fromkeys(paths) if path.lower().endswith(suffixes)]
    foreign = exclusions.unlinted(known, (), inquiry.context)
    return [path for path in known if path not in foreign]


def _by_server(files: list[Path], inquiry: QueryContext) -> list[_Group]:
    groups: dict[object, _Group] = {}
    for file in files:
        try:
            launch = inquiry.launch(file)
            groups.setdefault(launch.key, (launch, []))[1].append(file)
        except UnavailableError as error:
            inquiry.doubts[f"{file.suffix} files were not searched, since {error}"] = None
    return list(groups.values())


def _search(
    method: Callable[[tuple[str, ...], list[Path], ServerQuery], list[Symbol]],
    wanted: tuple[str, ...],
    groups: list[_Group],
    inquiry: QueryContext,
) -> list[Symbol]:
    found = []
    for launch, files in groups:
        try:
            with inquiry.consulting(launch) as consultation:
                found += method(wanted, files, consultation)
        except OraclesError as error:
            # One language's broken server should not hide what the others know.
            if len(groups) == 1:
                raise
            inquiry.doubts[str(error)] = None
    return found


def _defined(wanted: tuple[str, ...], files: list[Path], consultation: ServerQuery) -> list[Symbol]:
    if not consultation.offers("documentSymbol"):
        return []
    return [
        symbol
        for file in _thinned(files, wanted[-1], consultation)
        for symbol in outline.of(file, consultation)
        if _is_called(symbol, wanted, consultation.inquiry) and not _is_import(symbol, consultation)
    ]


def _thinned(files: list[Path], word: str, consultation: ServerQuery) -> list[Path]:
    if len(files) <= MOST_FILES or not consultation.offers("workspaceSymbol"):
        return files
    # TypeScript's servers search only the projects that have a file open.
    consultation.show(files[:: len(files) // MOST_FILES])
    defining = {
        positions.path_of(row["location"]["uri"])
        for row in consultation.request("workspace/symbol", {"query": word}) or ()
        if outline.parts(row["name"])[-1:] == (word,)
    }
    return [file for file in files if file in defining] or files


def _is_called(symbol: Symbol, wanted: tuple[str, ...], inquiry: QueryContext) -> bool:
    """Whether `wanted` names it, after any of its folders, module and containers, in order."""
    module = Path(inquiry.path(symbol.spot.file).replace("-", "_")).with_suffix("").parts
    outer = iter((*module, *symbol.names[:-1]))
    in_order = all(word in outer for word in wanted[:-1])
    return symbol.names[-1] == wanted[-1] and in_order and not symbol.is_heading


def _is_import(symbol: Symbol, consultation: ServerQuery) -> bool:
    origins = consultation.definitions(symbol.spot) if symbol.may_be_imported else []
    is_own = any(origin.file == symbol.spot.file for origin in origins)
    # Rust's `mod prices;` leads to another file too, but not to a name there.
    return not is_own and any(origin.span.column > 1 for origin in origins)


def _used(wanted: tuple[str, ...], files: list[Path], consultation: ServerQuery) -> list[Symbol]:
    """One use of each thing so called that no outline lists, such as a library's."""
    by_origin: dict[Location, Symbol] = {}
    for spot in islice(_uses(wanted, files, consultation.inquiry), _MOST_USES):
        if origins := consultation.definitions(spot):
            by_origin.setdefault(origins[0], Symbol(wanted, spot, is_local=True))
    return list(by_origin.values())


def _uses(wanted: tuple[str, ...], files: list[Path], inquiry: QueryContext) -> Iterator[Location]:
    lead = "".join(rf"{outline.whole_word(word)}(?:\.|::)" for word in wanted[:-1])
    for file in files:
        text = inquiry.context.files.text(file)
        index = LineIndex(text)
        for match in re.finditer(f"{lead}({outline.whole_word(wanted[-1])})", text):
            yield Location(file, index.span(*match.span(1)))
