"""`memory` has changed since 0.1.0. What was made with the earlier one still works."""

import json

import pytest

import graphmodel
from tests.releases.stored import lost
from tests.support import Graph, codes, write_handoff


@pytest.fixture
def facts(first, tmp_path):
    return first.copy("files/facts-memory", tmp_path) / "shop/.handoff"


def test_the_earlier_model_compiles_to_the_released_plan(first):
    today = json.loads(graphmodel.compile_model("memory-0.1.0").to_json())
    assert today["ir"] == first.json("plans/memory.neo4j.json")["ir"]


def test_a_model_keeps_its_version_by_extending_the_earlier_one(first, tmp_path):
    (model := tmp_path / "model.yaml").write_text("extends: memory-0.1.0\n")
    released = first.json("plans/memory.neo4j.json")["model_version"]
    assert graphmodel.validate_model(model).version == released


@pytest.mark.parametrize("node", ["file", "adr", "section"])
def test_a_released_model_that_clashes_with_today_keeps_the_earlier_one(embedded, tmp_path, node):
    own = f"nodes: {{{node}: {{labels: [Mine], identity: key, key: [path]}}}}\n" * (node != "file")
    rest = f"""{own}
relationships: {{NAMES: {{from: [decision], to: [{node}]}}}}
rules:
  mine:
    kind: pattern
    sources: [decision]
    regex: rye
    node: {node}
    props: {{path: value}}
    edge: NAMES
"""
    (model := tmp_path / "model.yaml").write_text(f"extends: memory-0.1.0\n{rest}")
    version = graphmodel.validate_model(model).version
    model.write_text(f"extends: memory\n{rest}")
    assert graphmodel.validate_model(model).version == version
    assert graphmodel.test_model(model).passed
    note = write_handoff(tmp_path / ".handoff", 1, decisions=["Bake rye"])
    assert codes(embedded.sync(note, model=model)) == ["M007"]
    assert embedded.edges("NAMES", "text", "path") == [("Bake rye", "rye")]

    # 0.1.0 had no examples, so this is a model of today, and its fault is an error.
    model.write_text(f"extends: memory\n{rest}    examples: [{{text: oats, gives: []}}]\n")
    with pytest.raises(graphmodel.GraphModelError, match=r"M017|M022"):
        graphmodel.validate_model(model)


@pytest.mark.parametrize("model", [None, "memory", "memory-0.1.0"])
def test_released_facts_validate(facts, model):
    assert graphmodel.validate(facts, facts=True, model=model).handoffs == 3


def test_another_model_still_refuses_them(facts):
    with pytest.raises(graphmodel.GraphModelError) as caught:
        graphmodel.validate(facts, facts=True, model="default")
    assert codes(caught) == ["H022"]


def test_released_facts_import_whole_and_are_stale_until_extracted_again(
    first, facts, graph, tmp_path
):
    def load(**options):
        return graphmodel.import_handoffs(facts, form="facts", target=graph.target, **options)

    load(model="memory")
    assert lost(first.json_lines("files/facts-memory/snapshot.jsonl"), graph.entries()) == []
    before = graph.last_commit()
    assert load().stale_handoffs == 3
    assert graph.last_commit() == before

    earlier = (kept := facts / "HANDOFF-001.facts.json").read_bytes()
    graphmodel.extract(facts, model="memory", headers=True)
    current = kept.read_bytes()
    kept.write_bytes(earlier)
    assert load().stale_handoffs == 1
    kept.write_bytes(current)
    assert load().stale_handoffs == 0
    fresh = Graph(graphmodel.Target(db=tmp_path / "fresh.kgl"))
    fresh.sync([facts], model="memory")
    assert graph.entries() == fresh.entries()


def test_a_file_belongs_to_its_project(embedded, tmp_path):
    for name in "ab":
        write_handoff(tmp_path / name / ".handoff", 1, decisions=["Fix README.md"], project_id=name)
    embedded.sync([tmp_path / "a", tmp_path / "b"], model="memory")
    files = sorted((file["project_id"], file["path"]) for file in embedded.nodes("File"))
    assert files == [("a", "README.md"), ("b", "README.md")]
