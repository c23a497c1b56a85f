"""Text that is deleted, excluded, made private or forgotten is in no byte of any file of ours."""

import itertools
import json
import random
import re
import threading
import time

import pytest

import graphmodel
from graphmodel.engines.target import resolve
from graphmodel.files import disk
from graphmodel.graphs.graph import open_graph
from graphmodel.searching import update
from graphmodel.store import database
from tests.faults.disk import OLDER, every_byte, holding, store_of
from tests.faults.forked import KILLED, Forked
from tests.support import examples, write_handoff

WORD = "quokka"
WAYS = ["edit", "make private", "delete", "exclude", "forget"]


class Mill:
    """A project beside another, with a note that has WORD wherever a note can."""

    def __init__(self, graph, root, name="staff"):
        self.graph, self.root = graph, root / "mill"
        self.note = self.root / "docs" / "handoffs" / f"2026-01-02-{name}.md"
        self.note.parent.mkdir(parents=True, exist_ok=True)
        self.note.with_name("2026-01-01.md").write_text("# Flour\n\n## Decisions\n\n- Grind rye.\n")
        write_handoff(root / "shop" / ".handoff", 1, decisions=["Bake rye."])
        self.write(
            f"## Decisions\n\n- Dismiss {WORD}, see `src/{WORD}.py` and [[{WORD}]].\n\n"
            f"## About {WORD}\n\nThe [{WORD} file](../{WORD}.md) says why.\n\n"
            f'## Retired\n\n- "Hire {WORD} for the winter"\n'
        )
        graph.sync(root, model="memory")

    def write(self, text):
        self.text = text
        self.note.write_text(f"# Staff\n\n## Next Steps\n\n- Hire a miller.\n\n{text}")

    def erase(self, way):
        """Gives the command that takes it out of the graph."""
        if way == "delete":
            self.note.unlink()
        elif way in ("edit", "make private"):
            self.write("" if way == "edit" else f"<private>\n\n{self.text}\n</private>\n")
        more = ["--exclude", "*-staff.md"] if way == "exclude" else []
        return ["forget" if way == "forget" else "sync", self.root, *more, *self.graph.flags]


@pytest.fixture
def mill(graph, tmp_path):
    return Mill(graph, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("way", WAYS)
def test_no_reader_has_kept_it(graph, tmp_path, way):
    mill = Mill(graph, tmp_path, "staff" if way in WAYS[:2] else f"{WORD}-staff")
    time.sleep(disk.TICK_NANOSECONDS / 10**9)  # after which stamps and a briefing are kept
    event = {"hook_event_name": "SessionStart", "session_id": "one", "cwd": str(mill.root)}
    hook = Forked("hook", "claude", "--deadline", 60, *graph.flags, stdin=json.dumps(event))
    assert WORD in hook.finish().out and WORD in graph.snapshot()
    with open_graph(resolve(graph.target)) as opened:
        for table in ("stamp", "kept"):
            assert opened.read(lambda store, it=table: store.column(f"SELECT 1 FROM {it}"))
    assert len(holding(graph, WORD)) >= (2 if graph.engine == "embedded" else 1)
    assert Forked(*mill.erase(way)).finish().code == 0
    assert holding(graph, WORD) == set()


def test_after_many_edits_of_a_large_store(embedded, folder, monkeypatch):
    """Rows then move between pages, and terms between the index's segments."""
    chance, numbers, notes = random.Random(0), itertools.count(100_000), {}

    def line():
        return f"Loaf zq{next(numbers)}qz " + "is baked and " * chance.randrange(40) + "sold."

    for round in range(examples(60)):
        monkeypatch.setattr(update, "_FEW", 0 if round % 4 == 2 else 10**9)  # it then starts over
        for number in chance.sample(range(1, 121), 30 if round else 120):
            kept = [it for it in notes.get(number, ()) if chance.random() < 0.5]
            notes[number] = kept + [line() for _ in range(chance.randrange(8))]
            write_handoff(folder, number, decisions=notes[number])
        embedded.sync(folder, model="memory")
        if round % 3:
            embedded.by_hand("RETURN 1")
        written = set(re.findall(rb"zq\d{6}qz", str(notes).encode()))
        assert set(re.findall(rb"zq\d{6}qz", b"".join(every_byte(embedded).values()))) == written


def test_a_term_that_named_a_page_of_the_index(embedded, folder):
    """Tickets that differ in their last digit make the index name its pages by whole terms."""
    tickets = [f"Close ticket{number}." for number in range(1000, 2000)]
    write_handoff(folder, 1, decisions=tickets)
    embedded.sync(folder)
    with open_graph(resolve(embedded.target)) as opened:
        keys = opened.read(lambda store: store.column("SELECT term FROM terms_idx"))
    word = next(key[1:].decode() for key in keys if re.fullmatch(rb"0ticket\d{4}", key))
    write_handoff(folder, 1, decisions=[it for it in tickets if word not in it])
    embedded.sync(folder)
    assert holding(embedded, word) == set()


@pytest.mark.parametrize("is_patient", [True, False])
def test_while_a_reader_is_open(graph, mill, cli, monkeypatch, is_patient):
    """The writer waits for it. If that takes too long, the reader erases the text as it closes."""
    monkeypatch.setattr(database, "_WAIT_MILLISECONDS", 60_000 if is_patient else 50)
    codes, command = [], mill.erase("edit")
    writer = threading.Thread(target=lambda: codes.append(cli(*command).code))

    def slow_reader(store):
        writer.start()
        while graphmodel.search(WORD, target=graph.target).rows:
            assert writer.is_alive() or codes == [0]
        writer.join(0.3 if is_patient else 60)
        assert writer.is_alive() == is_patient
        assert WORD in str(store.column("SELECT props FROM node"))

    with open_graph(resolve(graph.target)) as opened:
        opened.read(slow_reader)
    writer.join()
    assert codes == [0] and holding(graph, WORD) == set()


def test_a_killed_writer_leaves_it_to_the_next(graph, tmp_path, cli):
    for step in itertools.count(1):
        mill = Mill(graph, tmp_path)
        graph.snapshot()
        code = Forked(*(command := mill.erase("edit")), fatal_step=step).finish().code
        assert cli(*command).code == 0 and holding(graph, WORD) == set()
        if code != KILLED:
            break
    assert code == 0 and step > 2


def test_a_killed_first_write(embedded, tmp_path, cli):
    mill = Mill(embedded, tmp_path)
    for step in itertools.count(1):
        embedded.clear()
        Forked("sync", mill.root, *embedded.flags, fatal_step=step).finish()
        if holding(embedded, WORD):
            break
    assert not embedded.target.db.exists()
    assert cli(*mill.erase("edit")).code == 0 and holding(embedded, WORD) == set()


def test_the_side_files_of_an_older_release(embedded):
    OLDER.restore_graph("memory", embedded)
    for kind in ("search", "search-journal", "sync", "briefings/one", "saving/graph.kgl"):
        (file := embedded.target.db.parent / f"graph.kgl.{kind}").parent.mkdir(exist_ok=True)
        file.write_text(WORD)
    graphmodel.forget("shop", target=embedded.target)
    assert holding(embedded, WORD) == set()


@pytest.mark.parametrize("way", ["edit", "empty the server"])
def test_what_another_machine_erased_goes_with_this_one_s_sync(neo4j, tmp_path, cli, way):
    mill = Mill(neo4j, tmp_path)
    if way == "edit":
        with pytest.MonkeyPatch.context() as other:
            other.setenv("XDG_CACHE_HOME", str(tmp_path / "other"))
            assert cli(*mill.erase(way)).code == 0
    else:
        neo4j.clear()
        mill.note = mill.root = tmp_path / "empty"
        mill.root.mkdir()
    assert holding(neo4j, WORD) == {store_of(neo4j).name}
    cli("sync", mill.root, *neo4j.flags)
    assert holding(neo4j, WORD) == set()


def test_the_default_briefing_goes_with_a_deleted_note_of_its_project(embedded, tmp_path):
    mill = Mill(embedded, tmp_path / "code")
    briefing = graphmodel.brief(project="mill", target=embedded.target).path
    write_handoff(tmp_path / "code" / "shop" / ".handoff", 2, decisions=["Bake spelt."])
    (tmp_path / "code" / "shop" / ".handoff" / "HANDOFF-001.md").unlink()
    assert embedded.sync(tmp_path / "code").handoffs.removed == 1
    assert WORD in briefing.read_text()
    mill.note.unlink()
    embedded.sync(tmp_path / "code")
    assert not briefing.exists()
