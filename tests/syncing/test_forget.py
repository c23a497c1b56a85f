import shutil

import pytest

import graphmodel
from graphmodel import forget
from tests.saves import enqueue, files_under, save
from tests.support import codes, write_handoff

UUID = "0a0a0a0a-1111-4222-8333-444444444444"


@pytest.fixture
def projects(tmp_path, monkeypatch):
    """`alpha`, and `beta` in two folders. They share a client and an edge between sessions."""
    shared = {"client": "Both", "agent_session": "child", "parent_session": "parent"}
    write_handoff(tmp_path / "a/.handoff", 1, decisions=["A."], project_id="alpha", **shared)
    for folder in (tmp_path / "b/.handoff", tmp_path / "b/web/.handoff"):
        write_handoff(folder, 1, decisions=["B."], project_id="beta", track="own", **shared)
        write_handoff(folder, 2, decisions=["C."], project_id="beta", continues="HANDOFF-001.md")
    (tmp_path / "b/.handoff/graph-project-id").write_text(UUID)
    monkeypatch.chdir(tmp_path)
    return ["a/.handoff", "b/.handoff", "b/web/.handoff"]


@pytest.mark.parametrize(
    ("arguments", "kept"),
    [
        (["beta"], 1),
        (["beta", "--batch", "1"], 1),
        (["b"], 1),
        (["b/web/.handoff/"], 2),
    ],
)
def test_forgetting_gives_the_graph_that_never_held_it(graph, cli, projects, arguments, kept):
    graph.sync(projects[:kept])
    without, sources = graph.snapshot(), files_under(".")
    graph.sync(projects)
    result = cli("forget", *arguments, "--json", *graph.flags).json
    assert result["handoffs"] == {"changed": 0, "unchanged": 0, "removed": 2 * (3 - kept)}
    assert graph.snapshot() == without and files_under(".") == sources


def test_a_technical_id_names_one_collection(embedded, projects):
    embedded.sync(projects)
    assert forget(UUID.upper(), target=embedded.target).handoffs.removed == 2
    assert embedded.values("HandoffProject", "project_id") == ["alpha", "beta"]
    assert UUID not in embedded.snapshot()


def test_a_folder_that_is_gone_can_be_named(embedded, projects, tmp_path):
    embedded.sync(projects)
    shutil.rmtree("b")
    forget(tmp_path / "b", target=embedded.target)
    assert embedded.values("HandoffProject", "project_id") == ["alpha"]


def test_a_v1_handoff_goes_with_its_collection_s_project(embedded, cli, tmp_path):
    write_handoff(tmp_path / ".handoff", 1, decisions=["Before frontmatter."])
    save(tmp_path, 2, project_id="mixed")
    assert cli("export", tmp_path).code == 0
    graphmodel.import_handoffs(tmp_path / ".handoff", target=embedded.target)
    assert forget("mixed", target=embedded.target).handoffs.removed == 2
    assert embedded.snapshot() == ""


def test_a_dry_run_lists_what_would_go(graph, cli, projects):
    graph.sync(projects)
    before = graph.snapshot()
    code, out, _ = cli("forget", "alpha", "--dry-run", *graph.flags)
    assert code == 0 and "- node Decision A." in out and "- node Client" not in out
    assert graph.snapshot() == before


@pytest.mark.parametrize(
    ("name", "code", "said"),
    [
        ("alpah", 1, "did you mean `alpha`?"),
        ("' DETACH DELETE n //", 1, "`graphmodel status` lists"),
        (".", 2, "name one of them: alpha, beta"),
        ("", 2, "empty"),
    ],
)
def test_an_unclear_name_removes_nothing(embedded, cli, projects, name, code, said):
    embedded.sync(projects)
    before = embedded.snapshot()
    outcome = cli("forget", name, *embedded.flags)
    assert outcome.code == code and said in outcome.err
    assert embedded.snapshot() == before


def test_a_name_that_is_one_project_s_id_and_another_s_folder_is_refused(embedded, cli, projects):
    write_handoff("alpha/.handoff", 1, decisions=["G."], project_id="gamma")
    embedded.sync([*projects, "alpha"])
    code, _, err = cli("forget", "alpha", *embedded.flags)
    assert code == 2 and "`./alpha`" in err
    assert cli("forget", "./alpha", *embedded.flags).code == 0
    assert embedded.values("HandoffProject", "project_id") == ["alpha", "beta", "beta"]


def test_it_creates_no_graph(cli, tmp_path, home):
    code, _, err = cli("forget", "alpha", "--db", tmp_path / "new/graph.kgl")
    assert code == 3 and "G008" in err
    assert cli("forget", "alpha").code == 3
    assert not [*tmp_path.iterdir(), *home.iterdir()]


def test_it_needs_no_model_file_and_keeps_the_stored_model(embedded, projects, tmp_path):
    model = tmp_path / "model.yaml"
    model.write_text("extends: memory\n")
    embedded.sync(projects, model=model)
    model.write_text("nodes: [")
    assert forget("beta", target=embedded.target).stale_handoffs == 0


def test_a_foreign_relationship_stops_it(neo4j, cli, projects):
    neo4j.sync(projects)
    neo4j.by_hand("MATCH (d:Decision) WHERE d.text = 'A.' CREATE (:Note {id: 'n'})-[:ABOUT]->(d)")
    before = neo4j.snapshot()
    code, _, err = cli("forget", "alpha", *neo4j.flags)
    assert code == 3 and "G009" in err and neo4j.snapshot() == before


def test_no_retry_brings_the_project_back(embedded, tmp_path):
    handoff = save(tmp_path, 1, project_id="alpha")
    embedded.sync(tmp_path)
    enqueue(embedded, handoff)
    assert codes(forget("alpha", target=embedded.target)) == []
    assert graphmodel.import_pending(target=embedded.target).imported == ()
