"""Our edges to other people's nodes. Those come and go unseen, so each write compares them all."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from graphmodel.compiler import ir
from graphmodel.compiler.plan import make_plan
from graphmodel.compiler.statements import Statement, match_external_name, merge_external_name
from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, Span, warning
from graphmodel.executor.graph import CypherGraph
from graphmodel.extraction.draft import external_key
from graphmodel.extraction.facts import Props, Reference
from graphmodel.store.changes import ChangeSet
from graphmodel.store.delta import Delta
from graphmodel.store.entry import dumps, load_references
from graphmodel.store.models import Models
from graphmodel.store.settle import GraphEdge
from graphmodel.store.store import Store

_MARKS = ("namespace", "_external")

Joint = tuple[str, str, bool, str]  # type, our node, whether it is incoming, their node's element


class _Wanted(NamedTuple):
    merge: Statement
    key: Props
    props: Props
    node: str  # as Cypher would draw it


class ExternalEdges:
    """Making one reads the graph. `delete` comes before our nodes change, and `create` after."""

    def __init__(self, delta: Delta, graph: CypherGraph, before: Models) -> None:
        self.changes, self._delta, self._graph = ChangeSet(), delta, graph
        self._wanted: dict[Joint, _Wanted] = {}
        self._stale: list[str] = []
        if not (before.has_external or delta.store.models.has_external):
            return
        missing = [fault for it in delta.store.models.all for fault in self._want(it.version)]
        if errors := [fault for fault in missing if fault.severity == "error"]:
            raise GraphModelError(errors)
        delta.warnings += missing
        for type, ours, incoming, theirs, element, stored in graph.run("all_external"):
            props = {k: v for k, v in graph.written(stored).items() if k not in _MARKS}
            wanted = self._wanted.get(joint := (type, ours, incoming, theirs))
            if wanted and wanted.props == props:
                del self._wanted[joint]
            else:
                self._stale.append(element)
                key = _drawn(joint, wanted.node if wanted else "external")
                self.changes.deleted_edges.append(GraphEdge(*key, props))
        for joint, wanted in self._wanted.items():
            self.changes.created_edges[_drawn(joint, wanted.node)] = wanted.props

    def delete(self) -> None:
        if self._stale:
            self._graph.send(self._graph.named["delete_external"], rows=self._stale)

    def create(self) -> None:
        rows: dict[Statement, list[Any]] = defaultdict(list)
        for (_, ours, _, _), wanted in self._wanted.items():
            rows[wanted.merge].append([ours, list(wanted.key.values()), wanted.props])
        for merge, its_rows in rows.items():
            self._graph.send(merge, rows=its_rows)

    def _want(self, version: str) -> Iterator[Diagnostic]:
        """The edges of the files of one model. Gives a fault for each node that is not there."""
        store = self._delta.store
        if not (types := store.model(version).external_nodes):
            return
        named = {it.name: it for it in make_plan(store.model(version), "neo4j").statements}
        stated = stated_by(store, version)
        written = set(self._delta.files.values())
        for id, type in types.items():
            keyed = [(file, it, external_key(type, it)) for file, it in stated if id in it.to]
            found = defaultdict(list)
            firsts = [key[type.key[0]] for _, _, key in keyed]
            for element, values in self._graph.execute(named[match_external_name(id)], rows=firsts):
                key = self._graph.written(dict(zip(type.key, values, strict=True)))
                found[_comparable(key)].append(element)
            for file, it, key in keyed:
                merge, node = named[merge_external_name(it.rule)], _node(type, key)
                for element in (elements := found.get(_comparable(key), ())):
                    earlier = self._wanted.get(joint := (it.type, it.origin, it.incoming, element))
                    props = (earlier.props if earlier else {}) | it.props
                    self._wanted[joint] = _Wanted(merge, key, props, node)
                if not elements and it.missing != "ignore":
                    fault = self._missing(file, it, node)
                    is_refused = it.missing == "error" and file in written
                    yield replace(fault, severity="error") if is_refused else fault

    def _missing(self, file: int, reference: Reference, node: str) -> Diagnostic:
        span = Span(self._delta.file(file).location, next(iter(reference.lines), None))
        message = f"{reference.type} names ({node}), which the database does not have"
        hint = "correct the value, or create that node; the next sync then makes the edge"
        return warning(Code.DANGLING_LINK, message, span, hint)


def stated_by(store: Store, version: str) -> list[tuple[int, Reference]]:
    """The edges that the files of one model state, each with its file. The last one wins."""
    select = "SELECT number, refs FROM outgoing JOIN file ON number = file"
    rows = store.db.execute(f"{select} WHERE model_version = ? ORDER BY rank, id", (version,))
    return [(file, it) for file, text in rows for it in load_references(text) if it.external]


def _comparable(key: Props) -> tuple[Any, ...]:
    """Equal where Cypher finds the values equal, as with 1 and 1.0."""
    return tuple(tuple(it) if isinstance(it, list) else it for it in key.values())


def _node(type: ir.NodeType, key: Props) -> str:
    values = ", ".join(f"{name}: {dumps(value)}" for name, value in key.items())
    return f":{':'.join(type.labels)} {{{values}}}"


def _drawn(joint: Joint, theirs: str) -> tuple[str, str, str]:
    type, ours, incoming, _ = joint
    return (type, theirs, ours) if incoming else (type, ours, theirs)
