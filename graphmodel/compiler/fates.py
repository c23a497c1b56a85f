"""Where a model stores when a record left a rolling file, and the reads that keep that current."""

from __future__ import annotations

from typing import NamedTuple

from graphmodel.compiler import ir
from graphmodel.compiler.dialects import DIALECTS, Engine
from graphmodel.compiler.statements import LABEL, Statement, quote

_COMMIT, _DATE = "record.dropped_in", "record.dropped_on"


class FateColumns(NamedTuple):
    """Properties of a record's node."""

    edge: str  # from the handoff
    labels: tuple[str, ...] | None  # of the node; None where all records are stored alike
    lineage: str
    commits: tuple[str, ...]
    dates: tuple[str, ...]


def fate_columns(model: ir.Model) -> list[FateColumns] | None:
    """None unless a record's fate is only copied to its node, and so can be changed in place."""
    found: dict[str, FateColumns | None] = {}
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
            columns = FateColumns(rule.edge.type, node.labels, lineages[0], commits, dates)
        if found.setdefault(node.id, columns) != columns:
            return None
    alike = {columns and columns._replace(labels=None) for columns in found.values()}
    if len(alike) == 1:
        return [columns for columns in alike if columns]
    return [columns for columns in found.values() if columns]


def read_runs(columns: FateColumns, engine: Engine) -> Statement:
    """Each lineage and `dropped_in` that occur together in the handoffs `$ids`.

    Most records were never dropped and are still `$standing`. Those are left out.
    """
    lineage, commit = quote(columns.lineage), quote(columns.commits[0])
    match = (
        f"{_records(columns, engine)} IS NOT NULL\n"
        f"AND (r.{commit} IS NOT NULL OR NOT r.{lineage} IN $standing)"
    )
    return Statement("read_runs", "read", f"{match}\nRETURN DISTINCT {_run(columns)}")


def read_copies(columns: FateColumns, engine: Engine) -> Statement:
    """The records of `$lineages` in the handoffs `$ids`."""
    match = f"{_records(columns, engine)} IN $lineages"
    return Statement("read_copies", "read", f"{match}\nRETURN h.id, r.id, {_run(columns)}")


def _copies(made: ir.Make, name: str) -> tuple[str, ...]:
    return tuple(
        a.name for a in made.props if isinstance(a.value, ir.Name) and a.value.name == name
    )


def _records(columns: FateColumns, engine: Engine) -> str:
    """Ends in the lineage of each record `r`, for a test to follow."""
    tests = [f"r:{quote(label)}" for label in columns.labels or ()]
    if columns.labels:  # another type may have these labels and more
        tests.append(f"size(labels(r)) = {len(columns.labels) + 1}")
    return (
        f"UNWIND $ids AS id MATCH (h:{LABEL} {{{DIALECTS[engine].identity.format('id')}}})\n"
        f"MATCH (h)-[:{quote(columns.edge)}]->(r)\n"
        f"WHERE {' AND '.join([*tests, f'r.{quote(columns.lineage)}'])}"
    )


def _run(columns: FateColumns) -> str:
    return f"r.{quote(columns.lineage)}, r.{quote(columns.commits[0])}"
