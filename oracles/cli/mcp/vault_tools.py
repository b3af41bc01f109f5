"""Adding to the project's memory, and auditing it, as tools."""

from typing import Annotated

from mcp.server.mcpserver import MCPServer
from mcp.types import ToolAnnotations
from pydantic import Field

from oracles.checks.context import RunContext
from oracles.cli.mcp.tool_call import run_tool
from oracles.memory.memory_stats import audit
from oracles.memory.vault import drafts, notes, store
from oracles.memory.vault.notes import Outcome
from oracles.memory.vault.store import Vault
from oracles.report.memory_report import stats_text

INSTRUCTIONS = ""
"""Empty, since the brief introduces these tools wherever there is a vault."""


def add_memory(
    type: Annotated[str, Field(description="Such as spec, decision, reference or lesson")],
    title: str,
    content: Annotated[str, Field(description="Markdown, with the type's sections as ## headings")],
    paths: Annotated[tuple[str, ...], Field(description="Globs of the code it is about")] = (),
    agents: Annotated[tuple[str, ...], Field(description="Subagents that should get it")] = (),
) -> str:
    """Write a document as a draft, for the user to accept. A refusal names what it lacks."""

    def work(context: RunContext) -> str:
        path = drafts.add(type, title, content, {"paths": paths, "agents": agents}, _vault(context))
        return f"The draft is {path}. The user publishes it with `oracles memory accept`."

    return run_tool(work)


def add_note(
    kind: Annotated[str, Field(description="decision, open or discovery")],
    text: Annotated[str, Field(description="A sentence or two, with the ticket's key if any")],
) -> str:
    """Record, for later agent sessions, what you decided, left open or discovered."""

    def work(context: RunContext) -> str:
        return f"Noted as {notes.add(kind, text, _vault(context), context.caller.session).id}."

    return run_tool(work)


def sort_note(
    id: str,
    outcome: Outcome,
    text: Annotated[str, Field(description="A lesson's title, else the result or the reason")],
) -> str:
    """Say what becomes of a discovery, or that an open point is settled."""
    return run_tool(lambda context: notes.sort(id, outcome, text, _vault(context)))


def memory_stats() -> str:
    """The memory's sizes and types, and what in it waits for someone."""
    return run_tool(lambda context: stats_text(audit(context.library, context.env)))


def register(server: MCPServer) -> None:
    for tool in (add_memory, add_note, sort_note, memory_stats):
        hints = ToolAnnotations(
            read_only_hint=tool is memory_stats, destructive_hint=False, open_world_hint=False
        )
        server.add_tool(tool, annotations=hints, structured_output=False)


def _vault(context: RunContext) -> Vault:
    return store.require(context.library, context.env)
