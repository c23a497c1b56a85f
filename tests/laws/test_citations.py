"""Laws 3 to 5 for what `memory` makes of notes that retire records, and of ADRs."""

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

import graphmodel
from tests.support import Graph, examples, write_handoff

OLD, SHORT_ID = "Store orders in SQLite.", "r-9412aaea"
CITATIONS = ['"Store orders"', '"Use tabs"', SHORT_ID, "HANDOFF-001.md:8", "ADR-1", "ADR-2"]
RECORDS = st.sampled_from([OLD, "Store orders twice.", "Use tabs."]) | st.builds(
    "{}\n  Supersedes: {}".format, st.sampled_from([OLD, "Move on."]), st.sampled_from(CITATIONS)
)
STATUSES = ["Accepted", "Superseded by ADR-2", "Accepted\nSupersedes: ADR-1", "Rejected"]
# A note's number, day and records; an ADR's number and status; or either without, to delete it.
EDITS = st.tuples(st.integers(1, 3), st.integers(1, 2), st.lists(RECORDS, max_size=2)) | st.tuples(
    st.integers(1, 2), st.sampled_from([None, *STATUSES])
)
CITING = (3, 2, ['Move on.\n  Supersedes: "Store orders"'])


def apply(shop, number, *edit):
    if len(edit) == 1:
        (file := shop / f"adr/{number}-way.md").write_text(f"# Way\n\nStatus: {edit[0]}\n")
    else:
        file = write_handoff(
            shop / ".handoff", number, decisions=edit[1], date=f"2026-01-0{edit[0]}"
        )
    if not edit[-1]:
        file.unlink()


@pytest.mark.hypothesis
@settings(max_examples=examples(15), suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(EDITS, st.sampled_from([None, 1])), min_size=3, max_size=6))
# The first of two repeats stands for both, so a new date moves the edge.
@example([(edit, None) for edit in (CITING, (2, 1, [OLD]), (1, 1, [OLD]), (1, 2, [OLD]))])
# Only the record's text changes, and with it whether the quotation is ambiguous.
@example(
    [(edit, None) for edit in (CITING, (2, 1, [OLD]), (1, 1, [OLD]), (1, 1, ["Store orders now."]))]
)
def test_history_batching_and_engine_do_not_matter(graph, tmp_path_factory, edits):
    graph.clear()
    (shop := tmp_path_factory.mktemp("world") / "shop").joinpath("adr").mkdir(parents=True)
    (shop / "Makefile").touch()
    write_handoff(shop / ".handoff", 4, facts=["It stays."], date="2026-01-02")
    (shop / ".handoff/graph-project-id").write_text("00000000-0000-4000-8000-00000000000a")
    (shop / ".handoff/adrs.documents").mkdir()
    (shop / ".handoff/adrs.documents/graph-project-id").write_text(
        "00000000-0000-4000-8000-00000000000b"
    )
    for edit, batch in edits:
        apply(shop, *edit)
        graph.sync([shop], model="memory", batch=batch)

    fresh = Graph(graphmodel.Target(db=shop.parent / "fresh.kgl", namespace=graph.target.namespace))
    fresh.sync([shop], model="memory")
    assert graph.entries() == fresh.entries()
    rows = graphmodel.query("decisions", target=graph.target).rows
    assert {row["short_id"] for row in rows if row["text"] == OLD} <= {SHORT_ID}
    stamp = graph.last_commit()
    graphmodel.rebuild(shop, form="markdown", model="memory", target=graph.target)
    assert graph.last_commit() == stamp  # not even the bookkeeping differs
