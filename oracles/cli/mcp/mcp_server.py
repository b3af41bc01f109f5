"""The MCP server, on the official SDK."""

from importlib.metadata import version

from mcp.server.mcpserver import MCPServer

from oracles.cli.mcp import lsp_tools, search_tools, vault_tools

_SUBJECTS = (search_tools, vault_tools, lsp_tools)
"""Each has `INSTRUCTIONS`, which every agent session pays for, and `register`."""


def build() -> MCPServer:
    instructions = "\n".join(filter(None, (subject.INSTRUCTIONS for subject in _SUBJECTS)))
    server = MCPServer(
        "oracles", instructions=instructions, version=version("oracles"), log_level="WARNING"
    )
    for subject in _SUBJECTS:
        subject.register(server)
    return server
