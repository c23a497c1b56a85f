"""What a release kept only in a graph: revisions, exclusions, imports and aliases of folders."""

import shutil

import pytest

from tests.faults.spare import PASSWORD, REMOTE, Spare
from tests.releases.projects import git
from tests.releases.stored import PLACE, each_graph, each_release, lost, lost_answers, outline


def roots(release, name):
    return [PLACE / root for root in release.json(f"graphs/{name}/sync.json")["roots"]]


def sync_as_recorded(release, name):
    return ["sync", *roots(release, name), *release.json(f"graphs/{name}/sync.json")["options"]]


def revisions(entries):
    """Each revision of the rolling file that git no longer has in full, with its records."""
    props = {e["node"]: e["props"] for e in entries if "node" in e}
    held = ((props[e["from"]], props[e["to"]]) for e in entries if e.get("edge") == "HAS_RECORD")
    return {
        (handoff["source_file"], record["text"])
        for handoff, record in held
        if handoff.get("project_id") == "forge"
    }


@each_graph("team")
def test_a_sync_in_place_gives_what_the_full_history_would(
    release, name, graph, fresh, in_place, tmp_path
):
    """With no flags: the graph remembers its model, its git history and its exclusion."""
    release.restore_graph(name, graph)
    workspace = release.restore_workspace(tmp_path / PLACE.name)
    assert git(workspace / "forge", "rev-list", "--count", "HEAD").strip() == b"1"
    in_place(["sync", *roots(release, name), *graph.flags])
    synced = graph.entries()
    assert lost(release.entries(name), synced) == []

    shutil.rmtree(workspace)
    release.restore_workspace(tmp_path / PLACE.name, shallow=False)
    in_place([*sync_as_recorded(release, name), *fresh.flags])
    # The revisions that git lacked keep all their copies, until it has them.
    assert lost(fresh.entries(), synced) == []
    in_place(["sync", *roots(release, name), *graph.flags])
    assert graph.entries() == fresh.entries()


@each_graph("team")
def test_revisions_that_git_lacks_outlive_a_new_commit(release, name, graph, in_place, tmp_path):
    release.restore_graph(name, graph)
    forge = release.restore_workspace(tmp_path / PLACE.name) / "forge"
    (forge / "HANDOFF.md").write_text("# Forge\n\n## Next Steps\n\n- Sharpen the axes.\n")
    git(forge, "commit", "-qam", "Write notes", day="2026-06-01")
    in_place(["sync", PLACE / "workspace/forge", *graph.flags])

    released, today = revisions(release.entries(name)), revisions(graph.entries())
    assert len({file for file, _ in released}) == 3
    assert released < today
    assert [text for _, text in today - released] == ["Sharpen the axes."]


@each_graph("team")
def test_an_exclusion_holds_until_it_is_dropped(release, name, graph, in_place, tmp_path):
    release.restore_graph(name, graph)
    release.restore_workspace(tmp_path / PLACE.name)
    sync = ["sync", PLACE / "workspace/mill", *graph.flags]
    in_place(sync)
    assert "brewer" not in graph.snapshot()
    in_place([*sync, "--no-exclude", "drafts"])
    assert "brewer" in graph.snapshot()


@each_graph("wiki", "locker", "dump", "importer", "sidecars")
def test_a_sync_takes_it_over(release, name, graph, fresh, in_place, tmp_path):
    release.restore_graph(name, graph)
    release.restore_projects(tmp_path / PLACE.name)
    release.restore_workspace(tmp_path / PLACE.name)
    sync = sync_as_recorded(release, name)
    in_place([*sync, *graph.flags], [*sync, *fresh.flags])

    released, today = release.entries(name), graph.entries()
    assert outline(today) == outline(fresh.entries())
    assert {*outline(released)} <= {*outline(today)}
    if name != "locker":  # whose text has a password
        assert lost(released, today) == []
        assert today == fresh.entries()


@each_graph("dump", "importer", "sidecars")
def test_notes_without_files_outlive_a_sync_of_another_project(release, name, graph, tmp_path):
    release.restore_graph(name, graph)
    graph.sync(release.restore_workspace(tmp_path) / "acme/api")
    assert "Version the routes by path." in graph.values("Decision", "text")
    assert lost(release.entries(name), graph.entries()) == []


@pytest.fixture(params=["neo4j"])  # so that `-k "not neo4j"` leaves it out
def remote(neo4j_tools, tmp_path_factory, monkeypatch):
    """A server of our own, and the flags under which it counts as another host."""
    with Spare(tmp_path_factory.mktemp("remote")) as spare:
        spare.start()
        monkeypatch.setenv("NEO4J_PASSWORD", PASSWORD)
        monkeypatch.setenv("SSL_CERT_FILE", str(spare.certificate))
        yield spare.graph, ["--uri", f"bolt+s://{REMOTE}:{spare.port}", "--allow-remote"]


@each_release("aliases")
@pytest.mark.slow
def test_the_aliases_still_name_the_folders_of_a_remote_graph(
    release, remote, cli, in_place, home, tmp_path
):
    graph, flags = remote
    release.restore_graph("remote", graph)
    folder = str(PLACE / "projects/shop/.handoff")
    assert folder not in cli("status", "--json", *flags).out
    release.copy("aliases", home / ".local/share/handoff-memory").chmod(0o700)
    assert folder in cli("status", "--json", *flags).out

    release.restore_projects(tmp_path / PLACE.name)
    in_place(["sync", *roots(release, "remote"), *flags])
    assert lost(release.entries("remote"), graph.entries()) == []
    assert lost_answers(release, "remote", graph) == []
    assert str(PLACE) not in graph.everything()
