"""A project is a repository, not a path."""

import json
import os
import shutil
import subprocess
import sys
import uuid

import pytest

import graphmodel
from graphmodel.syncing.watch import watch
from tests.editing import branches, rewrite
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
from tests.support import ROOT, codes

FIRST, SECOND, THIRD = (f"docs/handoffs/2026-05-0{day}.md" for day in (1, 2, 3))
ROLLING = "HANDOFF.md"


@pytest.fixture
def shop(tmp_path):
    return repository(tmp_path / "shop", {FIRST: "one"})


def forget_the_register(graph):
    """Release 0.1.0 stored nothing about repositories."""
    rewrite(graph, settings={})


def to_another_disk(source, target):
    shutil.copytree(source, target)
    shutil.rmtree(source)
    return target


# Moves


@pytest.mark.parametrize("move", [shutil.move, to_another_disk])
@pytest.mark.parametrize("history", [False, True])
def test_a_moved_repository_replaces_its_old_copy(embedded, shop, tmp_path, move, history):
    embedded.sync(commit(shop, {ROLLING: "two"}), git_history=history)
    move(shop, mill := tmp_path / "mill")
    assert codes(embedded.sync(commit(mill, {ROLLING: "three"}))) == []
    assert steps(embedded) == ["one", "three", "two"][: 2 + history]
    assert projects(embedded) == ["mill"]


def test_a_move_is_followed_when_one_file_is_named(graph, shop, tmp_path):
    graph.sync(commit(shop, {ROLLING: "two"}))
    graph.sync(shop.rename(tmp_path / "mill") / ROLLING)
    assert (steps(graph), projects(graph)) == (["one", "two"], ["mill"])


def test_a_repository_with_no_commits_is_followed(embedded, tmp_path):
    note((shop := repository(tmp_path / "shop")) / ROLLING, "one")
    embedded.sync(shop)
    note(shop.rename(tmp_path / "mill") / ROLLING, "two")
    embedded.sync(tmp_path / "mill")
    assert steps(embedded) == ["two"]


def test_a_move_with_an_identity_file_drops_what_was_deleted(embedded, shop, tmp_path):
    (shop / FIRST).with_name("graph-project-id").write_text(str(uuid.uuid4()))
    embedded.sync(commit(shop, {SECOND: "two"}))
    (shop.rename(tmp_path / "mill") / SECOND).unlink()
    assert codes(embedded.sync(tmp_path / "mill")) == []
    assert steps(embedded) == ["one"]


@pytest.mark.parametrize("in_git", [False, True])
def test_the_notes_prove_a_move_that_nothing_else_does(embedded, shop, tmp_path, in_git):
    commit(shop, {ROLLING: "two"})
    if not in_git:
        shutil.rmtree(shop / ".git")
    embedded.sync(shop)
    forget_the_register(embedded)
    mill = shop.rename(tmp_path / "mill")
    note(mill / ROLLING, "three")
    note(mill / SECOND, "four")
    assert codes(embedded.sync(mill)) == []
    assert steps(embedded) == ["four", "one", "three"]


def test_a_deleted_files_history_follows_a_move_that_the_notes_prove(embedded, shop, tmp_path):
    (commit(shop, {f"docs/audit/{ROLLING}": "two"}) / "docs/audit" / ROLLING).unlink()
    embedded.sync(commit(shop), git_history=True)
    forget_the_register(embedded)
    shop = to_another_disk(shop, tmp_path / "new/shop")
    for _ in range(2):
        assert codes(embedded.sync(shop)) == []
        assert (steps(embedded), projects(embedded)) == (["one", "two"], ["shop"])


def test_a_move_that_cannot_be_known_is_a_warning_and_no_deletion(embedded, tmp_path):
    note(tmp_path / "a/shop" / ROLLING, "one")
    embedded.sync(tmp_path / "a/shop")
    note((tmp_path / "a").rename(tmp_path / "b") / "shop" / ROLLING, "two")
    assert codes(embedded.sync(tmp_path / "b/shop")) == ["G011"]
    assert (steps(embedded), projects(embedded)) == (["one", "two"], ["b/shop", "shop"])


@pytest.mark.parametrize("remotes", [False, True])
def test_a_deleted_project_is_not_taken_for_its_sibling(embedded, shop, tmp_path, remotes):
    for name in ("a", "b"):
        commit(clone(shop, tmp_path / name), {SECOND: name})
        git(tmp_path / name, "remote", "remove", "origin")
        if remotes:
            git(tmp_path / name, "remote", "add", "origin", f"git@example.invalid:{name}/shop")
    embedded.sync(tmp_path / "a")
    shutil.rmtree(tmp_path / "a")
    embedded.sync(tmp_path / "b")
    assert steps(embedded) == ["a", "b", "one", "one"]


@pytest.mark.parametrize("committed", [False, True])
def test_git_mv_of_a_folder_and_a_rolling_file(embedded, shop, committed):
    embedded.sync(commit(shop, {ROLLING: "two"}))
    git(shop, "mv", "docs/handoffs", ".handoffs")
    git(shop, "mv", ROLLING, "docs")
    note(shop / ".handoffs/2026-05-01.md", "three")
    note(shop / "docs" / ROLLING, "four")
    assert codes(embedded.sync(commit(shop) if committed else shop)) == []
    assert steps(embedded) == ["four", "three"]


def test_git_mv_keeps_one_history(embedded, tmp_path):
    embedded.sync(shop := repository(tmp_path / "shop", {ROLLING: "one"}), git_history=True)
    for old, new in ((ROLLING, "HANDOVER.md"), ("HANDOVER.md", "AI_HANDOFF.md")):
        git(shop, "mv", old, new)
        commit(shop)
    embedded.sync(commit(shop, {"AI_HANDOFF.md": "two"}))
    assert (steps(embedded), current(embedded)) == (["one", "two"], ["two"])


def test_a_shallow_clone_elsewhere_keeps_the_history(embedded, tmp_path):
    source = commit(repository(tmp_path / "source", {ROLLING: "one"}), {ROLLING: "two"})
    embedded.sync(clone(source, tmp_path / "a"), git_history=True)
    shutil.rmtree(tmp_path / "a")
    embedded.sync(shallow := clone(source, tmp_path / "b", "--depth=1"))
    embedded.sync(commit(shallow, {ROLLING: "three"}))
    assert (steps(embedded), current(embedded)) == (["one", "three", "two"], ["three"])
    git(shallow, "fetch", "-q", "--unshallow")
    embedded.sync(shallow)
    assert (steps(embedded), projects(embedded)) == (["one", "three", "two"], ["b"])


def test_git_proves_the_move_of_a_rolling_file_that_was_rewritten(embedded, tmp_path):
    embedded.sync(shop := repository(tmp_path / "shop", {ROLLING: "one"}))
    forget_the_register(embedded)
    assert codes(embedded.sync(commit(shop.rename(tmp_path / "mill"), {ROLLING: "two"}))) == []
    assert steps(embedded) == ["two"]


# Worktrees


@pytest.mark.parametrize("place", ["fix", "shop/.claude/worktrees/fix"])
@pytest.mark.parametrize("named", ["shop", "worktree", "above"])
def test_a_worktrees_own_note_lasts_as_long_as_it_does(embedded, shop, tmp_path, place, named):
    note((fix := worktree(shop, tmp_path / place)) / SECOND, "two")
    root = {"shop": shop, "worktree": fix, "above": tmp_path}[named]
    assert codes(embedded.sync(root)) == []
    assert (steps(embedded), branches(embedded)) == (["one", "two"], {"two": "fix"})
    assert projects(embedded) == ["shop"]
    written = embedded.last_commit()
    embedded.sync(shop)
    assert embedded.last_commit() == written
    shutil.rmtree(fix)
    assert codes(embedded.sync(shop)) == []
    assert steps(embedded) == ["one"]


def test_a_merged_note_is_no_longer_its_branchs(graph, shop, tmp_path):
    graph.sync(commit(worktree(shop, tmp_path / "fix"), {SECOND: "two"}))
    git(shop, "merge", "-q", "fix")
    graph.sync(shop)
    assert (steps(graph), branches(graph)) == (["one", "two"], {})


@pytest.mark.parametrize("history", [False, True])
@pytest.mark.parametrize("committed", [False, True])
def test_each_branch_has_its_version_of_a_rolling_file(embedded, tmp_path, history, committed):
    shop = repository(tmp_path / "shop", {ROLLING: "one"})
    note((fix := worktree(shop, tmp_path / "fix", "-b", "feat/x")) / ROLLING, "two")
    embedded.sync(commit(fix) if committed else fix, git_history=history)
    assert (steps(embedded), branches(embedded)) == (["one", "two"], {"two": "feat/x"})
    assert embedded.sync(shop).handoffs.changed == 0
    git(shop, "worktree", "remove", "--force", fix)
    embedded.sync(shop)
    assert steps(embedded) == current(embedded) == ["one"]


def test_two_branches_may_give_one_name_to_two_notes(embedded, shop, tmp_path):
    for name in ("a", "b"):
        note(worktree(shop, tmp_path / name) / SECOND, name)
    embedded.sync(commit(shop, {SECOND: "two"}))
    assert (steps(embedded), branches(embedded)) == (["a", "b", "one", "two"], {"a": "a", "b": "b"})


def test_a_note_edited_on_a_branch_still_counts_once(embedded, shop, tmp_path):
    note((fix := worktree(shop, tmp_path / "fix")) / FIRST, "edited")
    embedded.sync(shop)
    assert (steps(embedded), branches(embedded)) == (["edited"], {})
    shutil.rmtree(fix)
    embedded.sync(shop)
    assert steps(embedded) == ["one"]


@pytest.mark.parametrize("copy", [worktree, clone])
@pytest.mark.parametrize("first_is_ahead", [False, True])
def test_a_checkout_that_is_behind_brings_nothing_back(
    embedded, shop, tmp_path, copy, first_is_ahead
):
    other = copy(commit(shop, {ROLLING: "two"}), tmp_path / "other")
    ahead = shop if first_is_ahead or copy is worktree else other
    (ahead / FIRST).unlink()
    commit(ahead, {ROLLING: "three", SECOND: "four"})
    embedded.sync(shop)
    embedded.sync(other)
    assert steps(embedded) == current(embedded) == ["four", "three"]


def test_a_worktree_does_not_make_a_missing_folder_count_as_moved(embedded, shop, tmp_path):
    embedded.sync(worktree(commit(shop, {ROLLING: "two"}), tmp_path / "fix"))
    shutil.rmtree(shop / "docs")
    assert codes(embedded.sync(shop)) == ["G011"]
    assert steps(embedded) == ["one", "two"]


def test_a_bad_file_in_a_worktree_spoils_nothing_else(embedded, shop, tmp_path, cli):
    (worktree(shop, tmp_path / "fix") / SECOND).write_bytes(b"a\0\0\0b")
    assert cli("sync", shop, *embedded.flags).code == 1
    assert steps(embedded) == ["one"]


def test_watch_sees_a_worktrees_note(embedded, shop, tmp_path):
    results = watch(lambda: embedded.sync(shop), [str(shop)], None, None, 0.01)
    next(results)
    note(worktree(shop, tmp_path / "fix") / SECOND, "two")
    assert next(results).handoffs.changed == 1


def test_the_documented_hook_is_right_in_a_worktree(embedded, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{os.path.dirname(sys.executable)}:{os.environ['PATH']}")
    monkeypatch.setenv("GRAPHMODEL_DB", str(embedded.target.db))
    shop = repository(tmp_path / "shop", {ROLLING: "one"})
    page = (ROOT / "docs/sync.md").read_text().partition("## After each commit")[2]
    fix = worktree(shop, tmp_path / "fix")
    subprocess.run(["bash", "-ec", page.split("```")[1].removeprefix("sh")], cwd=fix, check=True)
    commit(fix, {ROLLING: "two"})
    assert (steps(embedded), branches(embedded)) == (["one", "two"], {"two": "fix"})
    git(shop, "worktree", "remove", fix)
    commit(shop)
    assert steps(embedded) == ["one"]


def test_a_bare_repository_and_a_detached_head(embedded, shop, tmp_path):
    bare = clone(shop, tmp_path / "till/.bare", "--bare")
    note(worktree(bare, tmp_path / "till/a", "--detach") / SECOND, "two")
    embedded.sync(worktree(bare, tmp_path / "till/main", "--force", "--checkout"))
    assert (steps(embedded), branches(embedded)) == (["one", "two"], {"two": "a"})
    assert projects(embedded) == ["till"]


def test_worktrees_that_git_has_lost_track_of(embedded, shop, tmp_path):
    note(worktree(shop, shop / ".claude/worktrees/a") / SECOND, "two")
    note(worktree(shop, tmp_path / "b") / THIRD, "three")
    embedded.sync((tmp_path / "b").rename(tmp_path / "c"))
    embedded.sync(shop)
    assert steps(embedded) == ["one", "three", "two"]
    shutil.rmtree(tmp_path / "c")
    embedded.sync(shop.rename(tmp_path / "mill"))
    assert (steps(embedded), projects(embedded)) == (["one", "two"], ["mill"])


def test_a_submodule_is_its_own_project_in_every_worktree(embedded, shop, tmp_path):
    git(shop, "submodule", "add", "-q", repository(tmp_path / "lib", {ROLLING: "two"}), "lib")
    git(worktree(commit(shop), tmp_path / "fix"), "submodule", "update", "-q", "--init")
    assert codes(embedded.sync(shop)) == []
    assert (steps(embedded), projects(embedded)) == (["one", "two"], ["lib", "shop"])


def test_answers_given_in_a_worktree_count(embedded, shop, tmp_path):
    fix = worktree(commit(shop, {SECOND: "one more"}), tmp_path / "fix")
    graphmodel.ai_requests(fix, out=(asked := tmp_path / "asked.jsonl"))
    answers = (
        {"request_id": it["request_id"], "model": "test", "targets": [{**pick, "confidence": 0.9}]}
        for it in map(json.loads, asked.read_text().splitlines())
        for pick in [{"id": it["data"]["candidates"][0]["id"]}]
    )
    (answered := tmp_path / "answers.jsonl").write_text("\n".join(map(json.dumps, answers)))
    graphmodel.ai_apply(fix, responses=answered)
    embedded.sync(shop)
    assert embedded.edges("SUPERSEDES", "text", "text") == [("Use one more", "Use one")]


def test_an_unchanged_sync_reads_no_history(embedded, shop, tmp_path, monkeypatch):
    roots = [shop, worktree(shop, tmp_path / "fix"), clone(shop, tmp_path / "copy")]
    embedded.sync(roots)
    commands, run = [], subprocess.run
    monkeypatch.setattr(subprocess, "run", lambda it, **how: commands.append(it) or run(it, **how))
    assert embedded.sync(roots).handoffs.unchanged == 1
    assert sum("config" in it for it in commands) == 2  # one for each repository
    assert all({"config", "symbolic-ref", "rev-parse"} & set(it) for it in commands)


# Clones and names


@pytest.mark.parametrize(
    "url",
    ["git@example.invalid:Acme/shop.git", "ssh://git@example.invalid:22/acme/shop/"],
)
def test_clones_are_one_project_however_they_reach_the_remote(embedded, shop, tmp_path, url):
    git(shop, "remote", "add", "origin", "https://me@example.invalid/acme/shop.git")
    git(copy := clone(shop, tmp_path / "copy"), "remote", "set-url", "origin", url)
    embedded.sync(commit(copy, {SECOND: "two"}))
    assert codes(embedded.sync(shop)) == []
    assert (steps(embedded), projects(embedded)) == (["one", "two"], ["shop"])
    shutil.rmtree(copy)
    embedded.sync(shop)
    assert steps(embedded) == ["one"]


def test_a_copy_with_no_remote_is_a_second_project_and_says_so(embedded, shop, tmp_path):
    assert codes(embedded.sync([shop, shutil.copytree(shop, tmp_path / "till")])) == ["H009"]
    assert projects(embedded) == ["shop", "till"]


@pytest.mark.parametrize("runs", [["ab"], ["a", "b"], ["b", "a"]])
@pytest.mark.parametrize("kind", ["forks", "no remote", "no git"])
def test_two_projects_called_api_get_longer_names(embedded, shop, tmp_path, runs, kind):
    for owner in "ab":
        note((api := tmp_path / owner / "api") / ROLLING, owner)
        if kind == "forks":
            shutil.copytree(shop / ".git", api / ".git")
            git(api, "remote", "add", "origin", f"https://example.invalid/{owner}-inc/api")
        elif kind == "no remote":
            commit(repository(api))
    for run in runs:
        assert codes(embedded.sync([tmp_path / owner / "api" for owner in run])) == []
    names = ["a-inc/api", "b-inc/api"] if kind == "forks" else ["a/api", "b/api"]
    assert projects(embedded) == names
    assert current(embedded, project=names[1]) == ["b"]
    with pytest.raises(graphmodel.GraphModelError, match="2 projects"):
        current(embedded, project="api")
    graphmodel.forget(names[0], target=embedded.target)
    embedded.sync(tmp_path / "b/api")
    assert projects(embedded) == ["api"]


def test_case_does_not_split_a_project(embedded, shop):
    for path, name in ((FIRST, "Shop"), (SECOND, "shop")):
        (shop / path).write_text(f"Project: {name}\n\n## Next Steps\n\n- {name}\n")
    embedded.sync(shop)
    assert (projects(embedded), current(embedded, project="SHOP")) == (["shop"], ["shop"])


def test_case_does_not_split_a_project_that_two_plain_folders_state(embedded, tmp_path, cli):
    for folder, name in (("web", "Shop"), ("api", "shop")):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / ROLLING).write_text(f"Project: {name}\n## Next\n- {folder}\n")
    embedded.sync(tmp_path)
    assert cli("brief", "-o", "-", *embedded.flags).out.count("\n## ") == 1
    assert graphmodel.forget("SHOP", target=embedded.target).handoffs.removed == 2


def test_a_neighbour_that_is_no_handoff_names_nothing(embedded, tmp_path):
    note((shop := repository(tmp_path / "shop")) / "design/handoff-2026-03-01.md", "one")
    (shop / "design/2026-03-02-load.md").write_text("# Load\n\n**Project:** sandbox\n")
    embedded.sync(shop)
    assert projects(embedded) == ["shop"]


# A project by its path


@pytest.mark.parametrize("inside", ["shop", "shop/src", "fix", "fix/docs", "unsynced"])
def test_a_path_selects_its_project(embedded, shop, tmp_path, monkeypatch, cli, inside):
    (shop / "src").mkdir()
    note(worktree(shop, tmp_path / "fix") / ROLLING, "two")
    embedded.sync([shop, repository(tmp_path / "mill", {ROLLING: "other"})])
    clone(shop, tmp_path / "unsynced")
    monkeypatch.chdir(tmp_path / inside)
    assert current(embedded, project=".") == ["one", "two"]
    free = graphmodel.query("RETURN $project AS name", project=".", target=embedded.target)
    assert list(free.rows) == [{"name": "shop"}]
    for verb in (["brief", "-o", "-"], ["search", "Use"]):
        out = cli(*verb, "--project", ".", *embedded.flags).out
        assert "Use one" in out and "Use other" not in out
    assert cli("forget", ".", *embedded.flags).code == 0
    assert steps(embedded) == (["other", "two"] if inside == "fix/docs" else ["other"])


def test_a_path_outside_git_or_outside_every_project(embedded, tmp_path):
    for name in ("shop", "mill"):
        note(tmp_path / name / FIRST, name)
        (tmp_path / name / "src").mkdir()
    embedded.sync(tmp_path)
    assert current(embedded, project=str(tmp_path / "shop/src")) == ["shop"]
    for path, message in (
        (tmp_path, "2 projects"),
        (repository(tmp_path / "new"), "no project at"),
    ):
        with pytest.raises(graphmodel.GraphModelError, match=message):
            current(embedded, project=str(path))
    for path in ("shop/typo", "shop/src"):
        with pytest.raises(graphmodel.GraphModelError, match="no project or folder"):
            graphmodel.forget(tmp_path / path, target=embedded.target)


def test_forget_takes_a_worktree_that_has_gone_too(embedded, shop, tmp_path):
    embedded.sync(commit(worktree(shop, tmp_path / "fix"), {ROLLING: "two"}))
    shutil.rmtree(tmp_path / "fix")
    assert graphmodel.forget(shop, target=embedded.target).handoffs.removed == 2
