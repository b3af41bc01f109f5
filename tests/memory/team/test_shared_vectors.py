"""Vectors through pgvector, with the real model for English."""

import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from oracles.memory.index import models
from tests.sample_team import document, sync
from tests.sample_vault import DOCUMENTS, ask, hub_variables
from tests.sandbox import sandbox

SPECS = {
    "leave.md": document("spec", DOCUMENTS["docs/holidays.md"]),
    "long.md": document("spec", "Parcels leave the warehouse by lorry. " * 30),
}


@pytest.fixture(scope="module")
def model():
    with sandbox() as box:
        box.commit({"a.md": "Text."})
        box.oracles("memory", "reindex", env=hub_variables(), check=True)
        (folder,) = box.home.glob(f".cache/oracles/models/*{models.ENGLISH.split('/')[1]}")
        yield folder


def test_a_text_is_embedded_once_and_serves_every_project(team, model, tmp_path):
    team.query("CREATE SCHEMA extensions; CREATE EXTENSION vector SCHEMA extensions")
    team.query("GRANT USAGE ON SCHEMA extensions TO member")
    bakery = team.project("bakery", SPECS | {"private.md": "Not shared."}, model=model)
    garage = team.project("garage", model=shutil.copytree(model, tmp_path / "elsewhere"))
    assert sync(bakery).endswith("vectors: 2 made, 0 taken from the team")
    assert sync(garage).endswith("vectors: 0 made, 2 taken from the team")
    assert team.query("SELECT count(DISTINCT hash), count(*) FROM oracles.vectors") == [(2, 4)]

    answer = ask(garage, "how much vacation do staff get?")
    assert (answer.hits[0].title, answer.hits[0].project, answer.notices) == (
        "Holidays",
        "bakery",
        [],
    )
    team.query("DROP SCHEMA oracles CASCADE")
    assert sync(bakery).endswith("vectors: 0 made, 0 taken from the team")
    assert team.query("SELECT count(*) FROM oracles.vectors") == [(4,)]


def test_clients_that_sync_at_once_do_not_embed_the_same_text(team, model):
    team.query("CREATE EXTENSION vector")
    sync(team.project("bakery", SPECS))
    boxes = [team.project(f"p{at}", model=model) for at in range(3)]
    with ThreadPoolExecutor(3) as pool:
        made = [int(re.search(r"(\d+) made", text)[1]) for text in pool.map(sync, boxes)]
    assert sorted(made) == [0, 0, 2]


def test_without_the_extension_documents_are_shared_and_vectors_follow_once_it_is_there(
    team, model
):
    box = team.project("bakery", SPECS, model=model)
    assert "no vectors are shared until a superuser runs" in sync(box)
    assert len(team.published()) == 2
    team.query("CREATE EXTENSION vector")
    assert "2 made" in sync(box)


def test_vectors_that_are_damaged_or_long_unused_are_dropped(team, model):
    bakery = team.project("bakery", SPECS, model=model, role="admin")
    sync(bakery)
    team.query("UPDATE oracles.vectors SET embedding = '[1, 2]', needed = '2020-01-01'")
    team.query("INSERT INTO oracles.vectors VALUES ('other', '', 0, '[1]', '2020-01-01')")
    assert "2 made" in sync(team.project("garage", model=model, role="admin"))
    assert team.query("SELECT DISTINCT vector_dims(embedding) FROM oracles.vectors") == [(384,)]


def test_a_model_that_cannot_be_had_stops_only_the_vectors(team):
    box = team.project("bakery", SPECS, model="~/gone", role="admin")
    assert "cannot be had" in sync(box)
    assert len(team.published()) == 2
