"""`Supersedes: FILE:LINE` means the record that stood there when that line was committed."""

import pytest

import graphmodel
from tests.repositories import commit, git, repository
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
