"""What is kept beside the model's facts: `_about` on a handoff, and the namespace's settings."""

from graphmodel.executor.changes import Request, Supplied

import graphmodel
from graphmodel.engines.target import resolve
from graphmodel.handoffs.sources import read_file
from graphmodel.modelling.reader import MarkdownReader
from graphmodel.syncing.secrets import SWEPT
from graphmodel.syncing.writer import Options, Work, Writer
from tests.support import write_handoff


def write(graph, file, about, settings):
    """Gives the stored `_about` and settings."""
    writer = Writer(resolve(graph.target), Options())
    with writer.connected():
        baseline = writer.baseline(handoffs=False)
        reader = MarkdownReader(baseline.model.plan.model, [])
        facts = reader.extractor.extract(read_file(file, reader.conventions))
        supplied = Supplied(facts, str(file.parent), about=about)
        writer.write(baseline, Work(Request([supplied]), settings=settings))
        node = writer.read(lambda store: store.nodes([facts.handoff_id]))[facts.handoff_id]
        stored = writer.baseline(handoffs=False).settings
        return node.props.get("_about"), {name: stored[name] for name in stored.keys() - {SWEPT}}


def test_both_are_set_changed_and_removed_and_never_shown(graph, folder):
    file = write_handoff(folder, 1, decisions=["Use SQLite."])
    assert write(graph, file, {"n": 1}, {"a": [1], "b": 2}) == ('{"n":1}', {"a": [1], "b": 2})
    shown, commit = graph.snapshot(), graph.last_commit()
    write(graph, file, {"n": 1}, {"b": 2})
    assert graph.last_commit() == commit
    assert write(graph, file, {"n": 2}, {"b": None}) == ('{"n":2}', {"a": [1]})
    assert write(graph, file, {}, {}) == (None, {"a": [1]})
    assert graphmodel.snapshot(target=graph.target) == shown
