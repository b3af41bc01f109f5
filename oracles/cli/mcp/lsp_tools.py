"""The questions of `oracles lsp`, as tools."""

import os
from typing import Annotated

from mcp.server.mcpserver.exceptions import ToolError
from pydantic import Field

from oracles.cli.mcp.tool_call import encodable, project_folder
from oracles.queries.request import LIMIT, Query, Verb, ask

INSTRUCTIONS = (
    "To learn where a symbol is defined, used or implemented, or what its type is, ask these "
    "tools by name before you grep or read whole files. They answer in a few lines, from a "
    "language server that sees the files as they are now. An error means unknown, not none."
)

_MOST_DIAGNOSTIC_LINES = 150

_Target = Annotated[
    str, Field(description="A name such as Cart.total, FILE:NAME, or FILE:LINE[:COL] from 1")
]
_Limit = Annotated[int, Field(ge=1, description="The most lines to return")]
_Folder = Annotated[
    str, Field(description="Your working folder, if it is not the project's, as in a worktree")
]


def hover(target: _Target, limit: _Limit = LIMIT, folder: _Folder = "") -> str:
    """A symbol's type, signature and documentation."""
    return _ask(Query(Verb.HOVER, target, limit), folder)


def definition(target: _Target, limit: _Limit = LIMIT, folder: _Folder = "") -> str:
    """Where a symbol is defined."""
    return _ask(Query(Verb.DEFINITION, target, limit), folder)


def references(target: _Target, limit: _Limit = LIMIT, folder: _Folder = "") -> str:
    """Where a symbol is declared and used, with each source line."""
    return _ask(Query(Verb.REFERENCES, target, limit), folder)


def implementations(target: _Target, limit: _Limit = LIMIT, folder: _Folder = "") -> str:
    """What implements an interface, a trait, a base class or one of their methods."""
    return _ask(Query(Verb.IMPLEMENTATIONS, target, limit), folder)


def symbols(
    target: Annotated[str, Field(description="A file, or a name")],
    limit: _Limit = LIMIT,
    folder: _Folder = "",
) -> str:
    """The outline of a file, or the project's symbols with a name."""
    return _ask(Query(Verb.SYMBOLS, target, limit), folder)


def diagnostics(file: str, folder: _Folder = "") -> str:
    """All the errors and warnings in a file, old ones too."""
    lines = _ask(Query(Verb.DIAGNOSTICS, file), folder).split("\n")
    if len(lines) > _MOST_DIAGNOSTIC_LINES:
        # The last lines have the count, and what was not checked.
        lines[_MOST_DIAGNOSTIC_LINES - 4 : -3] = ["… `oracles lsp diagnostics` lists the rest"]
    return "\n".join(lines)


def lsp_status(folder: _Folder = "") -> str:
    """Whether each of the project's language servers works, and if not, how to fix it."""
    return _ask(Query(Verb.STATUS), folder)


TOOLS = (hover, definition, references, implementations, symbols, diagnostics, lsp_status)


def _ask(query: Query, folder: str) -> str:
    cwd = project_folder() / folder
    if not os.path.isdir(cwd):
        raise ToolError(f"there is no folder {cwd}; leave `folder` out to ask about the project")
    reply = ask(query, str(cwd.resolve()), os.environ)
    text = encodable((reply.stdout + reply.stderr).strip())
    if reply.status == 2:
        raise ToolError(text)
    return text
