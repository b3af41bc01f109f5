"""What every tool needs: the project that the client means, and text that can be sent."""

import os
from collections.abc import Callable
from functools import wraps
from inspect import Signature, signature
from pathlib import Path

from mcp.server.mcpserver.exceptions import ToolError

from oracles.core.errors import OraclesError
from oracles.engine import project_loader
from oracles.hosts import registry
from oracles.leaks.mask import mask


def project_folder() -> Path:
    return Path(registry.caller(os.environ).project_folder or Path.cwd())


def project_tool(work: Callable[..., str]) -> Callable[..., str]:
    """Pass a tool the project, opened afresh, as its first argument. Raise only tool errors."""

    @wraps(work)
    def tool(**arguments: object) -> str:
        folder = project_folder().resolve()
        try:
            # Whichever client this is, an agent is asking, so the project's config needs trust.
            caller = registry.agent_caller(os.environ)
            context = project_loader.open_project(folder, folder, os.environ, caller)
            context.settings.require_valid()
            text = work(context, **arguments)
            if any(key.startswith("memory.") for key in context.settings.untrusted):
                text += f"\n{context.settings.trust_notice}"
            return encodable(text)
        except OraclesError as error:
            raise ToolError(encodable(mask(str(error)))) from error

    # The SDK builds the tool's schema from this signature.
    _, *parameters = signature(work).parameters.values()
    vars(tool)["__signature__"] = Signature(parameters)
    return tool


def encodable(text: str) -> str:
    # A file's name need not be UTF-8, as the protocol's text must.
    return text.encode(errors="backslashreplace").decode()
