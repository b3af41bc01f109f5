"""`oracles memory search` and the MCP tools that read, through the real executable."""

import json

from tests.sample_vault import DOCUMENTS, KEYWORDS_ONLY, conversing, was_recalled, with_lesson


def test_the_command_prints_hits_as_text_and_as_json(box):
    box.commit(DOCUMENTS | {"oracles.toml": KEYWORDS_ONLY, "git.md": "No --no-verify\x1b[2J"})
    lesson = with_lesson(box, "Pay suppliers on Fridays.")
    text = box.oracles("memory", "search", "fridays", "--no-verify")
    assert "git.md:1 git\n  No --no-verify\\x1b[2J\n" in text.stdout
    assert text.stderr == "oracles: --no-verify is no option here, so it was searched for\n"
    assert was_recalled(lesson)

    ended = box.oracles("memory", "search", "suppliers paid", "--format=json", "--type=spec")
    (hit,) = json.loads(ended.stdout)["hits"]
    assert hit.keys() >= {"path", "heading", "line", "snippet", "score"}
    assert (hit["path"], hit["line"]) == ("docs/purchasing.md", 14)


def test_the_tools_search_read_list_and_reindex(box):
    box.put(box.folder / "exports/a.txt", "Managers approve everything.")
    box.commit(DOCUMENTS | {"oracles.toml": KEYWORDS_ONLY + 'sources = ["../exports"]\n'})
    found_lesson, read_lesson = with_lesson(box, "Zebras."), with_lesson(box, "Owls.", "b")

    async def converse(call):
        await call("search_memory", query="zebra")
        await call("get_memory", path="lessons/b.md")
        return [
            await call("search_memory", query="who approves an order?"),
            await call("get_memory", path="docs/shipping.md", section="carriers"),
            await call("get_memory", path="../exports/a.txt"),
            await call("list_memories", type="spec"),
            await call("reindex"),
        ]

    found, section, outside, listed, rebuilt = conversing(box, converse)
    assert found[1].startswith("docs/purchasing.md:13 Purchasing > Business rules [spec]\n")
    assert "The documents are in English." in found[1]
    assert "needs your trust for memory.sources" in found[1]
    assert "a.txt" not in found[1]
    assert section[1].startswith("## Carriers\n\nParcels leave the warehouse by lorry.")
    assert outside[0]
    assert "no document of the project" in outside[1]
    assert listed[1].startswith("docs/purchasing.md Purchasing [spec]\n")
    assert "Documents: 6." in rebuilt[1]
    assert was_recalled(found_lesson)
    assert was_recalled(read_lesson)
