"""After any history, search answers as on a store that was built from nothing."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import graphmodel
from graphmodel.searching import tables, update
from tests.faults.disk import store_of
from tests.support import HEAVY, Graph, examples, write_handoff

QUESTIONS = (
    {"words": "oven"},
    {"words": "why does the rye dough burn", "limit": 3},
    {"words": "dough rye", "project": "shop", "since": "2026-01-02"},
)
WORDS = st.sampled_from(["oven", "rye", "dough", "burns", "not", "at night", "`oven_log.py`"])
TEXTS = st.lists(st.lists(WORDS, min_size=2, max_size=5).map(" ".join), max_size=3)
NOTE = st.tuples(st.sampled_from(["shop", "mill"]), st.integers(1, 3))
PROJECTS = "shop", "mill"
# A project's name may follow its notes, and a later note may end an earlier one or its records.
METADATA = st.fixed_dictionaries(
    {"date": st.sampled_from([f"2026-01-0{day}" for day in range(1, 5)])},
    optional={
        "project_id": st.sampled_from([*PROJECTS, "cafe"]),
        "continues": st.sampled_from(["HANDOFF-001.md", "HANDOFF-004.md"]),
        "supersedes": st.sampled_from(["HANDOFF-002.md", "HANDOFF-004.md"]),
        "track": st.just("ovens"),
    },
)
STEPS = st.one_of(
    st.tuples(st.just("write"), NOTE, TEXTS, TEXTS, METADATA),
    st.tuples(st.just("write"), NOTE, TEXTS, TEXTS, METADATA),
    st.tuples(st.sampled_from(["delete", "retire"]), NOTE),
    st.tuples(st.just("model"), st.sampled_from(["default", "memory"])),
    st.tuples(st.sampled_from(["forget", "move", "restore"])),
)
REPLICA_STEPS = st.one_of(
    st.tuples(st.sampled_from(["lose", "change_machine"])),
    st.tuples(st.sampled_from(["cut", "overwrite"]), st.floats(0, 1)),
)
# Dies in the middle of the index's update, after pages have reached the log.
KILLED = """
import os, sys
from graphmodel.cli import main
from graphmodel.searching import update

def die(db, memory):
    db.cache_flush()
    os._exit(9)

update._put_closers = die
main(sys.argv[1:])
"""


def answers(graph):
    def answer(question):
        try:
            return graphmodel.search(**question, target=graph.target)
        except graphmodel.GraphModelError as cause:
            assert "project" in question, cause
            return cause.diagnostics[0].code

    return list(map(answer, QUESTIONS))


def from_scratch(roots, model="memory"):
    graph = Graph(graphmodel.Target(db=":memory:"))
    graph.sync(roots, model=model)
    return answers(graph)


class History:
    def __init__(self, graph, root, patch):
        self.graph, self.root, self.patch = graph, root, patch
        self.roots = {name: root / name for name in PROJECTS}
        graph.clear()
        for project in PROJECTS:
            self.put((project, 4), ["rye dough burns at night"], ["oven"], {"date": "2026-01-02"})
        self.model("memory")
        self.backup = store_of(graph).read_bytes()

    def put(self, note, failures, steps, metadata):
        folder = self.roots[note[0]] / ".handoff"
        return write_handoff(folder, note[1], failures=failures, next=steps, **metadata)

    def sync(self, *projects):
        self.graph.sync([self.roots[it] for it in projects], model=self.chosen)

    def write(self, note, *content):
        self.put(note, *content)
        self.sync(note[0])

    def delete(self, note):
        self.put(note, [], [], {}).unlink()
        self.sync(note[0])

    def retire(self, note):
        with self.put(note, [], ["rye"], {"date": "2026-01-05"}).open("a") as file:
            file.write('\n## Retired\n\n- "rye dough burns at night"\n')
        self.sync(note[0])

    def model(self, name):
        self.chosen = name
        self.sync(*PROJECTS)

    def forget(self):
        graphmodel.forget(self.roots["mill"], target=self.graph.target)
        answers(self.graph)
        self.sync("mill")

    def move(self):
        old = self.roots["mill"]
        self.roots["mill"] = old.rename(f"{old}x")
        self.graph.sync([old, self.roots["mill"]], prune=True)

    def restore(self):
        store_of(self.graph).parent.mkdir(parents=True, exist_ok=True)
        store_of(self.graph).write_bytes(self.backup)
        if self.graph.engine == "embedded":
            self.graph.sync(self.root, model=self.chosen, prune=True)

    def change_machine(self):
        other = "b" if os.environ.get("XDG_CACHE_HOME", "").endswith("a") else "a"
        self.patch.setenv("XDG_CACHE_HOME", str(self.root / ".caches" / other))

    def lose(self):
        store_of(self.graph).unlink(missing_ok=True)

    def cut(self, share):
        if (file := store_of(self.graph)).exists():
            os.truncate(file, int(share * file.stat().st_size))

    def overwrite(self, share):
        if (file := store_of(self.graph)).exists():
            data = file.read_bytes()
            at = int(share * len(data))
            file.write_bytes(data[:at] + data[at:].replace(b"oven", b"oxen"))


def test_no_history_changes_an_answer(graph, tmp_path_factory, monkeypatch):
    is_embedded = graph.engine == "embedded"
    step = STEPS if is_embedded else STEPS | REPLICA_STEPS

    @settings(max_examples=examples(60 if is_embedded else 30))
    @given(st.lists(st.tuples(step, st.booleans()), min_size=4, max_size=8))
    def holds(steps):
        history = History(graph, tmp_path_factory.mktemp("history"), monkeypatch)
        for (name, *arguments), asks in (*steps[:-1], (steps[-1][0], True)):
            getattr(history, name)(*arguments)
            if asks:
                assert answers(graph) == from_scratch([*history.roots.values()], history.chosen)

    holds()


@pytest.fixture
def shop(graph, folder):
    for number in (1, 2, 3):
        write_handoff(folder, number, failures=[f"The oven burns rye {number}."], date="2026-01-02")
    graph.sync([folder], model="memory")
    return graph


def test_a_write_reads_only_what_changed(shop, folder, monkeypatch):
    assert store_of(shop).stat().st_mode & 0o077 == 0
    read, seen = update._read, []
    monkeypatch.setattr(update, "_read", lambda *it: seen.extend(it[1]) or read(*it))
    assert answers(shop)[0].rows
    assert len(seen) == (3 if shop.engine == "neo4j" else 0)  # a replica's waits for a search
    seen.clear()
    write_handoff(folder, 2, failures=["The oven is cold."], date="2026-01-02")
    shop.sync([folder])
    assert len(seen) == 1
    assert "The oven is cold." in [row["text"] for row in answers(shop)[0].rows]
    assert [handoff.path for handoff in seen] == ["HANDOFF-002.md"]


def test_one_that_was_made_otherwise_is_made_again(shop, monkeypatch):
    before = answers(shop)
    monkeypatch.setattr(update, "terms_of", lambda text: " oven ")
    assert answers(shop) == before
    for module in (tables, update):
        monkeypatch.setattr(module, "MADE_BY", "another release")
    assert answers(shop) != before


@pytest.mark.parametrize("graph", ["embedded"], indirect=True)
def test_it_survives_a_kill(shop, folder):
    before = answers(shop)
    write_handoff(folder, 4, failures=["Oven 4 smokes."], date="2026-01-03")
    assert (
        subprocess.run([sys.executable, "-c", KILLED, "sync", folder, *shop.flags]).returncode == 9
    )
    assert os.path.getsize(f"{store_of(shop)}-wal")
    assert answers(shop) == before
    shop.sync([folder])
    assert answers(shop) == from_scratch(folder) != before


def test_writers_and_readers_at_once(shop, tmp_path):
    def write(name):
        for number in (1, 2, 3):
            write_handoff(tmp_path / name / ".handoff", number, facts=[f"Oven {name} {number}."])
            shop.sync([tmp_path / name])
            rows = graphmodel.search(f"{name} {number}", target=shop.target).rows
            assert rows[0]["text"] == f"Oven {name} {number}."

    with ThreadPoolExecutor() as pool:
        list(pool.map(write, ("mill", "farm", "cafe")))
    assert answers(shop) == from_scratch(tmp_path)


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


def test_documents_without_records_are_indexed_one_by_one(embedded, tmp_path):
    (wiki := tmp_path / "wiki").mkdir()
    for name in "Oven", "Rye", "2026-01-02 Dough":
        (wiki / f"{name}.md").write_text(f"# {name}\n\nThe oven is hot.\n")
    embedded.sync(wiki, model="wiki")
    (wiki / "Rye.md").unlink()
    (wiki / "Oven.md").write_text("# Oven\n\nThe oven is cold.\n")
    (wiki / "2026-01-01 Mill.md").write_text("# Mill\n\nThe oven is hot.\n")
    embedded.sync(wiki)
    graphmodel.sync(wiki, model="wiki", target=(fresh := graphmodel.Target(db=":memory:")))
    found, wanted = (graphmodel.search("oven", target=it).rows for it in (embedded.target, fresh))
    assert found == wanted and len(found) > 1


def test_a_document_that_is_not_edited_follows_what_closes_it(embedded, tmp_path):
    (adrs := tmp_path / "docs" / "adr").mkdir(parents=True)
    (adrs / "0001-gas.md").write_text("# Gas\n\n## Decision\n\nThe oven burns gas.\n")
    seen = []
    for status in "Accepted", "Accepted\n\nSupersedes [ADR 1](0001-gas.md)", "Accepted":
        (adrs / "0002-wood.md").write_text(
            f"# Wood\n\n## Status\n\n{status}\n\n## Decision\n\nThe oven burns wood.\n"
        )
        for number in (1, 2):
            write_handoff(tmp_path / ".handoff", 1, facts=[f"Oven {number} is hot."])
            embedded.sync(tmp_path, model="memory")
            assert answers(embedded) == from_scratch(tmp_path)
        rows = answers(embedded)[0].rows
        seen += [row["status"] for row in rows if row["source"].endswith("gas.md:1")]
    assert seen == ["not checked", "superseded", "not checked"]
