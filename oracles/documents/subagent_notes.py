"""Notes that name subagents under `agents:`, so that shared guidance is written once."""

from collections.abc import Iterator
from itertools import product

from oracles.core import globs, tables
from oracles.documents.collection import Library
from oracles.documents.document import Document, Role
from oracles.documents.markdown import folded


def addressed(library: Library) -> list[Document]:
    found = filter(None, map(library.read, library.markdown))
    return [
        note
        for note in found
        if "agents" in note.front.fields
        and note.role is not Role.AGENT
        and note.is_current
        and not note.is_draft
        and library.counts(note)
        and not _is_foreign(note.path)
    ]


def excerpts(agent: str, notes: list[Document]) -> list[Document]:
    """Return each note that names the agent, cut down to the sections meant for it."""
    # A plugin's agent is called `plugin:name`.
    names = {"*", agent.casefold(), agent.casefold().rpartition(":")[2]}
    texts = {note.path: _excerpt(note, names) for note in notes}
    return [Document(path, text) for path, text in texts.items() if text]


def defined_agents(library: Library) -> dict[str, Document]:
    agents = [document for document in library.documents if document.role is Role.AGENT]
    return {agent.front.text("name") or agent.stem: agent for agent in agents}


def flaws(note: Document) -> list[str]:
    """List the problems that keep the note from reaching its agents."""
    if note.front.error:
        return [f"line {note.front.error[0]}: {note.front.error[1]}"]
    existing = {"", *(folded(section.heading) for section in note.outline.sections)}
    wanted = dict.fromkeys(heading for _, heading in _audience(note))
    return [f'no section "{heading}"' for heading in wanted if folded(heading) not in existing]


def _is_foreign(path: str) -> bool:
    """Check for vendored files and Copilot's agents, where `agents` lists those it may call."""
    return globs.is_vendored(path) or path.endswith(".agent.md") or ".github/agents/" in path


def _audience(note: Document) -> Iterator[tuple[str, str]]:
    """Yield pairs of agent and heading. A heading with no word, such as `*`, is the whole note."""
    existing = {folded(section.heading) for section in note.outline.sections}
    for entry in tables.items(note.front.fields["agents"]):
        table = entry if isinstance(entry, dict) else {str(entry): ""}
        for names, value in table.items():
            headings = []
            for text in map(str, tables.items(value)):
                headings += [text] if folded(text) in existing else text.split(",")
            for name, heading in product(names.split(","), headings):
                # In Obsidian a name may be a link, `[[reviewer]]`.
                yield name.strip(" []'@").casefold(), heading.strip()


def _excerpt(note: Document, names: set[str]) -> str:
    wanted = {folded(heading) for name, heading in _audience(note) if name in names}
    if "" in wanted:
        return note.body
    chosen = (section for section in note.outline.sections if folded(section.heading) in wanted)
    lines = sorted({at for section in chosen for at in range(section.start, section.end)})
    return "\n".join(note.lines[at] for at in lines).strip()
