"""SIGKILL leaves the old graph or the new one, loses no pending entry and blocks nobody."""

import itertools
import random
import threading
import time

import pytest

import graphmodel
from graphmodel import forget, import_pending, status
from graphmodel.engines.target import resolve
from graphmodel.graphs.graph import open_graph
from tests.faults.disk import OLDER, names_beside
from tests.faults.forked import KILLED, Forked
from tests.faults.relay import COMMIT, FIRST_EDGES, deliver_and_cut, relayed
from tests.saves import enqueue, queue_path, queued, save, sidecars
from tests.support import write_handoff

AT_REST = {"graph.kgl", "graph.kgl.lock", "graph.kgl.cypher"}


@pytest.mark.parametrize("verb", ["import", "rebuild"])
def test_a_kill_at_a_random_moment(graph, change, verb):
    change.undo(graph)
    process, began = Forked(verb, change.new, *graph.flags), time.monotonic()
    assert process.finish().code == 0
    duration, moments, kills = time.monotonic() - began, random.Random(verb), 0
    # A reader that stays open, as the MCP server does, must see what a new one sees.
    with open_graph(resolve(graph.target)) as reader:
        for part in range(4):
            change.undo(graph)
            process = Forked(verb, change.new, *graph.flags)
            time.sleep(duration * (part + moments.random()) / 4 * bool(part))
            process.kill()
            kills += process.finish().code == KILLED
            # Any writer waits for the lock, and so for a commit that was under way.
            reader.write(lambda *_: None)
            client = {change.before: "old", change.after: "new"}[graph.snapshot()]
            clients = reader.cypher().query("MATCH (c:Client) RETURN c.name", {}, 60)
            assert clients.rows == [[client]]
    assert kills
    graphmodel.import_handoffs(change.new, target=graph.target)
    assert graph.snapshot() == change.after


@pytest.mark.parametrize("marker", [FIRST_EDGES, COMMIT])
def test_a_kill_inside_the_server_s_transaction(neo4j, change, marker):
    change.undo(neo4j)
    with relayed(neo4j, marker, lambda *_: process.kill()) as relay:
        process = Forked("rebuild", change.new, *relay.graph.flags)
        assert process.finish().code == KILLED
    assert neo4j.snapshot() == change.before
    graphmodel.rebuild(change.new, target=neo4j.target)
    assert neo4j.snapshot() == change.after


def test_a_kill_at_every_step_of_the_embedded_commit(embedded, change):
    seen = []
    for step in itertools.count(1):
        change.undo(embedded)
        code = Forked("import", change.new, *embedded.flags, fatal_step=step).finish().code
        seen.append({change.before: "old", change.after: "new"}[embedded.snapshot()])
        if code != KILLED:
            break
    assert code == 0 and seen == sorted(seen, reverse=True)
    assert set(seen[:-1]) == {"old", "new"}
    assert names_beside(embedded) == AT_REST


@pytest.mark.parametrize("verb", [["query", "RETURN 1"], ["forget", "shop"]], ids=lambda it: it[0])
def test_a_kill_at_every_step_of_a_migration(embedded, verb):
    file = embedded.target.db
    OLDER.restore_graph("memory", embedded)
    released, whole, seen = file.read_bytes(), embedded.snapshot(), set()
    forget("shop", target=embedded.target)
    forgotten = embedded.snapshot()
    for step in itertools.count(1):
        OLDER.restore_graph("memory", embedded)
        code = Forked(*verb, *embedded.flags, fatal_step=step).finish().code
        is_older = file.read_bytes() == released
        if (state := (is_older, *sorted(names_beside(embedded)))) not in seen or step % 4 == 0:
            assert embedded.snapshot() in {whole, forgotten if verb[0] == "forget" else whole}
            seen.add(state)
        if code != KILLED:
            break
    assert code == 0 and {state[0] for state in seen} == {True, False}
    assert names_beside(embedded) - {"graph.kgl.cypher"} == AT_REST - {"graph.kgl.cypher"}


def test_a_kill_at_every_step_of_the_projection_s_update(embedded, folder):
    for step in itertools.count(1):
        write_handoff(folder, step, decisions=["Bake."])
        embedded.sync(folder)
        code = Forked("snapshot", *embedded.flags, fatal_step=step - 1 or None).finish().code
        assert len(embedded.nodes("Decision")) == step
        if step > 1 and code != KILLED:
            break
    assert code == 0 and step > 2


def test_a_kill_between_the_server_s_commit_and_the_replica_s(neo4j, change):
    committed = threading.Event()

    def kill_once_committed(server, data):
        process.kill()
        process.process.join()
        deliver_and_cut(server, data)
        committed.set()

    with relayed(neo4j, COMMIT, lambda *_: True) as relay:
        change.undo(relay.graph)
        relay.at = kill_once_committed
        process = Forked("import", change.new, *relay.graph.flags)
        assert committed.wait(60)  # first, since only one thread can read the exit code
        assert process.finish().code == KILLED and neo4j.snapshot() == change.after
        relay.at = lambda *_: True
        rows = graphmodel.search("decision", limit=None, target=relay.graph.target).rows
        assert rows and all("new" in row["text"] for row in rows)
        again = graphmodel.import_handoffs(change.new, target=relay.graph.target)
        assert again.handoffs.unchanged == 30
        change.undo(relay.graph)


def test_a_kill_at_every_step_of_a_save(embedded, tmp_path):
    earlier, current = save(tmp_path, 1), save(tmp_path, 2)
    seen = []
    for step in itertools.count(1):
        embedded.clear()
        enqueue(embedded, earlier)
        code = Forked("import-saved", current, *embedded.flags, fatal_step=step).finish().code
        pending = status(target=embedded.target).queue.pending
        stored = embedded.values("HandoffDocument", "filename")
        seen.append((len(pending), len(stored)))
        assert sidecars(earlier)[0] in pending or earlier.name in stored
        assert import_pending(target=embedded.target).pending == ()
        assert queued(embedded) == []
        assert len(embedded.nodes("HandoffDocument")) == max(seen[-1])
        assert len(list(queue_path(embedded).parent.iterdir())) == 2  # the queue and its lock
        if code != KILLED:
            break
    # Not yet queued, queued, committed, acknowledged: in that order, and nothing in between.
    assert [state for state, _ in itertools.groupby(seen)] == [(1, 0), (2, 0), (2, 2), (0, 2)]
