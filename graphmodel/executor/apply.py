"""A change set to the plan's statements and their rows."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from graphmodel.compiler import statements as names
from graphmodel.compiler.plan import Plan
from graphmodel.compiler.statements import Statement
from graphmodel.diagnostics import Code, error
from graphmodel.engines import aliases
from graphmodel.engines.aliases import Aliases
from graphmodel.executor import naming
from graphmodel.executor.changes import ChangeSet, NodeUpdate
from graphmodel.executor.ledger import ABOUT
from graphmodel.executor.store import ROWS_PER_CALL, Store

# Bookkeeping that is no column of a plan, and so is set once its node exists.
_SET_LATER = (ABOUT, *naming.PROPERTIES)

Rows = list[list[Any]]
Progress = Callable[[int, int], None]  # rows written, rows in all


class _Step(NamedTuple):
    statement: Statement
    rows: Rows
    creates: tuple[int, int] = (0, 0)  # nodes and relationships, for each row
    parameters: Mapping[str, Any] = {}


def apply(plan: Plan, store: Store, changes: ChangeSet, progress: Progress | None = None) -> None:
    transaction = store.transaction
    if changes.unidentified:
        store.run("delete_unidentified")
        transaction.changed = True
    if store.location.remote:
        changes = _without_folders(changes)
    if not (steps := [step for step in _steps(plan, changes) if step.rows]):
        return
    transaction.changed = True
    transaction.declare([*plan.node_properties, *_SET_LATER])
    sent: deque[tuple[_Step, int]] = deque()

    def batches() -> Iterator[tuple[str, Mapping[str, Any]]]:
        for step in steps:
            for start in range(0, len(step.rows), ROWS_PER_CALL):
                rows = step.rows[start : start + ROWS_PER_CALL]
                sent.append((step, len(rows)))
                rows = _nested(rows) if step.statement.nested else rows
                fixed = {"namespace": store.location.namespace, **step.parameters}
                yield step.statement.cypher, {"rows": rows, **fixed}

    done, total = 0, sum(len(step.rows) for step in steps)
    for created in transaction.write(batches()):
        step, count = sent.popleft()
        # A MATCH that misses an end writes nothing and raises nothing.
        if created != (step.creates[0] * count, step.creates[1] * count):
            message = f"{step.statement.name} wrote too little, so nothing was committed"
            hint = "something else is changing the namespace; run the command again"
            raise error(Code.DATABASE, message, None, hint)
        done += count
        if progress:
            progress(done, total)


def _without_folders(changes: ChangeSet) -> ChangeSet:
    """Also hides the folder of an updated handoff that an earlier release stored."""
    hide = Aliases().hide
    created = {
        type: {id: hide(props) for id, props in nodes.items()}
        for type, nodes in changes.created_nodes.items()
    }
    updated = []
    for before, labels, props in changes.updated_nodes:
        stored = {name: before.props[name] for name in aliases.PROPERTIES & before.props.keys()}
        updated.append(NodeUpdate(before, labels, hide(stored | props)))
    return replace(changes, created_nodes=created, updated_nodes=updated)


def _nested(rows: Rows) -> Rows:
    nests: dict[str, Rows] = {}
    for row in rows:
        nests.setdefault(row.pop(1), []).append(row)
    return [[id, members] for id, members in nests.items()]


def _steps(plan: Plan, changes: ChangeSet) -> Iterator[_Step]:
    """Deletes, updates, then creations in the plan's order. Each kind has statements of its own,
    because one that both reads and writes a pattern makes Neo4j hold every row in memory.
    """
    named = {statement.name: statement for statement in plan.statements}
    doomed = dict.fromkeys(edge[:3] for edge in changes.deleted_edges)
    yield _Step(named["delete_edges"], [list(key) for key in doomed])
    yield _Step(named["delete_nodes"], [[node.id] for node in changes.deleted_nodes])
    updates = changes.updated_nodes
    yield _Step(named["update_nodes"], [[u.before.id, u.changes] for u in updates if u.changes])
    relabelled: dict[tuple[str, str], Rows] = {}
    for before, labels, _ in updates:
        for label in set(labels).symmetric_difference(before.labels):
            verb = "add_label" if label in labels else "remove_label"
            relabelled.setdefault((verb, label), []).append([before.id])
    for (verb, label), rows in sorted(relabelled.items()):
        yield _Step(named[verb], rows, parameters={"label": label})
    rows = [[*update.before[:3], update.changes] for update in changes.updated_edges]
    yield _Step(named["update_edges"], rows)
    creations = _creations(plan, named, changes)
    yield from (creations[name] for name in named if name in creations)
    created = (node for nodes in changes.created_nodes.values() for node in nodes.items())
    rows = [
        [id, later]
        for id, props in created
        if "_ledger" in props and (later := {n: props[n] for n in _SET_LATER if n in props})
    ]
    yield _Step(named["update_nodes"], rows)


def _creations(plan: Plan, named: Mapping[str, Statement], changes: ChangeSet) -> dict[str, _Step]:
    steps: dict[str, _Step] = {}

    def step(name: str, creates: tuple[int, int]) -> _Step:
        return steps.setdefault(name, _Step(named[name], [], creates))

    edges = {r.id: step(names.create_edge_name(r.id), (0, 1)) for r in plan.model.relationships}
    # A new node whose containment edge is new too is made with it, which saves a look-up.
    pending = {type: dict(nodes) for type, nodes in changes.created_nodes.items()}
    contained: dict[str, list[tuple[dict[str, Any], _Step]]] = {type: [] for type in edges}
    for type, nodes in pending.items():
        for edge in edges:
            if (name := names.create_contained_name(edge, type)) in named:
                contained[edge].append((nodes, step(name, (1, 1))))
    for (edge, source, target), props in changes.created_edges.items():
        for nodes, (statement, rows, *_) in contained[edge]:
            if target in nodes and not props:
                rows.append([target, source, *map(nodes.pop(target).get, statement.columns)])
                break
        else:
            statement, rows, *_ = edges[edge]
            rows.append([source, target, *map(props.get, statement.columns)])
    for type, nodes in pending.items():
        statement, rows, *_ = step(names.create_node_name(type), (1, 0))
        rows += ([id, *map(props.get, statement.columns)] for id, props in nodes.items())
    return steps
