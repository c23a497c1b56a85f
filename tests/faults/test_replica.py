"""The server is enough alone: no fault of the replica reaches the user, or the server."""

import random
import sqlite3
from contextlib import closing

import neo4j as driver
import pytest

import graphmodel
from graphmodel.store import pages
from tests.faults.disk import flip, holding, store_of
from tests.faults.test_storage import with_room_for
from tests.support import write_handoff


def answers(graph):
    return graphmodel.search("slot", target=graph.target), graphmodel.query(
        "decisions", target=graph.target
    )


def test_damage_anywhere_is_made_good_by_a_reader_and_by_a_writer(neo4j, example):
    neo4j.sync(example, model="memory")
    file, sound, graph, chance = store_of(neo4j), answers(neo4j), neo4j.snapshot(), random.Random(0)
    data = file.read_bytes()
    places = chance.sample(range(0, len(data), pages.SIZE), 12)
    flipped = [flip(data, place + pages.SIZE - 50, chance) for place in places]
    for damaged in (b"", b"notes", data[:-1], data[: len(data) // 2], *flipped):
        file.write_bytes(damaged)
        assert answers(neo4j) == sound
        file.write_bytes(damaged)
        assert (
            graphmodel.reconcile(example, form="markdown", target=neo4j.target).nodes.updated == 0
        )
        assert file.read_bytes().startswith(b"SQLite")
    assert neo4j.snapshot() == graph


def test_a_newer_release_s_is_replaced(neo4j, example):
    neo4j.sync(example)
    sound = answers(neo4j)
    with closing(sqlite3.connect(store_of(neo4j))) as db:
        db.execute("PRAGMA user_version = 99")
    assert answers(neo4j) == sound


@pytest.mark.parametrize("room", [0, 40_000])
def test_a_full_disk_fails_no_write_and_keeps_no_erased_text(neo4j, folder, room):
    write_handoff(folder, 1, decisions=["Dismiss quokka."])
    neo4j.sync(folder)
    write_handoff(folder, 1, decisions=["Bake."])
    written = with_room_for(room, "sync", folder, "--json", *neo4j.flags).json
    assert written["handoffs"]["changed"] == 1 and holding(neo4j, "quokka") == set()
    assert "Bake." in with_room_for(room, "search", "bake", *neo4j.flags).out


def test_a_collision_at_the_commit_is_tried_again_from_the_start(neo4j, folder, monkeypatch):
    """A server cannot be made to choose its victim, so the driver is given its reply."""
    commit, titles = (
        driver.Transaction.commit,
        ("DeadlockDetected", "ConstraintsChanged", "Outdated"),
    )
    replies = [f"Neo.TransientError.Transaction.{title}" for title in titles]

    def unlucky(transaction):
        if replies:
            raise driver.exceptions.Neo4jError._hydrate_neo4j(code=replies.pop(), message="")
        commit(transaction)

    notes = [write_handoff(folder, n, decisions=[f"Bake {n}."]) for n in (1, 2)]
    neo4j.sync(folder)
    notes[1].unlink()
    monkeypatch.setattr(driver.Transaction, "commit", unlucky)
    assert neo4j.sync(folder).handoffs.removed == 1
    assert not replies and neo4j.values("Decision", "text") == ["Bake 1."]
