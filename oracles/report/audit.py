"""`oracles memory stats`, in words."""

from collections.abc import Sequence

from oracles.memory.memory_stats import Audit
from oracles.report.lines import counted, first_of, plain

_MOST_LISTED = 20


def audited(audit: Audit) -> str:
    index = audit.index
    vectors = f"{index.vectors} with vectors by {index.model}" if index.model else "no vectors"
    rows = {
        "Documents": [f"{index.documents}", _kilobytes(audit.size), index.language],
        "Index": [counted(index.chunks, "chunk"), vectors],
        "Vault": [audit.vault or "none; `oracles memory init` makes one"],
        "Types": [f"{count} {name}" for name, count in audit.types.items()],
        "Largest": [f"{path} ({_kilobytes(size)})" for path, size in audit.largest.items()],
        "Expired": audit.expired,
        "Unreadable": [f"{path} ({why})" for path, why in index.unreadable.items()],
        "Drafts to accept": audit.drafts,
        "Notes to sort": audit.waiting_notes,
        "Agents": [f"{name} ({counted(n, 'line')})" for name, n in audit.agent_lines.items()],
        "Agents without sections": audit.agents_without_sections,
        "Misaddressed": [f"{path} ({'; '.join(why)})" for path, why in audit.misaddressed.items()],
    }
    return "\n".join(plain(f"{name}: {_listed(items)}") for name, items in rows.items() if items)


def _listed(items: Sequence[str]) -> str:
    return first_of(list(filter(None, items)), _MOST_LISTED)


def _kilobytes(size: int) -> str:
    return f"{size / 1000:,.1f} kB"
