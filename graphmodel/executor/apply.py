"""A change set to the plan's statements and their rows."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple

from graphmodel.compiler import statements as names
from graphmodel.compiler.dialects import DIALECTS
from graphmodel.compiler.plan import Plan
from graphmodel.compiler.statements import LABEL, Statement
from graphmodel.engines.engine import Created
from graphmodel.executor.graph import ROWS_PER_CALL, CypherGraph
from graphmodel.store.changes import ChangeSet

Rows = list[list[Any]]
Names = tuple[str, ...]


class _Execution(NamedTuple):
    statement: Statement
    rows: Rows
    creates: Created = (0, 0)  # for each row
    parameters: Mapping[str, Any] = {}


def apply(plan: Plan, graph: CypherGraph, changes: ChangeSet) -> None:
    """It is written once `graph` has confirmed it."""
    if changes.unidentified:
        graph.send(graph.named["delete_unidentified"])
    for statement, parameters, count, creates in invocations(plan, changes, ROWS_PER_CALL):
        graph.send(statement, count, creates, **parameters)


def invocations(
    plan: Plan, changes: ChangeSet, size: int
) -> Iterator[tuple[Statement, dict[str, Any], int, Created]]:
    """Each with its parameters but the namespace, its count of rows, and what it must create."""
    for statement, all_rows, (nodes, edges), given in _steps(plan, changes):
        for start in range(0, len(all_rows), size):
            count = len(rows := all_rows[start : start + size])
            parameters = {"rows": _nested(rows) if statement.nested else rows, **given}
            yield statement, parameters, count, (nodes * count, edges * count)


def _nested(rows: Rows) -> Rows:
    nests: dict[str, Rows] = {}
    for row in rows:
        nests.setdefault(row.pop(1), []).append(row)
    return [[id, members] for id, members in nests.items()]


def _steps(plan: Plan, changes: ChangeSet) -> Iterator[_Execution]:
    """Deletes, updates, then creations. Each kind has statements of its own, because one that
    both reads and writes a pattern makes Neo4j hold every row in memory.
    """
    named = {statement.name: statement for statement in plan.statements}
    dialect = DIALECTS[plan.engine]

    def stored(props: Mapping[str, Any]) -> dict[str, Any]:
        return {dialect.stored(name): value for name, value in props.items()}

    doomed = dict.fromkeys(edge[:3] for edge in changes.deleted_edges)
    yield _Execution(named["delete_edges"], [list(key) for key in doomed])
    yield _Execution(named["delete_nodes"], [[node.id] for node in changes.deleted_nodes])
    updates = changes.updated_nodes
    rows: Rows = [[u.before.id, stored(u.changes)] for u in updates if u.changes]
    yield _Execution(named["update_nodes"], rows)
    relabelled: dict[tuple[str, str], Rows] = {}
    for before, labels, _ in updates:
        for label in set(labels).symmetric_difference(before.labels):
            verb = "add_label" if label in labels else "remove_label"
            relabelled.setdefault((verb, label), []).append([before.id])
    for (verb, label), rows in sorted(relabelled.items()):
        yield _Execution(named[verb], rows, parameters={"label": label})
    rows = [[*update.before[:3], stored(update.changes)] for update in changes.updated_edges]
    yield _Execution(named["update_edges"], rows)
    order = {name: place for place, name in enumerate(named)}
    yield from sorted(
        _creations(plan, named, changes),
        key=lambda step: (step.creates[0] == 0, order.get(step.statement.name, -1)),
    )


def _creations(plan: Plan, named: Mapping[str, Statement], changes: ChangeSet) -> list[_Execution]:
    """What the plan has no statement for is of another model, and gets one for its shape."""
    steps: dict[Statement, _Execution] = {}

    def step(statement: Statement, creates: Created) -> _Execution:
        return steps.setdefault(statement, _Execution(statement, [], creates))

    def fitting(name: str, props: Names) -> Statement | None:
        return named[name] if name in named and set(props) <= set(named[name].columns) else None

    @cache
    def for_node(labels: Names, props: Names, edge: str | None) -> _Execution | None:
        own = set(labels) - {LABEL}
        type = next((it.id for it in plan.model.nodes if set(it.labels) == own), "")
        if edge:
            statement = fitting(names.create_contained_name(edge, type), props)
            return step(statement, (1, 1)) if statement else None
        statement = fitting(names.create_node_name(type), props)
        return step(statement or names.create_nodes(plan.engine, own, props), (1, 0))

    @cache
    def for_edge(type: str, props: Names) -> _Execution:
        statement = fitting(names.create_edge_name(type), props)
        return step(statement or names.create_edges(plan.engine, type, props), (0, 1))

    pending = {node.id: node for node in changes.created_nodes}
    for (type, source, target), props in changes.created_edges.items():
        # A new node whose containment edge is new too is made with it, which saves a look-up.
        node = None if props else pending.get(target)
        if node and (its := for_node(tuple(node.labels), tuple(node.props), type)):
            props = pending.pop(target).props
            its.rows.append([target, source, *map(props.get, its.statement.columns)])
        else:
            its = for_edge(type, tuple(props))
            its.rows.append([source, target, *map(props.get, its.statement.columns)])
    for id, labels, props in pending.values():
        its = for_node(tuple(labels), tuple(props), None)
        assert its
        its.rows.append([id, *map(props.get, its.statement.columns)])
    return list(steps.values())
