"""The figures of `oracles memory stats`: sizes, types and whatever needs attention."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from oracles.documents import subagent_notes
from oracles.documents.collection import Library
from oracles.memory.index import metadata, rebuild
from oracles.memory.index.rebuild import Figures
from oracles.memory.sources import cache
from oracles.memory.vault import drafts, notes, store
from oracles.system import files

_MAX_NAMED = 5


@dataclass(frozen=True)
class Audit:
    index: Figures
    vault: str | None
    size: int
    """In bytes, as in `largest`."""
    largest: dict[str, int]
    types: dict[str, int]
    expired: list[str]
    drafts: list[str]
    waiting_notes: list[str]
    agent_lines: dict[str, int]
    agents_without_sections: list[str]
    misaddressed: dict[str, list[str]]
    """The problems with each note's `agents` key, by path."""
    sources: list[cache.Status]


def audit(library: Library, env: Mapping[str, str]) -> Audit:
    cards, vault = metadata.cards(library, env), store.find(library, env)
    sizes = Counter({card.path: files.size(library.root / card.path) for card in cards})
    agents, addressed = subagent_notes.defined_agents(library), subagent_notes.addressed(library)
    all_notes = notes.every(vault) if vault else []
    return Audit(
        rebuild.figures(library, env),
        library.name(vault.folder) if vault else None,
        sizes.total(),
        dict(sizes.most_common(_MAX_NAMED)),
        dict(Counter(card.type or "untyped" for card in cards).most_common()),
        [card.path for card in cards if "expired" in card.flags],
        [draft.path for draft in drafts.every(vault)] if vault else [],
        [note.id for note in all_notes if notes.is_waiting(note)],
        {name: len(agent.text.splitlines()) for name, agent in agents.items()},
        [name for name in agents if not subagent_notes.excerpts(name, addressed)],
        {note.path: flaws for note in addressed if (flaws := subagent_notes.flaws(note))},
        cache.statuses(library.root, library.settings, env),
    )
