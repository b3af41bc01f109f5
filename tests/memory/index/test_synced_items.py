"""The items that `memory sync` leaves in the cache, as a search shows them."""

import json

import pytest

from oracles.documents import frontmatter
from oracles.memory import lookup
from oracles.memory.sources import cache
from tests.sample_vault import DOCUMENTS, KEYWORDS_ONLY, ask, conversing, library, paths

SOURCE = '[source.tickets]\nservice = "gitea"\nurl = "http://127.0.0.1"\nscope = ["shop/api"]\n'
LINK = "https://git.example.com/shop/api/issues/12"


@pytest.fixture
def folder(box):
    box.personal(KEYWORDS_ONLY + SOURCE)
    box.commit(DOCUMENTS)
    (folder,) = cache.folders(library(box).settings, box.env)
    return folder


def put_item(folder, number, text):
    key = f"shop/api#{number}"
    link = LINK.replace("12", str(number))
    front = {"type": "source", "title": f"{key} Refunds", "link": link, "keys": [key]}
    cache.create(folder)
    cache.write(folder.path / f"{number}.md", f"{frontmatter.render(front)}{text}\n")
    return folder.path / f"{number}.md"


def test_a_hit_gives_its_link_and_when_its_source_was_last_reached(box, folder):
    file = put_item(folder, 12, "They fail on Sundays.")
    assert "(tickets, never synced to the end)" in box.oracles("memory", "search", "sunday").stdout
    cache.record_success(folder)
    reached = cache.status(folder).last_success
    line = f"\n  They fail on Sundays.\n  {LINK} (tickets, last reached {reached})\n"

    assert box.oracles("memory", "search", "sunday").stdout.endswith(line)
    assert line in conversing(box, lambda call: call("search_memory", query="sunday"))[1]
    (hit,) = json.loads(box.oracles("memory", "search", "sunday", "--format=json").stdout)["hits"]
    assert (hit["link"], hit["source"], hit["last_reached"]) == (LINK, "tickets", reached)
    assert "Sundays" in lookup.read(library(box), box.env, str(file), "", 0)


def test_an_item_is_found_by_its_key_before_those_that_cite_it(box, folder):
    citing = put_item(folder, 7, "Like shop/api#12, and shop/api#12 again, 12 times.")
    item = put_item(folder, 12, "They fail on Sundays.")
    assert paths(box, "what became of shop/api#12?") == [str(item), str(citing)]


def test_items_go_with_their_file_or_their_source(box, folder):
    assert ask(box, "lorry").notices == []
    put_item(folder, 7, "Zebras.")
    put_item(folder, 12, "Zebras.").unlink()
    assert len(paths(box, "zebra")) == 1
    box.personal(KEYWORDS_ONLY)
    assert paths(box, "zebra") == []
