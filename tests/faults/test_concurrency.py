"""Writers take turns, and each leaves alone what is not its own."""

import threading

import graphmodel
from graphmodel import forget
from graphmodel.engines import server
from tests.editing import entries
from tests.faults.forked import Forked
from tests.saves import queued, save, sidecars


def sharing(folder, name, day):
    shared = {"client": "Everyone", "agent_session": "child", "parent_session": "parent"}
    return save(folder / name, 1, project_id=name, date=f"2026-01-{day:02}", **shared)


def test_eight_importers_on_three_machines_give_the_serial_result(graph, tmp_path, monkeypatch):
    folders = [sharing(tmp_path, f"project{n}", n).parent for n in range(1, 9)]
    for folder in folders:
        graphmodel.import_handoffs(folder, target=graph.target)
    serial = graph.snapshot()
    graph.clear()
    if graph.engine == "neo4j":  # so that they also race to make the schema and the lock node
        for name in ("control", "id"):
            graph.by_hand(f"DROP CONSTRAINT handoff_memory_{name}")
        graph.by_hand("DROP INDEX handoff_memory_collection")
    importers = []
    for n, folder in enumerate(folders):
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / f"machine{n % 3}"))
        importers.append(Forked("import", folder, *graph.flags))
    assert [importer.finish()[::2] for importer in importers] == [(0, "")] * 8
    assert graph.snapshot() == serial
    if graph.engine == "neo4j":
        assert graph.by_hand("MATCH (c:HandoffMemoryControl) RETURN count(c) AS n") == [{"n": 1}]
    for n in range(1, 8):  # a lost claim would take the shared nodes away too early
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / f"machine{n % 3}"))
        assert len(entries(graph)) == 9 - n
        forget(f"project{n}", target=graph.target)
    assert graph.edges("CHILD_OF", "name", "name") == [("child", "parent")]
    assert graph.values("Client", "name") == ["Everyone"]


def test_nothing_is_written_until_the_constraint_holds(neo4j, cli, tmp_path, monkeypatch):
    """An index without its constraint is what one writer sees of another's work in progress."""
    folder = save(tmp_path, 1).parent
    assert cli("import", folder, *neo4j.flags).code == 0
    imported = neo4j.snapshot()
    neo4j.clear()
    neo4j.by_hand("DROP CONSTRAINT handoff_memory_control")
    index = "INDEX handoff_memory_control"
    neo4j.by_hand(f"CREATE {index} FOR (c:HandoffMemoryControl) ON (c.namespace)")
    with monkeypatch.context() as patch:
        patch.setattr(server, "SCHEMA_SECONDS", 0)
        refused = cli("import", folder, *neo4j.flags)
    written = neo4j.by_hand("MATCH (n) RETURN count(n) AS n")
    finishing = threading.Timer(1, neo4j.by_hand, [f"DROP {index}"])
    finishing.start()
    waited = cli("import", folder, *neo4j.flags)
    finishing.join()
    assert (refused.code, written) == (3, [{"n": 0}])
    assert "DROP INDEX" in refused.err
    assert (waited.code, neo4j.snapshot()) == (0, imported)
    assert {"name": "handoff_memory_control"} in neo4j.by_hand("SHOW CONSTRAINTS YIELD name")


def test_concurrent_rebuilds_leave_one_of_their_sets_whole(graph, change, tmp_path, monkeypatch):
    rebuilds = []
    for folder in (change.old, change.new) * 2:
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / folder.parent.name))
        rebuilds.append(Forked("rebuild", folder, *graph.flags))
    assert [rebuild.finish().code for rebuild in rebuilds] == [0] * 4
    assert graph.snapshot() in (change.before, change.after)


def test_eight_saves_at_once_are_all_queued(down, tmp_path):
    handoffs = [save(tmp_path, number) for number in range(1, 9)]
    saves = [Forked("import-saved", handoff, *down.flags) for handoff in handoffs]
    assert [each.finish().code for each in saves] == [0] * 8
    assert sorted(queued(down)) == sidecars(*handoffs)


def test_one_project_leaves_another_and_foreign_data_identical(graph, tmp_path):
    def foreign():
        return graph.by_hand(
            "MATCH (a)-[r]->(b) WHERE a.mine = true AND b.mine = true RETURN labels(a) AS a, "
            "properties(a) AS p, type(r) AS r, labels(b) AS b, properties(b) AS q ORDER BY r"
        )

    ours, other = sharing(tmp_path, "a", 1), sharing(tmp_path, "b", 2)
    graphmodel.import_handoffs(ours.parent, target=graph.target)
    if graph.engine == "neo4j":  # only graphmodel writes an embedded graph
        graph.by_hand(
            "CREATE (:HandoffDocument {id: 'f1', mine: true, project_id: 'b'})-[:FOR_CLIENT]->"
            "(:Client {id: 'f2', mine: true, name: 'Everyone'})"
        )
        graph.by_hand(
            "MATCH (d:HandoffMemory:Decision) CREATE (c:HandoffMemory:Decision) "
            "SET c = d {.*, namespace: 'other', mine: true} "
            "CREATE (c)-[:SUPERSEDES {namespace: 'other'}]->(c)"
        )
    before, untouched = graph.snapshot(), foreign()
    assert untouched or graph.engine == "embedded"

    graphmodel.import_handoffs(other.parent, target=graph.target)
    assert set(before.splitlines()) < set(graph.snapshot().splitlines())
    assert foreign() == untouched
    forget("b", target=graph.target)
    assert (graph.snapshot(), foreign()) == (before, untouched)
    graphmodel.rebuild(other.parent, target=graph.target)
    assert foreign() == untouched
