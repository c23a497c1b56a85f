"""On a server, drift is repaired, and what belongs to others stops the write."""

import pytest

import graphmodel
from tests.refusals import refused, run, two_handoffs
from tests.support import codes, write_handoff

pytestmark = pytest.mark.parametrize("graph", ["neo4j"], indirect=True)


@pytest.fixture
def folder(tmp_path):
    return two_handoffs(tmp_path)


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


@pytest.mark.parametrize("damage", ["DETACH DELETE n", "SET n.last = 'edited'", "SET n.extra = 1"])
def test_a_shared_node_comes_back_as_all_files_give_it(damage, graph, folder):
    (model := folder.parent / "model.yaml").write_text(
        "version: 1\nextends: default\nrules:\n"
        "  client: {kind: metadata, field: client, node: client, edge: FOR_CLIENT,\n"
        "    props: {name: value, last: document.path}}\n"
    )
    graph.sync(folder, model=model)
    before = graph.snapshot()
    assert graph.values("Client", "last") == ["HANDOFF-002.md"]
    graph.by_hand(f"MATCH (n:Client) {damage}")
    run(graphmodel.import_handoffs, graph, folder / "HANDOFF-001.md")
    assert graph.values("Client", "last") == ["HANDOFF-002.md"]
    run(graphmodel.import_handoffs, graph, folder / "HANDOFF-002.md")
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


@pytest.mark.parametrize(
    "damage", ["n._facts = 'junk'", "n._facts = 'junk', n._digest = 'other'", "n._digest = null"]
)
def test_damaged_bookkeeping_is_named_and_rebuild_repairs_it(
    graph, folder, damage, monkeypatch, tmp_path
):
    graph.sync(folder)
    before = graph.snapshot()
    graph.by_hand(f"MATCH (n:HandoffDocument) SET {damage}")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "another machine"))
    assert refused(graph, lambda: run(graphmodel.import_handoffs, graph, folder)) == ("G007", 3)
    run(graphmodel.rebuild, graph, folder)
    assert run(graphmodel.import_handoffs, graph, folder).handoffs.changed == 0
    assert graph.snapshot() == before


def test_a_replica_that_has_the_ledger_writes_it_again(graph, folder):
    graph.sync(folder)
    before = graph.everything()
    graph.by_hand("MATCH (n:HandoffDocument) SET n._facts = 'junk'")
    run(graphmodel.import_handoffs, graph, folder)
    assert graph.everything() == before


def test_a_graph_of_a_newer_format_is_left_alone(graph, folder):
    graph.sync(folder)
    graph.by_hand("MATCH (c:HandoffMemoryControl) SET c._format = 99")
    before = graph.everything()
    with pytest.raises(graphmodel.GraphModelError, match="newer release") as caught:
        run(graphmodel.rebuild, graph, folder)
    assert (codes(caught), caught.value.exit_code, graph.everything()) == (["G007"], 3, before)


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
    assert refused(graph, lambda: run(graphmodel.reconcile, graph, folder)) == ("G009", 3)
    assert refused(graph, lambda: graph.sync(folder)) == ("G009", "H018", 3)


def test_an_id_stored_as_something_else_is_a_conflict(graph, folder):
    graph.sync(folder / "HANDOFF-001.md")
    id = graphmodel.read(folder / "HANDOFF-002.md").records[0].id
    graph.by_hand("CREATE (:HandoffMemory:Client {id: $id, namespace: $ns})", id=id)
    assert refused(graph, lambda: graph.sync(folder)) == ("G010", 3)
