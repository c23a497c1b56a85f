"""A model, a note and a graph, none of them in a file."""

import json
import os
from pathlib import Path
from types import MappingProxyType

import pytest
import yaml

import graphmodel
from tests.support import EXAMPLE, ROOT, codes

WIKI = ROOT / "examples/wiki/model.yaml"


@pytest.mark.parametrize("file", [ROOT / "models/memory.yaml", WIKI], ids=lambda file: file.stem)
def test_a_dict_compiles_as_its_file_does(file):
    model = MappingProxyType(yaml.safe_load(file.read_text("utf-8")))
    assert graphmodel.compile_model(model).to_json() == graphmodel.compile_model(file).to_json()


def test_a_dict_extends_a_file_and_two_dicts_are_two_models():
    plain, changed = {"extends": WIKI}, {"extends": WIKI, "headings": {"decision": ("No",)}}
    versions = [graphmodel.validate_model(each).version for each in (WIKI, plain, changed)]
    assert versions[0] == versions[1] != versions[2]


def test_a_fault_in_a_dict_has_its_key_path():
    with pytest.raises(graphmodel.GraphModelError) as caught:
        graphmodel.validate_model({"extends": "default", "rules": {"client": {"node": "clint"}}})
    (fault,) = caught.value.diagnostics
    assert (fault.span.key_path, fault.hint) == ("rules.client.node", "did you mean `client`?")


@pytest.mark.parametrize(
    ("model", "code"), [({"rules": {1, 2}}, "M005"), (["default"], "U001"), ({}, "M004")]
)
def test_what_is_no_model_is_refused(model, code):
    with pytest.raises(graphmodel.GraphModelError) as caught:
        graphmodel.compile_model(model)
    assert code in codes(caught)


def test_a_graph_keeps_the_dict_that_it_was_built_with(embedded):
    embedded.sync(EXAMPLE, model={"extends": "memory"})
    again = embedded.sync(EXAMPLE)
    assert (again.handoffs.changed, again.warnings) == (0, ())
    assert embedded.nodes("Section")


def test_facts_of_text_are_those_that_extract_writes(example):
    note = example / ".handoff/HANDOFF-004.md"
    (example / ".handoff/graph-ai-cache.json").unlink()
    written = graphmodel.extract(note, model="memory", headers=True).files[0].file
    on_disk = json.loads(Path(written).read_text("utf-8"))
    found = graphmodel.facts(note.read_text("utf-8"), model="memory", path=note.name)

    def comparable(entries):
        local = ("source_directory", "source_collection")
        return [
            (
                e["type"],
                e["rule"],
                e["lines"],
                {k: v for k, v in e["props"].items() if k not in local},
            )
            for e in entries
        ]

    for key in ("nodes", "edges", "references"):
        assert comparable(getattr(found, key)) == comparable(on_disk[key]) != []
    assert found.to_json().keys() == on_disk.keys()


def test_facts_do_not_depend_on_how_the_text_was_saved():
    text, plan = "## Decisions\n- Café first\n", graphmodel.compile_model()
    clean = graphmodel.facts(text)
    for saved in ("\ufeff" + text.replace("\n", "\r\n"), text.encode("utf-16")):
        assert graphmodel.facts(saved, model=plan).nodes == clean.nodes
    assert codes(graphmodel.facts("nothing")) == ["H005"]


def test_the_path_chooses_the_document_set():
    found = graphmodel.facts("See [[Ovens]].", model=WIKI, path="vault/Starter.md")
    assert [link["name"] for link in found.links] == ["Ovens"]
    with pytest.raises(graphmodel.GraphModelError):
        graphmodel.facts("See [[Ovens]].", model=WIKI, path="docs/Starter.md")


@pytest.mark.parametrize(
    "call", [{"text": WIKI}, {"text": "", "path": "/a.md"}, {"text": "\0"}, {"text": "é\ud800"}]
)
def test_what_is_no_note_is_refused(call):
    with pytest.raises(graphmodel.GraphModelError):
        graphmodel.facts(**call)


def test_a_graph_in_memory_answers_as_a_file_does_and_writes_none(example, embedded, monkeypatch):
    monkeypatch.chdir(example)
    before, memory = os.listdir(), graphmodel.Target(db=":memory:")
    answers = []
    for target in (memory, embedded.target):
        graphmodel.sync(".", model="memory", target=target)
        assert graphmodel.sync(".", target=target).handoffs.changed == 0
        heavy = "MATCH (a), (b), (c:Failure) RETURN a.id, b.id, c.id ORDER BY a.id, b.id, c.id"
        answers.append(
            (
                graphmodel.snapshot(target=target),
                graphmodel.search("webhook", target=target).rows,
                graphmodel.query("failures", target=target).rows,
                graphmodel.query(heavy, limit=2, target=target).rows,
            )
        )
    assert answers[0] == answers[1] and all(answers[0])
    graphmodel.forget("bakery-orders", target=memory)
    assert graphmodel.snapshot(target=memory) == ""
    assert os.listdir() == before


def test_each_target_in_memory_is_a_graph_of_its_own_and_a_path_is_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for db in (":memory:", Path(":memory:")):
        graphmodel.sync(EXAMPLE, target=graphmodel.Target(db=db))
    assert (tmp_path / ":memory:").is_file()
    with pytest.raises(graphmodel.GraphModelError, match="same `Target`"):
        graphmodel.snapshot(target=graphmodel.Target(db=":memory:"))
