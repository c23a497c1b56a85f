"""`memory` has changed since 0.1.0. What was made with the earlier one still works."""

import json
from contextlib import contextmanager

import pytest

import graphmodel
from graphmodel.compiler import irjson
from graphmodel.migrations.facts import models_by_version
from graphmodel.modelling.load import load_model
from graphmodel.validator.source import BUILT_IN
from tests.releases.stored import lost
from tests.support import Graph, codes, write_handoff


@pytest.fixture
def facts(first, tmp_path):
    return first.copy("files/facts-memory", tmp_path) / "shop/.handoff"


def test_every_release_of_a_bundled_model_takes_its_facts(release):
    def bundled(name):
        return graphmodel.compile_model(name).model

    for name in ("default", "memory"):
        version = release.json(f"plans/{name}.neo4j.json")["model_version"]
        assert version in models_by_version(bundled(name), [version], bundled)


@pytest.fixture
def withdrawn(tmp_path, monkeypatch):
    """While this is open, `memory-0.1.0` names a bundled model, as it did in 0.2.0."""
    (file := tmp_path / "old.yaml").write_text("extends: default\nrecord_props: {old: 'true'}\n")
    (tmp_path / "memory-0.1.0.json").write_text(irjson.dumps(load_model(file, [])), "utf-8")

    @contextmanager
    def bundled():
        with monkeypatch.context() as patch:
            patch.setitem(BUILT_IN, "memory-0.1.0", str(file))
            patch.setattr("graphmodel.files.bundled.COMPILED", tmp_path)
            yield
        file.unlink()

    return bundled


def test_a_graph_of_the_withdrawn_model_syncs_by_its_stored_copy(embedded, withdrawn, tmp_path):
    write_handoff(folder := tmp_path / ".handoff", 1, decisions=["Bake rye"])
    with withdrawn():
        embedded.sync([folder], model="memory-0.1.0")
    write_handoff(folder, 2, decisions=["Bake spelt"])
    assert codes(embedded.sync([folder])) == ["G012"]
    assert [node["old"] for node in embedded.nodes("Decision")] == [True, True]
    assert embedded.sync([folder], model="memory").handoffs.changed == 2
    assert codes(embedded.sync([folder])) == []


def test_a_graph_whose_model_extends_it_answers_and_says_what_to_do(embedded, withdrawn, tmp_path):
    write_handoff(folder := tmp_path / ".handoff", 1, decisions=["Bake rye"])
    (model := tmp_path / "model.yaml").write_text("extends: memory-0.1.0\n")
    with withdrawn():
        embedded.sync([folder], model=model)
    with pytest.raises(graphmodel.GraphModelError) as caught:
        embedded.sync([folder])
    assert "name `memory` instead" in caught.value.diagnostics[0].hint
    assert graphmodel.search("rye", target=embedded.target).rows[0]["text"] == "Bake rye"
    model.write_text("extends: memory\n")
    assert embedded.sync([folder]).handoffs.changed == 1


@pytest.mark.parametrize(
    ("node", "fix"),
    [("file", "project.project_id"), ("adr", "another name"), ("section", "another name")],
)
def test_a_clash_with_todays_model_is_an_error_in_the_users_file(tmp_path, node, fix):
    own = f"nodes: {{{node}: {{labels: [Mine], identity: key, key: [path]}}}}"
    (model := tmp_path / "model.yaml").write_text(f"""
extends: memory
{"" if node == "file" else own}
relationships: {{NAMES: {{from: [decision], to: [{node}]}}}}
rules:
  mine:
    kind: pattern
    sources: [decision]
    regex: rye
    node: {node}
    props: {{path: value}}
    edge: NAMES
""")
    with pytest.raises(graphmodel.GraphModelError) as caught:
        graphmodel.validate_model(model)
    [fault] = caught.value.diagnostics
    assert fault.span.file == str(model) and fix in fault.hint


def test_released_facts_are_still_checked(facts):
    document = json.loads((file := facts / "HANDOFF-001.facts.json").read_bytes())
    next(node for node in document["nodes"] if node["type"] == "file")["props"]["path"] = "other.py"
    file.write_text(json.dumps(document))
    with pytest.raises(graphmodel.GraphModelError, match="key of this file"):
        graphmodel.validate(facts, facts=True, model="memory")


@pytest.mark.parametrize("model", [None, "memory"])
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
