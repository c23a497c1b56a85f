"""With the real model, which the first run downloads into the checkout's `.cache`."""

import shutil
import sys
from pathlib import Path

import anyio
import pytest
from huggingface_hub import constants
from mcp import Client

import graphmodel
from graphmodel import GraphModelError, search
from graphmodel.agents.tools import build_server
from graphmodel.engines.target import resolve
from graphmodel.graphs.graph import open_graph
from graphmodel.searching import semantic
from graphmodel.searching.semantic import model, similar
from tests.agents.clients import call
from tests.samples import KEY
from tests.support import ROOT, codes, lacking, write_handoff

ANSWER = "Customers were charged twice when the payment request timed out."
NOTES = [
    "The oven needs an hour to heat.",
    ANSWER,
    "Rye flour is delivered on Mondays.",
    "使用缓存会导致数据库迁移失败",
    "烤箱需要一个小时才能加热",
]
QUESTION = "duplicate billing problem"  # none of its words is in a note


@pytest.fixture(scope="module", autouse=True)
def hub():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(constants, "HF_HUB_CACHE", str(ROOT / ".cache" / "hub"))
        try:
            model.load(model.DEFAULT, True)
        except GraphModelError as cause:
            lacking(str(cause))
        yield


@pytest.fixture
def shop(embedded, folder):
    for number, text in enumerate(NOTES, 1):
        write_handoff(folder, number, failures=[text])
    embedded.sync([folder], model="memory")
    return embedded


@pytest.fixture
def embedded_texts(monkeypatch):
    seen, embed = [], model.EmbeddingModel.embed
    monkeypatch.setattr(
        model.EmbeddingModel, "embed", lambda it, text: seen.append(text) or embed(it, text)
    )
    return seen


def first(graph, words=QUESTION, semantic=True, **more):
    return search(words, semantic=semantic, target=graph.target, **more).rows[0]["text"]


def stored(graph):
    with open_graph(resolve(graph.target)) as opened:
        return opened.read(lambda store: len(store.column("SELECT key FROM vector")))


def test_meaning_finds_what_no_word_does_and_then_serves_agents(shop, cli):
    async def over_mcp():
        async with Client(build_server(shop.target, True, None)) as client:
            return [row["text"] for row in (await call(client, "search", words=QUESTION))["rows"]]

    assert anyio.run(over_mcp) == []
    rows = cli("search", "--semantic", QUESTION, "--json", *shop.flags).json
    assert (rows[0]["type"], rows[0]["text"]) == ("failure", ANSWER)
    assert anyio.run(over_mcp)[0] == ANSWER
    assert not search(QUESTION, target=shop.target).rows


def test_an_unknown_language_ranks_as_without_the_model(shop):
    for words in ("为什么数据库迁移会失败", "Почему oven не нагревается"):
        answer = search(words, semantic=True, target=shop.target)
        assert answer.rows == search(words, target=shop.target).rows != ()
        assert "does not know these words" in answer.notes[-1]


def test_only_new_passages_are_embedded_and_no_credential(shop, folder, embedded_texts):
    first(shop)
    write_handoff(folder, 6, facts=[f"The token is {KEY}"])
    shop.sync([folder])
    embedded_texts.clear()
    assert first(shop) == ANSWER
    new = {"What Worked\n- The token is [masked]", "HANDOFF-006\n# HANDOFF-006"}
    assert set(embedded_texts) == {*new, QUESTION}


def test_an_interrupted_run_goes_on(shop, monkeypatch, embedded_texts):
    def interrupt(what, done, total):
        if what == "embedding" and done:
            raise KeyboardInterrupt

    monkeypatch.setattr(similar, "BATCH", 4)
    with pytest.raises(KeyboardInterrupt):
        first(shop, progress=interrupt)
    assert stored(shop) == 4
    answer = search(QUESTION, semantic=True, target=shop.target)
    assert len(set(embedded_texts)) == len(embedded_texts)
    assert search(QUESTION, semantic=True, target=shop.target) == answer


@pytest.mark.parametrize("way", ["forget", "delete", "exclude"])
def test_a_vector_goes_with_its_text(shop, tmp_path, way):
    first(shop)
    before = stored(shop)
    note = write_handoff(tmp_path / "mill" / ".handoff", 9, facts=["The stones are worn."])
    shop.sync([tmp_path / "mill"])
    first(shop)
    assert stored(shop) > before
    if way == "forget":
        graphmodel.forget("mill", target=shop.target)
    elif way == "delete":
        note.unlink()
        shop.sync([tmp_path / "mill"], prune=True)
    else:
        shop.sync([tmp_path / "mill"], exclude=note.name)
    assert stored(shop) == before


def test_a_folder_is_remembered_and_a_bad_one_is_named(shop, tmp_path):
    snapshot = Path(model._cached(model.DEFAULT, "tokenizer.json")).parent
    own = shutil.copytree(snapshot, tmp_path / "own")
    assert first(shop, semantic=False, semantic_model=own) == ANSWER

    (own / "onnx" / "model_quantized.onnx").write_bytes(b"cut short")
    model.load.cache_clear()
    for name, fault in ((None, "does not load"), (tmp_path, "found whole"), ("", "no folder")):
        with pytest.raises(GraphModelError, match=fault) as caught:
            first(shop, semantic_model=name)
        assert codes(caught) == ["Q009"]
    unasked = search("oven", semantic="if_built", target=shop.target)
    assert (unasked.rows[0]["text"], codes(unasked)) == (NOTES[0], ["Q009"])


def test_it_downloads_only_when_asked(shop, tmp_path, monkeypatch):
    first(shop)
    model.load.cache_clear()
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    assert codes(search("oven", semantic="if_built", target=shop.target)) == ["Q009"]
    assert not (tmp_path / "hub").exists()
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(GraphModelError, match="cannot be downloaded"):
        first(shop)


def test_without_the_extra_it_says_how_to_get_it(shop, cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    monkeypatch.delitem(sys.modules, model.__name__)
    monkeypatch.delattr(semantic, "model")
    outcome = cli("search", "--semantic", "oven", *shop.flags)
    assert outcome.code == 3 and "pip install 'graphmodel[semantic]'" in outcome.err
