"""`oracles mcp`: the MCP server, on the official SDK."""

import os
import signal
from importlib.metadata import version

from mcp.server.mcpserver import MCPServer
from mcp.types import ToolAnnotations

from oracles.cli.mcp import lsp_tools as lsp
from oracles.cli.mcp import memory_tools as memory
from oracles.system import process

_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_ADDS = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)
_TOOLS = (
    # A search dates the lessons that it returns, which is no more a write than an atime is.
    (_READS, (memory.search_memory, memory.get_memory, memory.list_memories, memory.reindex)),
    (_ADDS, (memory.add_memory, memory.add_note, memory.sort_note)),
    (_ADDS.model_copy(update={"read_only_hint": True}), (memory.memory_stats,)),
    (_READS, lsp.TOOLS),
)


def mcp() -> None:
    """Serve our tools to an agent. It speaks the Model Context Protocol on stdin and stdout."""
    for ending in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(ending, _exit)
    # Every agent session pays for the instructions.
    instructions = f"{memory.INSTRUCTIONS}\n{lsp.INSTRUCTIONS}"
    server = MCPServer(
        "oracles", instructions=instructions, version=version("oracles"), log_level="WARNING"
    )
    for hints, tools in _TOOLS:
        for tool in tools:
            # Structured output would only repeat the text, at twice the tokens.
            server.add_tool(tool, annotations=hints, structured_output=False)
    server.run("stdio")


def _exit(number: int, _: object) -> None:
    process.kill_all()
    # A plain exit would wait for the SDK's thread, which is waiting for stdin.
    os._exit(128 + number)
