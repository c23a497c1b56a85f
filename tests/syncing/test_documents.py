"""Document sets: found by globs, one collection in each project, and never a series."""

import os
import shutil

import pytest

import graphmodel
from graphmodel.sources import search
from graphmodel.syncing.watch import watch
from tests.repositories import commit, git, repository, worktree
from tests.support import codes, write_handoff

MODEL = """
extends: default
documents:
  adrs: {include: ['docs/**/adr-*.md'], exclude: ['**/*-draft.md'], vocabulary: own}
  guides: {include: ['**/AGENTS.md', '**/CLAUDE.md', '.planning/*', '.cursor/rules/*.mdc']}
headings:
  decision: {names: [Verdict], in: [adrs]}
metadata:
  requires: {list: true}
nodes:
  adr: {labels: [Adr], identity: source, known_as: [handoff.stem]}
relationships:
  HAS_RECORD: {from: [adr]}
  REQUIRES: {from: [adr, handoff], to: [adr]}
rules:
  document:
    sets:
      adrs: {node: adr, props: {name: handoff.stem}}
  requires: {kind: handoff_ref, field: requires, to: [adr], edge: REQUIRES}
"""


def put(file, text="## Decisions\n\n- Keep it short.\n"):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, "utf-8")
    return file


def adr(file, verdict="Use SQLite.", header=""):
    return put(file, f"# Title\n\n{header}\n\n## Verdict\n\n{verdict}\n\n## Next Steps\n\n- No.\n")


@pytest.fixture
def model(tmp_path):
    return put(tmp_path / "model.yaml", MODEL)


@pytest.fixture(params=["git", "plain"])
def shop(request, tmp_path):
    root = tmp_path / "shop"
    adr(root / "docs/adr-1.md")
    adr(root / "docs/old/ADR-2.md", "Use queues.", "Date: 2030-01-01\nRequires: [adr-1]")
    put(root / "AGENTS.md", "Project: other\n\n## Next Steps\n\n- Tidy the backlog.\n")
    return commit(repository(root)) if request.param == "git" else root


def files(graph):
    return graph.values("Adr", "name") + graph.values("HandoffDocument", "source_file")


def test_a_project_with_only_documents_syncs(graph, shop, model):
    result = graph.sync(shop, model=model)
    assert (codes(result), result.handoffs.changed, result.documents.changed) == ([], 0, 3)
    assert graph.edges("REQUIRES", "name", "name") == [("ADR-2", "adr-1")]
    assert graph.values("Decision", "text") == ["Use SQLite.", "Use queues."]
    assert graph.values("NextAction", "text") == ["Tidy the backlog."]
    assert len(graph.nodes("HandoffSession")) == 1

    status = graphmodel.status(target=graph.target).graph
    (project,) = status.projects
    assert (project.project_id, status.handoffs, status.documents) == ("shop", 0, 3)
    assert [(c.set, c.documents, c.gone) for c in project.collections] == [
        ("adrs", 2, False),
        ("guides", 1, False),
    ]
    assert "Use queues." in graphmodel.brief(out="-", target=graph.target).text
    stamp = graph.last_commit()
    assert (graph.sync(shop).documents.unchanged, graph.last_commit()) == (3, stamp)
    assert graphmodel.forget(shop, target=graph.target).documents.removed == 3
    assert graph.entries() == []


def test_documents_belong_to_the_project_and_displace_no_handoff(graph, shop, model, tmp_path):
    content = {"project_id": "bakery", "date": "2026-01-01", "requires": ["adr-2"]}
    write_handoff(shop / ".handoff", 1, next=["Ship it."], **content)
    assert codes(graph.sync(shop, model=model)) == []
    assert graph.edges("REQUIRES", "filename", "name")[0] == ("HANDOFF-001.md", "ADR-2")
    options = {"target": graph.target, "project": "bakery"}

    steps = graphmodel.query("next", **options)
    assert [(row["text"], row["source"].partition(":")[0]) for row in steps.rows] == [
        ("Ship it.", ".handoff/HANDOFF-001.md"),
        ("Tidy the backlog.", "AGENTS.md"),
    ]
    assert [note for note in steps.notes if "newest" in note and "HANDOFF-001" not in note] == []
    assert len(graphmodel.query("chain", **options).rows) == 1
    assert graphmodel.search("queues", **options).rows[0]["source"] == "docs/old/ADR-2.md:8"
    text = graphmodel.brief(out="-", **options).text
    assert "Quoted first: [1] `.handoff/HANDOFF-001.md`" in text
    assert "Use SQLite. [4:7]" in text and "[4] `docs/adr-1.md`" in text
    page = graphmodel.view(out=tmp_path / "page.html", **options)
    assert (page.handoffs, page.records) == (1, 4)


def test_naming_files_or_folders_gives_what_the_project_gives(embedded, shop, model):
    named = [shop / "AGENTS.md", put(shop / "api/AGENTS.md")]
    put(shop / "docs/old/template.md")
    embedded.sync(shop, model=model)
    whole = embedded.snapshot()
    embedded.clear()
    assert embedded.sync(named, model=model).documents.changed == 2
    assert codes(embedded.sync(shop / "docs/old")) == ["H026"]
    assert files(embedded) == ["ADR-2", "AGENTS.md", "api/AGENTS.md"]
    result = embedded.sync(shop)
    assert (codes(result), result.documents.changed, embedded.snapshot()) == ([], 1, whole)


def test_several_named_files_are_handoffs_without_a_set_and_move_into_one(embedded, shop, model):
    named = [shop / "AGENTS.md", put(shop / "api/AGENTS.md")]
    assert embedded.sync(named).handoffs.changed == 2
    write_handoff(shop / ".handoff", 1, decisions=["a"])
    assert codes(embedded.sync(shop)) == []
    result = embedded.sync(shop, model=model)
    assert (codes(result), result.handoffs.removed, result.documents.changed) == ([], 2, 4)


def test_a_file_goes_when_it_is_deleted_or_leaves_the_model(embedded, shop, model):
    embedded.sync(shop, model=model)
    (shop / "docs/old/ADR-2.md").unlink()
    (shop / "AGENTS.md").unlink()
    assert embedded.sync(shop / "docs").documents.removed == 1
    assert files(embedded) == ["adr-1", "AGENTS.md"]
    assert (codes(embedded.sync(shop)), files(embedded)) == ([], ["adr-1"])
    write_handoff(shop / ".handoff", 1, decisions=["a"])
    assert codes(embedded.sync(shop, model="default")) == []
    assert files(embedded) == ["HANDOFF-001.md"]


def test_the_documents_of_a_missing_project_are_kept_until_pruned(embedded, shop, model, tmp_path):
    write_handoff(tmp_path / "other/.handoff", 1, decisions=["a"])
    embedded.sync(tmp_path, model=model)
    shutil.rmtree(shop)
    assert set(codes(embedded.sync(tmp_path))) == {"G011"}
    assert embedded.sync(tmp_path, prune=True).documents.removed == 3


def test_exclude_and_a_bad_file_act_on_one_document(embedded, shop, model):
    embedded.sync(shop, model=model)
    (shop / "docs/adr-1.md").write_bytes(b"too long\n" * 2**19)
    with pytest.raises(graphmodel.GraphModelError):
        embedded.sync(shop, keep_going=True)
    assert files(embedded) == ["ADR-2", "adr-1", "AGENTS.md"]
    embedded.sync(shop, exclude="adr-1.md")
    assert files(embedded) == ["ADR-2", "AGENTS.md"]


def test_wildcards_enter_no_dependency_and_no_ignored_folder(
    embedded, tmp_path, model, monkeypatch
):
    root = repository(tmp_path / "shop")
    put(root / ".gitignore", "/out/\n/.planning/\n/api/CLAUDE.md\n")
    read = [".cursor/rules/a.mdc", ".planning/STATE.md", "AGENTS.md", "api/AGENTS.md"]
    unread = ["node_modules/x/AGENTS.md", "out/x/AGENTS.md", ".hidden/AGENTS.md", "api/CLAUDE.md"]
    for path in (*read, *unread, ".planning/logo.png", "docs/adr-1-draft.md"):
        put(root / path)
    (root / "CLAUDE.md").symlink_to("AGENTS.md")
    put(repository(root / "inner") / "AGENTS.md")
    listed, entries = [], search._entries
    monkeypatch.setattr(search, "_entries", lambda path: listed.append(path) or entries(path))
    result = embedded.sync(root, model=model)
    assert files(embedded) == sorted([*read, "AGENTS.md"])
    assert sorted(result.projects) == ["inner", "shop"]
    assert [path for path in listed if "node_modules" in path] == []


@pytest.mark.parametrize("remote", [None, "https://example.com/acme/shop.git"])
def test_a_worktree_adds_only_new_documents_and_a_move_keeps_one_copy(
    embedded, tmp_path, model, remote
):
    root = repository(tmp_path / "shop", remote=remote)
    adr(root / "docs/adr-1.md")
    adr(root / "docs/adr-2.md")
    tree = worktree(commit(root), tmp_path / "feature")
    git(root, "rm", "-q", "docs/adr-2.md")
    commit(root)
    adr(tree / "docs/adr-1.md", "Edited on the branch.")
    adr(tree / "docs/adr-3.md", "Use queues.", "Requires: adr-1")
    assert codes(embedded.sync(tree, model=model)) == []
    assert embedded.values("Decision", "text") == ["Use SQLite.", "Use queues."]
    assert embedded.edges("REQUIRES", "name", "name") == [("adr-3", "adr-1")]
    before = embedded.snapshot()
    assert (codes(embedded.sync(root)), embedded.snapshot()) == ([], before)

    git(root, "worktree", "remove", "--force", tree)
    os.renames(root, moved := tmp_path / "work/shop")
    assert (codes(embedded.sync(moved)), files(embedded)) == ([], ["adr-1"])


def test_a_folder_outside_git_is_followed_when_it_moves(embedded, tmp_path, model):
    adr(tmp_path / "shop/docs/adr-1.md")
    embedded.sync(tmp_path / "shop", model=model)
    os.renames(tmp_path / "shop", moved := tmp_path / "work/shop")
    assert (codes(embedded.sync(moved)), files(embedded)) == ([], ["adr-1"])


def test_read_and_explain_use_the_files_set(shop, model):
    file = shop / "docs/old/ADR-2.md"
    assert [record.text for record in graphmodel.read(file, model=model).records] == ["Use queues."]
    text = graphmodel.explain(model, handoff=file)
    assert "of the document set adrs" in text
    assert "(Adr ADR-2)-[:REQUIRES]->(Adr adr-1)" in text


def test_the_file_verbs_see_no_documents(shop, model):
    handoff = write_handoff(shop / ".handoff", 1, decisions=["a"])
    assert [f.source for f in graphmodel.export(shop, model=model).files] == [str(handoff)]


def test_watch_sees_a_document(embedded, shop, model):
    results = watch(lambda: embedded.sync(shop, model=model), [str(shop)], str(model), None, 0.05)
    assert next(results).documents.changed == 3
    adr(shop / "docs/new/adr-3.md")
    assert next(results).documents.changed == 1


@pytest.mark.skipif(os.name == "nt", reason="Windows allows no colon in a name")
@pytest.mark.parametrize("name", ["documents:adrs", "documents:other"])
def test_a_folder_that_is_called_like_a_set_holds_handoffs(graph, model, tmp_path, name):
    folder = tmp_path / "shop" / name
    write_handoff(folder, 1, decisions=["one"])
    second = write_handoff(folder, 2, decisions=["two"])
    result = graph.sync(folder, model=model)
    assert (result.handoffs.changed, result.documents.changed) == (2, 0)
    (collection,) = graphmodel.status(target=graph.target).graph.projects[0].collections
    assert (collection.folder, collection.handoffs, collection.set) == (str(folder), 2, None)
    assert not collection.gone
    second.unlink()
    assert graph.sync(folder).handoffs.removed == 1
    assert graph.values("Decision", "text") == ["one"]


def test_a_set_is_forgotten_by_the_name_that_status_prints(embedded, model, shop):
    embedded.sync(shop, model=model)
    result = graphmodel.forget(f"{shop}/documents:adrs", target=embedded.target)
    assert result.found == {f"{shop}/documents:adrs": 2} and result.documents.removed == 2
    (left,) = graphmodel.status(target=embedded.target).graph.projects[0].collections
    assert (left.folder, left.set) == (f"{shop}/documents:guides", "guides")
