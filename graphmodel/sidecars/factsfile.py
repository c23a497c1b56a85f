"""Facts as JSON beside the handoff. Anyone can edit a file, so reading checks all of it."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from hashlib import sha256
from typing import Any

from graphmodel.compiler import ir
from graphmodel.diagnostics import Code, GraphModelError
from graphmodel.extraction import citations, values
from graphmodel.extraction.draft import keyed_id
from graphmodel.extraction.facts import Edge, Facts, Link, Node, NodeName, Props, Reference
from graphmodel.extraction.sections import SectionIds
from graphmodel.files.formats import Format, Json, as_type
from graphmodel.files.jsontext import plain
from graphmodel.handoffs.handoff import Handoff
from graphmodel.handoffs.references import candidate_paths
from graphmodel.sources import ids
from graphmodel.sources.address import FileKey

FACTS = Format("facts", 2, Code.BAD_SIDECAR, "`graphmodel extract` writes it again")

_TYPES = {"string": str, "int": int, "float": float, "bool": bool, "list": list}


def encode(facts: Facts, handoff: Handoff, model_version: str) -> Json:
    def entry(made: Node | Edge | Link | Reference, more: Json) -> Json:
        props, lines = {name: plain(v) for name, v in made.props.items()}, list(made.lines)
        return {"type": made.type, "props": props, "rule": made.rule, "lines": lines} | more

    def reference(link: Link) -> Json:
        paths = list(candidate_paths(handoff, link.reference))
        return entry(link, {"reference": link.reference, "candidates": paths})

    def link(it: Reference) -> Json:
        said = {"from": it.origin, "name": it.stood.short_id if it.stood else it.name}
        by_path = {"folder": it.folder, "is_page": it.missing != "ignore"}
        return entry(it, said if it.folder is None else said | by_path)

    names = [name for name in facts.names if not name.text.startswith(citations.IN_FILE)]
    owned = {node.id for node in facts.nodes}
    edges = (*facts.edges, *facts.shared_edges)
    document = {
        "schema_version": 1,
        "model_version": model_version,
        "project": {"id": facts.collection_id},
        "handoff": {
            "id": facts.handoff_id,
            "source_file": facts.path,
            "date": facts.date,
            "fields": list(facts.fields),
            "header_fields": list(facts.header_fields),
        },
        "records": [
            {
                "id": record.id,
                "source_line_start": record.line_start,
                "source_line_end": record.line_end,
                "text_sha256": _hash(record.text),
            }
            for record in handoff.records
            if record.id in owned
        ],
        "nodes": [entry(node, {"id": node.id}) for node in (*facts.nodes, *facts.shared_nodes)],
        "edges": [entry(edge, {"from": edge.source, "to": edge.target}) for edge in edges],
        "references": list(map(reference, facts.links)),
        "derived": [
            entry(link, {"from": link.source, "to": link.targets[0]})
            for link in facts.derived or ()
        ],
    }
    if not (facts.names or facts.references):
        return document
    return document | {
        "schema_version": 2,
        "project": {"id": facts.collection_id, "project_id": facts.project_id},
        "names": [{"node": name.node, "name": name.text} for name in names],
        "links": list(map(link, facts.references)),
    }


class FactsDecoder:
    """Decodes facts files, accepting only what the rules of one model can make.

    Line numbers are dropped: they refer to the Markdown, while messages name the facts file.
    """

    def __init__(self, model: ir.Model) -> None:
        self.model = model
        self.types = {node.id: node for node in model.nodes}
        self.relationships = {relationship.id: relationship for relationship in model.relationships}
        self.cites = bool(model.cited_types or model.linked_types)
        self.rules = {rule.id: rule for rule in model.rules}
        self._nodes = {(r.id, m.type): m for r in model.rules for m in ir.nodes_of(r)}
        self._edges = {(r.id, m.type): m for r in model.rules for m in ir.edges_of(r)}
        # Two rules may make one node or edge, which then has the properties of both.
        self._node_props = {n.id: _bases(n.properties) for n in model.nodes}
        self._edge_props = {
            r.id: _bases(tuple(set(r.properties) - set(ir.PROVENANCE))) for r in model.relationships
        }
        self._section_type = model.document.sections and model.document.sections.node.type
        self._file, self._place = "", ""

    def decode(self, document: Json, file: str) -> Facts:
        """Decode a document that `FACTS` has read and that has this model's version."""
        self._file = file
        about, project = document["handoff"], document["project"]["id"]
        self._section_ids = SectionIds(project, about["source_file"])
        cited = {record["id"]: record["text_sha256"] for record in document["records"]}
        nodes: dict[str, Node] = {}
        for entry in self._entries(document, "nodes"):
            node = self._node(entry, cited)
            if nodes.setdefault(node.id, node) is not node:
                raise self._fault(f"the id {node.id} appears twice")
        edges: dict[tuple[str, str, str], Edge] = {}
        for entry in self._entries(document, "edges"):
            edge = self._edge(entry, nodes)
            if edges.setdefault(edge[:3], edge) is not edge:
                raise self._fault(f"this {edge.type} edge appears twice")
        self._check_frame(document, nodes, edges)
        links = [self._link(e, project, about["id"]) for e in self._entries(document, "references")]
        derived = [self._derived(entry, nodes) for entry in self._entries(document, "derived")]
        names = [self._name(entry, nodes) for entry in self._entries(document, "names")]
        references = [self._reference(entry, nodes) for entry in self._entries(document, "links")]
        shared = {id for id, node in nodes.items() if self.types[node.type].shared}
        return Facts(
            handoff_id=about["id"],
            collection_id=project,
            key=FileKey(about["source_file"]),
            date=about["date"],
            file=file,
            nodes=(nodes.pop(about["id"]), *(n for n in nodes.values() if n.id not in shared)),
            shared_nodes=tuple(node for node in nodes.values() if node.id in shared),
            edges=tuple(e for e in edges.values() if not shared.issuperset(e[1:3])),
            shared_edges=tuple(e for e in edges.values() if shared.issuperset(e[1:3])),
            links=tuple(links),
            derived=tuple(derived),
            fields=tuple(about["fields"]),
            header_fields=tuple(about["header_fields"]),
            project_id=document["project"].get("project_id"),
            names=tuple(names),
            references=tuple(references),
        )

    def _entries(self, document: Json, key: str) -> Iterator[Json]:
        for index, entry in enumerate(document.get(key, ())):
            self._place = f"{key}[{index}]"
            yield entry

    def _node(self, entry: Json, cited: Mapping[str, str]) -> Node:
        id, make = entry["id"], self._make(self._nodes, entry)
        type = self.types[make.type]
        props = self._props(entry["props"], self._node_props[type.id], make)
        if type.key and id != keyed_id(type, props):
            raise self._fault(f"the id is not the one that the key of this {type.id} gives")
        if type.id == self._section_type and id != self._section_ids.next(type.id, props):
            raise self._fault(f"the id is not the one that the properties of this {type.id} give")
        if isinstance(self.rules[entry["rule"]], ir.RecordRule):
            if id not in cited:
                raise self._fault("this record is not listed under `records`")
            for assignment in make.props:
                is_text = getattr(assignment.value, "name", None) == "record.text"
                if is_text and _hash(props[assignment.name]) != cited[id]:
                    raise self._fault("the record's text does not have its `text_sha256`")
        return Node(id, type.id, props, entry["rule"])

    def _edge(self, entry: Json, nodes: Mapping[str, Node]) -> Edge:
        make = self._make(self._edges, entry)
        rule = self.rules[entry["rule"]]
        if isinstance(rule, ir.AiRule | ir.HandoffRefRule) or ir.has_lookup(rule):
            raise self._fault(f"rule {entry['rule']} makes nothing under `edges`")
        relationship = self.relationships[make.type]
        self._check_end(entry, "from", relationship.sources, nodes)
        self._check_end(entry, "to", relationship.targets, nodes)
        props = self._props(entry["props"], self._edge_props[make.type], make)
        return Edge(make.type, entry["from"], entry["to"], props, entry["rule"])

    def _link(self, entry: Json, project: str, handoff: str) -> Link:
        make = self._make(self._edges, entry)
        rule = self.rules[entry["rule"]]
        if not isinstance(rule, ir.HandoffRefRule) or rule.to:
            raise self._fault(f"rule {entry['rule']} makes no reference to a handoff")
        targets = tuple(ids.handoff_id(project, path) for path in entry["candidates"])
        props = self._props(entry["props"], self._edge_props[make.type], make)
        reference = entry["reference"]
        return Link(make.type, handoff, targets, props, rule.id, (), reference, make.incoming)

    def _name(self, entry: Json, nodes: Mapping[str, Node]) -> NodeName:
        node = nodes.get(entry["node"])
        is_citation = self.cites and entry["name"].startswith(citations.OWN)
        if node is None or not (is_citation or self.types[node.type].known_as):
            raise self._fault("`node` is no node of this file whose type has `known_as`")
        return NodeName(node.id, node.type, entry["name"])

    def _reference(self, entry: Json, nodes: Mapping[str, Node]) -> Reference:
        make, rule = self._make(self._edges, entry), self.rules[entry["rule"]]
        external = [it for it in ir.nodes_of(rule) if it.type in self.model.external_nodes]
        to = rule.to if ir.has_lookup(rule) else None
        if not (to or external):
            raise self._fault(f"rule {rule.id} makes no link by name")
        relationship = self.relationships[make.type]
        ends, _ = make.ends(relationship.sources, relationship.targets)
        owned = tuple(type for type in ends if not self.types[type].shared)
        self._check_end(entry, "from", owned if to else ends, nodes)
        props = self._props(entry["props"], self._edge_props[make.type], make)
        targets = to.targets if to else (external[0].type,)
        said = make.type, entry["from"], entry["name"], targets, props, rule.id, ()
        if to:
            missing = to.missing if entry.get("is_page", True) else "ignore"
            return Reference(
                *said, missing, make.incoming, to.citations, folder=entry.get("folder")
            )
        type = self.types[targets[0]]
        try:
            key = dict(zip(type.key, json.loads(entry["name"]), strict=True))
        except (ValueError, TypeError):
            raise self._fault(f"`name` does not list the key of a {type.id}") from None
        self._props(key, self._node_props[type.id], external[0])
        return Reference(*said, external[0].missing, make.incoming, external=True)

    def _derived(self, entry: Json, nodes: Mapping[str, Node]) -> Link:
        make, rule = self._make(self._edges, entry), self.rules[entry["rule"]]
        if not isinstance(rule, ir.AiRule):
            raise self._fault(f"rule {rule.id} is not an `ai` rule")
        self._check_end(entry, "from", rule.sources, nodes)
        declared = self._edge_props[make.type] | _bases(ir.PROVENANCE)
        props = self._props(entry["props"], declared, make)
        if lacking := [p.name for p in ir.PROVENANCE if p.name not in props]:
            raise self._fault(f"the property `{lacking[0]}` is missing")
        if (props[ir.DERIVED_MARK], props["derived_by_version"]) != (rule.id, rule.version):
            raise self._fault(f"its provenance is not that of {rule.id}, version {rule.version}")
        if not rule.min_confidence <= props["confidence"] <= 1:
            raise self._fault(f"`confidence` is not between {rule.min_confidence} and 1")
        return Link(make.type, entry["from"], (entry["to"],), props, rule.id, (), "", make.incoming)

    def _check_frame(
        self, document: Json, nodes: Mapping[str, Node], edges: Mapping[tuple[str, str, str], Edge]
    ) -> None:
        """Require one project, session and handoff, and an edge to each node but the project."""
        rule, project = self.model.document, document["project"]["id"]
        handoff = document["handoff"]["id"]
        session = ids.session_id(project, document["handoff"]["source_file"])
        roles = {project: rule.project, session: rule.session, handoff: rule.handoff}
        frame = {id: made and made.type for id, made in roles.items()}
        self._place = "nodes"
        made = (n for n in nodes.values() if n.rule == rule.id and n.type != self._section_type)
        if frame != {node.id: node.type for node in made}:
            raise self._fault("these are not the project, session and handoff that the file names")
        self._place = "edges"
        reached = {project, *(self._edges[e.rule, e.type].ends(*e[1:3])[1] for e in edges.values())}
        if lone := [node for id, node in nodes.items() if id not in reached]:
            raise self._fault(f"no edge leads to the {lone[0].type} {lone[0].id}")

    def _check_end(
        self, entry: Json, end: str, types: tuple[str, ...], nodes: Mapping[str, Node]
    ) -> None:
        node = nodes.get(entry[end])
        if node is None:
            raise self._fault(f"`{end}` is not a node of this file")
        if node.type not in types:
            raise self._fault(f"{entry['type']} cannot lead {end} a {node.type}")

    def _make(self, makes: Mapping[tuple[str, str], ir.Make], entry: Json) -> ir.Make:
        if make := makes.get((entry["rule"], entry["type"])):
            return make
        raise self._fault(f"the model has no rule `{entry['rule']}` that makes `{entry['type']}`")

    def _props(self, given: Props, declared: Mapping[str, str], make: ir.Make) -> Props:
        props: dict[str, Any] = {}
        for name, value in given.items():
            if name not in declared:
                raise self._fault(f"{make.type} has no property `{name[:60]}` here")
            if (value := _typed(value, declared[name])) is None:
                raise self._fault(f"the property `{name}` must be of type {declared[name]}")
            props[name] = value
        for assignment in make.props:
            if assignment.name not in props and not assignment.value.type.nullable:
                raise self._fault(f"the property `{assignment.name}` is missing")
        return props

    def _fault(self, message: str) -> GraphModelError:
        return FACTS.fault(message, self._file, self._place)


def _typed(value: Any, base: str) -> Any:
    if base in values.FROM_TEXT and isinstance(value, str):
        return values.FROM_TEXT[base](value)
    return as_type(value, _TYPES.get(base))


def _bases(properties: tuple[ir.Property, ...]) -> dict[str, str]:
    return {property.name: property.type.base for property in properties}


def _hash(text: str) -> str:
    return sha256(text.encode()).hexdigest()
