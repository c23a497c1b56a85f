"""Contents to the executor's steps, for a graph that cannot be read. Twice is the same as once.

Each node is emptied and then updated, and each edge deleted and then created. A node that stays is
never deleted, so other people's relationships to it stay too.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from graphmodel.compiler.indexes import create_indexes
from graphmodel.compiler.plan import make_plan
from graphmodel.compiler.statements import CASTS, LABEL, common_statements
from graphmodel.dumps.contents import DumpContents, Part
from graphmodel.executor.apply import invocations
from graphmodel.executor.drift import enriched_labels
from graphmodel.extraction.facts import Props
from graphmodel.files.jsontext import plain
from graphmodel.store.changes import ChangeSet, NodeUpdate
from graphmodel.store.settle import GraphEdge, GraphNode

ROWS = 500  # in one step; cypher-shell parses them as Cypher

Step = tuple[str, Mapping[str, Any]]  # Cypher, and its parameters as JSON values


class StepWriter:
    def __init__(self, contents: DumpContents) -> None:
        assert contents.models.last
        self._contents, self._plan = contents, make_plan(contents.models.last.model, "neo4j")
        self._cypher = {each.name: each.cypher for each in self._plan.statements}

    def schema(self) -> list[str]:
        statements = [each for each in common_statements("neo4j") if each.stage == "schema"]
        for each in self._contents.models.in_use:
            statements += create_indexes(each.model, "neo4j")
        return list(dict.fromkeys(each.cypher for each in statements))

    def replacing(self) -> Iterator[Step]:
        """The namespace becomes the contents."""
        yield self._step("delete_all_external")
        yield self._step("delete_all_edges")
        yield self._step("delete_other_nodes", kept=[node.id for node in self._contents.nodes])
        yield from self._writing(ChangeSet())

    def updating(self, part: Part) -> Iterator[Step]:
        """That part of the namespace becomes the contents."""
        gone = sorted({*part[0]} - {node.id for node in self._contents.nodes})
        changes = ChangeSet(
            deleted_nodes=[GraphNode(id, (), {}) for id in gone],
            deleted_edges=[GraphEdge(*key, {}) for key in sorted(part[1])],
        )
        yield self._step("delete_all_external")
        yield from self._writing(changes)

    def adding(self) -> Iterator[Step]:
        """The namespace gains the contents, and keeps all else."""
        yield self._step("lock")
        yield from self._writing(ChangeSet(deleted_edges=self._contents.edges))

    def in_order(self, steps: Iterable[Step], after: Sequence[str], cursor: str) -> Iterator[Step]:
        """They take the namespace to `cursor`, and fail unless it is there or at one `after`."""
        yield self._step("lock")
        if after:
            yield self._step("check_cursor", cursors=[*after, cursor])
        yield from steps
        yield self._step("remember", state={"_cursor": cursor})

    def of(self, changes: ChangeSet) -> Iterator[Step]:
        for statement, parameters, *_ in invocations(self._plan, changes, ROWS):
            yield statement.cypher, parameters | {"namespace": self._contents.namespace}

    def _writing(self, changes: ChangeSet) -> Iterator[Step]:
        models, namespace, control, nodes, edges, external = self._contents
        enriched = enriched_labels(models)
        for is_enriched in (False, True):
            ids = [it.id for it in nodes if (frozenset(it.labels) in enriched) == is_enriched]
            yield from self._each(self._cypher["reset_nodes"], ids, enriched=is_enriched)
        changes.updated_nodes = [
            NodeUpdate(GraphNode(id, [LABEL], {}), labels, _as_json(props))
            for id, labels, props in nodes
        ]
        changes.created_edges = {edge[:3]: _as_json(edge.props) for edge in edges}
        yield from self.of(changes)
        rows = [[node.id, casts] for node in nodes if (casts := _casts(node.props))]
        yield from self._each(self._cypher["cast_nodes"], rows)
        rows = [[*edge[:3], casts] for edge in edges if (casts := _casts(edge.props))]
        yield from self._each(self._cypher["cast_edges"], rows)
        merged: dict[str, list[Any]] = {}
        for merge, ours, key, props in external:
            merged.setdefault(merge, []).append([ours, [*_as_json(key).values()], _as_json(props)])
        for merge, rows in merged.items():
            yield from self._each(merge, rows)
        yield self._step("replace_control", state=control | {"namespace": namespace})

    def _each(self, cypher: str, rows: list[Any], **parameters: Any) -> Iterator[Step]:
        parameters["namespace"] = self._contents.namespace
        for start in range(0, len(rows), ROWS):
            yield cypher, {"rows": rows[start : start + ROWS], **parameters}

    def _step(self, name: str, **parameters: Any) -> Step:
        return self._cypher[name], parameters | {"namespace": self._contents.namespace}


def _as_json(props: Props) -> Props:
    return props | {name: str(plain(props[name])) for name in _casts(props)}


def _casts(props: Props) -> dict[str, str]:
    """The IR calls these types as Python does."""
    return {name: cast for name, it in props.items() if (cast := CASTS.get(type(it).__name__))}
