"""Our MCP tools, and the client's own LSP tool on our launcher."""

import json

from tests import tools
from tests.e2e.client import Tool, played
from tests.servers import SAMPLES

OURS = "mcp__plugin_oracles_oracles"


def test_the_mcp_tools_answer_and_the_lsp_tool_reaches_a_server_off_path(box):
    SAMPLES["ty"].set_up(box)
    box.commit({"page.css": ".menu { color: red; }\n"})
    for name in ("node", "vscode-css-language-server"):
        link = box.home / ".volta/bin" / name
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(tools.find(name))
    box.put(box.home / ".claude/settings.json", json.dumps({"permissions": {"allow": [OURS]}}))
    box.oracles("install", check=True)

    outline = {"operation": "documentSymbol", "filePath": "page.css", "line": 1, "character": 1}
    model = played(box, Tool(f"{OURS}__references", {"target": "total"}), Tool("LSP", outline))

    assert "An error means unknown, not none" in model.opening
    assert "cart.py:1:20 from prices import total" in model.heard[0]
    assert ".menu (Class)" in model.heard[1]
