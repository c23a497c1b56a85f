"""Fixtures for the tests that ask a graph."""

import os
import subprocess

import pytest

from graphmodel.extraction.facts import Link
from graphmodel.store.entry import dump_links, load_links
from tests.editing import rewrite


@pytest.fixture
def ask(graph, cli):
    """The rows of `graphmodel query`."""
    return lambda *args: cli("query", *args, "--format", "json", *graph.flags).json


@pytest.fixture
def derive(graph):
    """Store an AI rule's edge between the records with these texts."""

    def derive(source, type, target, confidence):
        ids = {props["text"]: props["id"] for props in graph.nodes("HandoffRecord")}
        props = {"confidence": confidence, "derived_by_rule": type.lower()}
        link = Link(type, ids[source], (ids[target],), props | {"derived_by_model": "a-model"}, "")

        def change(entry):
            links, derived = load_links(entry.rows.links)
            if any(id == link.source for id, *_ in entry.rows.nodes):
                derived.append(link)
            return entry._replace(rows=entry.rows._replace(links=dump_links(links, derived)))

        rewrite(graph, change)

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
