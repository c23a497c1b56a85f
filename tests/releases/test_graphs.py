"""A graph that a release built opens, answers as it did, and takes a sync on top."""

import json
import shutil
from collections import Counter
from hashlib import sha256

import pytest

import graphmodel
from graphmodel.store.entry import dump_links, load_links
from tests import editing
from tests.releases.projects import roots
from tests.releases.stored import (
    PLACE,
    Release,
    each_graph,
    files_by_path,
    lost,
    lost_answers,
    outline,
)
from tests.releases.workspace import PASSWORD, make_shallow
from tests.support import Graph, write_handoff

every_model = pytest.mark.parametrize("model", ["default", "memory", "custom"])
ON_A_SERVER = [
    (release, file.parent.name)
    for release in Release.all()
    for file in sorted(release.folder.glob("graphs/*/neo4j.cypher"))
]


def built_with(release, model):
    history = "--no-git-history" if model == "default" else "--git-history"
    return ["--model", release.folder / "model.yaml" if model == "custom" else model, history]


def handoffs(entries):
    found = (e["props"] for e in entries if "HandoffDocument" in e.get("labels", ()))
    return Counter((props.get("project_id"), props["source_file"]) for props in found)


def without_middles(entries):
    """Without a revision's edge to a section that the revisions before and after it have too."""
    links = [(e["from"], e["to"]) for e in entries if e.get("edge") == "CONTINUES"]
    revisions = {e["node"] for e in entries if "node" in e and "git_commit" in e["props"]}
    before, after = dict(links), {earlier: later for later, earlier in links}
    held = {(e["from"], e["to"]) for e in entries if e.get("edge") == "HAS_SECTION"}
    middles = {
        (revision, section)
        for revision, section in held
        if revision in revisions
        and {(before.get(revision), section), (after.get(revision), section)} <= held
    }
    return [e for e in entries if (e.get("from"), e.get("to")) not in middles]


def with_lessons_back(entries):
    """Rewrites of the file dropped these, and today's `memory` lets them outlive a rewrite."""
    lessons = {"The bowls cracked while cooling.", "Fire with gas at first."}
    for entry in entries:
        if entry["props"].get("text") in lessons:
            entry["props"] = {k: v for k, v in entry["props"].items() if "dropped_" not in k}
    return entries


def ai_edges(entries):
    text = {e["node"]: e["props"].get("text") for e in entries if "node" in e}
    return Counter(
        (e["edge"], text[e["from"]], text[e["to"]], e["props"]["derived_request"])
        for e in entries
        if "derived_request" in e["props"]
    )


@each_graph()
def test_it_opens_whole_and_gives_its_answers(release, name, graph):
    release.restore_graph(name, graph)
    released, today = release.entries(name), graph.entries()
    assert outline(today) == outline(released) != []
    if name != "locker":  # whose text has a password
        assert lost(released, today) == []
    assert lost_answers(release, name, graph) == []


@each_graph("locker")
def test_a_stored_password_is_kept_and_is_shown_only_on_request(release, name, graph, cli):
    release.restore_graph(name, graph)
    assert cli("snapshot", "--no-mask", *graph.flags).out == release.text(
        "graphs/locker/snapshot.jsonl"
    )
    for question in (
        ["snapshot"],
        ["query", "failures", "--json"],
        ["search", "staging", "--json"],
    ):
        shown = cli(*question, *graph.flags).out
        assert "Staging refused" in shown and PASSWORD not in shown


@each_graph("locker")
def test_a_record_with_a_password_keeps_its_short_id(release, name, graph):
    release.restore_graph(name, graph)
    [text] = (e["props"]["text"] for e in release.entries(name) if "Failure" in e.get("labels", ()))
    [row] = graphmodel.query("failures", target=graph.target).rows
    assert PASSWORD in text and row["short_id"] == f"r-{sha256(text.encode()).hexdigest()[:8]}"


@every_model
def test_it_gives_a_briefing_and_a_page(release, model, graph, cli, tmp_path):
    release.restore_graph(model, graph)
    for verb in ("brief", "view"):
        assert cli(verb, "--project", "shop", "-o", tmp_path / verb, *graph.flags).code == 0
        assert "Print the baking list" in (tmp_path / verb).read_text("utf-8")


@every_model
def test_a_sync_in_place_keeps_every_id_and_value(release, model, graph, fresh, in_place, tmp_path):
    """With no flags: the graph remembers its model and its git history."""
    release.restore_graph(model, graph)
    release.restore_projects(tmp_path / PLACE.name)
    shutil.copy(release.folder / "model.yaml", tmp_path / PLACE.name)
    sync = ["sync", *roots(PLACE / "projects")]
    in_place([*sync, *graph.flags], [*sync, *built_with(release, model), *fresh.flags])

    released, today = release.entries(model), graph.entries()
    assert today == fresh.entries()
    assert handoffs(today) == handoffs(released)
    if model == "memory":
        released, today = files_by_path(released), files_by_path(today)
        released = with_lessons_back(released)
    assert lost(without_middles(released), today) == []


@every_model
def test_a_sync_of_moved_projects_doubles_nothing_and_keeps_the_ai_answers(
    release, model, graph, fresh, cli, tmp_path
):
    """The custom model's file is gone here, so the graph's own copy of it is used."""
    release.restore_graph(model, graph)
    moved, options = release.restore_projects(tmp_path), built_with(release, model)
    old = PLACE / "projects"
    assert cli("sync", *moved, old, "--prune", options[-1], *graph.flags).code == 0
    assert cli("sync", *moved, *options, *fresh.flags).code == 0

    released, today = release.entries(model), graph.entries()
    assert today == fresh.entries()
    assert handoffs(today) == handoffs(released)
    assert ai_edges(today) == ai_edges(released) != {}


def test_a_sync_of_a_shallow_clone_keeps_the_older_revisions(release, graph, in_place, tmp_path):
    release.restore_graph("memory", graph)
    make_shallow(release.restore_projects(tmp_path / PLACE.name)[1])
    in_place(["sync", *roots(PLACE / "projects"), *graph.flags])

    released, today = release.entries("memory"), graph.entries()
    assert handoffs(today) == handoffs(released)
    assert ai_edges(today) == ai_edges(released)
    assert lost(files_by_path(released), files_by_path(today)) == []


def test_its_bookkeeping_withdraws_what_was_edited_or_deleted(release, graph, fresh, cli, tmp_path):
    release.restore_graph("memory", graph)
    shop = release.restore_projects(tmp_path)[-1]
    for project in ("garden", "kiln"):
        assert cli("forget", project, *graph.flags).code == 0
    (shop / ".handoff/HANDOFF-002.md").unlink()
    write_handoff(shop / ".handoff", 1, decisions=["Start again."], project_id="shop")
    graph.sync([shop], prune=True)
    fresh.sync([shop], model="memory")
    assert graph.entries() == fresh.entries()


def test_a_graph_that_lost_an_edge_is_noticed(first, graph):
    def without_them(entry):
        links, derived = load_links(entry.rows.links)
        kept = dump_links(links, [link for link in derived if link.type != "SUPERSEDES"])
        return entry._replace(rows=entry.rows._replace(links=kept))

    first.restore_graph("default", graph)
    editing.rewrite(graph, without_them)
    gone = lost(first.entries("default"), graph.entries())
    assert {entry["edge"] for entry in gone} == {"SUPERSEDES"}
    questions = [question for question, _ in lost_answers(first, "default", graph)]
    assert ["query", "decisions"] in questions and ["query", "not-superseded"] in questions


@pytest.mark.parametrize("graph", ["neo4j"], indirect=True)
@pytest.mark.parametrize(("release", "name"), ON_A_SERVER, ids=str)
def test_any_write_leaves_a_server_in_todays_form_and_enough_alone(
    release, name, graph, tmp_path, monkeypatch
):
    release.restore_graph(name, graph)
    stored = {entry.file.id: entry for entry in editing.entries(graph)}
    write_handoff(tmp_path / "other/.handoff", 1, decisions=["Ship it."])
    graph.sync(tmp_path / "other")
    graphmodel.forget(tmp_path / "other", target=graph.target)

    def bookkeeping(match):
        rows = graph.by_hand(f"MATCH {match} UNWIND keys(x) AS key RETURN DISTINCT key")
        return {row["key"] for row in rows if row["key"].startswith("_")}

    assert bookkeeping("(x:HandoffMemory)") == {"_collection", "_digest", "_facts"}
    assert bookkeeping("()-[x]->()") == set()
    assert bookkeeping("(x:HandoffMemoryControl)") == {
        *("_format", "_model", "_source", "_ir", "_other_models", "_other_sources", "_settings"),
        *("_declared", "_holdings"),
    }
    assert str(PLACE) not in graph.everything()
    released, today = release.entries(name), graph.entries()
    assert outline(today) == outline(released)
    if name != "locker":  # whose text has a password
        assert lost(released, today) == []
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "another machine"))
    assert {entry.file.id: entry for entry in editing.entries(graph)} == stored
    assert lost_answers(release, name, graph) == []


def test_a_rebuild_remembers_the_model_and_the_git_history(release, graph, in_place, tmp_path):
    release.restore_graph("memory", graph)
    if graph.engine == "neo4j":
        graph.by_hand("MATCH (h:HandoffDocument {project_id: 'shop'}) SET h._ledger = 'junk'")
    release.restore_projects(tmp_path / PLACE.name)
    in_place(["rebuild", *roots(PLACE / "projects"), "--markdown", *graph.flags])
    released, today = without_middles(release.entries("memory")), graph.entries()
    assert lost(files_by_path(with_lessons_back(released)), files_by_path(today)) == []


@pytest.mark.parametrize("graph", ["neo4j"], indirect=True)
def test_a_label_that_a_person_added_hides_no_record(release, graph):
    release.restore_graph("memory", graph)
    graph.by_hand("MATCH (n:Decision|File|HandoffDocument) SET n:Reviewed")
    assert lost_answers(release, "memory", graph) == []


def test_a_graph_at_the_default_place_opens(release, cli, home):
    file = home / ".local/share/handoff-memory/graph.kgl"
    file.parent.mkdir(parents=True)
    release.restore_graph("memory", Graph(graphmodel.Target(db=file)))
    assert "Print the baking list" in cli("search", "baking list", "--json").out
    today = [json.loads(line) for line in cli("snapshot").out.splitlines()]
    assert lost(release.entries("memory"), today) == []


def test_a_row_may_gain_a_value_and_may_not_lose_or_change_one():
    released = [{"text": "Bake.", "by": None}]
    assert lost(released, [{"text": "Sell."}, {"text": "Bake.", "by": "x", "new": 1}]) == []
    for today in ([], [{"text": "Bake."}], [{"text": "Sell.", "by": None}]):
        assert lost(released, today) == released
