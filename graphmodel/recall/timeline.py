"""The stored handoffs in time order, and how to cite them."""

from __future__ import annotations

import os
import posixpath
from collections import defaultdict
from dataclasses import dataclass

from graphmodel.compiler.statements import quote
from graphmodel.executor.ledger import Ledger
from graphmodel.executor.store import Store
from graphmodel.handoffs.metadata.dates import instant
from graphmodel.handoffs.order import in_order
from graphmodel.recall.vocabulary import Vocabulary, property_storing, returning


@dataclass(slots=True, eq=False)
class Handoff:
    id: str
    collection: str
    folder: str  # the real path of its collection: a folder, or a rolling file
    path: str
    date: str | None
    project: str
    directory: str | None
    commit: str | None
    continues: Handoff | None = None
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


def read_timeline(store: Store, words: Vocabulary) -> dict[str, Handoff]:
    """By id, oldest first."""
    made, parameters = words.model.document.handoff, {"namespace": store.location.namespace}
    path = property_storing("h", made, "handoff.path")
    columns = returning(
        "h.id",
        "h._collection",
        "h._folder",
        "h._ledger" if path == "null" else path,
        property_storing("h", made, "metadata.date"),
        property_storing("h", made, "project.project_id"),
        property_storing("h", made, "handoff.source_directory"),
        property_storing("h", made, "handoff.commit"),
    )
    match = f"MATCH {words.node('h', made.type)}"
    where = f"WHERE {words.ours('h')} AND h._collection IS NOT NULL"
    rows = store.transaction.read(f"{match} {where} {columns}", parameters)
    handoffs = {row[0]: Handoff(*row) for row in rows}
    for handoff in handoffs.values():
        stored = Ledger.load(handoff.id, handoff.path).path if path == "null" else handoff.path
        handoff.path = stored or handoff.id
    if rule := words.continues_rule():
        cypher = f"{match}-[:{quote(rule.edge.type)}]->(before) {where} RETURN h.id, before.id"
        for id, before in store.transaction.read(cypher, parameters):
            if id in handoffs:  # Neo4j shows a reader each commit as it lands
                handoffs[id].continues = handoffs.get(before)
    return _ordered(list(handoffs.values()))


def _ordered(handoffs: list[Handoff]) -> dict[str, Handoff]:
    collections: dict[str, dict[str, Handoff]] = defaultdict(dict)
    for handoff in handoffs:
        collections[handoff.collection][handoff.path] = handoff
    keys: dict[Handoff, tuple[str, str, str, int]] = {}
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
