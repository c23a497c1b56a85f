"""Dates are native in the graph, and come back whole from every place that holds them as text."""

import json

import pytest

import graphmodel
from tests.support import write_handoff

MODEL = """
extends: default
rules:
  client: {props: {seen: datetime(metadata.date), day: date(metadata.date)}}
  parent_session: {edge_props: {seen: datetime(metadata.date)}}
  continues: {edge_props: {day: date(metadata.date)}}
"""
DATES = "2026-02-28", "2026-03-01T23:30:00.5-05:00", "2026-03-03T01:00+09:00"
SEEN = "2026-03-02T04:30:00.500000+00:00"  # the second of them
NEWEST = "2026-03-02T16:00:00+00:00"


@pytest.fixture
def notes(tmp_path):
    for number, date in enumerate(DATES, 1):
        fields = {"client": "c", "agent_session": "b", "parent_session": "a", "project_id": "p"}
        fields |= {"continues": "HANDOFF-001.md"} if number > 1 else {}
        write_handoff(tmp_path / ".handoff", number, decisions=["x"], date=date, **fields)
    (tmp_path / "model.yaml").write_text(MODEL)
    return tmp_path / ".handoff"


def ask(cli, graph, cypher):
    return [list(row.values()) for row in cli("query", cypher, "--json", *graph.flags).json]


def test_memory_has_a_day_that_compares_with_a_date(graph, notes, cli):
    graph.sync(notes, model="memory")
    cypher = (
        "MATCH (h:HandoffDocument) WHERE h.day >= date('2026-03-01') "
        "RETURN h.day AS day, h.date AS written ORDER BY day"
    )
    assert ask(cli, graph, cypher) == [["2026-03-01", DATES[1]], ["2026-03-03", DATES[2]]]


def test_shared_nodes_and_links_give_dates_back(graph, notes, cli):
    graph.sync(notes, model=notes.parent / "model.yaml")
    before = graph.last_commit()
    graphmodel.reconcile(notes, form="markdown", target=graph.target)
    assert graph.last_commit() == before

    (notes / "HANDOFF-003.md").unlink()
    first = (notes / "HANDOFF-001.md").rename(notes.parent / "away")
    graph.sync(notes, prune=True)
    first = first.rename(notes / "HANDOFF-001.md")
    graphmodel.import_handoffs(first, form="markdown", target=graph.target)
    cypher = (
        "MATCH (c:Client), ()-[p:CHILD_OF]->(), ()-[k:CONTINUES]->() "
        f"WHERE c.seen = datetime('{SEEN}') RETURN c.seen, p.seen, c.day.month, k.day.month"
    )
    assert ask(cli, graph, cypher) == [[SEEN, SEEN, 3, 3]]
    assert graph.values("Client", "seen") == [SEEN]


def test_facts_and_dry_runs_hold_iso_text(graph, notes):
    model = notes.parent / "model.yaml"
    graphmodel.extract(notes, model=model, create_identity=True)
    file = notes / "HANDOFF-002.facts.json"
    assert f'"seen": "{SEEN}"' in file.read_text()
    assert NEWEST in json.dumps(graph.sync(notes, model=model, dry_run=True).to_json())
    graphmodel.import_handoffs(notes, form="facts", model=model, target=graph.target)
    result = graph.sync(notes)
    assert result.nodes.updated == result.relationships.updated == 0

    file.write_text(file.read_text().replace(SEEN, "soon"))
    with pytest.raises(graphmodel.GraphModelError, match="`seen` must be of type datetime"):
        graphmodel.validate(notes, facts=True, model=model)
