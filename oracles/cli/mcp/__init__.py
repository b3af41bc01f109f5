"""`oracles mcp`. Each subject's tools are a module here, listed in `server.py`."""


def mcp() -> None:
    """Serve our tools to an agent, by the Model Context Protocol on stdin and stdout."""
    # The SDK takes a second to import, which no other command should pay.
    from oracles.cli.mcp import server

    server.build().run("stdio")
