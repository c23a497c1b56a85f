"""A feed is enough for a program that has none of our code."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import graphmodel
from graphmodel.store import delta
from tests.awkward import answers, awkward_project, edit
from tests.faults.disk import store_of
from tests.laws import worlds
from tests.repositories import clone, commit, current, git, repository, steps
from tests.support import ROOT, Graph, examples, lacking, unpacked, write_handoff

IMPORTERS = ROOT / "examples/importer"
# It runs the importer where importing graphmodel fails.
ALONE = "import runpy, sys; sys.modules['graphmodel'] = None; runpy.run_path(sys.argv.pop(1))"
STORED = """
MATCH (n) RETURN n.id AS id, labels(n) AS labels, properties(n) AS props
UNION ALL MATCH (a)-[r]->(b) RETURN a.id + b.id AS id, [type(r)] AS labels, properties(r) AS props
"""


@pytest.fixture
def python():
    return [sys.executable, "-c", ALONE, IMPORTERS / "load.py"]


@pytest.fixture
def javascript(program):
    if not (IMPORTERS / "node_modules").is_dir():
        lacking("the JavaScript driver is missing; `make test` installs it with npm")
    return [program("node"), IMPORTERS / "load.mjs"]


@pytest.fixture(params=["python", "javascript"])
def importer(request):
    return request.getfixturevalue(request.param)


def load(importer, graph, text):
    env = os.environ | {"NEO4J_URI": graph.target.uri}
    return subprocess.run(importer, input=text, env=env, capture_output=True, text=True)


def follow(importer, source, graph, since=None):
    fed = graphmodel.feed(since=since, target=source.target)
    done = load(importer, graph, fed.text)
    assert (done.stderr, done.stdout.strip(), fed.replaces) == ("", fed.cursor, not since)
    return fed.cursor


def stored(graph):
    """With the type of each value, which a snapshot does not show of a date."""
    with graph.driver() as driver:
        rows = driver.execute_query(STORED).records
    return sorted(
        repr((id, sorted(labels), sorted(it for it in props.items() if it[0][0] != "_")))
        for id, labels, props in rows
    )


def test_an_importer_builds_our_graph_and_sync_takes_it_over(importer, neo4j, embedded, tmp_path):
    project, model = awkward_project(tmp_path)
    neo4j.sync(project, model=model)
    synced = stored(neo4j)
    neo4j.clear()
    embedded.sync(project, model=model)
    cursor = follow(importer, embedded, neo4j)
    assert stored(neo4j) == synced and answers(neo4j.target) == answers(embedded.target)

    edit(project)
    embedded.sync(project)
    text, before = graphmodel.feed(since=cursor, target=embedded.target).text, stored(neo4j)
    assert load(importer, neo4j, text[: text.rindex("{")]).returncode and stored(neo4j) == before
    for _ in range(2):
        follow(importer, embedded, neo4j, cursor)
        assert neo4j.snapshot() == embedded.snapshot()
    assert answers(neo4j.target) == answers(embedded.target)
    taken = neo4j.sync(project)
    assert taken.nodes == taken.relationships == type(taken.nodes)(0, 0, 0)


PROJECTS = st.sampled_from(list(worlds.PROJECTS))
EDITS = st.dictionaries(
    st.tuples(PROJECTS, worlds.NUMBERS), st.none() | worlds.handoffs(), min_size=1, max_size=4
)
# Each turn has edits and removals, perhaps a project's new model, and how its feed begins.
TURNS = st.tuples(
    EDITS,
    st.dictionaries(PROJECTS, worlds.models(), max_size=1),
    st.sampled_from(["last", "last", "first", "none"]),
)


@pytest.mark.hypothesis
def test_an_importer_follows_any_history(importer, neo4j, tmp_path_factory):
    @settings(max_examples=examples(6))
    @given(st.lists(TURNS, min_size=3, max_size=4))
    def check(turns):
        root, cursors = tmp_path_factory.mktemp("world"), []
        source = Graph(graphmodel.Target(db=tmp_path_factory.mktemp("graph") / "graph.kgl"))
        for project in worlds.PROJECTS:
            worlds.write(root, project, 5, {"project_id": project, "decisions": ["Stays"]})
        for edits, models, start in turns:  # the first replaces what the last example left
            for (project, number), content in edits.items():
                file = worlds.write(root, project, number, content or {})
                if not content:
                    file.unlink()
            for project, model in models.items():
                file = worlds.write_model(root / f"{project}.yaml", model)
                source.sync(root / project, model=file)
            source.sync(root)
            since = {"last": cursors[-1], "first": cursors[0]}.get(start) if cursors else None
            cursors.append(follow(importer, source, neo4j, since))
            assert neo4j.snapshot() == source.snapshot()
        assert answers(neo4j.target) == answers(source.target)
        taken = neo4j.sync(root)
        assert taken.nodes == taken.relationships == type(taken.nodes)(0, 0, 0)

    check()


def test_a_feed_that_is_out_of_order_is_refused(python, neo4j, embedded, folder):
    feeds = []
    for number in range(1, 4):
        write_handoff(folder, 1, decisions=[f"Bake {number}"])
        embedded.sync(folder)
        cursor = feeds[-1].cursor if feeds else None
        feeds.append(graphmodel.feed(since=cursor, target=embedded.target))
    # Into an empty namespace, after a skipped feed, and after a later one.
    for number, is_refused in ((1, True), (0, False), (2, True), (1, False), (2, False), (1, True)):
        before = stored(neo4j)
        done = load(python, neo4j, feeds[number].text)
        assert ("out of order" in done.stderr, stored(neo4j) == before) == (is_refused, is_refused)
    assert feeds[2].cursor in done.stderr and neo4j.snapshot() == embedded.snapshot()


def test_a_reader_of_a_fed_graph_pulls_its_own_project(python, neo4j, embedded, tmp_path):
    for name in ("bakery", "cafe"):
        url, notes = f"https://example.invalid/acme/{name}.git", {"docs/handoffs/1.md": name}
        embedded.sync(repository(tmp_path / "ci" / name, notes, url), model="memory")
    follow(python, embedded, neo4j)
    ours = clone(tmp_path / "ci/cafe", tmp_path / "mine")
    git(ours, "remote", "set-url", "origin", url)
    shutil.rmtree(tmp_path / "ci")
    assert current(neo4j, project=str(ours)) == ["cafe"]
    with closing(sqlite3.connect(store_of(neo4j))) as replica:
        assert replica.execute("SELECT project FROM file").fetchall() == [("cafe",)]
    assert current(neo4j, project="bakery") == ["bakery"]
    neo4j.sync(ours)
    assert steps(neo4j) == ["bakery", "cafe"]


def test_what_other_people_added_stays(python, neo4j, embedded, folder, tmp_path):
    first = write_handoff(folder, 1, decisions=["Use rye"], client="Mill")
    write_handoff(folder, 2, decisions=["Bake at night"])
    model = tmp_path / "model.yaml"
    model.write_text("""
        extends: default
        nodes: {client: {labels: [Buyer], write: enrich}}
        rules: {client: {props: {name: value, size: len(value)}}}
    """)
    embedded.sync(folder, model=model)
    follow(python, embedded, neo4j)
    neo4j.by_hand("MATCH (c:Buyer) SET c:Vip, c.mine = 1")
    neo4j.by_hand("MATCH (d:Decision {text: 'Use rye'}) CREATE (:Ticket)-[:ABOUT]->(d)")
    model.write_text("extends: default\nnodes: {client: {write: enrich}}")
    embedded.sync(folder, model=model)
    cursor = follow(python, embedded, neo4j)
    (client,) = [it for it in neo4j.entries() if "Vip" in it.get("labels", ())]
    assert client["labels"] == ["Client", "HandoffMemory", "Vip"]
    assert client["props"]["mine"] == 1 and "size" not in client["props"]

    first.unlink()
    embedded.sync(folder)
    before = stored(neo4j)
    refused = load(python, neo4j, graphmodel.feed(since=cursor, target=embedded.target).text)
    assert "still has relationships" in refused.stderr and stored(neo4j) == before


JOINED = """
extends: base
documents: {pages: {include: ["*.md"]}}
metadata: {number: {type: int}, service: {}, see: {}}
nodes:
  page: {labels: [Page], identity: key, key: [number], known_as: [document.stem]}
  service: {labels: [Service], identity: external, key: [name, port]}
relationships:
  ABOUT: {from: [page], to: [service]}
  SEES: {from: [page], to: [page]}
rules:
  document: {sets: {pages: {node: page, props: {number: metadata.number, name: document.stem}}}}
  about:
    kind: metadata
    field: service
    node: service
    edge: ABOUT
    props: {name: value, port: "80"}
    edge_props: {size: len(value)}
    missing: ignore
  sees: {kind: handoff_ref, field: see, edge: SEES, to: [page], missing: stub}
"""


def test_documents_stubs_and_external_nodes_arrive_as_by_sync(importer, neo4j, embedded, tmp_path):
    (site := tmp_path / "site").mkdir()
    (model := tmp_path / "model.yaml").write_text(JOINED)

    def page(name, number, service, see):
        (site / name).write_text(f"---\nnumber: {number}\nservice: {service}\nsee: {see}\n---\n")
        embedded.sync(site, model=model)

    def joined():
        rows = (
            "MATCH (p)-[r:ABOUT]->(s) RETURN p.number, valueType(r.size), s.name ORDER BY p.number"
        )
        return [tuple(row.values()) for row in neo4j.by_hand(rows)]

    neo4j.by_hand("CREATE (:Service {name: 'oven', port: 80})")
    page("a.md", 2**53 + 1, "oven", "b")
    cursor = follow(importer, embedded, neo4j)
    assert joined() == [(2**53 + 1, "INTEGER NOT NULL", "oven")]
    assert neo4j.snapshot() == embedded.snapshot() and '"stub": true' in neo4j.snapshot()
    page("a.md", 1, "till", "b")
    page("b.md", 2, "oven", "a")
    cursor = follow(importer, embedded, neo4j, cursor)
    assert [row[::2] for row in joined()] == [(2, "oven")]
    neo4j.by_hand("CREATE (:Service {name: 'till', port: 80})")
    follow(importer, embedded, neo4j, cursor)
    assert [row[::2] for row in joined()] == [(1, "till"), (2, "oven")]
    assert neo4j.snapshot() == embedded.snapshot()
    taken = neo4j.sync(site)
    assert taken.nodes == taken.relationships == type(taken.nodes)(0, 0, 0)


def test_a_cursor_gives_only_what_changed_or_else_everything(graph, example, cli, monkeypatch):
    (example / ".handoff/graph-ai-cache.json").unlink()  # with which a sync writes every file
    graph.sync(example)
    whole = graphmodel.feed(target=graph.target)
    assert cli("feed", *graph.flags).out == whole.text
    idle = cli("feed", "--since", whole.cursor, *graph.flags)
    assert json.loads(idle.out) == {"cursor": whole.cursor} and not idle.err
    plan = {each.cypher for each in graphmodel.compile_model().statements}
    assert {json.loads(line)["cypher"] for line in whole.text.splitlines()[:-1]} <= plan

    write_handoff(example / ".handoff", 9, decisions=["Use rye"])
    graph.sync(example)
    later = graphmodel.feed(since=whole.cursor, target=graph.target)
    assert "Use rye" in later.text and "HANDOFF-002.md" not in later.text and not later.replaces

    other = Graph(graphmodel.Target(db=example.with_name("other.kgl")))
    other.sync(example)
    write_handoff(example / ".handoff", 9, decisions=["Use oats"])
    other.sync(example)
    foreign = graphmodel.feed(target=other.target)
    monkeypatch.setattr(delta, "LOG_ROWS", 1)
    for each in (graph, other):
        write_handoff(example / ".handoff", 9, decisions=["Use spelt"])
        each.sync(example)
    texts = [graphmodel.feed(target=each.target).text for each in (graph, other)]
    assert texts[0] == texts[1]
    for since in (later.cursor, foreign.cursor, "nonsense"):
        fed = cli("feed", "--since", since, *graph.flags)
        assert fed.out == texts[0] and "replaces the namespace" in fed.err


def test_a_feed_holds_no_credential_and_no_path(embedded, tmp_path):
    project, model = awkward_project(tmp_path)
    secret, folder = "tR0ub4dor-" + "x9Qz7LmW2", tmp_path / "mill/.handoff"
    write_handoff(folder, 1, facts=[f"We tried {secret} first"], continues="HANDOFF-000.md")
    embedded.sync(project, model=model)
    embedded.sync(folder, model=shutil.copy(model, tmp_path / "other.yaml"))
    cursor = graphmodel.feed(target=embedded.target).cursor
    write_handoff(folder, 2, facts=[f"The password is `{secret}`"])
    embedded.sync(folder)

    def readable(**options):
        return unpacked(graphmodel.feed(since=cursor, target=embedded.target, **options).text)

    text = readable()
    assert "/dumped/" in text  # which only a ledger says
    assert "We tried [masked] first" in text and secret not in text and tmp_path.name not in text
    assert secret in readable(mask=False)


def test_the_sync_that_takes_over_leaves_out_what_was_excluded(python, neo4j, embedded, folder):
    notes = [write_handoff(folder, number, facts=[f"Note {number}"]) for number in (1, 2, 3)]
    commit(repository(folder.parent))
    embedded.sync(folder, exclude=[notes[0].name, str(notes[1])])
    assert str(folder.parent) not in unpacked(graphmodel.feed(target=embedded.target).text)
    follow(python, embedded, neo4j)
    neo4j.sync(folder)
    assert neo4j.values("HandoffDocument", "filename") == [notes[2].name]


def test_an_emptied_graph_empties_the_namespace(python, neo4j, embedded, folder):
    write_handoff(folder, 1, decisions=["Use rye"])
    embedded.sync(folder)
    cursor = follow(python, embedded, neo4j)
    graphmodel.forget(str(folder), target=embedded.target)
    follow(python, embedded, neo4j, cursor)
    assert neo4j.snapshot() == ""


def test_the_output_is_never_a_note_or_the_graph(cli, example, tmp_path):
    db, note = tmp_path / "graph.db", example / ".handoff/HANDOFF-001.md"
    assert cli("feed", "--db", db).code == 3 and not db.exists()
    cli("sync", example, "--db", db)
    assert [cli("feed", "--db", db, "-o", out).code for out in (note, db, tmp_path)] == [2, 2, 2]
    wrote = cli("feed", "--db", db, "-o", tmp_path / "feed.jsonl", "--json").json
    assert (tmp_path / "feed.jsonl").read_text().endswith(f'{{"cursor": "{wrote["cursor"]}"}}\n')
