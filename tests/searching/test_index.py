"""The index is a cache: whatever happens to it, an answer is that of the graph."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import graphmodel
from graphmodel.engines.target import resolve
from graphmodel.searching import tables as file
from graphmodel.searching import update
from tests.support import HEAVY, examples, write_handoff

QUESTIONS = (
    {"words": "oven"},
    {"words": "why does the rye dough burn", "limit": 3},
    {"words": "dough rye", "project": "shop", "since": "2026-01-02"},
)
WORDS = st.sampled_from(["oven", "rye", "dough", "burns", "not", "at night", "`oven_log.py`"])
TEXTS = st.lists(st.lists(WORDS, min_size=2, max_size=5).map(" ".join), max_size=3)
NOTE = st.tuples(st.sampled_from(["shop", "mill"]), st.integers(1, 3))
STEPS = st.one_of(
    st.tuples(st.just("write"), NOTE, TEXTS, TEXTS, st.integers(1, 4)),
    st.tuples(st.just("write"), NOTE, TEXTS, TEXTS, st.integers(1, 4)),
    st.tuples(st.just("delete"), NOTE),
    st.tuples(st.just("model"), st.sampled_from(["default", "memory"])),
    st.tuples(st.sampled_from(["forget", "by_hand", "lose", "restore"])),
    st.tuples(st.sampled_from(["cut", "overwrite"]), st.floats(0, 1)),
)
# Dies in the middle of the index's transaction, after pages have reached the file.
KILLED = """
import os, sys
from graphmodel.cli import main
from graphmodel.searching import update

def die(db, judges):
    db.execute("PRAGMA cache_size = 1")
    db.execute("CREATE TABLE spilled AS SELECT zeroblob(200000)")
    os._exit(9)

update._put_closers = die
main(sys.argv[1:])
"""


def index_of(graph):
    return Path(file.path_of(resolve(graph.target)))


def answers(graph):
    return [graphmodel.search(**it, target=graph.target) for it in QUESTIONS]


def from_scratch(graph):
    """The answers where no file can be read or written, as on a read-only volume."""

    def nowhere(location):
        raise PermissionError

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(file, "path_of", nowhere)
        return answers(graph)


class History:
    def __init__(self, graph, root):
        self.graph, self.root, self.index = graph, root, index_of(graph)
        graph.clear()
        for project in ("shop", "mill"):
            self.put((project, 4), ["rye dough burns at night"], ["oven"], 2)
        self.model("memory")
        answers(graph)
        shutil.copy2(self.index, root / "earlier")

    def put(self, note, failures, steps, day):
        folder = self.root / note[0] / ".handoff"
        write_handoff(folder, note[1], failures=failures, next=steps, date=f"2026-01-0{day}")

    def write(self, note, *content):
        self.put(note, *content)
        self.graph.sync([self.root / note[0]])

    def delete(self, note):
        (self.root / note[0] / ".handoff" / f"HANDOFF-00{note[1]}.md").unlink(missing_ok=True)
        self.graph.sync([self.root / note[0]])

    def model(self, name):
        self.graph.sync([self.root / "shop", self.root / "mill"], model=name)

    def forget(self):
        self.graph.sync([self.root / "mill"])
        graphmodel.forget("mill", target=self.graph.target)

    def by_hand(self):
        self.graph.by_hand("MATCH (r:HandoffRecord) WHERE r.text = 'oven' SET r.text = 'rye oven'")

    def lose(self):
        self.index.unlink(missing_ok=True)

    def restore(self):
        shutil.copy2(self.root / "earlier", self.index)

    def cut(self, share):
        if self.index.exists():
            os.truncate(self.index, int(share * self.index.stat().st_size))

    def overwrite(self, share):
        if self.index.exists():
            data = self.index.read_bytes()
            at = int(share * len(data))
            self.index.write_bytes(data[:at] + data[at:].replace(b"oven", b"oxen"))


def test_no_history_changes_an_answer(graph, tmp_path_factory):
    @settings(max_examples=examples(40 if graph.engine == "embedded" else 10))
    @given(st.lists(st.tuples(STEPS, st.booleans()), min_size=4, max_size=8))
    def holds(steps):
        history = History(graph, tmp_path_factory.mktemp("history"))
        for (name, *arguments), asks in steps:
            getattr(history, name)(*arguments)
            if asks:
                answers(graph)
        assert answers(graph) == from_scratch(graph)

    holds()


@pytest.fixture
def shop(graph, folder):
    for number in (1, 2, 3):
        write_handoff(folder, number, failures=[f"The oven burns rye {number}."], date="2026-01-02")
    graph.sync([folder], model="memory")
    return graph


def test_the_first_search_makes_it_and_a_write_reads_only_what_changed(shop, folder, monkeypatch):
    assert not index_of(shop).exists()
    answers(shop)
    assert index_of(shop).stat().st_mode & 0o077 == 0
    read, seen = update._read, []
    monkeypatch.setattr(update, "_read", lambda *it: seen.extend(it[1]) or read(*it))
    write_handoff(folder, 2, failures=["The oven is cold."], date="2026-01-02")
    shop.sync([folder])
    assert "The oven is cold." in [row["text"] for row in answers(shop)[0].rows]
    assert [handoff.path for handoff in seen] == ["HANDOFF-002.md"]


def test_forget_leaves_no_word_in_it(shop, tmp_path):
    write_handoff(tmp_path / "mill" / ".handoff", 1, facts=["Zanzibar millstones."])
    shop.sync([tmp_path / "mill"])
    answers(shop)
    assert b"anzibar" in index_of(shop).read_bytes()
    graphmodel.forget("mill", target=shop.target)
    answers(shop)
    assert not any(b"anzibar" in it.read_bytes() for it in index_of(shop).parent.iterdir())


@pytest.mark.parametrize("graph", ["embedded"], indirect=True)
def test_it_survives_a_kill(shop, folder):
    for number, verb in enumerate((["search", "oven"], ["sync", folder]), 4):
        write_handoff(folder, number, failures=[f"Oven {number} smokes."], date="2026-01-03")
        assert subprocess.run([sys.executable, "-c", KILLED, *verb, *shop.flags]).returncode == 9
        assert Path(f"{index_of(shop)}-journal").exists()
        assert answers(shop) == from_scratch(shop)
    assert "Oven 5 smokes." in [row["text"] for row in answers(shop)[0].rows]


def test_writers_and_readers_at_once(shop, tmp_path):
    def write(name):
        for number in (1, 2, 3):
            write_handoff(tmp_path / name / ".handoff", number, facts=[f"Oven {name} {number}."])
            shop.sync([tmp_path / name])
            rows = graphmodel.search(f"{name} {number}", target=shop.target).rows
            assert rows[0]["text"] == f"Oven {name} {number}."

    with ThreadPoolExecutor() as pool:
        list(pool.map(write, ("mill", "farm", "cafe")))
    assert answers(shop) == from_scratch(shop)


@pytest.mark.parametrize("graph", ["embedded"], indirect=True)
def test_the_command_loads_no_heavy_package(shop, folder):
    answers(shop)
    (folder.parent / ".git").mkdir()
    code = (
        "import sys; before = set(sys.modules); from graphmodel.cli import main\n"
        "assert main(sys.argv[1:]) == 0; print(*sys.modules.keys() - before, file=sys.stderr)"
    )
    command = [
        sys.executable,
        "-c",
        code,
        "search",
        "oven",
        "--project",
        folder.parent,
        *shop.flags,
    ]
    loaded = set(subprocess.run(command, capture_output=True, text=True, check=True).stderr.split())
    assert "graphmodel.searching" in loaded
    assert loaded & HEAVY == set()
