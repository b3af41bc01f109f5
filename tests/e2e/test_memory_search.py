"""The real client asks the project's memory."""

import json

from tests.e2e.client import Tool, played
from tests.sample_vault import DOCUMENTS, KEYWORDS_ONLY

OURS = "mcp__plugin_oracles_oracles"


def test_the_model_searches_and_gets_the_spec(box):
    box.commit(DOCUMENTS)
    box.personal(KEYWORDS_ONLY)
    box.put(box.home / ".claude/settings.json", json.dumps({"permissions": {"allow": [OURS]}}))
    box.oracles("install", check=True)

    model = played(
        box,
        Tool(f"{OURS}__search_memory", {"query": "Who approves a large order?"}),
        Tool(f"{OURS}__get_memory", {"path": "docs/purchasing.md", "section": "Purpose"}),
    )

    assert "call search_memory before you read code" in model.opening
    assert "docs/purchasing.md:13 Purchasing > Business rules [spec]" in model.heard[0]
    assert "approved by two managers" in model.heard[0]
    assert "How the company buys from its suppliers." in model.heard[1]
