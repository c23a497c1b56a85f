import json
from dataclasses import replace

import pytest

import graphmodel
from tests.support import Graph, write_handoff

INDEXED = "extends: default\nnodes: {client: {index: [name]}, track: {index: [name]}}\n"


@pytest.fixture
def model(tmp_path):
    write_handoff(tmp_path / ".handoff", 1, decisions=["Fix a/b.py"], client="c", date="2026-03-01")
    (tmp_path / "model.yaml").write_text(INDEXED)
    return tmp_path / "model.yaml"


def operators(plan):
    below = (name for child in plan.get("children", ()) for name in operators(child))
    return [plan["operatorType"].partition("@")[0], *below]


def test_an_index_changes_the_plan_but_not_the_version(model):
    indexed, plain = (json.loads(graphmodel.compile_model(m).to_json()) for m in (model, "default"))
    assert indexed["model_version"] == plain["model_version"]
    added = [s["cypher"] for s in indexed["statements"] if s not in plain["statements"]]
    assert [cypher.split()[:2] for cypher in added] == [["CREATE", "INDEX"]] * 2
    embedded = graphmodel.compile_model(model, engine="embedded")
    assert embedded.statements == graphmodel.compile_model(engine="embedded").statements


def test_memory_finds_a_file_and_a_day_by_index(neo4j, model):
    write_handoff(model.parent / ".handoff", 2, decisions=[f"Too long to index: {'a' * 9000}.py"])
    assert neo4j.sync(model.parent, model="memory").nodes.created
    neo4j.by_hand("CALL db.awaitIndexes()")
    seeks = {
        "(n:File {path: 'a/b.py'})": "NodeIndexSeek",
        "(n:HandoffDocument) WHERE n.day >= date('2026-03-01')": "NodeIndexSeekByRange",
    }
    with neo4j.driver() as driver:
        for match, seek in seeks.items():
            plan = driver.execute_query(f"EXPLAIN MATCH {match} RETURN n").summary.plan
            assert operators(plan)[-1] == seek
    labels = {row["labelsOrTypes"][0] for row in neo4j.by_hand("SHOW CONSTRAINTS")}
    assert labels == {"HandoffMemory", "HandoffMemoryControl"}


def test_an_index_goes_with_the_last_model_that_declares_it_if_it_is_ours(neo4j, model):
    def indexed():
        labels = (row["labelsOrTypes"] for row in neo4j.by_hand("SHOW INDEXES"))
        return sorted(each[0] for each in labels if each in (["Client"], ["Track"]))

    for row in neo4j.by_hand("SHOW INDEXES"):  # the server is shared with other tests
        if row["labelsOrTypes"] == ["Client"]:
            neo4j.by_hand(f"DROP INDEX {row['name']}")
    other = Graph(replace(neo4j.target, namespace="other"))
    neo4j.by_hand("CREATE INDEX mine FOR (t:Track) ON (t.name)")
    neo4j.sync(model.parent, model=model, dry_run=True)
    assert indexed() == ["Track"]
    for graph in (neo4j, other):
        assert graph.sync(model.parent, model=model).warnings == ()
    neo4j.sync(model.parent, model="default")
    assert indexed() == ["Client", "Track"]
    other.sync(model.parent, model="default")
    assert indexed() == ["Track"]
    neo4j.by_hand("DROP INDEX mine")
