import pytest


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "shop" / ".handoff"


@pytest.fixture
def ask(graph, cli):
    """The rows of `graphmodel query`."""
    return lambda *args: cli("query", *args, "--format", "json", *graph.flags).json


@pytest.fixture
def derive(graph):
    """Store an AI rule's edge between the records with these texts."""

    def derive(source, type, target, confidence):
        graph.by_hand(
            "MATCH (a:HandoffRecord), (b:HandoffRecord) WHERE a.text = $a AND b.text = $b "
            f"CREATE (a)-[:{type} {{namespace: $ns, confidence: $c, derived_by_rule: $rule, "
            "derived_by_model: 'a-model'}]->(b)",
            a=source, b=target, c=confidence, rule=type.lower(),
        )  # fmt: skip

    return derive
