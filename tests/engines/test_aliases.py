"""No server learns a machine's folders, and a reader needs none of them."""

import re
import shutil

import pytest

import graphmodel
from graphmodel.executor.graph import CypherGraph
from graphmodel.files import bundled
from tests.repositories import clone, commit, repository, worktree


@pytest.fixture(params=[True, False], ids=["git", "plain"])
def shop(tmp_path, request):
    root = tmp_path / 'zanzibar "ï" (quixotic)' / "shop"
    (folder := root / ".handoff").mkdir(parents=True)
    (folder / "graph-project-id").write_text("7b0f1c52-3c1e-4b7e-9d55-0a8f6f4e2d11\n")
    (folder / "HANDOFF-001.md").write_text("# One\n\nNo records, so a warning.\n")
    (folder / "HANDOFF-001 (conflicted copy).md").write_text("# One\n")
    (folder / "HANDOFF-002.md").write_text("# Two\n\n## Decisions\n\n- Serve /api/v1/items.\n")
    shutil.copy(bundled.MODELS / "memory.yaml", root.parent / "model.yaml")
    if request.param:
        worktree(commit(repository(root)), root.parent / "side")
        clone(root, root.parent / "copy")
    return root


def test_the_server_has_no_folder_and_the_owner_sees_them(neo4j, shop, home, tmp_path):
    def check_privacy():
        stored = neo4j.everything()
        assert "/shop/.handoff" in stored and "Serve /api/v1/items." in stored
        assert not re.findall(f".{{0,60}}(?:{tmp_path.name}|zanzibar|quixotic).{{0,60}}", stored)

    model = shop.parent / "model.yaml"
    first = neo4j.sync(shop.parent, model=model, exclude=[str(shop / "drafts")])
    check_privacy()

    shutil.rmtree(home / ".cache")
    before, again = neo4j.last_commit(), neo4j.sync(shop.parent)
    assert again.handoffs.unchanged == 2 and neo4j.last_commit() == before
    assert {str(it.span) for it in again.warnings} == {
        str(it.span) for it in first.warnings if it.span
    }

    shutil.rmtree(home)
    assert neo4j.sync(shop, model=model).nodes.deleted == 0
    check_privacy()
    (shop / ".handoff" / "HANDOFF-002.md").unlink()
    assert neo4j.sync(shop).handoffs.removed == 1


QUESTIONS = [
    ("query", "next", "--format", "json"),
    ("query", "decisions", "--format", "json"),
    ("search", "oven", "--format", "json"),
    ("brief", "-o", "-"),
]


def test_a_reader_gets_the_same_answers_and_pulls_one_project(
    neo4j, tmp_path, home, cli, monkeypatch
):
    for name in ("bakery", "cafe"):
        notes = {"HANDOFF.md": f"{name} oven", "docs/handoffs/2026-05-01.md": f"an old {name} oven"}
        neo4j.sync(repository(tmp_path / "ci" / name, notes), model="memory")

    def answers(project):
        outcomes = [cli(*it, "--project", project, *neo4j.flags) for it in QUESTIONS]
        assert all(it.code == 0 and "oven" in it.out for it in outcomes), outcomes
        return outcomes

    shutil.rmtree(tmp_path / "ci")
    expected = {project: answers(project) for project in ("bakery", "cafe", "*")}
    shutil.rmtree(home)
    home.mkdir()
    monkeypatch.chdir(home)
    pulled, run = [], CypherGraph.run

    def counted(graph, name, **parameters):
        pulled.extend(parameters["rows"] if name == "read_ledgers" else ())
        return run(graph, name, **parameters)

    monkeypatch.setattr(CypherGraph, "run", counted)
    with pytest.raises(graphmodel.GraphModelError, match="bakery"):
        graphmodel.query("next", project="bakary", target=neo4j.target)
    for project, count in (("bakery", 2), ("cafe", 4), ("*", 4)):
        assert (answers(project), len(pulled)) == (expected[project], count)
