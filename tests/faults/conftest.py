from dataclasses import dataclass
from pathlib import Path

import pytest

import graphmodel
from graphmodel import export
from tests.support import Graph, write_handoff


@dataclass(frozen=True)
class Change:
    """Two editions of one project's sidecars, and the graph that each gives."""

    old: Path
    new: Path
    before: str
    after: str

    def undo(self, graph):
        graphmodel.rebuild(self.old, target=graph.target)
        assert graph.snapshot() == self.before


@pytest.fixture(scope="session")
def change(tmp_path_factory):
    root, snapshots = tmp_path_factory.mktemp("change"), []
    for edition, handoffs in (("old", 20), ("new", 30)):
        folder = root / edition / ".handoff"
        for n in range(1, handoffs + 1):
            write_handoff(
                folder,
                n,
                decisions=[f"The {edition} decision {i} of handoff {n}." for i in range(8)],
                project_id="faults",
                client=edition,
                continues=f"HANDOFF-{n - 1:03}.md" if n > 1 else None,
            )
        (folder / "graph-project-id").write_text("0a0a0a0a-1111-4222-8333-444444444444\n")
        export(folder)
        graph = Graph(graphmodel.Target(db=root / f"{edition}.kgl"))
        graphmodel.rebuild(folder, target=graph.target)
        snapshots.append(graph.snapshot())
    return Change(root / "old/.handoff", root / "new/.handoff", *snapshots)
