"""The example models read the files beside them, on both engines."""

import shutil

import graphmodel
from tests.support import ROOT, codes


def rows(graph, tmp_path, example, query):
    folder = shutil.copytree(ROOT / "examples" / example, tmp_path / example)
    assert codes(graph.sync(folder, model=folder / "model.yaml")) == []
    return [tuple(row.values()) for row in graphmodel.query(query, target=graph.target).rows]


def test_the_changelog(graph, tmp_path):
    assert rows(graph, tmp_path, "changelog", "releases") == [
        ("Unreleased", None, "Added", "Orders can be exported as CSV."),
        ("1.1.0", "2026-03-14", "Changed", "The cut-off for next-day orders is 18:00."),
        ("1.1.0", "2026-03-14", "Fixed", "A cancelled order no longer holds its pickup slot."),
        ("1.0.0", "2026-02-02", "Added", "Customers can order bread for pickup."),
    ]


def test_the_wiki(graph, tmp_path):
    assert rows(graph, tmp_path, "wiki", "links") == [
        ("Ovens", "Sourdough"),
        ("Sourdough", "Ovens"),
        ("Sourdough", "Starter"),
        ("Starter", "Sourdough"),
    ]
