"""`direction: incoming` turns an edge round, and changes nothing else."""

import json

import pytest
import yaml

import graphmodel
from tests.ai_verbs.judging import judge
from tests.support import ROOT, write_handoff

DEFAULT = yaml.safe_load((ROOT / "models/graph-model.yaml").read_text("utf-8"))
MORE = """
nodes:
  tag: {labels: [Tag], identity: key, key: [name]}
  part: {labels: [Part], identity: source}
relationships:
  TAGS: {from: [decision], to: [tag]}
  HAS_PART: {from: [handoff], to: [part]}
rules:
  document: {section: {node: part, props: {text: section.text}, edge: HAS_PART}}
  tags:
    {kind: pattern, sources: [decision], regex: 'T-\\d', node: tag, props: {name: value},
     edge: TAGS, edge_props: {at: match.line}}
"""


def write_model(path, turned):
    model = {"extends": "default"} | yaml.safe_load(MORE)
    rules, relationships = model["rules"], model["relationships"]
    if turned:
        for id in DEFAULT["rules"] | rules:
            rule = rules.setdefault(id, {})
            roles = ("session", "handoff", "section") if id == "document" else ()
            for part in [rule.setdefault(role, {}) for role in roles] or [rule]:
                part["direction"] = "incoming"
        for id, it in (DEFAULT["relationships"] | relationships).items():
            relationships[id] = {"from": it["to"], "to": it["from"], "containment": False}
    path.write_text(json.dumps(model), "utf-8")
    return path


@pytest.fixture
def notes(tmp_path):
    folder = tmp_path / "work/.handoff"
    sessions = {"agent_session": "b", "parent_session": "a"}
    write_handoff(folder, 1, decisions=["Keep T-1 open."], client="acme", track="one", **sessions)
    write_handoff(folder, 2, failures=["The cache broke."], continues="HANDOFF-001.md")
    return folder


def test_every_edge_is_turned(graph, notes, tmp_path):
    graph.sync(notes, model=write_model(tmp_path / "model.yaml", turned=False))
    before = graph.entries()
    graph.sync(notes, model=write_model(tmp_path / "model.yaml", turned=True))

    turned = [it | {"from": it["to"], "to": it["from"]} if "edge" in it else it for it in before]
    assert {"TAGS", "HAS_PART", "CONTINUES"} < {it.get("edge") for it in before}
    assert sorted(graph.entries(), key=repr) == sorted(turned, key=repr)


def test_a_turned_ai_edge_still_closes_the_older_decision(embedded, notes, tmp_path):
    write_handoff(notes, 3, decisions=["Close T-1."], continues="HANDOFF-002.md")
    judge(notes, {("Close T-1.", "Keep T-1 open."): 1})
    embedded.sync(notes, model=write_model(tmp_path / "model.yaml", turned=True))
    assert embedded.edges("SUPERSEDES", "text", "text") == [("Keep T-1 open.", "Close T-1.")]
    standing = graphmodel.query("not-superseded", target=embedded.target).rows
    assert [row["text"] for row in standing] == ["Close T-1."]


def test_a_containment_cannot_be_turned(tmp_path):
    path = write_model(tmp_path / "model.yaml", turned=True)
    path.write_text(path.read_text().replace('"containment": false', '"containment": true', 1))
    with pytest.raises(graphmodel.GraphModelError, match="is a containment"):
        graphmodel.validate_model(path)
