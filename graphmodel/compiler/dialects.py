"""All the ways in which the two engines' Cypher differs."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

Engine = Literal["neo4j", "embedded"]

RENAMED = "_own_"  # before the name of a property that the engine has taken


@dataclass(frozen=True)
class Dialect:
    identity: str  # the properties that find a node by index, with `{}` for its id
    in_namespace: str  # a test on the node `{}` that keeps the index in use
    label_parameter: str
    schema: tuple[tuple[str, str], ...] = ()
    is_truth: bool = False  # or else it only shows what a store holds
    # Whether nested lists are cheaper than rows: rows that share a node are then sent together,
    # for one look-up, and a read returns one list. On kglite both are slower.
    nests: bool = False
    # kglite indexes only a node's first label, which is never a model's.
    indexes_labels: bool = False
    taken: frozenset[str] = frozenset()  # property names that the engine invents, aliases or hides

    def stored(self, name: str) -> str:
        return RENAMED + name if name in self.taken else name


DIALECTS: dict[Engine, Dialect] = {
    "neo4j": Dialect(
        identity="namespace: $namespace, id: {}",
        in_namespace="{}.namespace = $namespace",
        label_parameter="$($label)",
        is_truth=True,
        nests=True,
        indexes_labels=True,
        # Never constrain a model's own labels: the user's other data may carry them.
        schema=(
            (
                "handoff_memory_control",
                "CREATE CONSTRAINT handoff_memory_control IF NOT EXISTS "
                "FOR (c:HandoffMemoryControl) REQUIRE c.namespace IS UNIQUE",
            ),
            (
                "handoff_memory_id",
                "CREATE CONSTRAINT handoff_memory_id IF NOT EXISTS "
                "FOR (n:HandoffMemory) REQUIRE (n.namespace, n.id) IS UNIQUE",
            ),
            (
                "handoff_memory_collection",
                "CREATE INDEX handoff_memory_collection IF NOT EXISTS "
                "FOR (n:HandoffMemory) ON (n.namespace, n._collection)",
            ),
        ),
    ),
    # kglite indexes `id` under the first label only, and any other inline property makes it scan.
    "embedded": Dialect(
        identity="id: {}",
        in_namespace="coalesce({}.namespace, '') = $namespace",
        label_parameter="$(label)",
        taken=frozenset(
            {"name", "title", "type", "label", "node_type", "updated_at", "git_sha", "modified_by"}
            | {"connection_type", "start", "end", "start_id", "end_id"}
        ),
    ),
}
