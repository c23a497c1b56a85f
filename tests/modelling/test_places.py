"""`Supersedes: FILE:LINE` means the record that stood there when that line was committed."""

import pytest

import graphmodel
from tests.agents.clients import Agent
from tests.repositories import commit, git, repository, worktree
from tests.support import codes, write_handoff

KEPT, OLD = "Sign every webhook.", "Keep the orders in SQLite."
NEW = "Keep orders in Postgres.\n  Supersedes: HANDOFF-001.md:6"


@pytest.fixture
def shop(tmp_path):
    shop = repository(tmp_path / "shop")
    write_handoff(shop / "docs/handoffs", 1, decisions=[KEPT, OLD])
    write_handoff(shop / "docs/handoffs", 2, decisions=[NEW])
    return shop


def superseded(graph):
    rows = graphmodel.query("decisions", target=graph.target).rows
    return [row["text"] for row in rows if row["status"] == "superseded"]


def rebuilt(graph, shop):
    graphmodel.rebuild(shop, form="markdown", target=graph.target)
    return graph.snapshot()


@pytest.mark.parametrize("committed", [True, False])
@pytest.mark.parametrize(
    ("decisions", "retired"),
    [
        (["Bill monthly.", KEPT, OLD], [OLD]),
        ([OLD, KEPT], [OLD]),
        (["Bill monthly.", KEPT, "Keep all orders in SQLite."], ["Keep all orders in SQLite."]),
        ([KEPT, "Bill monthly."], []),
    ],
)
def test_an_edit_of_the_cited_note_retires_no_other_record(
    shop, embedded, decisions, retired, committed
):
    embedded.sync([commit(shop)], model="memory")
    write_handoff(shop / "docs/handoffs", 1, decisions=decisions)
    warnings = codes(embedded.sync([commit(shop) if committed else shop]))
    assert (superseded(embedded), warnings) == (retired, [] if retired else ["H026"])
    assert embedded.snapshot() == rebuilt(embedded, shop)


def test_a_deleted_record_is_not_taken_for_its_like(shop, embedded):
    like = "Keep the carts in SQLite."
    write_handoff(shop / "docs/handoffs", 1, decisions=[KEPT, OLD, like])
    commit(shop)
    write_handoff(shop / "docs/handoffs", 1, decisions=[KEPT, like])
    assert codes(embedded.sync([shop], model="memory")) == ["H026"]
    assert superseded(embedded) == []


def test_a_citation_that_was_synced_before_its_commit_is_fixed_by_it(shop, graph):
    graph.sync([shop], model="memory")
    assert superseded(graph) == [OLD]
    before = graph.last_commit()
    assert (graph.sync([shop]).handoffs.changed, graph.last_commit()) == (0, before)
    commit(shop)
    write_handoff(shop / "docs/handoffs", 1, decisions=["Bill monthly.", KEPT, OLD])
    graph.sync([shop])
    assert superseded(graph) == [OLD]


def test_it_survives_edits_and_moves_of_both_notes(shop, embedded):
    notes = commit(shop) / "docs/handoffs"
    write_handoff(notes, 1, decisions=["Bill monthly.", KEPT, OLD])
    write_handoff(notes, 2, decisions=[NEW.replace("\n  ", " ")])
    commit(shop)
    git(notes, "mv", "HANDOFF-001.md", "HANDOFF-000.md")
    git(notes, "mv", "HANDOFF-002.md", "HANDOFF-003.md")
    assert codes(embedded.sync([commit(shop)], model="memory")) == []
    assert superseded(embedded) == [OLD]


def test_a_rolling_file_is_cited_as_it_was(tmp_path, embedded):
    shop = repository(tmp_path / "shop")
    (shop / "HANDOFF.md").write_text(f"## Decisions\n- {OLD}\n- Move. Supersedes: HANDOFF.md:2\n")
    commit(shop)
    text = (shop / "HANDOFF.md").read_text()
    (shop / "HANDOFF.md").write_text(text.replace("\n", f"\n- {KEPT}\n", 1))
    assert codes(embedded.sync([commit(shop)], model="memory", git_history=True)) == []
    assert superseded(embedded) == [OLD]


def test_a_facts_file_cites_the_same_record(shop, embedded):
    notes = commit(shop) / "docs/handoffs"
    write_handoff(notes, 1, decisions=["Bill monthly.", KEPT, OLD])
    graphmodel.extract(notes, model="memory", headers=True, create_identity=True)
    graphmodel.import_handoffs(notes, form="facts", model="memory", target=embedded.target)
    assert superseded(embedded) == [OLD]


@pytest.fixture
def branch(tmp_path):
    """A worktree with a citation. Since it began, the trunk has moved the cited line."""
    shop = repository(tmp_path / "shop")
    write_handoff(shop / "docs/handoffs", 1, decisions=[KEPT, OLD])
    branch = worktree(commit(shop), tmp_path / "postgres")
    write_handoff(shop / "docs/handoffs", 1, decisions=["Bill monthly.", KEPT, OLD])
    commit(shop)
    write_handoff(branch / "docs/handoffs", 2, decisions=[NEW])
    return branch


@pytest.mark.parametrize("then", ["nothing", "commit", "merge", "squash", "rebase"])
def test_a_branch_cites_the_line_that_it_saw(branch, embedded, then):
    shop = branch.with_name("shop")
    if then != "nothing":
        commit(branch)
    if then == "rebase":
        git(branch, "rebase", "main")
    elif then in ("merge", "squash"):
        git(shop, "merge", "--squash" if then == "squash" else "--no-edit", "postgres")
        commit(shop)
    embedded.sync([shop], model="memory")
    assert superseded(embedded) == [OLD]


def test_an_amended_commit_counts_as_it_was_amended(shop, embedded):
    write_handoff(shop / "docs/handoffs", 1, decisions=[OLD, KEPT])
    commit(shop)
    write_handoff(shop / "docs/handoffs", 1, decisions=[KEPT, OLD])
    git(shop, "commit", "-qa", "--amend", "--no-edit")
    embedded.sync([shop], model="memory")
    assert superseded(embedded) == [OLD]


def retired_by(graph, folder, draft, path):
    reply = Agent(graph, folder)("check_handoff", draft=draft, path=path)
    return [row["text"] for row in reply["retires"]]


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_checked_draft_retires_what_a_sync_will(branch, embedded, is_committed):
    path = "docs/handoffs/HANDOFF-002.md"
    embedded.sync([branch.with_name("shop")], model="memory")
    if is_committed:
        git(commit(branch), "merge", "--no-edit", "main")
    assert retired_by(embedded, branch, (branch / path).read_text(), path) == [OLD]


def test_a_draft_that_replaces_the_cited_file_is_told_what_that_line_will_be(tmp_path, embedded):
    shop = repository(tmp_path / "shop")
    (shop / "HANDOFF.md").write_text(f"## Decisions\n- {OLD}\n- {KEPT}\n")
    embedded.sync([commit(shop)], model="memory", git_history=True)
    draft = f"## Decisions\n- {KEPT}\n- Move. Supersedes: HANDOFF.md:2\n"
    assert retired_by(embedded, shop, draft, "HANDOFF.md") == [KEPT]
