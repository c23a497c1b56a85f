"""Several people write to one server, each from a clone and a home folder of their own."""

import shutil
import time
from itertools import cycle

import pytest

import graphmodel
from tests.machines import Team, decisions
from tests.repositories import commit, git, note

ADR, NEW, NOTE = "docs/adr/0001-pg.md", "docs/adr/0002-sq.md", "docs/handoffs/2026-05-02.md"


@pytest.fixture(params=["neo4j"])  # so that `-k "not neo4j"` leaves it out
def team(neo4j, tmp_path, monkeypatch):
    return Team(neo4j, tmp_path, monkeypatch)


def adr(file, choice):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(f"# {choice}\n\n## Status\n\nAccepted\n\n## Decision\n\nUse {choice}\n")


def held(result):
    return [it.message for it in result.warnings if it.code.id == "G014"]


@pytest.fixture
def pair(team):
    """Both have the first commit, which nobody has synced."""
    ann = team.join("ann")
    adr(ann.top / ADR, "Postgres")
    note(ann.top / "docs/handoffs/2026-05-01.md", "one")
    ann.push()
    return ann, team.join("bob", folder="my-shop")


CHANGES = {
    "an edit": lambda top: adr(top / ADR, "MySQL"),
    "a new document": lambda top: adr(top / NEW, "SQLite"),
    "a new handoff": lambda top: note(top / NOTE, "two"),
    "the deletion of the last document": lambda top: (top / ADR).unlink(),
    "a moved folder": lambda top: git(top, "mv", "docs/handoffs", ".handoffs"),
}


@pytest.mark.parametrize(("change", "was_synced"), [*zip(CHANGES, cycle([True, False]))])
def test_a_clone_that_is_behind_changes_nothing_and_says_so(team, pair, change, was_synced):
    ann, bob = pair
    if was_synced:
        bob.sync()
    CHANGES[change](ann.top)
    assert not held(ann.push().sync())
    newest = team.graph.snapshot()
    for _ in range(2):
        assert held(bob.sync()) and team.graph.snapshot() == newest
        git(bob.top, "fetch", "-q")
    assert not held(bob.pull().sync()) and team.graph.snapshot() == newest
    written = team.graph.last_commit()
    assert bob.sync() and team.graph.last_commit() == written


def test_whoever_is_up_to_date_deletes_and_whoever_is_behind_still_adds(team, pair):
    ann, bob = pair
    adr(ann.top / NEW, "SQLite")
    ann.push().sync()
    note(bob.top / NOTE, "two")
    assert NEW in held(bob.sync())[0]
    assert decisions(team.graph) == ["Postgres", "SQLite", "one", "two"]
    assert set(team.graph.values("HandoffDocument", "project_id")) == {"shop"}

    cy = team.join("cy")
    (cy.top / NEW).unlink()
    assert NOTE in held(cy.push().sync())[0]  # which is not committed
    for each in (ann, bob, cy):
        each.sync()
        assert decisions(team.graph) == ["Postgres", "one", "two"]
    (bob.top / NOTE).unlink()
    bob.sync()
    assert decisions(team.graph) == ["Postgres", "one"]


@pytest.mark.parametrize("merge", [("merge", "--squash"), ("cherry-pick",)])
def test_a_branch_that_arrived_as_other_commits_holds_nothing_back(team, pair, merge):
    ann, bob = pair
    git(ann.top, "checkout", "-qb", "side")
    adr(ann.top / ADR, "MySQL")
    adr(ann.top / NEW, "SQLite")
    commit(ann.top)
    ann.sync()
    assert held(bob.sync())
    git(ann.top, "checkout", "-q", "main")
    git(commit(ann.top), *merge, "side")
    ann.push()
    adr(bob.pull().top / ADR, "Oracle")
    (bob.top / NEW).unlink()
    assert not held(bob.push().sync()) and decisions(team.graph) == ["Oracle", "one"]


def test_the_main_line_replaces_a_version_that_it_never_had(team, pair):
    ann, bob = pair
    git(ann.top, "checkout", "-qb", "side")
    adr(ann.top / ADR, "MySQL")
    adr(ann.top / NEW, "SQLite")
    commit(ann.top)
    ann.sync()
    adr(bob.top / ADR, "Db2")
    commit(bob.top)
    assert held(bob.sync())  # which is not pushed
    git(bob.top, "push", "-q", "hub", "main:other")
    assert held(bob.sync()) and decisions(team.graph) == ["MySQL", "SQLite", "one"]

    adr(ann.top / ADR, "Oracle")
    git(commit(ann.top), "checkout", "-q", "main")
    git(ann.top, "merge", "--squash", "side")
    ann.push()
    assert not held(team.join("ci").checkout("--detach").sync())
    assert held(bob.sync()) and decisions(team.graph) == ["Oracle", "SQLite", "one"]


def test_a_shallow_clone_leaves_what_a_colleague_has_not_committed(team, pair, monkeypatch):
    ann, bob = pair
    adr(ann.top / ADR, "MySQL")
    note(ann.top / NOTE, "two")
    ann.sync()
    adr(bob.top / NEW, "SQLite")
    (bob.top / "docs/handoffs/2026-05-01.md").unlink()
    bob.push()
    assert NOTE in held(team.join("job", "--depth=1").sync(prune=True))[0]
    assert decisions(team.graph) == ["MySQL", "SQLite", "two"]
    adr(bob.top / ADR, "Oracle")
    # Only its time tells a shallow clone that this commit is the later, and git counts seconds.
    monkeypatch.setenv("GIT_COMMITTER_DATE", f"{int(time.time()) + 1} +0000")
    bob.push()
    team.join("next-job", "--depth=1").sync(prune=True)
    assert decisions(team.graph) == ["Oracle", "SQLite", "two"]


def test_an_import_rolls_nothing_back(team, pair):
    ann, bob = pair
    adr(ann.top / ADR, "MySQL")
    note(ann.top / "docs/handoffs/2026-05-01.md", "later")
    ann.push().sync()
    note(bob.at_work().top / NOTE, "two")
    for root in (bob.top, bob.top / "docs/handoffs/2026-05-01.md"):
        imported = graphmodel.import_handoffs(root, form="markdown", target=team.graph.target)
        assert held(imported) and decisions(team.graph) == ["MySQL", "later", "two"]
    assert held(bob.sync()) and decisions(team.graph) == ["MySQL", "later", "two"]


def test_a_shallow_clone_writes_if_it_is_newer(team, pair, monkeypatch):
    ann, _ = pair
    ann.sync()
    old = team.join("old-job", "--depth=1")
    for day, choice in enumerate(["MySQL", "Oracle"], 1):
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"2090-01-0{day}T00:00:00Z")
        adr(ann.top / ADR, choice)
        ann.push()
    assert not held(team.join("new-job", "--depth=1").sync())
    assert held(old.sync()) and held(team.join("x").checkout("HEAD~").sync())
    assert decisions(team.graph) == ["Oracle", "one"]


def test_a_job_that_clones_an_old_commit_to_the_same_folder(team, pair):
    ann, _ = pair
    adr(ann.top / ADR, "MySQL")
    ann.push().sync()
    shutil.rmtree(ann.top)
    again = team.join("ann").checkout("HEAD~")
    assert held(again.sync()) and held(again.sync()) and decisions(team.graph) == ["MySQL", "one"]


def test_rewinding_on_purpose(team, pair):
    ann, bob = pair
    adr(ann.top / NEW, "SQLite")
    ann.push().sync()
    ann.checkout("HEAD~").sync()
    assert decisions(team.graph) == ["Postgres", "one"]
    for verb in (graphmodel.reconcile, graphmodel.rebuild):
        ann.checkout("main").sync()
        assert "SQLite" in decisions(team.graph)
        verb(bob.at_work().top, form="markdown", model="memory", target=team.graph.target)
        assert decisions(team.graph) == ["Postgres", "one"] and not held(bob.sync())


def test_a_history_is_not_cut_back(team, pair):
    ann, bob = pair
    commit(ann.top, {"HANDOFF.md": "first"})
    ann.push().sync(git_history=True)
    bob.pull().sync()
    commit(ann.top, {"HANDOFF.md": "second"})
    ann.push().sync()
    newest = team.graph.snapshot()
    assert "second" in decisions(team.graph) and "first" in decisions(team.graph)
    assert held(bob.sync()) and team.graph.snapshot() == newest
    assert not held(bob.pull().sync()) and team.graph.snapshot() == newest


def test_an_older_model_is_not_used(team, pair):
    ann, bob = pair
    model = "version: 1\nextends: memory\nqueries:\n  {}: {{cypher: RETURN 1 AS one}}\n"

    def knows(name):
        return graphmodel.query(name, target=team.graph.target).rows

    (ann.top / "model.yaml").write_text(model.format("first"))
    ann.push()
    bob.pull().sync(model=bob.top / "model.yaml")
    (ann.top / "model.yaml").write_text(model.format("second"))
    ann.push().sync(model=None)  # the graph names Bob's file, which stands for hers
    assert knows("second")
    for given in (bob.top / "model.yaml", None):
        assert held(bob.sync(model=given)) and knows("second")


def test_an_exclusion_holds_for_all(team, pair):
    ann, bob = pair
    adr(ann.top / NEW, "SQLite")
    ann.push().sync()
    bob.sync(exclude=["**/0002-*", str(bob.top / ADR)])
    assert decisions(team.graph) == ["one"]
    ann.sync()
    assert decisions(team.graph) == ["one"]


def test_an_embedded_graph_has_the_same_rule(embedded, tmp_path, monkeypatch):
    team = Team(embedded, tmp_path, monkeypatch)
    adr((ann := team.join("ann")).top / ADR, "Postgres")
    ann.push()
    bob = team.join("bob")
    adr(ann.top / ADR, "MySQL")
    ann.push().sync()
    shutil.rmtree(ann.top)
    assert held(bob.sync()) and decisions(embedded) == ["MySQL"]
    (bob.pull().top / ADR).unlink()
    note(bob.top / NOTE, "two")
    assert not held(bob.sync()) and decisions(embedded) == ["two"]
