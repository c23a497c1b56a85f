"""Laws 3 to 5 for document sets and links by name. The expected edges come from the files' text."""

import json
from collections import defaultdict
from typing import NamedTuple

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

import graphmodel
from tests.laws.worlds import HOSTILE, write_model
from tests.support import examples, unpacked

PLACES = [".handoff/HANDOFF-001.md", ".handoff/HANDOFF-002.md", "adr/1.md", "adr/x/2.md", "TODO.md"]
FILES = st.sampled_from([*(f"one/{place}" for place in PLACES), "two/adr/1.md", "two/TODO.md"])
NAMES = st.lists(st.sampled_from(["a", "A", "b", "c", "d", HOSTILE[0]]), max_size=2)
BATCHES = st.sampled_from([None, None, 1, 2])
LIMITS = st.fixed_dictionaries(
    {}, optional={"acyclic": st.just(True), "max_out": st.integers(1, 2)}
)


class Note(NamedTuple):
    day: int
    alias: list
    needs: list
    needed_by: list
    continues: bool  # makes an edge of the same type by path, from HANDOFF-002 to HANDOFF-001


NOTES = st.builds(Note, st.integers(1, 2), NAMES, NAMES, NAMES, st.booleans())


def model_with(limits):
    ends, known = ["handoff", "adr"], {"known_as": ["metadata.alias"]}
    link = {"kind": "handoff_ref", "to": ends, "edge": "NEEDS"}
    adr = {"node": "adr", "props": {"change": "metadata.change"}}
    return {
        "extends": "default",
        "documents": {"adrs": {"include": ["adr/**/*.md"]}, "plans": {"include": ["TODO.md"]}},
        "metadata": {name: {"list": True} for name in ("alias", "needs", "needed_by")},
        "nodes": {"handoff": known, "adr": {"labels": ["Adr"], "identity": "source", **known}},
        "relationships": {"NEEDS": {"from": ends, "to": ends, **limits}, "CONTINUES": None},
        "rules": {
            "document": {"sets": {"adrs": adr}},
            "continues": {"edge": "NEEDS"},
            "a_needs": {**link, "field": "needs", "edge_props": {"by": "metadata.change"}},
            "b_needed_by": {**link, "field": "needed_by", "direction": "incoming"},
        },
    }


def expected_edges(notes, limits):
    """Each (from, to, by), for notes by their files."""
    holders = defaultdict(set)
    for file, note in notes.items():
        for name in note.alias:
            holders[file[:3], name.lower()].add(file)
    first, second = (f"one/{place}" for place in PLACES[:2])
    has_fixed = first in notes and second in notes and notes[second].continues
    edges = {(second, first): None} if has_fixed else {}

    def reaches(start, goal, seen=()):
        onward = (b for a, b in edges if a == start and b not in seen)
        return start == goal or any(reaches(b, goal, (*seen, start)) for b in onward)

    for file in sorted(notes, key=lambda f: (notes[f].day, f[4:].removeprefix(".handoff/"))):
        stated = [(name, False) for name in notes[file].needs]
        for name, incoming in stated + [(name, True) for name in notes[file].needed_by]:
            if len(found := holders[file[:3], name.lower()]) != 1:
                continue
            a, b = (*found, file) if incoming else (file, *found)
            is_full = sum(start == a for start, _ in edges) >= limits.get("max_out", 99)
            if (a, b) in edges or not (is_full or (limits.get("acyclic") and reaches(b, a))):
                edges[a, b] = edges.get((a, b)) if incoming else file
    return sorted((a, b, by or "") for (a, b), by in edges.items())


class Links(RuleBasedStateMachine):
    """`stored` is each note as it was last supplied."""

    def __init__(self, graph, root):
        super().__init__()
        graph.clear()
        self.graph, self.root = graph, root
        self.written, self.stored = {}, {}
        for project in ("one", "two"):
            (root / project).mkdir()
            (root / project / "Makefile").touch()
        (root / "one/.handoff").mkdir()
        (root / "one/.handoff/graph-project-id").write_text("00000000-0000-4000-8000-00000000000a")

    @initialize(limits=LIMITS, notes=st.dictionaries(FILES, NOTES, min_size=4))
    def start(self, limits, notes):
        for file, note in {f"one/{PLACES[0]}": Note(1, [], [], [], False), **notes}.items():
            self.write(file, note)
        self.change_model(limits, None)

    @rule(limits=LIMITS, batch=BATCHES)
    def change_model(self, limits, batch):
        self.limits = limits
        self.model = write_model(self.root / "model.yaml", model_with(limits))
        self.options = {"target": self.graph.target, "model": self.model}
        self.sync(batch)

    @rule(file=FILES, note=NOTES, form=st.sampled_from(["markdown", "facts", "sidecars", None]))
    def edit(self, file, note, form):
        self.write(file, note)
        path = self.root / file
        if form in ("facts", "sidecars") and ".handoff" in file and not note.continues:
            (graphmodel.extract if form == "facts" else graphmodel.export)(path, model=self.model)
            path = path.with_suffix(".facts.json" if form == "facts" else ".graph.json")
            graphmodel.import_handoffs(path, form=form, **self.options)
        elif form:
            graphmodel.sync(path, **self.options)
        if form:
            self.stored[file] = note

    @rule(file=FILES, batch=BATCHES)
    def delete(self, file, batch):
        if file in self.written and file != f"one/{PLACES[0]}":
            (self.root / file).unlink()
            del self.written[file]
            self.sync(batch)

    @rule(batch=BATCHES)
    def sync(self, batch):
        graphmodel.sync(self.root, batch=batch, **self.options)
        self.stored = dict(self.written)

    @rule(verb=st.sampled_from([graphmodel.reconcile, graphmodel.rebuild]), batch=BATCHES)
    def replace(self, verb, batch):
        verb(self.root, form="markdown", batch=batch, **self.options)
        self.stored = dict(self.written)

    @rule()
    def forget_the_adrs(self):
        if adrs := [file for file in self.stored if file.startswith("one/adr/")]:
            graphmodel.forget(self.root / "one/documents:adrs", target=self.graph.target)
            self.stored = {file: note for file, note in self.stored.items() if file not in adrs}

    @invariant()
    def the_edges_are_those_that_the_notes_state(self):
        entries = self.graph.entries()
        files = {e["node"]: e["props"]["change"] for e in entries if "change" in e["props"]}
        edges = [entry for entry in entries if entry.get("edge") == "NEEDS"]
        found = sorted((files[e["from"]], files[e["to"]], e["props"].get("by", "")) for e in edges)
        assert sorted(files.values()) == sorted(self.stored)
        assert found == expected_edges(self.stored, self.limits)

    def teardown(self):
        if self.stored:
            self.sync(None)
            before = self.with_bookkeeping()
            graphmodel.rebuild(self.root, form="markdown", **self.options)
            assert self.with_bookkeeping() == before

    def with_bookkeeping(self):
        """A note that was synced alone keeps a lapsed warning of its predecessor in `about`."""
        nodes = self.graph.by_hand("MATCH (n:HandoffMemory) RETURN properties(n) AS n")
        edges = self.graph.by_hand("MATCH (a)-[r]->(b) RETURN a.id, b.id, type(r), properties(r)")
        rows = [*(row["n"] | {"_facts": None, "_digest": None} for row in nodes), *edges]
        for ledger in filter(None, (row["n"].get("_facts") for row in nodes)):
            file, _about, facts = json.loads(unpacked(ledger).split("\n")[1])
            rows.append([file, facts])
        warnings = graphmodel.status(target=self.graph.target).to_json()["warnings"]
        return sorted(json.dumps(row, sort_keys=True) for row in rows), warnings

    def write(self, file, note):
        fields = {"project_id": file[:3], "change": file, "date": f"2026-01-0{note.day}"}
        fields |= {"alias": note.alias, "needs": note.needs, "needed_by": note.needed_by}
        if note.continues:
            fields |= {} if file.endswith("001.md") else {"continues": "HANDOFF-001.md"}
        lines = "".join(f"{name}: {json.dumps(value)}\n" for name, value in fields.items())
        (path := self.root / file).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"---\n{lines}---\n## Decisions\n\n- Go on.\n")
        self.written[file] = note


@pytest.mark.hypothesis
def test_history_order_and_batching_do_not_matter(graph, tmp_path_factory):
    run_state_machine_as_test(
        lambda: Links(graph, tmp_path_factory.mktemp("world")),
        settings=settings(
            max_examples=examples(20 if graph.engine == "embedded" else 5), stateful_step_count=12
        ),
    )
