"""Fixtures for the tests that ask a graph."""

import os
import subprocess

import pytest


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


@pytest.fixture
def commit(tmp_path):
    """Commit everything in the project `shop`, on a day."""

    def commit(day):
        root = tmp_path / "shop"
        dates = {f"GIT_{role}_DATE": f"{day}T12:00:00Z" for role in ("AUTHOR", "COMMITTER")}
        for args in (["init"], ["add", "."], ["commit", "--allow-empty", "-m", day]):
            run = ["git", *args]
            subprocess.run(run, cwd=root, env=os.environ | dates, check=True, capture_output=True)
        return subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=root, text=True)[:10]

    return commit
