"""The stored handoffs in time order, and how to cite them."""

from __future__ import annotations

import os
import posixpath
from collections import defaultdict
from dataclasses import dataclass

from graphmodel.compiler import roles
from graphmodel.compiler.reads import Reads
from graphmodel.executor.ledger import Ledger
from graphmodel.executor.store import Store
from graphmodel.handoffs.metadata.dates import instant
from graphmodel.handoffs.order import in_order


@dataclass(slots=True, eq=False)
class RecalledHandoff:
    id: str
    collection: str
    folder: str  # the real path of its collection: a folder, or a rolling file
    path: str
    date: str | None
    project: str
    directory: str | None
    commit: str | None
    continues: RecalledHandoff | None = None
    rank: int = 0  # its place among all handoffs, from the oldest

    @property
    def file(self) -> str:
        """From the repository's root, with a revision's commit cut to what people type."""
        path = self.path.removesuffix(self.commit[10:]) if self.commit else self.path
        return posixpath.join(self.directory, path) if self.directory not in (None, ".") else path

    @property
    def location(self) -> str:
        """Its file on the machine that synced it; for a revision, the rolling file."""
        rolling = self.commit or self.folder.endswith(f"/{self.path}")
        return self.folder if rolling else os.path.join(self.folder, self.path)

    def cite(self, line: int | None) -> str:
        return f"{self.file}:{line}" if line else self.file


def read_timeline(store: Store, reads: Reads) -> dict[str, RecalledHandoff]:
    """By id, oldest first."""
    handoffs = {}
    for *fields, ledger in store.run(reads.handoffs()):
        handoff = RecalledHandoff(*fields)
        path = Ledger.load(handoff.id, ledger).path if ledger else handoff.path
        handoff.path = path or handoff.id
        handoffs[handoff.id] = handoff
    if rule := roles.predecessor_rule(reads.model):
        for id, before in store.run(reads.predecessors(rule)):
            if id in handoffs:  # Neo4j shows a reader each commit as it lands
                handoffs[id].continues = handoffs.get(before)
    return _ordered(list(handoffs.values()))


def _ordered(handoffs: list[RecalledHandoff]) -> dict[str, RecalledHandoff]:
    collections: dict[str, dict[str, RecalledHandoff]] = defaultdict(dict)
    for handoff in handoffs:
        collections[handoff.collection][handoff.path] = handoff
    keys: dict[RecalledHandoff, tuple[str, str, str, int]] = {}
    for collection, by_path in collections.items():
        entries = (
            (h.path, h.date, h.continues.path if h.continues else None) for h in by_path.values()
        )
        series = [by_path[path] for path in in_order(entries)]
        project = next((h.project for h in reversed(series) if h.project), collection)
        # Collections interleave by date, and an undated handoff stays behind its predecessor.
        latest = ""
        for position, handoff in enumerate(series):
            handoff.project = handoff.project or project
            latest = max(latest, instant(handoff.date))
            keys[handoff] = latest, series[0].file, collection, position
    ordered = sorted(keys, key=keys.__getitem__)
    for rank, handoff in enumerate(ordered):
        handoff.rank = rank
    return {handoff.id: handoff for handoff in ordered}
