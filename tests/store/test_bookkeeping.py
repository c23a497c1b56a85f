"""What is kept beside the model's facts: a file's `about`, and the namespace's settings."""

import graphmodel
from graphmodel.engines.target import resolve
from graphmodel.handoffs.sources import read_file
from graphmodel.modelling.reader import MarkdownReader
from graphmodel.sources.address import Address
from graphmodel.store.entry import Request, supply
from graphmodel.syncing.writer import Options, Work, Writer
from tests import editing
from tests.support import write_handoff


def write(graph, file, about, settings):
    """Gives the stored `about` and settings."""
    writer = Writer(resolve(graph.target), Options(model="default"))
    with writer.connected():
        baseline = writer.baseline(handoffs=False)
        reader = MarkdownReader(writer.given.plan.model, [])
        facts = reader.extractor.extract(read_file(file, reader.conventions))
        supplied = supply(writer.given.plan, facts, Address(str(file.parent)), about=about)
        writer.write(baseline, Work(Request([supplied]), settings=settings))
    [entry] = editing.entries(graph)
    return entry.file.about, editing.settings(graph)


def test_both_are_set_changed_and_removed_and_never_shown(graph, folder):
    file = write_handoff(folder, 1, decisions=["Use SQLite."])
    assert write(graph, file, {"n": 1}, {"a": [1], "b": 2}) == ({"n": 1}, {"a": [1], "b": 2})
    shown, commit = graph.snapshot(), graph.last_commit()
    write(graph, file, {"n": 1}, {"b": 2})
    assert graph.last_commit() == commit
    assert write(graph, file, {"n": 2}, {"b": None}) == ({"n": 2}, {"a": [1]})
    assert write(graph, file, {}, {}) == ({}, {"a": [1]})
    assert graphmodel.snapshot(target=graph.target) == shown
