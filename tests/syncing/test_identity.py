"""A project is known by its remote, else by its history: never by a name or a path."""

import re
import shutil
import uuid

import pytest

import graphmodel
from graphmodel.engines.target import Server
from tests.editing import rewrite, settings
from tests.repositories import clone, commit, current, git, note, projects, repository, steps
from tests.support import codes

ROLLING, DATED = "HANDOFF.md", "docs/handoffs/2026-05-01.md"


def remote(owner):
    return f"https://example.invalid/{owner}/app.git"


def stating(folder, name, step, file=ROLLING):
    (folder / file).parent.mkdir(parents=True, exist_ok=True)
    (folder / file).write_text(f"Project: {name}\n\n## Next Steps\n\n- {step}\n")
    return folder


def at(graph, folder):
    return current(graph, project=str(folder))


@pytest.mark.parametrize("runs", [["ab"], ["a", "b"], ["b", "a"]])
@pytest.mark.parametrize("kind", ["remotes", "no remotes", "case", "folder", "plain"])
def test_a_stated_name_does_not_join_two_repositories(embedded, tmp_path, runs, kind):
    homes = {
        "a": tmp_path / "a/one",
        "b": tmp_path / "b" / ("backend" if kind == "folder" else "two"),
    }
    for owner, home in homes.items():
        stating(home, "BackEnd" if (kind, owner) == ("case", "b") else "backend", owner)
        if (kind, owner) == ("folder", "b"):
            note(home / ROLLING, owner)
        if (kind, owner) != ("plain", "b"):
            commit(repository(home, remote=None if kind == "no remotes" else remote(owner)))
    for run in runs:
        assert codes(embedded.sync([homes[owner] for owner in run])) == []
    assert [name.lower() for name in projects(embedded)] == ["a/backend", "b/backend"]
    assert [at(embedded, home) for home in homes.values()] == [["a"], ["b"]]
    written = embedded.last_commit()
    for home in homes.values():
        embedded.sync(home)
    assert embedded.last_commit() == written
    embedded.sync(stating(homes["a"], "ledger", "a"))
    assert [name.lower() for name in projects(embedded)] == ["backend", "ledger"]


@pytest.mark.parametrize("runs", [["ab"], ["a", "b"], ["b", "a", "b"]])
def test_an_import_of_markdown_tells_them_apart_as_sync_does(embedded, tmp_path, runs):
    for owner in "ab":
        commit(repository(stating(tmp_path / owner, "backend", owner), remote=remote(owner)))
    for run in runs:
        roots = [tmp_path / owner for owner in run]
        graphmodel.import_handoffs(roots, form="markdown", target=embedded.target)
    assert projects(embedded) == ["a/backend", "b/backend"]
    assert current(embedded, project="a/backend") == ["a"]
    assert embedded.sync(tmp_path / "a").handoffs.changed == 0


def test_a_name_that_one_older_note_states_is_told_apart_too(embedded, tmp_path):
    ours = stating(repository(tmp_path / "a", remote=remote("a")), "backend", "old", DATED)
    stating(ours, "ledger", "new", "docs/handoffs/2026-05-02.md")
    theirs = stating(repository(tmp_path / "b", remote=remote("b")), "backend", "theirs")
    embedded.sync([ours, theirs])
    assert projects(embedded) == ["a/backend", "b/backend", "ledger"]


def test_repositories_that_were_stored_as_one_come_apart(graph, tmp_path):
    homes = [stating(repository(tmp_path / it, remote=remote(it)), "backend", it) for it in "ab"]
    graph.sync(homes)
    stored = settings(graph)
    for home in homes:
        del stored[f"repository {home}"]["names"]

    def merged(entry):
        nodes = [(*row[:3], re.sub("[ab]/backend", "backend", row[3])) for row in entry.rows.nodes]
        file = entry.file._replace(project="backend", fingerprint="of an earlier release")
        return entry._replace(file=file, rows=entry.rows._replace(nodes=nodes))

    rewrite(graph, merged, stored)
    assert (projects(graph), at(graph, homes[0])) == (["backend"], ["a"])
    graph.sync(homes[0])
    assert projects(graph) == ["a/backend", "b/backend"]


@pytest.mark.parametrize("was", ["remote", "no remote", "plain"])
@pytest.mark.parametrize("notes", [{}, {ROLLING: "new"}, {DATED: "new"}])
@pytest.mark.parametrize("shallow", [False, True])
def test_a_repository_at_a_used_path_inherits_nothing(embedded, tmp_path, cli, was, notes, shallow):
    work = tmp_path / "work"
    note(work / ROLLING, "old")
    note(work / DATED, "older")
    if was != "plain":
        commit(repository(work, remote=remote("a") if was == "remote" else None))
        commit(work, {ROLLING: "last"})
    embedded.sync(work, git_history=True)
    shutil.rmtree(work)
    source = commit(commit(repository(tmp_path / "source"), notes))
    clone(source, work, *["--depth=1"] * shallow)
    git(
        work,
        "remote",
        *(("set-url", "origin", remote("b")) if was == "remote" else ("rm", "origin")),
    )
    before = cli("search", "Use", "--project", work, *embedded.flags)
    assert (before.code, before.out) == (1 if notes else 0, "")
    assert "H009" in codes(embedded.sync(work))
    assert steps(embedded) == [*notes.values()]


def test_git_init_in_a_synced_folder_loses_nothing(embedded, tmp_path):
    note((work := tmp_path / "work") / ROLLING, "one")
    note(work / DATED, "two")
    embedded.sync(work)
    assert codes(embedded.sync(commit(repository(work)) / ROLLING)) == []
    assert at(embedded, work) == ["one", "two"]


def test_a_repository_that_made_way_for_another_is_followed(embedded, tmp_path):
    work = commit(repository(tmp_path / "work", {ROLLING: "one"}), {ROLLING: "two"})
    embedded.sync(work, git_history=True)
    moved = work.rename(tmp_path / "moved")
    assert codes(embedded.sync([moved, repository(work, {ROLLING: "new"})])) == []
    assert (steps(embedded), at(embedded, work)) == (["new", "one", "two"], ["new"])


def test_a_clone_does_not_join_what_took_the_path_of_its_source(embedded, tmp_path):
    copy = clone(work := repository(tmp_path / "work", {ROLLING: "old"}), tmp_path / "copy")
    embedded.sync([work, copy])
    shutil.rmtree(work)
    embedded.sync(repository(work, {ROLLING: "new"}))
    assert (at(embedded, work), at(embedded, copy)) == (["new"], ["old"])


@pytest.mark.parametrize("forked", ["shop", "copy"])
@pytest.mark.parametrize("synced", ["shop", "copy"])
@pytest.mark.parametrize("ahead", ["shop", "copy"])
def test_a_clone_that_gets_its_own_remote_leaves_both_whole(
    embedded, tmp_path, forked, synced, ahead
):
    shop = repository(tmp_path / "shop", {DATED: "one"}, remote("a"))
    git(copy := clone(shop, tmp_path / "copy"), "remote", "set-url", "origin", remote("a"))
    commit(tmp_path / ahead, {ROLLING: "two"})
    embedded.sync([shop, copy])
    git(tmp_path / forked, "remote", "set-url", "origin", remote("b"))
    embedded.sync(tmp_path / synced)
    assert projects(embedded) == ["copy", "shop"]
    for home in (shop, copy):
        assert at(embedded, home) == ["one", "two"][: 1 + (home.name == ahead)]


@pytest.mark.parametrize("change", ["renamed remote", "cloned again"])
def test_the_same_repository_keeps_what_only_the_graph_has(embedded, tmp_path, change):
    source = repository(tmp_path / "source", {DATED: "one", ROLLING: "two"})
    git(shop := clone(source, tmp_path / "shop"), "remote", "set-url", "origin", remote("a"))
    embedded.sync(shop)
    if change == "cloned again":
        shutil.rmtree(shop)
        clone(source, shop)
    git(shop, "remote", "set-url", "origin", remote("a" if change == "cloned again" else "b"))
    shutil.rmtree(shop / "docs")
    assert codes(embedded.sync(shop)) == ["G011"]
    assert (projects(embedded), at(embedded, shop)) == (["shop"], ["one", "two"])


def test_a_nested_repository_is_its_own_also_once_it_is_gone(embedded, tmp_path):
    outer = stating(repository(tmp_path / "outer", remote=remote("a")), "app", "outer")
    inner = stating(repository(outer / "inner", remote=remote("b")), "app", "inner")
    embedded.sync([outer, inner])
    assert (at(embedded, outer), at(embedded, inner)) == (["outer"], ["inner"])
    shutil.rmtree(inner)
    assert at(embedded, outer) == ["outer"]


@pytest.mark.parametrize("runs", [["ab"], ["a", "b"], ["b", "a"]])
def test_a_fork_does_not_take_the_original_by_its_identity_file(embedded, tmp_path, runs):
    original = repository(tmp_path / "a/app", {DATED: "one"}, remote("a"))
    (original / DATED).with_name("graph-project-id").write_text(str(uuid.uuid4()))
    fork = clone(commit(original), tmp_path / "b/app")
    git(commit(fork, {DATED: "two"}), "remote", "set-url", "origin", remote("b"))
    for run in runs:
        assert codes(embedded.sync([tmp_path / owner / "app" for owner in run])) == []
    written = embedded.last_commit()
    embedded.sync([fork, original])
    assert (at(embedded, original), at(embedded, fork)) == (["one"], ["two"])
    assert (projects(embedded), embedded.last_commit()) == (["a/app", "b/app"], written)


@pytest.mark.parametrize("was_repository", [False, True])
def test_a_folder_that_a_repository_takes_in_becomes_its_own(embedded, tmp_path, was_repository):
    note((inner := tmp_path / "outer/inner") / ROLLING, "one")
    embedded.sync(repository(inner) if was_repository else inner)
    shutil.rmtree(inner / ".git", ignore_errors=True)
    embedded.sync(commit(repository(inner.parent)))
    assert at(embedded, inner.parent) == at(embedded, inner) == ["one"]


def test_a_remote_graph_keeps_both_repositories_of_one_path_apart(neo4j, tmp_path, monkeypatch):
    monkeypatch.setattr(Server, "remote", True)  # the server is on this machine all the same
    work = tmp_path / "work"
    for owner in "ab":
        shutil.rmtree(work, ignore_errors=True)
        stating(repository(work, remote=remote(owner)), "app", owner, DATED)
        for _ in range(2):
            neo4j.sync(commit(work))
    assert (steps(neo4j), at(neo4j, work)) == (["a", "b"], ["b"])
