"""A change set to the plan's statements and their rows."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from graphmodel.compiler import statements as names
from graphmodel.compiler.dialects import DIALECTS
from graphmodel.compiler.plan import Plan
from graphmodel.compiler.statements import LABEL, Statement
from graphmodel.diagnostics import Code, error
from graphmodel.executor.graph import ROWS_PER_CALL, CypherGraph
from graphmodel.store.changes import ChangeSet

Rows = list[list[Any]]
Progress = Callable[[int, int], None]  # rows written, rows in all


class _Execution(NamedTuple):
    statement: Statement
    rows: Rows
    creates: tuple[int, int] = (0, 0)  # nodes and relationships, for each row
    parameters: Mapping[str, Any] = {}


class Invocation(NamedTuple):
    name: str
    cypher: str
    parameters: Mapping[str, Any]
    rows: int
    creates: tuple[int, int]  # nodes and relationships


class Sent(NamedTuple):
    calls: list[Invocation]
    created: Iterator[tuple[int, int]]


def apply(plan: Plan, graph: CypherGraph, changes: ChangeSet) -> None:
    confirm(send(plan, graph, changes))


def send(plan: Plan, graph: CypherGraph, changes: ChangeSet) -> Sent:
    """A server starts on it at once. Nothing may be read until it is confirmed."""
    transaction = graph.transaction
    if changes.unidentified:
        graph.run("delete_unidentified")
        transaction.changed = True
    if steps := [step for step in _steps(plan, changes) if step.rows]:
        transaction.changed = True
        columns = {name for step in steps if step.creates[0] for name in step.statement.columns}
        transaction.declare(sorted(columns.union(plan.node_properties)))
    calls = list(_invocations(steps, graph.location.namespace, ROWS_PER_CALL))
    return Sent(calls, transaction.write((call.cypher, call.parameters) for call in calls))


def confirm(*sent: Sent, progress: Progress | None = None) -> None:
    """Wait until all of it is written."""
    done, total = 0, sum(call.rows for part in sent for call in part.calls)
    for call, counts in (pair for part in sent for pair in zip(*part, strict=True)):
        # A MATCH that misses an end writes nothing and raises nothing.
        if counts != call.creates:
            message = f"{call.name} wrote too little, so nothing was committed"
            hint = "something else is changing the namespace; run the command again"
            raise error(Code.DATABASE, message, None, hint)
        done += call.rows
        if progress:
            progress(done, total)


def invocations(plan: Plan, namespace: str, changes: ChangeSet, size: int) -> Iterator[Invocation]:
    """What `apply` sends, for someone else to run. Each has at most `size` rows."""
    return _invocations(_steps(plan, changes), namespace, size)


def _invocations(steps: Iterable[_Execution], namespace: str, size: int) -> Iterator[Invocation]:
    for statement, all_rows, (nodes, edges), given in steps:
        for start in range(0, len(all_rows), size):
            count = len(rows := all_rows[start : start + size])
            parameters = {"rows": _nested(rows) if statement.nested else rows, **given}
            parameters["namespace"] = namespace
            creates = nodes * count, edges * count
            yield Invocation(statement.name, statement.cypher, parameters, count, creates)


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
        _Creations(plan, named).of(changes),
        key=lambda step: (step.creates[0] == 0, order.get(step.statement.name, -1)),
    )


class _Creations:
    """What the plan has no statement for is of another model, and gets one for its shape."""

    def __init__(self, plan: Plan, named: Mapping[str, Statement]) -> None:
        self._plan, self._named = plan, named
        self._steps: dict[object, _Execution | None] = {}  # by what a node or an edge consists of
        self._by_statement: dict[Statement, _Execution] = {}

    def of(self, changes: ChangeSet) -> Collection[_Execution]:
        pending = {node.id: node for node in changes.created_nodes}
        for (type, source, target), props in changes.created_edges.items():
            # A new node whose containment edge is new too is made with it, which saves a look-up.
            node = None if props else pending.get(target)
            if node and (step := self._for_node(node.labels, node.props, type)):
                props = pending.pop(target).props
                step.rows.append([target, source, *map(props.get, step.statement.columns)])
            else:
                step = self._for_edge(type, props)
                step.rows.append([source, target, *map(props.get, step.statement.columns)])
        for id, labels, props in pending.values():
            step = self._for_node(labels, props, None)
            assert step
            step.rows.append([id, *map(props.get, step.statement.columns)])
        return self._by_statement.values()

    def _for_node(
        self, labels: Collection[str], props: Collection[str], edge: str | None
    ) -> _Execution | None:
        if (shape := (edge, tuple(labels), tuple(props))) not in self._steps:
            own = set(labels) - {LABEL}
            type = next((it.id for it in self._plan.model.nodes if set(it.labels) == own), "")
            name = names.create_contained_name(edge, type) if edge else names.create_node_name(type)
            statement = self._fitting(name, props)
            if edge:
                self._steps[shape] = self._step(statement, (1, 1)) if statement else None
            else:
                statement = statement or names.create_nodes(self._plan.engine, own, props)
                self._steps[shape] = self._step(statement, (1, 0))
        return self._steps[shape]

    def _for_edge(self, type: str, props: Collection[str]) -> _Execution:
        if not (step := self._steps.get(shape := (type, tuple(props)))):
            statement = self._fitting(names.create_edge_name(type), props)
            statement = statement or names.create_edges(self._plan.engine, type, props)
            step = self._steps[shape] = self._step(statement, (0, 1))
        return step

    def _fitting(self, name: str, props: Collection[str]) -> Statement | None:
        statement = self._named.get(name)
        return statement if statement and set(props) <= set(statement.columns) else None

    def _step(self, statement: Statement, creates: tuple[int, int]) -> _Execution:
        return self._by_statement.setdefault(statement, _Execution(statement, [], creates))
