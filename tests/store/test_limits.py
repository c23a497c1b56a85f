"""What breaks the model stops the write, and rank decides a shared property."""

import pytest

import graphmodel
from tests.refusals import refused, run, two_handoffs
from tests.support import write_handoff


@pytest.fixture
def folder(tmp_path):
    return two_handoffs(tmp_path)


def test_a_cycle_is_refused_within_the_input_and_against_the_graph(graph, folder):
    graph.sync(folder)
    file = write_handoff(folder, 1, decisions=["a"], continues="HANDOFF-002.md")
    assert refused(graph, lambda: graph.sync(file)) == ("H024", 1)
    with pytest.raises(
        graphmodel.GraphModelError, match=r"HANDOFF-00\d.md:\d: .*CONTINUES is acyclic"
    ):
        run(graphmodel.rebuild, graph, folder)
    write_handoff(folder, 2, decisions=["b"])
    graph.sync(folder)
    assert graph.edges("CONTINUES") == [("HANDOFF-001.md", "HANDOFF-002.md")]


def test_max_out_counts_the_edges_of_other_handoffs(graph, folder, tmp_path):
    (model := tmp_path / "m.yaml").write_text(
        "extends: default\nrelationships: {CHILD_OF: {max_out: 1}}"
    )
    graph.sync(folder, model=model)
    file = write_handoff(folder, 3, decisions=["c"], agent_session="s1", parent_session="other")
    assert refused(graph, lambda: graph.sync(file)) == ("H024", 1)


def test_a_tightened_constraint_is_checked_on_edges_that_are_already_stored(
    graph, folder, tmp_path
):
    write_handoff(folder, 3, decisions=["c"], work_context=["x", "y"])
    graph.sync(folder)
    (model := tmp_path / "m.yaml").write_text(
        "extends: default\nrelationships: {IN_CONTEXT: {max_out: 1}}"
    )
    assert refused(graph, lambda: graph.sync(folder, model=model)) == ("H024", 1)


def test_a_tightened_constraint_is_checked_against_handoffs_not_supplied(graph, folder, tmp_path):
    file = write_handoff(folder, 3, decisions=["c"], agent_session="s1", parent_session="other")
    graph.sync(folder)
    (model := tmp_path / "m.yaml").write_text(
        "extends: default\nrelationships: {CHILD_OF: {max_out: 1}}"
    )
    assert refused(graph, lambda: graph.sync(file, model=model)) == ("H024", 1)


def test_the_greatest_date_wins_a_shared_property_and_not_the_latest_import(
    graph, folder, tmp_path
):
    (model := tmp_path / "m.yaml").write_text(
        "extends: default\nrules: {client: {props: {note: metadata.change}}}"
    )
    newest = write_handoff(folder, 3, client="c", date="2026-05-01T00:30+02:00", change="new")
    graph.sync(folder, model=model)
    write_handoff(folder, 4, client="c", date="2026-04-30T22:00", change="old")
    write_handoff(folder, 5, client="c", date="2026-06-01")
    graph.sync(folder)
    assert graph.values("Client", "note") == ["new"]
    newest.unlink()
    graph.sync(folder)
    assert graph.values("Client", "note") == ["old"]
