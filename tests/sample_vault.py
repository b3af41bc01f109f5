"""A small project's documents, and ways to ask about them."""

import os
import sys
from datetime import date

import anyio
from mcp import ClientSession, StdioServerParameters, stdio_client

from oracles.engine import project_loader
from oracles.hosts.registry import agent_caller
from oracles.memory.index.search import search
from oracles.memory.vault import store
from tests.sandbox import BIN

PURCHASING = """\
---
type: spec
paths: [src/purchasing/**]
---
# Purchasing

## Purpose

How the company buys from its suppliers.

## Business rules

- RG-ACH-01: An order above 5,000 euros is approved by two managers.
- RG-ACH-02: A supplier is paid within thirty days.
"""
DOCUMENTS = {
    "docs/purchasing.md": PURCHASING,
    "docs/shipping.md": "# Shipping\n\n## Carriers\n\nParcels leave the warehouse by lorry.\n",
    "docs/accounts.md": "# Accounts\n\nA visitor who forgets a password is sent a link.\n",
    "docs/holidays.md": "# Holidays\n\nEmployees have five weeks of leave in a year.\n",
}
KEYWORDS_ONLY = '[memory]\nmodel = "off"\n'


def hub_variables():
    """What a download needs of this machine's environment."""
    wanted = ("HF_HUB_", "HF_ENDPOINT", "SSL_CERT_", "REQUESTS_CA_", "HTTPS_PROXY", "NO_PROXY")
    return {name: value for name, value in os.environ.items() if name.upper().startswith(wanted)}


def library(box):
    """As an agent sees it."""
    return project_loader.open_project(box.root, box.root, box.env, agent_caller(box.env)).library


def with_lesson(box, text, name="a", owner="machine"):
    if not store.find(library(box), box.env):
        store.initialise(library(box))
    front = f"---\ntype: lesson\nowner: {owner}\ncreated: 2020-01-01\n---\n"
    return box.put(f".oracles/memory/lessons/{name}.md", f"{front}{text}\n")


def ask(box, query, **options):
    return search(library(box), box.env, query, **options)


def paths(box, query, **options):
    return [hit.path for hit in ask(box, query, **options).hits]


def index_file(box):
    (file,) = box.home.glob(".cache/oracles/trees/*/memory-*.sqlite")
    return file


def conversing(box, converse):
    """Awaits `converse(call)` against a real server. A call gives (is an error, text)."""

    async def run():
        server = StdioServerParameters(
            command=str(BIN / "oracles"), args=["mcp"], env=box.env, cwd=box.root
        )
        async with stdio_client(server, sys.__stderr__) as pipes, ClientSession(*pipes) as session:
            await session.initialize()

            async def call(tool, **arguments):
                result = await session.call_tool(tool, arguments)
                return result.is_error, result.content[0].text

            return await converse(call)

    return anyio.run(run)


def was_recalled(lesson):
    return any(lesson.parent.parent.glob(f".recalled/{lesson.stem}.{date.today()}.*"))
