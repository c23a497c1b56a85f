"""Links by name: found late, across a project's collections, and within a relationship's limits."""

import json
from pathlib import Path

import pytest

import graphmodel
from graphmodel.store import names
from tests.support import codes, write_handoff

MODEL = """
extends: default
metadata:
  alias: {list: true}
  needs: {list: true}
  needed_by: {list: true}
nodes:
  handoff: {known_as: [metadata.alias]}
  decision: {known_as: ["extract(record.text, '^D-[0-9]+')"]}
relationships:
  NEEDS: {from: [handoff], to: [handoff], acyclic: true, max_out: 2}
rules:
  needs: {kind: handoff_ref, field: needs, to: [handoff], edge: NEEDS, missing: MISSING}
  needed_by:
    {kind: handoff_ref, field: needed_by, to: [handoff], edge: NEEDS, direction: incoming}
  replaces:
    kind: pattern
    sources: [decision]
    regex: 'D-[0-9]+'
    to: [decision]
    edge: SUPERSEDES
    edge_props: {stated: "true"}
"""


class Project:
    """Each note is a collection of its own, and is known by its name."""

    def __init__(self, graph, root):
        self.graph, self.root, self.model = graph, root / "shop", root / "model.yaml"
        self.when_missing("warn")

    def when_missing(self, what):
        self.model.write_text(MODEL.replace("MISSING", what))

    def write(self, name, **content):
        content = {"alias": [name], "project_id": "shop", "change": name} | content
        content.setdefault("failures", ["It broke."])
        return write_handoff(self.root / name / ".handoff", 1, **content)

    def sync(self, *names, **options):
        roots = [self.root / name for name in names] or self.root
        return self.graph.sync(roots, model=self.model, **options)

    def needs(self):
        return self.graph.edges("NEEDS", "change", "change")


@pytest.fixture
def shop(graph, tmp_path):
    return Project(graph, tmp_path)


def places(result):
    return [(d.code.id, d.span.file, d.span.line) for d in result.warnings]


def test_an_edge_follows_its_target_through_later_runs(shop):
    file = shop.write("a", needs=["  Été  ONE"])
    assert places(shop.sync("a")) == [("H026", str(file), 5)]
    shop.write("b", alias=["e\u0301te\u0301 one"])
    assert (codes(shop.sync("b")), shop.needs()) == ([], [("a", "b")])

    rival = shop.write("c", alias=["été one"])
    result = shop.sync("c")
    assert (places(result), shop.needs()) == ([("H027", str(file), 5)], [])
    assert str(rival) in result.warnings[0].hint

    shop.write("b", alias=["renamed"])
    assert (codes(shop.sync("b")), shop.needs()) == ([], [("a", "c")])
    result = graphmodel.forget(rival.parent, target=shop.graph.target)
    assert (places(result), shop.needs()) == ([("H026", str(file), 5)], [])


def test_a_name_holds_only_in_its_project(shop):
    shop.write("a", needs=["b"])
    shop.write("b", project_id="other")
    assert (codes(shop.sync()), shop.needs()) == (["H026"], [])


@pytest.mark.parametrize("batch", [None, 1])
def test_missing_can_be_ignored_or_refused(shop, batch):
    shop.write("a", needs=["b"])
    shop.when_missing("ignore")
    assert codes(shop.sync(batch=batch)) == []
    shop.when_missing("error")
    before = shop.graph.snapshot()
    with pytest.raises(graphmodel.GraphModelError) as caught:
        shop.sync(batch=batch)
    assert (codes(caught), caught.value.exit_code, shop.graph.snapshot()) == (["H026"], 1, before)
    target = shop.write("b")
    assert (codes(shop.sync(batch=batch)), shop.needs()) == ([], [("a", "b")])
    assert codes(graphmodel.forget(target.parent, target=shop.graph.target)) == ["H026"]


def test_a_cycle_costs_its_newest_edge_until_it_is_broken(shop):
    newest = shop.write("c", needs=["a"], date="2026-01-03")
    shop.write("b", needs=["c"], date="2026-01-02")
    shop.write("a", date="2026-01-01")
    shop.sync()
    assert shop.needs() == [("b", "c"), ("c", "a")]
    shop.write("a", needs=["b"], date="2026-01-01")
    assert places(shop.sync("a")) == [("H028", str(newest), 5)]
    assert shop.needs() == [("a", "b"), ("b", "c")]
    shop.write("b", date="2026-01-02")
    assert (codes(shop.sync("b")), shop.needs()) == ([], [("a", "b"), ("c", "a")])


def test_max_out_keeps_the_first_edges(shop):
    shop.write("a", needs=["d", "b", "c"])
    for name in "bcd":
        shop.write(name)
    assert (codes(shop.sync()), shop.needs()) == (["H028"], [("a", "b"), ("a", "d")])


def test_an_edge_that_both_ends_state_stays_while_one_does(shop):
    shop.write("a", needs=["b"])
    shop.write("b", needed_by=["a"])
    shop.sync()
    assert shop.needs() == [("a", "b")]
    shop.write("a")
    shop.sync("a")
    assert shop.needs() == [("a", "b")]
    shop.write("b")
    shop.sync("b")
    assert shop.needs() == []


def test_a_record_links_to_a_record_and_not_to_itself(shop):
    shop.write("a", decisions=["D-1 Use SQLite."])
    shop.write("b", decisions=["D-2 Use Postgres, not D-1."])
    assert codes(shop.sync()) == []
    assert shop.graph.edges("SUPERSEDES", "text", "text") == [
        ("D-2 Use Postgres, not D-1.", "D-1 Use SQLite.")
    ]


@pytest.mark.parametrize("graph", ["neo4j"], indirect=True)
@pytest.mark.parametrize("name", ["a", "b"])
def test_what_is_deleted_by_hand_comes_back(shop, name):
    shop.write("a", needs=["b"])
    shop.write("b")
    shop.sync()
    before = shop.graph.snapshot()
    shop.graph.by_hand("MATCH (n:HandoffDocument {change: $name}) DETACH DELETE n", name=name)
    shop.sync()
    assert shop.graph.snapshot() == before


def test_only_the_handoffs_that_a_name_concerns_are_read(shop, monkeypatch):
    # Under `acyclic`, all of the project's handoffs that state such an edge are read.
    unlimited = "relationships:\n  SUPERSEDES: {acyclic: false}"
    shop.model.write_text(shop.model.read_text().replace("relationships:", unlimited))
    for name in "abcdef":
        shop.write(name, decisions=[f"D-{ord(name)} Go on, unlike D-{max(ord(name) - 1, 97)}."])
    shop.sync()
    read, outcomes = set(), names.outcomes

    def note_files(store, files, shown_as):
        folders = dict(store.db.execute("SELECT number, folder FROM file"))
        read.update(Path(folders[file]).parent.name for file in files)
        return outcomes(store, files, shown_as)

    monkeypatch.setattr(names, "outcomes", note_files)
    shop.sync()
    assert read == set()
    shop.write("c", decisions=["D-99 Reworded, unlike D-98."])
    shop.sync()
    assert read == {"c", "d"}
    assert len(shop.graph.edges("SUPERSEDES")) == 5


def test_a_facts_file_carries_names_and_is_checked(shop):
    files = [shop.write("a", needs=["b"]), shop.write("b")]
    graphmodel.extract([file.parent for file in files], model=shop.model, create_identity=True)
    first, second = (file.with_suffix(".facts.json") for file in files)
    options = {"form": "facts", "target": shop.graph.target, "model": shop.model}
    assert codes(graphmodel.import_handoffs(first, **options)) == ["H026"]
    graphmodel.import_handoffs(second, **options)
    assert shop.needs() == [("a", "b")]

    document = json.loads(first.read_text())
    document["links"][0]["from"] = document["project"]["id"]
    first.write_text(json.dumps(document))
    with pytest.raises(graphmodel.GraphModelError) as caught:
        graphmodel.import_handoffs(first, **options)
    assert codes(caught) == ["H020"]


def test_status_lists_the_links_that_still_have_no_edge(shop):
    shop.write("a", needs=["a", "nobody", "twin"])
    shop.write("b", alias=["twin"])
    shop.write("c", alias=["twin"])
    found = places(shop.sync())
    assert {code for code, *_ in found} == {"H026", "H027", "H028"}
    assert places(graphmodel.status(target=shop.graph.target)) == found
    shop.write("c", alias=["nobody"])
    shop.sync("c")
    assert codes(graphmodel.status(target=shop.graph.target)) == ["H028"]
