"""A large write goes to the engine in several calls."""

import pytest

import graphmodel
from graphmodel.executor import apply
from tests.support import Graph


def test_the_calls_are_one_transaction(graph, example, tmp_path, monkeypatch):
    whole = Graph(graphmodel.Target(db=tmp_path / "whole.kgl"))
    whole.sync(example)
    monkeypatch.setattr(apply, "ROWS_PER_CALL", 3)

    def interrupt(what, done, total):
        if what == "writing" and done > total / 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        graph.sync(example, progress=interrupt)
    assert graph.entries() == []
    graph.sync(example)
    assert graph.entries() == whole.entries()
