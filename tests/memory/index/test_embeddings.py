"""Semantic search, with the real default model for English."""

import os
import shutil
import subprocess
import sys

import anyio
import numpy as np
import pytest

from oracles.memory.index import embeddings, models, rebuild
from oracles.memory.index.bert import Bert
from tests.sample_vault import DOCUMENTS, ask, conversing, hub_variables, library, paths
from tests.sandbox import BIN, sandbox

PARAPHRASE = "how much vacation do staff get?"
OFFLINE = {"HF_HUB_OFFLINE": "1"}


@pytest.fixture(scope="module")
def downloaded():
    """A project whose `reindex`, at a terminal, has fetched the model; and what that showed."""
    with sandbox() as box:
        box.commit(DOCUMENTS)
        screen, terminal = os.openpty()
        command, env = [BIN / "oracles", "memory", "reindex"], box.env | hub_variables()
        with subprocess.Popen(command, cwd=box.root, env=env | {"TERM": "xterm"}, stderr=terminal):
            os.close(terminal)
            shown = b"".join(iter(lambda: _read(screen), b""))
        os.close(screen)
        yield box, shown.decode()


def _read(screen):
    try:
        return os.read(screen, 4096)
    except OSError:
        return b""


@pytest.fixture
def model(box, downloaded):
    """The model as a folder, set for a new project."""
    (folder,) = downloaded[0].home.glob(".cache/oracles/models/*")
    box.personal(f'[memory]\nmodel = "{folder}"\n')
    box.commit(DOCUMENTS)
    return folder


def test_after_reindex_a_question_that_shares_no_word_finds_its_document(downloaded):
    box, shown = downloaded
    assert "Building vectors" in shown
    ended = box.oracles("memory", "search", PARAPHRASE, env=OFFLINE)
    assert (ended.stdout.partition(":")[0], ended.stderr) == ("docs/holidays.md", "")
    figures = rebuild.figures(library(box), box.env)
    assert (figures.model, figures.vectors) == (models.ENGLISH, figures.chunks)
    assert paths(box, "RG-ACH-02") == ["docs/purchasing.md"]


def test_keywords_answer_while_vectors_are_built_and_only_new_text_is_embedded(box, model):
    answers = []
    rebuild.reindex(library(box), box.env, lambda *_: answers.append(ask(box, "lorry")))
    assert [hit.path for hit in answers[0].hits] == ["docs/shipping.md"]
    assert "by keyword alone" in answers[0].notices[0]
    assert answers[-1].notices == []

    box.put("docs/zoo.md", "# Zoo\n\nZebras.\n")
    assert paths(box, "zebra")[0] == "docs/zoo.md"
    steps = []
    embeddings.build(model, box.root, box.env, lambda *step: steps.append(step))
    assert steps == [(5, 6), (6, 6)]


def test_a_long_document_gains_nothing_by_its_length(box, model):
    short = "# Leave\n\n## Rules\n\nStaff get five weeks off.\n"
    padding = "".join(f"\n## Part {at}\n\nNothing to see here.\n" for at in range(5))
    box.commit({"a-long.md": short + padding, "b-short.md": short})
    rebuild.reindex(library(box), box.env)
    found = paths(box, "annual vacation allowance")
    assert found.index("b-short.md") < found.index("a-long.md")


def test_the_server_builds_vectors_behind_its_first_answer(box, model):
    async def converse(call):
        first = last = (await call("search_memory", query=PARAPHRASE))[1]
        with anyio.fail_after(120):
            while "being built" in last:
                await anyio.sleep(0.2)
                last = (await call("search_memory", query=PARAPHRASE))[1]
        return first, last

    first, last = conversing(box, converse)
    assert first.startswith("No document matches.")
    assert last.startswith("docs/holidays.md:3")


def test_french_documents_ask_for_the_multilingual_model_and_do_without_it(box):
    box.commit({"frais.md": "# Frais\n\nLes dépenses sont validées par le chef de service.\n"})
    ended = box.oracles("memory", "reindex", env=OFFLINE, check=True)
    assert f"the model {models.MULTILINGUAL} cannot be had" in ended.stderr
    answer = ask(box, "dépense")
    assert [hit.path for hit in answer.hits] == ["frais.md"]
    assert "cannot be had" in answer.notices[0]


def test_the_publishers_safetensors_give_the_vectors_that_onnx_gives(box, model):
    name = "sentence-transformers/all-MiniLM-L6-v2"
    # As on a mirror of the hub that lacks fastembed's copy and has no ONNX weights.
    script = f"""if True:
        import huggingface_hub
        from oracles.cli.app import main
        huggingface_hub.list_repo_files = lambda name: ["model.safetensors"] * (name == {name!r})
        main()"""
    box.personal(f'[memory]\nmodel = "{name}"\n')
    ended = box.run(sys.executable, "-c", script, "memory", "reindex", env=hub_variables())
    assert (ended.returncode, ended.stderr) == (0, "")
    assert paths(box, PARAPHRASE)[0] == "docs/holidays.md"

    ours, reference = models.load(name, box.env), models.load(model, box.env)
    assert isinstance(ours, Bert)
    for text in DOCUMENTS.values():
        (vector,), (expected,) = ours.query_embed(text), reference.query_embed(text)
        assert vector @ expected / np.linalg.norm(vector) > 0.98


def test_a_damaged_model_means_keywords_and_a_notice(box, model):
    copy = shutil.copytree(model, box.home / "model")
    (copy / "onnx/model_quantized.onnx").write_bytes(b"not a model")
    box.personal('[memory]\nmodel = "~/model"\n')
    assert "cannot be had" in rebuild.reindex(library(box), box.env)[1][0]
    assert paths(box, "lorry") == ["docs/shipping.md"]


def test_without_the_extra_keyword_search_says_nothing_of_it(box):
    box.commit(DOCUMENTS)
    hidden = "import sys; sys.modules.update(fastembed=None, numpy=None, huggingface_hub=None)"
    script = f"{hidden}; from oracles.cli.app import main; main()"
    ended = box.run(sys.executable, "-c", script, "memory", "search", "lorry", check=True)
    assert (ended.stdout.partition(":")[0], ended.stderr) == ("docs/shipping.md", "")
