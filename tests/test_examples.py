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


def test_the_eips(graph, tmp_path):
    edges = (
        "MATCH (a)-[r:AUTHORED|REQUIRES|MENTIONS]->(b:Proposal) "
        "RETURN coalesce(a.handle, a.title), type(r), b.number"
    )
    assert sorted(rows(graph, tmp_path, "eips", edges)) == [
        ("Refund the remainder", "MENTIONS", 1),
        ("Refund the remainder", "REQUIRES", 1),
        ("ash", "AUTHORED", 1),
        ("ash", "AUTHORED", 2),
        ("ben birch", "AUTHORED", 1),
    ]


def test_the_keps(graph, tmp_path):
    authored = (
        "MATCH (p:Person)-[:AUTHORED]->(k:Kep) OPTIONAL MATCH (k)-[:BEHIND]->(g:FeatureGate) "
        "RETURN p.handle, k.number, k.title, k.stable, g.name"
    )
    assert sorted(rows(graph, tmp_path, "keps", authored)) == [
        ("@ash", 12, "Slow cooling", "v1.10", "SlowCooling"),
        ("@ash", 31, "Shelf sensors", None, None),
        ("@birch", 12, "Slow cooling", "v1.10", "SlowCooling"),
    ]
