import json
import os
import shutil
import subprocess
import sys
import uuid

import pytest

import graphmodel
from graphmodel.syncing.watch import watch
from tests.support import COMMAND, ROOT, codes, write_handoff

NOTHING = {"created": 0, "updated": 0, "deleted": 0}


def git(folder, *args):
    subprocess.run(["git", "-C", folder, *args], check=True, capture_output=True)


def test_real_handoffs_give_one_snapshot_on_both_engines(public_handoffs, embedded, neo4j, cli):
    root = public_handoffs / "GiuseppeDiCanosa+agent-registry"
    for graph in (embedded, neo4j):
        assert cli("sync", root, *graph.flags, "--json").json["handoffs"]["changed"] == 4
        assert graph.edges("CONTINUES", "date", "date") == [
            ("2026-07-22T01:40", "2026-07-17T00:55"),
            ("2026-07-22T20:15", "2026-07-22T01:40"),
            ("2026-08-06T02:33", "2026-07-22T20:15"),
        ]
        stamp = graph.last_commit()
        again = cli("sync", root, *graph.flags, "--json").json
        assert again["handoffs"] == {"changed": 0, "unchanged": 4, "removed": 0}
        assert again["nodes"] == again["relationships"] == NOTHING
        assert graph.last_commit() == stamp
    assert cli("snapshot", *embedded.flags).out == cli("snapshot", *neo4j.flags).out


def test_every_public_handoff_is_found_with_no_configuration(public_handoffs, embedded, neo4j):
    for graph in (embedded, neo4j):
        result = graph.sync(sorted(public_handoffs.iterdir()), model="memory")
        assert result.handoffs.changed == len(
            json.loads((public_handoffs / "expected.json").read_bytes())
        )
    assert embedded.snapshot() == neo4j.snapshot()


def test_sync_names_the_collections_that_it_found(embedded, cli, example, monkeypatch):
    monkeypatch.chdir(example)
    (example / "HANDOFF.md").write_text("## Decisions\n\n- x\n")
    out = cli("sync", ".", *embedded.flags).out
    assert "  found          9 in .handoff, HANDOFF.md (bakery-orders)\n" in out


def test_sync_writes_nothing_into_the_users_folders(embedded, tmp_path):
    write_handoff(tmp_path / ".handoff", 1, decisions=["x"])
    before = sorted(tmp_path.rglob("*"))
    embedded.sync(tmp_path)
    assert sorted(tmp_path.rglob("*")) == before


def test_only_the_difference_is_written(graph, tmp_path):
    write_handoff(tmp_path / ".handoff", 1, decisions=["a", "b"], failures=["c"])
    write_handoff(tmp_path / ".handoff", 2, decisions=["a"])
    graph.sync(tmp_path)
    ids = set(graph.values("HandoffRecord", "id"))
    write_handoff(tmp_path / ".handoff", 1, decisions=["new", "a"], failures=["c"])
    result = graph.sync(tmp_path).to_json()
    assert result["handoffs"] == {"changed": 1, "unchanged": 1, "removed": 0}
    assert result["nodes"] == {"created": 1, "updated": 1, "deleted": 1}  # `a` moved down a line
    assert result["relationships"] == {"created": 1, "updated": 0, "deleted": 1}
    assert len(ids & set(graph.values("HandoffRecord", "id"))) == 3


def test_a_predecessors_edge_comes_and_goes_with_its_file(graph, tmp_path):
    write_handoff(tmp_path / ".handoff", 2, decisions=["b"], continues="HANDOFF-001.md")
    assert codes(graph.sync(tmp_path)) == ["H010"]
    first = write_handoff(tmp_path / ".handoff", 1, decisions=["a"])
    graph.sync(tmp_path)
    assert graph.edges("CONTINUES") == [("HANDOFF-002.md", "HANDOFF-001.md")]
    first.unlink()
    assert graph.sync(tmp_path).handoffs.removed == 1
    assert graph.edges("CONTINUES") == []


def test_a_handoff_without_records_and_one_with_a_credential_are_named(embedded, cli, tmp_path):
    write_handoff(tmp_path / ".handoff", 1)
    write_handoff(tmp_path / ".handoff", 2, decisions=["Use sk-" + "a1" * 16])
    err = cli("sync", tmp_path, *embedded.flags).err
    assert "warning[H005]: this handoff gave no records" in err
    assert "HANDOFF-001.md\n  = `graphmodel read` shows" in err
    assert "HANDOFF-002.md:5\n" in err
    assert "a1a1" not in err


def test_naming_one_file_removes_no_other(embedded, example):
    embedded.sync(example)
    result = embedded.sync(example / ".handoff/HANDOFF-003.md")
    assert (result.handoffs.unchanged, result.handoffs.removed) == (1, 0)


def test_an_identity_file_retires_the_derived_identity(graph, tmp_path):
    write_handoff(tmp_path / ".handoff", 1, decisions=["x"])
    graph.sync(tmp_path)
    (tmp_path / ".handoff/graph-project-id").write_text(id := str(uuid.uuid4()))
    graph.sync(tmp_path)
    assert graph.values("HandoffProject", "id") == [id]
    assert len(graph.nodes("Decision")) == 1


def test_a_clone_removes_only_what_last_came_from_it(embedded, example, tmp_path):
    clone = shutil.copytree(example, tmp_path / "clone")
    (clone / ".handoff/HANDOFF-008.md").unlink()
    embedded.sync(example)
    assert embedded.sync(clone).handoffs.removed == 0
    (clone / ".handoff/HANDOFF-006.md").unlink()
    assert embedded.sync(clone).handoffs.removed == 1
    assert codes(embedded.sync([example, clone])) == ["H009"]
    assert len(embedded.nodes("HandoffDocument")) == 8


@pytest.mark.parametrize("gone", [".handoff/HANDOFF-001.md", ".handoff", ""])
def test_an_empty_or_missing_collection_is_kept_until_pruned(gone, embedded, tmp_path, example):
    root = tmp_path / "project"
    write_handoff(root / ".handoff", 1, decisions=["x"])
    embedded.sync([root, example])
    before = embedded.snapshot()
    (os.unlink if gone.endswith(".md") else shutil.rmtree)(root / gone)
    with pytest.raises(graphmodel.GraphModelError) as caught:
        embedded.sync(root)
    assert codes(caught) == (["H004", "G011"] if gone else ["H001"])
    if gone:
        assert codes(embedded.sync([root, example])) == ["G011", "H004"]
    assert embedded.snapshot() == before
    assert embedded.sync(root, prune=True).handoffs.removed == 1
    assert len(embedded.nodes("HandoffProject")) == 1


def test_an_unreadable_file_is_an_error_and_no_deletion(embedded, example):
    embedded.sync(example)
    before = embedded.snapshot()
    (file := example / ".handoff/HANDOFF-002.md").unlink()
    file.symlink_to("nowhere")
    with pytest.raises(graphmodel.GraphModelError, match="HANDOFF-002"):
        embedded.sync(example)
    assert embedded.snapshot() == before


def test_the_namespace_remembers_its_model(graph, example, tmp_path):
    model = tmp_path / "mine.yaml"
    model.write_text("extends: memory\n")
    graph.sync(example, model=model)
    before = graph.snapshot()
    assert graph.sync(example).handoffs.changed == 0
    model.unlink()
    assert codes(graph.sync(example)) == ["G012"]
    assert graph.snapshot() == before
    model.write_text("extends: memory\nnodes: {file: {labels: [Path]}}")
    graph.sync(example)
    assert (bool(graph.nodes("Path")), graph.nodes("File")) == (True, [])


def test_a_model_change_is_noted_until_every_handoff_has_been_supplied(graph, example, tmp_path):
    write_handoff(other := tmp_path / "other/.handoff", 1, decisions=["See a/b.py"])
    (model := tmp_path / "model.yaml").write_text("extends: memory\n")
    graph.sync([example, other], model=model)
    model.write_text("extends: default\n")
    assert graph.sync(example, dry_run=True).stale_handoffs == 1
    result = graph.sync(example)
    assert (result.stale_handoffs, codes(result)) == (1, ["H022"])
    assert graph.values("File", "path") == ["a/b.py"]
    assert graph.sync(other).stale_handoffs == 0
    assert graph.nodes("File") == []


def test_a_dry_run_reads_like_a_diff_and_writes_nothing(graph, cli, tmp_path):
    write_handoff(tmp_path / ".handoff", 1, decisions=["Old"], client="A")
    assert "+ node Decision Old\n" in cli("sync", tmp_path, "--dry-run", *graph.flags).out
    assert graph.snapshot() == ""
    graph.sync(tmp_path)
    write_handoff(tmp_path / ".handoff", 1, decisions=["New"], client="B")
    stamp = graph.last_commit()
    lines = cli("sync", tmp_path, "--dry-run", *graph.flags).out.split("\n")
    assert {
        "- node Decision Old",
        "- node Client A",
        "~ node HandoffDocument HANDOFF-001.md",
        '    client: "A" -> "B"',
        "+ node Decision New",
        "- edge (HandoffDocument HANDOFF-001.md)-[:FOR_CLIENT]->(Client A)",
        "+ edge (HandoffDocument HANDOFF-001.md)-[:FOR_CLIENT]->(Client B)",
        "  nodes          2 created, 1 updated, 2 deleted",
    } <= set(lines)
    assert graph.last_commit() == stamp


def test_batches_are_resumed_by_running_again(graph, example):
    class Stop(Exception):
        pass

    def progress(what, done, total):
        if (what, done) == ("committing batches", 2):
            raise Stop

    with pytest.raises(Stop):
        graph.sync(example, batch=3, progress=progress)
    assert graph.values("HandoffDocument", "filename") == [f"HANDOFF-00{n}.md" for n in range(1, 7)]
    assert len(graph.edges("CONTINUES")) == 5
    assert graph.sync(example, batch=3).handoffs.changed == 2
    assert (
        graphmodel.rebuild(example, form="markdown", target=graph.target, dry_run=True).changes
        == ()
    )


def test_batches_write_nothing_unless_the_whole_input_is_valid(embedded, example):
    (example / ".handoff/HANDOFF-008.md").write_bytes(b"# x\0")
    with pytest.raises(graphmodel.GraphModelError):
        embedded.sync(example, batch=1)
    assert embedded.snapshot() == ""


def test_git_history_brings_back_what_was_overwritten_and_is_remembered(graph, tmp_path):
    git(tmp_path, "init")
    file = tmp_path / "HANDOFF.md"
    for text in ("- Kept\n- Dropped", "- Kept\n- Later"):
        file.write_text(f"## Decisions\n\n{text}\n")
        git(tmp_path, "add", ".")
        git(tmp_path, "commit", "-m", "handoff")
    graph.sync(tmp_path)
    assert graph.values("Decision", "text") == ["Kept", "Later"]
    graph.sync(tmp_path, git_history=True)
    decisions = graph.nodes("Decision")
    assert len({d["lineage"] for d in decisions}) == 3
    assert [d["text"] for d in decisions if "dropped_in" in d] == ["Dropped"]
    assert len(graph.edges("CONTINUES")) == 1
    assert graph.sync(tmp_path).handoffs.unchanged == 2
    git(tmp_path, "rm", "HANDOFF.md")
    git(tmp_path, "commit", "-m", "done")
    graph.sync(tmp_path)
    assert all("dropped_in" in d for d in graph.nodes("Decision"))
    assert graph.sync(file).handoffs.unchanged == 2
    file.write_text("## Decisions\n\n- Fresh\n")
    assert graph.sync(tmp_path, git_history=False).handoffs.removed == 2
    assert graph.values("Decision", "text") == ["Fresh"]


def test_watch_syncs_each_change_and_outlives_a_bad_file(embedded, tmp_path):
    write_handoff(tmp_path / ".handoff", 1, decisions=["a"])
    command = [
        *COMMAND,
        "sync",
        tmp_path,
        "--watch",
        "--interval",
        "0.05",
        "--json",
        *embedded.flags,
    ]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            assert json.loads(process.stdout.readline())["handoffs"]["changed"] == 1
            (tmp_path / "bad").write_bytes(b"# x\0")
            (tmp_path / "bad").rename(tmp_path / ".handoff/HANDOFF-002.md")
            assert process.stderr.readline().startswith("error[H002]")
            assert json.loads(process.stdout.readline())["errors"][0]["code"] == "H002"
            write_handoff(tmp_path / "new", 2, decisions=["b"]).rename(
                tmp_path / ".handoff/HANDOFF-002.md"
            )
            assert json.loads(process.stdout.readline())["handoffs"]["changed"] == 1
            assert embedded.values("Decision", "text") == ["a", "b"]
        finally:
            process.terminate()
            process.communicate()
    assert process.returncode == 0


def test_the_documented_git_hook_syncs_each_commit(tmp_path, monkeypatch, embedded):
    page = (ROOT / "docs/sync.md").read_text()
    monkeypatch.setenv("PATH", f"{os.path.dirname(sys.executable)}:{os.environ['PATH']}")
    monkeypatch.setenv("GRAPHMODEL_DB", str(embedded.target.db))
    git(tmp_path, "init")
    install = page.partition("## After each commit")[2].split("```")[1].removeprefix("sh")
    subprocess.run(["bash", "-ec", install], cwd=tmp_path, check=True)
    for text in ("First", "Second"):
        (tmp_path / "HANDOFF.md").write_text(f"## Decisions\n\n- {text}\n")
        git(tmp_path, "add", ".")
        git(tmp_path, "commit", "-m", text)
    assert embedded.values("Decision", "text") == ["First", "Second"]


def test_sync_says_how_many_ai_requests_a_new_handoff_opens(embedded, example):
    assert codes(embedded.sync(example)) == []
    write_handoff(example / ".handoff", 9, decisions=["Bake on Sundays too"])
    [note] = embedded.sync(example).warnings
    assert note.code.id == "A005"
    assert note.message.startswith(f"{graphmodel.ai_requests(example, out=os.devnull).requests} ")


@pytest.fixture
def rolling(tmp_path):
    """A repository whose HANDOFF.md has two revisions and a committed identity."""
    (state := tmp_path / "repo/.handoff/HANDOFF.md").mkdir(parents=True)
    (state / "graph-project-id").write_text(str(uuid.uuid4()))
    git(root := tmp_path / "repo", "init")
    for text in ("First", "Second"):
        (root / "HANDOFF.md").write_text(f"## Decisions\n\n- {text}\n")
        git(root, "add", ".")
        git(root, "commit", "-m", text)
    return root


def test_git_history_is_remembered_across_a_move(embedded, rolling, tmp_path):
    embedded.sync(rolling, git_history=True)
    embedded.sync(rolling.rename(tmp_path / "moved"), prune=True)
    assert embedded.values("Decision", "text") == ["First", "Second"]


def test_a_missing_git_folder_deletes_no_history(embedded, rolling, tmp_path):
    graphmodel.rebuild(rolling, form="markdown", git_history=True, target=embedded.target)
    (rolling / ".git").rename(tmp_path / "away")
    with pytest.raises(graphmodel.GraphModelError, match="--no-git-history"):
        embedded.sync(rolling)
    assert embedded.values("Decision", "text") == ["First", "Second"]


def test_a_model_tried_on_one_handoff_and_given_up_leaves_no_trace(graph, tmp_path):
    (model := tmp_path / "m.yaml").write_text(
        "extends: default\nnodes: {client: {labels: [Buyer]}}"
    )
    files = [write_handoff(tmp_path / ".handoff", n, decisions=["x"], client="c") for n in (1, 2)]
    graph.sync(tmp_path)
    graph.sync(files[1], model=model)
    files[1].unlink()
    graph.sync(tmp_path, model="default")
    assert (graph.values("Client", "name"), graph.nodes("Buyer")) == (["c"], [])


def test_batches_may_pass_through_a_state_that_breaks_a_constraint(graph, tmp_path):
    first = write_handoff(tmp_path / ".handoff", 1, agent_session="a", parent_session="b")
    graph.sync(tmp_path)
    write_handoff(tmp_path / ".handoff", 2, agent_session="b", parent_session="a")
    with pytest.raises(graphmodel.GraphModelError, match="acyclic"):
        graph.sync(tmp_path, batch=1)
    first.unlink()
    graph.sync(tmp_path, batch=1)
    assert graph.edges("CHILD_OF", "name", "name") == [("b", "a")]
    if graph.engine == "neo4j":
        graph.by_hand("MATCH (n:HandoffDocument) SET n._facts = 'junk', n._digest = 'other'")
    graphmodel.rebuild(tmp_path, form="markdown", target=graph.target, batch=1)
    assert graph.sync(tmp_path).handoffs.unchanged == 1


def test_a_move_with_an_identity_file_leaves_nothing_behind(embedded, example, tmp_path):
    embedded.sync(example)
    moved = example.rename(tmp_path / "moved")
    (moved / ".handoff/HANDOFF-008.md").unlink()
    result = embedded.sync(moved)
    assert (result.handoffs.removed, "G011" in codes(result)) == (1, False)


def test_importing_one_file_retires_its_derived_identity(embedded, tmp_path):
    file = write_handoff(tmp_path / ".handoff", 1, decisions=["x"])
    embedded.sync(tmp_path)
    (file.parent / "graph-project-id").write_text(str(uuid.uuid4()))
    graphmodel.import_handoffs(file, form="markdown", target=embedded.target)
    assert len(embedded.nodes("Decision")) == 1


def test_watch_follows_the_files_that_the_remembered_model_extends(embedded, tmp_path):
    (tmp_path / "base.yaml").write_text("extends: default")
    (tmp_path / "m.yaml").write_text("extends: base.yaml")
    write_handoff(tmp_path / ".handoff", 1, decisions=["See a.py"])
    embedded.sync(tmp_path, model=tmp_path / "m.yaml")
    results = watch(lambda: embedded.sync(tmp_path), [str(tmp_path)], None, None, 0.01)
    assert next(results).handoffs.changed == 0
    (tmp_path / "base.yaml").write_text("extends: memory")
    assert next(results).nodes.created == 3  # the file and two sections


def test_a_rebuild_from_sidecars_says_that_it_drops_derived_edges(embedded, example):
    embedded.sync(example)
    derived = len(embedded.edges("SUPERSEDES") + embedded.edges("RESOLVED_BY"))
    graphmodel.export(example)
    [note] = graphmodel.rebuild(example / ".handoff", target=embedded.target).warnings
    assert f"drops {derived} of them" in note.message
