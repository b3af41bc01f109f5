"""The notes that name a subagent in `agents:`, so that what several need is written once."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from oracles.core import globs
from oracles.documents.collection import Library
from oracles.documents.document import Document, Role
from oracles.documents.markdown import folded


def addressed(library: Library) -> list[Document]:
    found = filter(None, map(library.read, library.markdown))
    return [
        each
        for each in found
        if "agents" in each.front.fields
        and each.role is not Role.AGENT
        and each.front.text("status").lower() not in ("draft", "archived")
        and not each.has_expired
        and not _is_anothers(each.path)
    ]


def excerpts(agent: str, notes: list[Document]) -> list[Document]:
    """Each note that names the agent, cut down to the sections that are for it."""
    # A plugin's agent is called `plugin:name`.
    names = {"*", agent.casefold(), agent.casefold().rpartition(":")[2]}
    texts = {note.path: _excerpt(note, names) for note in notes}
    return [Document(path, text) for path, text in texts.items() if text]


def defined_agents(library: Library) -> dict[str, Document]:
    definitions = (each for each in library.documents if each.role is Role.AGENT)
    return {d.front.text("name") or PurePosixPath(d.path).stem: d for d in definitions}


def flaws(note: Document) -> list[str]:
    """What keeps it from reaching an agent as its author meant."""
    if note.front.error:
        return [f"line {note.front.error[0]}: {note.front.error[1]}"]
    there = {"", *(folded(each.heading) for each in note.outline.sections)}
    wanted = (heading for _, headings in _audience(note) for heading in headings)
    return [f'no section "{each}"' for each in dict.fromkeys(wanted) if folded(each) not in there]


def _is_anothers(path: str) -> bool:
    """In one of Copilot's definitions, `agents` are those that it may call."""
    return globs.is_vendored(path) or path.endswith(".agent.md") or ".github/agents/" in path


def _audience(note: Document) -> Iterator[tuple[str, list[str]]]:
    """Each agent's name and its headings. One without a word, such as `*`, is the whole note."""
    there = {folded(each.heading) for each in note.outline.sections}
    for entry in _listed(note.front.fields["agents"]):
        for names, value in (entry if isinstance(entry, dict) else {str(entry): ""}).items():
            headings = [
                part.strip()
                for each in map(str, _listed(value))
                for part in ([each] if folded(each) in there else each.split(","))
            ]
            # In Obsidian a name may be a link, `[[reviewer]]`.
            yield from ((name.strip(" []'@").casefold(), headings) for name in names.split(","))


def _listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def _excerpt(note: Document, names: set[str]) -> str:
    wanted = {folded(h) for name, headings in _audience(note) if name in names for h in headings}
    if "" in wanted:
        return note.body
    chosen = (each for each in note.outline.sections if folded(each.heading) in wanted)
    lines = sorted({at for each in chosen for at in range(each.start, each.end)})
    return "\n".join(note.lines[at] for at in lines).strip()
