"""The facts of one handoff while its rules run."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from graphmodel.compiler import ir
from graphmodel.diagnostics import Diagnostic
from graphmodel.extraction.evaluate import Bindings, properties
from graphmodel.extraction.facts import Edge, Lines, Link, Node, NodeName, Props, Reference
from graphmodel.extraction.trail import Hit, Trail
from graphmodel.handoffs.handoff import Handoff, Record
from graphmodel.sources import ids


class Draft(Bindings):
    """Where two places give one property, the first wins."""

    def __init__(self, handoff: Handoff, type: str, trail: Trail | None = None) -> None:
        super().__init__(handoff)
        self.trail = trail
        self.type = type  # of the document's own node
        self.nodes: list[Node] = []
        self.shared_nodes: dict[str, Node] = {}
        self.edges: dict[tuple[str, str, str], Edge] = {}
        self.shared_edges: dict[tuple[str, str, str], Edge] = {}
        self.links: list[Link] = []
        self.names: list[NodeName] = []
        self.references: dict[tuple[str, str, str], Reference] = {}  # by rule, origin and name
        self.records: list[tuple[str, Record]] = []  # those that became nodes, with their type
        self.made: dict[str, dict[str, Node]] = {}  # by rule and then id, for `from_rule`
        self.warnings: list[Diagnostic] = []

    def values(self, field: str) -> tuple[list[Any], Lines]:
        value, line = self.handoff.metadata.get(field), self.handoff.metadata_lines.get(field)
        return as_list(value), (line, line) if line else ()

    def keeps(self, rule: str, verdict: object, lines: Lines, starts: Sequence[str] = ()) -> object:
        """Gives the `verdict` of a rule's `when` back, and puts it on the trail if there is one."""
        if self.trail:
            ends = tuple(starts) or (self.handoff.id,)
            self.trail.hits.append(Hit(rule, ends, lines, bool(verdict), self.frozen()))
        return verdict

    def add_keyed(self, node: Node) -> None:
        self.made.setdefault(node.rule, {}).setdefault(node.id, node)
        _add(self.shared_nodes, node.id, node)

    def join(
        self, made: ir.Make, read: str, given: str, props: Props, rule: str, lines: Lines = ()
    ) -> None:
        """An edge between the node that a rule reads and the node that it gives."""
        edge = Edge(made.type, *made.ends(read, given), props, rule, lines)
        shared = read in self.shared_nodes and given in self.shared_nodes
        _add(self.shared_edges if shared else self.edges, edge[:3], edge)

    def made_by(self, rule: str) -> list[Node]:
        return list(self.made.get(rule, {}).values())


Step = Callable[[Draft], None]
Made = tuple[str, Props, Props]  # a keyed node's id and properties, and those of the edge to it


def keyed_maker(model: ir.Model, node: ir.Make, edge: ir.Make) -> Callable[[Draft], Made]:
    type, node_props, edge_props = model.node(node.type), properties(node), properties(edge)
    return lambda draft: (keyed_id(type, props := node_props(draft)), props, edge_props(draft))


def keyed_id(node: ir.NodeType, props: Props) -> str:
    """From the type and its key alone, so that it is equal on every machine."""
    parts = []
    for name in node.key:
        value = props[name]
        items = value if isinstance(value, list) else [value]
        parts += [name, type(value).__name__, "".join(f"{len(str(i))}:{i}" for i in items)]
    return ids.stable_id("key", node.id, *parts)


def as_list(value: Any) -> list[Any]:
    return [] if value is None else value if isinstance(value, list) else [value]


def _add(found: dict[Any, Any], key: object, new: Node | Edge) -> None:
    old = found.setdefault(key, new)
    if old is not new:
        known = new.lines == old.lines[-2:] or len(old.lines) >= 200
        lines = old.lines if known else old.lines + new.lines
        props = old.props if new.props is old.props else new.props | old.props
        found[key] = old._make((*old[:-3], props, old.rule, lines))
