"""SIGKILL leaves the old graph or the new one, loses no pending entry and blocks nobody."""

import itertools
import random
import signal
import time

import pytest
from graphmodel.engines.connect import open_engine

import graphmodel
from graphmodel import forget, import_pending, status
from graphmodel.engines.target import resolve
from tests.faults.forked import Forked
from tests.faults.relay import COMMIT, FIRST_EDGES, relayed
from tests.saves import enqueue, queue_path, queued, save, sidecars

KILLED = -signal.SIGKILL


@pytest.mark.parametrize("verb", ["import", "rebuild"])
def test_a_kill_at_a_random_moment(graph, change, verb):
    change.undo(graph)
    process, began = Forked(verb, change.new, *graph.flags), time.monotonic()
    assert process.finish().code == 0
    duration, moments, kills = time.monotonic() - began, random.Random(verb), 0
    # A reader that stays open, as the MCP server does, must see what a new one sees.
    with open_engine(resolve(graph.target)) as reader:
        for part in range(4):
            change.undo(graph)
            process = Forked(verb, change.new, *graph.flags)
            time.sleep(duration * (part + moments.random()) / 4 * bool(part))
            process.kill()
            kills += process.finish().code == KILLED
            # Any writer waits for the lock, and so for a commit that was under way.
            with pytest.raises(graphmodel.GraphModelError, match="G013"):
                forget("nobody", target=graph.target)
            client = {change.before: "old", change.after: "new"}[graph.snapshot()]
            assert reader.query("MATCH (c:Client) RETURN c.name", {}, 60).rows == [[client]]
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
    assert {file.name for file in embedded.target.db.parent.iterdir()} == {
        "graph.kgl",
        "graph.kgl.lock",
    }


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
