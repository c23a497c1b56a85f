"""A small series, and writes to it that must be refused."""

import pytest

import graphmodel
from tests.support import codes, write_handoff


def two_handoffs(tmp_path):
    folder = tmp_path / ".handoff"
    write_handoff(folder, 1, decisions=["a"], client="c", agent_session="s1", parent_session="s0")
    write_handoff(folder, 2, decisions=["b"], client="c", continues="HANDOFF-001.md")
    return folder


def run(verb, graph, paths, **options):
    return verb(paths, form="markdown", target=graph.target, **options)


def refused(graph, write):
    before = graph.snapshot()
    with pytest.raises(graphmodel.GraphModelError) as caught:
        write()
    assert graph.snapshot() == before
    return *codes(caught), caught.value.exit_code
