"""The notes that name a subagent in `agents:`, so that what several need is written once."""

from pathlib import PurePosixPath

from oracles.memory.document import Document, Role
from oracles.memory.library import Library
from oracles.memory.outline import folded


def addressed(library: Library) -> list[Document]:
    found = filter(None, map(library.read, library.markdown))
    return [
        each
        for each in found
        if "agents" in each.front.fields
        and each.role is not Role.AGENT
        and each.front.text("status").lower() not in ("draft", "archived")
        and not each.has_expired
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


def _excerpt(note: Document, names: set[str]) -> str:
    audience = note.front.fields["agents"]
    if not isinstance(audience, dict):
        is_named = not names.isdisjoint(each.casefold() for each in note.front.words("agents"))
        return note.body if is_named else ""
    lists = [each for name, each in audience.items() if name.casefold() in names]
    wanted = {
        folded(str(h)) for each in lists for h in (each if isinstance(each, list) else [each])
    }
    if "" in wanted:
        return note.body
    chosen = (each for each in note.outline.sections if folded(each.heading) in wanted)
    lines = sorted({at for each in chosen for at in range(each.start, each.end)})
    return "\n".join(note.lines[at] for at in lines).strip()
