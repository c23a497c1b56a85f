"""Drift is repaired; what belongs to others, or breaks the model, stops the write."""

import pytest

import graphmodel
from tests.support import codes, write_handoff


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / ".handoff"
    write_handoff(folder, 1, decisions=["a"], client="c", agent_session="s1", parent_session="s0")
    write_handoff(folder, 2, decisions=["b"], client="c", continues="HANDOFF-001.md")
    return folder


def run(verb, graph, paths, **options):
    return verb(paths, form="markdown", target=graph.target, **options)


def refused(graph, write):
    before = graph.snapshot()
    with pytest.raises(graphmodel.GraphModelError) as caught:
        write()
    assert graph.snapshot() == before
    return *codes(caught), caught.value.exit_code


@pytest.mark.parametrize(
    "damage",
    [
        "MATCH (n:Decision {text: 'a'}) DETACH DELETE n",
        "MATCH (n:HandoffDocument {filename: 'HANDOFF-001.md'}) DETACH DELETE n",
        "MATCH (n:Client) DETACH DELETE n",
        "MATCH (n:HandoffProject) DETACH DELETE n",
        "MATCH ()-[r]->() DELETE r",
        "MATCH (n:Decision) SET n.text = 'edited', n.extra = 1, n:Extra REMOVE n.source_file",
        "MATCH (n:Client) SET n.name = 'edited'",
        "MATCH ()-[r:CHILD_OF]->() SET r.extra = 1",
        "MATCH (a)-[:HAS_RECORD]->(b) CREATE (a)-[:HAS_RECORD {namespace: $ns}]->(b)",
    ],
)
def test_import_undoes_what_was_done_by_hand(damage, graph, folder):
    graph.sync(folder)
    before = graph.snapshot()
    graph.by_hand(damage)
    assert graph.snapshot() != before
    assert run(graphmodel.import_handoffs, graph, folder).handoffs.changed
    assert graph.snapshot() == before


@pytest.mark.parametrize("verb", [graphmodel.reconcile, graphmodel.rebuild])
@pytest.mark.parametrize(
    "damage",
    [
        "MATCH (h:HandoffDocument) CREATE (h)-[:HAS_RECORD {namespace: $ns}]->"
        "(:HandoffMemory:Decision {id: h.filename, namespace: $ns})",
        "MATCH (a:Client), (b:AgentSession) CREATE (a)-[:KNOWS {namespace: $ns}]->(b)",
        "MATCH (n:Client) SET n.extra = 1",
    ],
)
def test_reconcile_and_rebuild_remove_strays(verb, damage, graph, folder):
    graph.sync(folder)
    before = graph.snapshot()
    graph.by_hand(damage)
    assert graph.snapshot() != before
    run(verb, graph, folder)
    assert graph.snapshot() == before


def test_damaged_bookkeeping_is_named_and_rebuild_repairs_it(graph, folder):
    graph.sync(folder)
    before = graph.snapshot()
    graph.by_hand("MATCH (n:HandoffDocument) SET n._ledger = 'junk'")
    assert refused(graph, lambda: run(graphmodel.import_handoffs, graph, folder)) == ("G007", 3)
    run(graphmodel.rebuild, graph, folder)
    assert run(graphmodel.import_handoffs, graph, folder).handoffs.changed == 0
    assert graph.snapshot() == before


def test_a_graph_of_a_newer_format_is_left_alone(graph, folder):
    graph.sync(folder)
    graph.by_hand("MATCH (c:HandoffMemoryControl) SET c._format = 99")
    assert refused(graph, lambda: run(graphmodel.rebuild, graph, folder)) == ("G007", 3)


@pytest.mark.parametrize(
    "crossing",
    [
        "MATCH (n:Decision {text: 'a'}) CREATE (:Note)-[:HAS_RECORD {namespace: $ns}]->(n)",
        "MATCH (n:Decision {text: 'a'}), (o:Decision {text: 'b'}) CREATE (n)-[:SUPERSEDES]->(o)",
        "MATCH (n:AgentSession {name: 's0'}) CREATE (n)-[:SEEN]->(:Note)",
    ],
)
def test_a_foreign_relationship_stops_a_delete_and_a_rebuild_only(crossing, graph, folder):
    graph.sync(folder)
    graph.by_hand(crossing)
    assert run(graphmodel.reconcile, graph, folder).handoffs.changed == 0
    assert refused(graph, lambda: run(graphmodel.rebuild, graph, folder)) == ("G009", 3)
    write_handoff(folder, 1, decisions=["other"], client="c")
    assert refused(graph, lambda: graph.sync(folder)) == ("G009", 3)


def test_an_id_stored_as_something_else_is_a_conflict(graph, folder):
    graph.sync(folder / "HANDOFF-001.md")
    id = graphmodel.read(folder / "HANDOFF-002.md").records[0].id
    graph.by_hand("CREATE (:HandoffMemory:Client {id: $id, namespace: $ns})", id=id)
    assert refused(graph, lambda: graph.sync(folder)) == ("G010", 3)


def test_a_cycle_is_refused_within_the_input_and_against_the_graph(graph, folder):
    graph.sync(folder)
    file = write_handoff(folder, 1, decisions=["a"], continues="HANDOFF-002.md")
    assert refused(graph, lambda: graph.sync(file)) == ("H024", 1)
    with pytest.raises(
        graphmodel.GraphModelError, match=r"HANDOFF-00\d.md:\d: .*CONTINUES is acyclic"
    ):
        run(graphmodel.rebuild, graph, folder)
    write_handoff(folder, 2, decisions=["b"])
    graph.sync(folder)
    assert graph.edges("CONTINUES") == [("HANDOFF-001.md", "HANDOFF-002.md")]


def test_max_out_counts_the_edges_of_other_handoffs(graph, folder, tmp_path):
    (model := tmp_path / "m.yaml").write_text(
        "extends: default\nrelationships: {CHILD_OF: {max_out: 1}}"
    )
    graph.sync(folder, model=model)
    file = write_handoff(folder, 3, decisions=["c"], agent_session="s1", parent_session="other")
    assert refused(graph, lambda: graph.sync(file)) == ("H024", 1)


def test_a_tightened_constraint_is_checked_on_edges_that_are_already_stored(
    graph, folder, tmp_path
):
    write_handoff(folder, 3, decisions=["c"], work_context=["x", "y"])
    graph.sync(folder)
    (model := tmp_path / "m.yaml").write_text(
        "extends: default\nrelationships: {IN_CONTEXT: {max_out: 1}}"
    )
    assert refused(graph, lambda: graph.sync(folder, model=model)) == ("H024", 1)


def test_a_tightened_constraint_is_checked_against_handoffs_not_supplied(graph, folder, tmp_path):
    file = write_handoff(folder, 3, decisions=["c"], agent_session="s1", parent_session="other")
    graph.sync(folder)
    (model := tmp_path / "m.yaml").write_text(
        "extends: default\nrelationships: {CHILD_OF: {max_out: 1}}"
    )
    assert refused(graph, lambda: graph.sync(file, model=model)) == ("H024", 1)


def test_the_greatest_date_wins_a_shared_property_and_not_the_latest_import(
    graph, folder, tmp_path
):
    (model := tmp_path / "m.yaml").write_text(
        "extends: default\nrules: {client: {props: {note: metadata.change}}}"
    )
    newest = write_handoff(folder, 3, client="c", date="2026-05-01T00:30+02:00", change="new")
    graph.sync(folder, model=model)
    write_handoff(folder, 4, client="c", date="2026-04-30T22:00", change="old")
    write_handoff(folder, 5, client="c", date="2026-06-01")
    graph.sync(folder)
    assert graph.values("Client", "note") == ["new"]
    newest.unlink()
    graph.sync(folder)
    assert graph.values("Client", "note") == ["old"]
