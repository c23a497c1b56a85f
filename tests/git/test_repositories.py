"""Repositories as people configure them, and as git refuses them."""

import shutil

import pytest

import graphmodel
from graphmodel.briefing.brief import briefing_of
from tests.editing import branches
from tests.repositories import (
    clone,
    commit,
    current,
    git,
    note,
    projects,
    repository,
    steps,
    worktree,
)

FIRST, SECOND = "docs/handoffs/2024-05-01.md", "docs/handoffs/2024-05-02.md"
URL = "https://example.invalid/acme/shop"


def test_each_worktree_is_briefed_for_its_own_branch(embedded, shop, tmp_path):
    commit(shop, {"HANDOFF.md": "bake"})
    login = commit(worktree(shop, tmp_path / "wt", "-b", "feature/login"), {"HANDOFF.md": "log in"})
    assert not embedded.sync(shop, model="memory", git_history=True).warnings
    assert branches(embedded) == {"log in": "feature/login"}
    assert "\n- bake" in briefing_of(shop, 9000, embedded.target)
    assert "\n- log in" in briefing_of(login, 9000, embedded.target)


def test_a_bare_repository_leads_with_its_default_branch(embedded, shop, tmp_path):
    bare = clone(commit(shop, {"HANDOFF.md": "bake"}), tmp_path / "bakery.git", "--bare")
    shutil.rmtree(shop)
    git(tmp_path, "--git-dir", bare, "worktree", "add", "-q", "z-main", "main")
    commit(worktree(tmp_path / "z-main", tmp_path / "login"), {"HANDOFF.md": "log in"})
    assert not embedded.sync(tmp_path / "login", git_history=True).warnings
    assert (projects(embedded), branches(embedded)) == (["bakery"], {"log in": "login"})


@pytest.mark.parametrize("moved", ["the worktree", "both"])
def test_a_moved_worktree_keeps_its_branch(embedded, shop, tmp_path, moved):
    commit(shop, {FIRST: "bake"})
    commit(worktree(shop, shop / ".claude/worktrees/fix"), {SECOND: "mend"})
    embedded.sync(shop)
    old = shop if moved == "both" else shop / ".claude/worktrees/fix"
    assert not embedded.sync(old.rename(tmp_path / "elsewhere")).warnings
    assert (steps(embedded), branches(embedded)) == (["bake", "mend"], {"mend": "fix"})


@pytest.mark.parametrize("way", ["insteadOf", "include", "includeIf"])
def test_a_remote_is_what_git_makes_of_it(embedded, tmp_path, way):
    shop = repository(tmp_path / "shop", {FIRST: "bake"}, URL)
    copy, more = clone(shop, tmp_path / "copy"), tmp_path / "more.config"
    if way == "include":
        git(copy, "remote", "remove", "origin")
        git(copy, "config", "--file", more, "remote.origin.url", f"{URL}.git")
        git(copy, "config", "include.path", more)
    else:
        git(copy, "remote", "set-url", "origin", "work:shop")
        where = ["--global"] if way == "insteadOf" else ["--file", more]
        git(copy, "config", *where, "url.git@example.invalid:acme/.insteadOf", "work:")
        git(copy, "config", "--global", "includeIf.gitdir:copy/.path", more)
    embedded.sync([shop, copy])
    assert (projects(embedded), steps(embedded)) == (["shop"], ["bake"])


def test_a_copy_succeeds_its_original_once_that_is_deleted(embedded, shop, tmp_path):
    embedded.sync(commit(shop, {FIRST: "bake"}))
    embedded.sync(copy := shutil.copytree(shop, tmp_path / "copy"))
    assert projects(embedded) == ["copy", "shop"]
    shutil.rmtree(shop)
    embedded.sync(copy)
    assert (projects(embedded), steps(embedded)) == (["copy"], ["bake"])


def test_a_document_that_only_a_worktree_had_goes_when_it_is_deleted(embedded, shop, tmp_path):
    fix = worktree(commit(shop, {FIRST: "bake"}), tmp_path / "fix")
    note(adr := fix / "docs/adr/0001-ovens.md", "zebrafish")
    embedded.sync(shop, model="memory")
    assert "zebrafish" in embedded.snapshot()
    adr.unlink()
    embedded.sync(shop)
    assert "zebrafish" not in embedded.snapshot()


@pytest.mark.parametrize("history", [False, True])
@pytest.mark.parametrize("hidden", ["/docs/HANDOFF.md", f"/{SECOND}", "/docs/adr/", "/docs/"])
def test_what_a_sparse_checkout_leaves_out_is_not_deleted(embedded, tmp_path, hidden, history):
    notes = ["HANDOFF.md", "docs/HANDOFF.md", FIRST, SECOND, "docs/adr/0001-ovens.md"]
    shop = repository(tmp_path / "shop", {path: f"step {n}" for n, path in enumerate(notes)})
    embedded.sync(shop, model="memory", git_history=history)
    before = embedded.snapshot()
    git(shop, "sparse-checkout", "set", "--no-cone", "/*", f"!{hidden}")
    assert not (shop / hidden[1:]).exists()
    embedded.sync(shop, prune=True)
    assert embedded.snapshot() == before
    assert "is gone" not in " ".join(graphmodel.query("next", target=embedded.target).notes)


def test_in_a_sparse_checkout_a_deleted_or_excluded_note_still_goes(embedded, tmp_path):
    third = "docs/handoffs/2024-05-03.md"
    shop = repository(tmp_path / "shop", {FIRST: "one", SECOND: "two", third: "three"})
    embedded.sync(shop)
    git(shop, "sparse-checkout", "set", "--no-cone", "/*", f"!/{FIRST}")
    (shop / SECOND).unlink()
    embedded.sync(shop)
    assert steps(embedded) == ["one", "three"]
    embedded.sync(shop, exclude="2024-05-01.md")
    assert steps(embedded) == ["three"]


@pytest.fixture(params=["missing", "another owner", "damaged"])
def refuse(request, monkeypatch, tmp_path):
    def refuse():
        if request.param == "missing":
            monkeypatch.setenv("PATH", "")
        elif request.param == "another owner":
            monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
        else:
            (tmp_path / "shop/.git/config").write_text("[damaged")

    return refuse


def test_without_gits_answers_no_id_changes_and_the_user_is_told(embedded, tmp_path, refuse):
    notes = {FIRST: "bake", "docs/adr/0001-ovens.md": "gas", ".cursor/rules/a.mdc": "tracked"}
    shop = repository(tmp_path / "shop", notes, URL)
    git(copy := clone(shop, tmp_path / "copy"), "remote", "set-url", "origin", URL)
    (shop / ".git/info/exclude").write_text("mine.mdc\n")
    note(shop / ".cursor/rules/mine.mdc", "personal")
    embedded.sync([shop, copy], model="memory")
    before = embedded.snapshot()
    assert "tracked" in before
    refuse()
    assert {it.code.id for it in embedded.sync([shop, copy]).warnings} == {"H011"}
    assert embedded.snapshot() == before
    note(shop / SECOND, "sell")
    embedded.sync(shop)
    assert "sell" in current(embedded)


def test_without_gits_answers_no_other_worktree_is_quoted(embedded, tmp_path, refuse):
    shop = repository(tmp_path / "shop", {FIRST: "bake"})
    fix = commit(worktree(shop, tmp_path / "fix"), {SECOND: "mend"})
    refuse()
    embedded.sync(fix, model="memory")
    assert (projects(embedded), steps(embedded)) == (["shop"], ["bake", "mend"])
    text = briefing_of(shop, 9000, embedded.target)
    assert f"Quoted first: [1] `{FIRST}`" in text
    assert "Git cannot say what has changed since." in text
