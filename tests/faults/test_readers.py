"""Readers wait for no writer, and need to write nothing."""

import json
import os
import shutil

import pytest

import graphmodel
from graphmodel.engines.target import resolve
from graphmodel.graphs.graph import open_graph
from graphmodel.store import database
from tests.faults.disk import OLDER, read_only, store_of
from tests.faults.forked import Forked
from tests.saves import files_under
from tests.support import write_handoff

READERS = (
    ["query", "decisions"],
    ["search", "orders"],
    ["status"],
    ["query", "MATCH (d:Decision) RETURN d.text ORDER BY d.text"],
)


def answers(graph):
    readers = [Forked(*verb, "--json", *graph.flags) for verb in READERS]
    found = [reader.finish().json for reader in readers]
    assert all(found)
    return found


def hooks(graph, project):
    events = (
        {"hook_event_name": "SessionStart"},
        {"hook_event_name": "UserPromptSubmit", "prompt": "How long does a pickup slot last?"},
    )
    for event in events:
        stdin = json.dumps(event | {"session_id": os.urandom(4).hex(), "cwd": str(project)})
        yield Forked("hook", "claude", "--deadline", 60, *graph.flags, stdin=stdin).finish()


def start_from(state, graph, example):
    """Gives the answers, and leaves the store in that state."""
    if state == "older":
        OLDER.restore_graph("memory", graph)
    else:
        graph.sync(example, model="memory")
    expected = answers(graph)
    if state == "older" and graph.engine == "embedded":
        OLDER.restore_graph("memory", graph)
    elif state != "current":
        store_of(graph).unlink()
    return expected


STATES = pytest.mark.parametrize(
    ("graph", "state"),
    [
        *((engine, state) for engine in ("embedded", "neo4j") for state in ("current", "older")),
        ("neo4j", "not pulled"),
    ],
    indirect=["graph"],
)


@STATES
def test_while_a_writer_is_at_work(graph, state, example):
    expected = start_from(state, graph, example)

    def unfinished(store, _):
        store.db.execute("DELETE FROM node")
        store.db.cache_flush()
        assert answers(graph) == expected
        if state == "current":
            start, prompt = hooks(graph, example)
            assert "SQLite" in start.out and start.err == prompt.err == ""
        raise InterruptedError

    if state == "older" and graph.engine == "embedded":
        with database.locked(str(graph.target.db)):
            assert answers(graph) == expected
    else:
        with open_graph(resolve(graph.target)) as opened, pytest.raises(InterruptedError):
            opened.write(unfinished)


@STATES
def test_on_a_read_only_volume(graph, state, example):
    expected, folder = start_from(state, graph, example), store_of(graph).parent
    before = files_under(folder)
    with read_only(folder):
        assert answers(graph) == expected
        if state != "older":
            start, prompt = hooks(graph, example)
            assert "SQLite" in start.out and start.err == prompt.err == ""
            write_handoff(example / ".handoff", 9, decisions=["Bake."])
            code, _, err = Forked("sync", example, *graph.flags).finish()
            assert code == 0 if graph.engine == "neo4j" else code == 3 and "error[H040]" in err
    assert files_under(folder) == before


def test_a_read_only_file_gets_nothing_beside_it_that_stops_a_later_writer(embedded, example):
    expected = start_from("current", embedded, example)
    embedded.target.db.chmod(0o400)
    assert answers(embedded) == expected
    sync = "sync", example, "--model", "default", *embedded.flags
    assert "read-only" in Forked(*sync).finish().err
    embedded.target.db.chmod(0o600)
    assert Forked(*sync).finish().code == 0


def test_a_read_only_copy_has_the_commits_that_were_still_in_the_log(
    embedded, example, tmp_path, monkeypatch
):
    monkeypatch.setattr(database, "_WAIT_MILLISECONDS", 0)
    embedded.sync(example)
    write_handoff(example / ".handoff", 9, decisions=["Bake quince."])
    (copy := tmp_path / "copy").mkdir()

    def write_and_copy(_):
        embedded.sync(example)
        for suffix in ("-wal", ""):
            shutil.copy(f"{embedded.target.db}{suffix}", copy)

    database.read(str(embedded.target.db), write_and_copy)
    with read_only(copy):
        assert "Bake quince." in Forked("search", "quince", "--db", copy / "graph.kgl").finish().out
    assert sorted(os.listdir(copy)) == ["graph.kgl", "graph.kgl-wal"]


def test_a_reader_that_takes_no_lock_starts_again_after_a_write(embedded, folder):
    """As in a container whose volume is read-only, while another container writes to it."""

    def count_twice(db):
        first = db.execute("SELECT count(*) FROM file").get
        write_handoff(folder, 2, decisions=["Knead."])
        embedded.sync(folder)
        return first, db.execute("SELECT count(*) FROM notes").get

    write_handoff(folder, 1, decisions=["Bake."])
    embedded.sync(folder)
    assert database._read_unlocked(str(embedded.target.db), count_twice) == (2, 2)


def test_one_reader_does_not_drop_another_s_lock_in_the_same_process(embedded, example):
    """Or another process would think itself the last, and delete the log."""
    embedded.sync(example)

    def slow_reader(_):
        graphmodel.search("slot", target=embedded.target)
        assert Forked("status", *embedded.flags).finish().code == 0
        return os.path.exists(f"{embedded.target.db}-wal")

    assert database.read(str(embedded.target.db), slow_reader)
