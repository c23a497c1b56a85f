"""Where a model stores when a record left a rolling file."""

from __future__ import annotations

from typing import NamedTuple

from graphmodel.compiler import ir

_COMMIT, _DATE = "record.dropped_in", "record.dropped_on"


class DropColumns(NamedTuple):
    """Properties of a record's node."""

    labels: tuple[str, ...] | None  # of the node; None where all records are stored alike
    lineage: str
    commits: tuple[str, ...]
    dates: tuple[str, ...]


def drop_columns(model: ir.Model) -> list[DropColumns] | None:
    """None unless a record's fate is only copied to its node, and so can be changed in place."""
    found: dict[str, DropColumns | None] = {}
    for rule in model.rules:
        if isinstance(rule, ir.PatternRule) and {_COMMIT, _DATE} & ir.names_read_by(rule):
            return None
        if not isinstance(rule, ir.RecordRule):
            continue
        node = model.node(rule.node.type)
        commits, dates = _copies(rule.node, _COMMIT), _copies(rule.node, _DATE)
        others = [a.value for a in rule.node.props if a.name not in (*commits, *dates)]
        others += [a.value for a in rule.edge.props]
        if any(
            e and {_COMMIT, _DATE} & ir.names_in(e) for e in (rule.when, *others, *node.known_as)
        ):
            return None
        columns = None
        if commits or dates:
            lineages = _copies(rule.node, "record.lineage")
            if node.write == "enrich" or not (lineages and commits):
                return None
            columns = DropColumns(node.labels, lineages[0], commits, dates)
        if found.setdefault(node.id, columns) != columns:
            return None
    alike = {columns and columns._replace(labels=None) for columns in found.values()}
    if len(alike) == 1:
        return [columns for columns in alike if columns]
    return [columns for columns in found.values() if columns]


def _copies(made: ir.Make, name: str) -> tuple[str, ...]:
    return tuple(
        a.name for a in made.props if isinstance(a.value, ir.Name) and a.value.name == name
    )
