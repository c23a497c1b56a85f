"""The facts of one handoff while its rules run."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from typing import Any

from graphmodel.compiler import ir
from graphmodel.diagnostics import Diagnostic
from graphmodel.extraction.evaluate import Bindings, properties
from graphmodel.extraction.facts import Edge, Lines, Link, Node, NodeName, Props, Reference, as_list
from graphmodel.extraction.trail import Hit, Trail
from graphmodel.extraction.values import FROM_TEXT
from graphmodel.files.jsontext import compact, plain
from graphmodel.handoffs.handoff import Handoff, Record
from graphmodel.sources import ids


class Draft(Bindings):
    """Where two places give one property, the first wins."""

    def __init__(self, handoff: Handoff, type: str, trail: Trail | None = None) -> None:
        super().__init__(handoff)
        self.trail = trail
        self.type = type  # of the document's own node
        self.is_keyed = False  # so that other files may assert that node and its edges too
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

    def refer(self, new: Reference, name: str) -> None:
        """A repeat of the name adds only the properties that the first lacks."""
        old = self.references.setdefault(key := (new.rule, new.origin, name), new)
        if not new.props.keys() <= old.props.keys():
            self.references[key] = old._replace(props=new.props | old.props)

    def join(
        self, made: ir.Make, read: str, given: str, props: Props, rule: str, lines: Lines = ()
    ) -> None:
        """An edge between the node that a rule reads and the node that it gives."""
        edge = Edge(made.type, *made.ends(read, given), props, rule, lines)
        shared = given in self.shared_nodes and (self.is_keyed or read in self.shared_nodes)
        _add(self.shared_edges if shared else self.edges, edge[:3], edge)

    def made_by(self, rule: str) -> list[Node]:
        return list(self.made.get(rule, {}).values())


Step = Callable[[Draft], None]
Made = tuple[str, Props, Props]  # a keyed node's id and properties, and those of the edge to it


def keyed_maker(model: ir.Model, node: ir.Make, edge: ir.Make) -> Callable[[Draft], Made]:
    type, node_props, edge_props = model.node(node.type), properties(node), properties(edge)
    return lambda draft: (keyed_id(type, props := node_props(draft)), props, edge_props(draft))


def attacher(
    model: ir.Model, rule: ir.MetadataRule | ir.PatternRule, node: ir.Make
) -> Callable[[Draft, str, Made, Lines], None]:
    """Joins the node that a rule reads to a keyed node, or refers from it to an external one."""
    type, edge = model.node(node.type), rule.edge

    def assert_node(draft: Draft, read: str, made: Made, lines: Lines) -> None:
        id, props, edge_props = made
        new = Node(id, type.id, props, rule.id, lines)
        draft.made.setdefault(rule.id, {}).setdefault(id, new)
        if id != draft.handoff.id:
            _add(draft.shared_nodes, id, new)
        if not id == read == draft.handoff.id:  # a document that gives its own key links nowhere
            draft.join(edge, read, id, edge_props, rule.id, lines)

    def refer(draft: Draft, read: str, made: Made, lines: Lines) -> None:
        name = compact([plain(made[1][name]) for name in type.key])
        said = edge.type, read, name, (type.id,), made[2], rule.id, lines[:2]
        draft.refer(Reference(*said, node.missing, edge.incoming, external=True), name)

    return refer if type.identity == "external" else assert_node


def external_key(type: ir.NodeType, reference: Reference) -> Props:
    """The properties by which an external node is matched."""
    values = zip(type.properties, json.loads(reference.name), strict=True)
    typed = ((it.name, FROM_TEXT.get(it.type.base), value) for it, value in values)
    return {name: parse(value) if parse else value for name, parse, value in typed}


def keyed_id(node: ir.NodeType, props: Props) -> str:
    """From the type and its key alone, so that it is equal on every machine."""
    parts = []
    for name in node.key:
        value = props[name]
        items = value if isinstance(value, list) else [value]
        parts += [name, type(value).__name__, "".join(f"{len(str(i))}:{i}" for i in items)]
    return ids.stable_id("key", node.id, *parts)


def _add(found: dict[Any, Any], key: object, new: Node | Edge) -> None:
    old = found.setdefault(key, new)
    if old is not new:
        known = new.lines == old.lines[-2:] or len(old.lines) >= 200
        lines = old.lines if known else old.lines + new.lines
        props = old.props if new.props is old.props else new.props | old.props
        found[key] = old._make((*old[:-3], props, old.rule, lines))
