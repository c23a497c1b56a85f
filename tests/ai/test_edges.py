import subprocess
import sys

import pytest

import graphmodel
from graphmodel.engines.target import resolve
from graphmodel.files import disk
from graphmodel.graphs.graph import open_graph
from graphmodel.handoffs import sources
from tests.ai_verbs.judging import (
    asked,
    cache_of,
    checked,
    judge,
    model_with,
    requests,
    source,
)
from tests.support import codes, write_handoff

LINKS = {("Use Postgres", "Use SQLite"): 0.5, ("SQLite locks", "Use Postgres"): 1}


def test_edges_carry_their_provenance_and_follow_the_cache(shop, graph):
    request = {source(each): each["request_id"] for each in requests(shop)}
    graph.sync(shop)
    plain = graph.snapshot()
    judge(shop, LINKS | {("Ship on Friday", "Use Postgres"): 0.49})
    assert graph.sync(shop).relationships.created == 2
    derived = {e["edge"]: e["props"] for e in graph.entries() if "confidence" in e["props"]}
    assert derived == {
        type: {
            "confidence": confidence,
            "derived_by_model": "test",
            "derived_by_rule": type.lower(),
            "derived_by_version": 1,
            "derived_request": request[text],
            "namespace": graph.target.namespace,
        }
        for type, confidence, text in [
            ("SUPERSEDES", 0.5, "Use Postgres"),
            ("RESOLVED_BY", 1.0, "SQLite locks"),
        ]
    }
    assert isinstance(derived["RESOLVED_BY"]["confidence"], float)
    assert graph.edges("SUPERSEDES", "text", "text") == [("Use Postgres", "Use SQLite")]
    assert graph.sync(shop).handoffs.changed == 0
    cache_of(shop).unlink()
    graph.sync(shop)
    assert graph.snapshot() == plain


def test_a_record_is_checked_once_nothing_about_it_is_open(shop, embedded):
    def names():
        embedded.sync(shop)
        return {text: rules for text, rules in checked(embedded).items() if rules}

    write_handoff(shop, 4, failures=["The van is late"])
    assert names() == {}
    judge(shop, only=lambda request: source(request) == "Ship on Friday")
    back = {"Use Postgres": ["supersedes"], "Ship on Friday": ["supersedes"]}
    assert names() == back
    judge(shop)
    forward = {"SQLite locks": ["resolved_by"], "The van is late": ["resolved_by"]}
    assert names() == back | forward | {"Use SQLite": ["supersedes"]}
    write_handoff(shop, 5, decisions=["Hire a driver"])
    assert names() == {"Hire a driver": ["supersedes"]}


@pytest.mark.parametrize("batch", [None, 1])
def test_only_changed_files_are_parsed_and_others_follow(shop, embedded, monkeypatch, batch):
    def sync():
        parsed.clear()
        embedded.sync(shop, batch=batch)
        return parsed, embedded.edges("SUPERSEDES", "text", "text")

    parsed, read = [], sources._read
    monkeypatch.setattr(sources, "_read", lambda *it: parsed.append(it[1].path) or read(*it))
    judge(shop, LINKS)
    sync()
    write_handoff(shop, 4, decisions=["Use Redis"])
    assert sync() == (["HANDOFF-004.md"], [("Use Postgres", "Use SQLite")])
    assert checked(embedded)["Use SQLite"] is None
    judge(shop, {("Use Redis", "Use Postgres"): 0.9})
    assert sync() == ([], [("Use Postgres", "Use SQLite"), ("Use Redis", "Use Postgres")])
    assert checked(embedded)["Use SQLite"] == ["supersedes"]
    (shop / "HANDOFF-004.md").unlink()
    assert sync() == ([], [("Use Postgres", "Use SQLite")])


def stored(graph, table):
    with open_graph(resolve(graph.target)) as opened:
        return opened.read(lambda store: list(store.db.execute(f"SELECT * FROM {table}")))


def test_the_kept_ranking_goes_when_another_verb_rewrites_a_file(shop, embedded):
    graphmodel.export(shop)  # which settles the project's identity
    judge(shop, LINKS)
    embedded.sync(shop)
    assert stored(embedded, "ranking")
    graphmodel.export(note := write_handoff(shop, 3, decisions=["Rest"]))
    graphmodel.import_handoffs(note.with_suffix(".graph.json"), target=embedded.target)
    assert not stored(embedded, "ranking")


def test_a_replica_keeps_nothing_of_what_another_has_removed(shop, neo4j, tmp_path, monkeypatch):
    monkeypatch.setattr(disk, "TICK_NANOSECONDS", 0)
    judge(shop, LINKS)
    neo4j.sync(shop)
    assert stored(neo4j, "ranking") and "HANDOFF-003" in str(stored(neo4j, "stamp"))
    with monkeypatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path / "another"))
        neo4j.sync(shop, exclude="*003*")
    assert not stored(neo4j, "ranking") and "HANDOFF-003" not in str(stored(neo4j, "stamp"))


def test_the_kept_ranking_goes_with_the_cache_and_with_the_project(shop, embedded, tmp_path):
    def kept():
        return [data for _, data in stored(embedded, "ranking")]

    write_handoff(other := tmp_path / "mill/.handoff", 1, decisions=["Grind daily"])
    judge(shop, LINKS)
    embedded.sync([shop, other])
    (ranking,) = kept()
    assert b"postgr" not in ranking.lower()
    answers = cache_of(shop).rename(tmp_path / "answers")
    embedded.sync(shop)
    assert kept() == []
    answers.rename(cache_of(shop))
    embedded.sync(shop)
    assert kept() == [ranking]
    graphmodel.forget(shop, target=embedded.target)
    assert kept() == []


def test_a_third_rule_needs_no_code(shop, graph, tmp_path):
    model = model_with(tmp_path / "model.yaml", "same_or_earlier", sources="next_action")
    write_handoff(shop, 4, next=["Tune Postgres"])
    judge(shop)
    assert list(asked(shop, model=model)) == ["Tune Postgres"]
    judge(shop, {("Tune Postgres", "Use Postgres"): 0.8}, model=model)
    graph.sync(shop, model=model)
    assert graph.edges("RELATES", "text", "text") == [("Tune Postgres", "Use Postgres")]
    assert checked(graph)["Use Postgres"] == ["relates", "supersedes"]


@pytest.mark.parametrize(
    ("constraint", "kept", "problem"),
    [
        ("acyclic: true", ["AB", "AC", "BC"], "close a cycle"),
        ("max_out: 1", ["AB", "BC", "CA"], "pass its `max_out` of 1"),
    ],
)
def test_the_least_confident_edge_is_set_aside(folder, graph, tmp_path, constraint, kept, problem):
    model = model_with(tmp_path / "model.yaml", relationship=constraint)
    for number, text in enumerate("ABC", 1):
        write_handoff(folder, number, decisions=[text])
    links = {("A", "B"): 0.9, ("B", "C"): 0.8, ("C", "A"): 0.6, ("A", "C"): 0.7}
    for result in judge(folder, links, model=model), graph.sync(folder, model=model):
        assert codes(result) == ["A003"]
        assert problem in result.warnings[0].message
    assert graph.edges("RELATES", "text", "text") == [tuple(pair) for pair in kept]
    write_handoff(folder, 4, next=["Go on"])
    assert graph.sync(folder).handoffs.changed == 1


def test_of_equal_confidences_the_older_source_wins(folder, embedded, tmp_path):
    model = model_with(tmp_path / "model.yaml", relationship="acyclic: true")
    write_handoff(folder, 1, decisions=["B"])
    write_handoff(folder, 2, decisions=["A"])
    judge(folder, {("A", "B"): 0.9, ("B", "A"): 0.9}, model=model)
    embedded.sync(folder, model=model)
    assert embedded.edges("RELATES", "text", "text") == [("B", "A")]


def test_every_copy_of_a_judged_record_gets_one_edge(folder, embedded):
    for number in (1, 2):
        write_handoff(folder, number, decisions=["Use SQLite"], failures=["SQLite locks"])
        write_handoff(folder, number + 2, decisions=["Use Postgres"])
    judge(folder, LINKS)
    embedded.sync(folder)
    one, two, three = (f"HANDOFF-00{number}.md" for number in (1, 2, 3))
    assert embedded.edges("SUPERSEDES") == [(three, one), (three, two)]
    assert embedded.edges("RESOLVED_BY") == [(one, three), (two, three)]


@pytest.mark.parametrize("header", ["Date: 2026-03-02", "Continues from: zinc.md"])
def test_facts_without_headers_find_the_same_answers(tmp_path, embedded, header):
    (folder := tmp_path / "docs" / "handoffs").mkdir(parents=True)
    (folder / "zinc.md").write_text("# One\n\nDate: 2026-03-01\n\n## Decisions\n- Use SQLite\n")
    (folder / "apple.md").write_text(f"# Two\n\n{header}\n\n## Decisions\n- Use Postgres\n")
    assert judge(folder, LINKS).edges == 1
    graphmodel.extract(list(folder.glob("*.md")), create_identity=True)
    graphmodel.import_handoffs(
        list(folder.glob("*.facts.json")), form="facts", target=embedded.target
    )
    assert embedded.edges("SUPERSEDES") == [("apple.md", "zinc.md")]


def test_a_sidecar_import_leaves_what_was_derived_and_facts_reconcile_it(shop, graph, cli):
    def derived():
        return [e for e in graph.entries() if {"confidence", "checked_by"} & e["props"].keys()]

    def run(*arguments):
        outcome = cli(*arguments)
        assert outcome.code == 0, outcome.err

    judge(shop, LINKS)
    run("extract", shop, "--create-identity")
    for file in shop.glob("*.md"):
        run("export", file)
    run("import", shop, *graph.flags)
    assert derived() == []
    run("import", "--facts", shop, *graph.flags)
    before = derived()
    assert len(before) == 2 + 4

    cache_of(shop).unlink()
    run("import", shop, *graph.flags)
    assert derived() == before
    run("extract", shop)
    run("import", "--facts", shop, *graph.flags)
    assert derived() == []


@pytest.mark.parametrize("model", ["default", "memory"])
def test_the_example_is_fully_answered(example, embedded, model):
    assert requests(example, model=model) == []
    embedded.sync(example, model=model)
    for type, count, start in ("SUPERSEDES", 3, "Store orders in P"), ("RESOLVED_BY", 5, "SQLite"):
        edges = embedded.edges(type, "text", "text")
        assert len(edges) == count
        assert sum(a.startswith(start) and "SQLite" in b for a, b in edges) == 1


def test_without_a_cache_sync_imports_no_ai_code(shop, embedded):
    script = (
        "import sys, graphmodel as g; g.sync(sys.argv[1], target=g.Target(db=sys.argv[2]));"
        "print('graphmodel.ai' in sys.modules)"
    )
    command = [sys.executable, "-c", script, shop, embedded.target.db]
    assert subprocess.check_output(command, text=True) == "False\n"
