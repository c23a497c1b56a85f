"""The indexes that a model declares. They are never constraints, and their names say whose."""

from __future__ import annotations

from collections import Counter
from hashlib import sha256
from typing import NamedTuple

from graphmodel.compiler import ir
from graphmodel.compiler.dialects import DIALECTS, Engine
from graphmodel.compiler.statements import LABEL, Statement, quote

# The namespaces of one database share its indexes.
STORED_MODELS = f"MATCH (c:{LABEL}Control) WHERE c._ir IS NOT NULL RETURN c._ir, c._other_models"


class Index(NamedTuple):
    label: str
    property: str

    def __str__(self) -> str:
        return f":{self.label}({self.property})"


def indexes_of(model: ir.Model) -> set[Index]:
    """Each on those of its node type's labels that the fewest types carry."""
    carriers = Counter(label for node in model.nodes for label in node.labels)
    return {
        Index(label, name)
        for node in model.nodes
        for name in node.index
        for label in node.labels
        if carriers[label] == min(carriers[each] for each in node.labels)
    }


def create_indexes(model: ir.Model, engine: Engine) -> list[Statement]:
    indexes = sorted(indexes_of(model)) if DIALECTS[engine].indexes_labels else []
    return [
        Statement(
            _name(index),
            "schema",
            f"CREATE INDEX {quote(_name(index))} IF NOT EXISTS "
            f"FOR (n:{quote(index.label)}) ON (n.{quote(index.property)})",
        )
        for index in indexes
    ]


def drop_index(index: Index) -> Statement:
    return Statement(_name(index), "schema", f"DROP INDEX {quote(_name(index))} IF EXISTS")


def _name(index: Index) -> str:
    """The digest tells `A_b(c)` from `A(b_c)`."""
    digest = sha256(str(index).encode()).hexdigest()[:8]
    return f"handoff_memory_{index.label}_{index.property}_{digest}"
