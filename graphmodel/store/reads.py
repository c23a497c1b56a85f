"""The stored facts as handoffs, records and sections. Each file is read by its own model's names.

`ids` are those of the files to read, or None for all. A value is None where the model stores no
property for it.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import Any

from graphmodel.compiler import ir, roles
from graphmodel.extraction.facts import Props
from graphmodel.files.jsontext import plain
from graphmodel.sources.address import Address, FileKey
from graphmodel.store.entry import TEXT, joined, loads
from graphmodel.store.settle import NAMED
from graphmodel.store.store import AMONG, UNPULLED, Store, listed

Ids = Collection[str] | None

_RECORD = ("text", "section", "line_start", "lineage", "dropped_in", "dropped_on", "line_end")
_SECTION = ("headings", "role", "text", "line_start", "line_end")
_FILE = ("metadata.date", "handoff.source_directory", "handoff.commit", "metadata.track")
_OF_SET = ("metadata.date", "", "", "metadata.track")


class Reads:
    def __init__(self, store: Store) -> None:
        self._store = store

    def holdings(self) -> list[tuple[str, Address, str | None]]:
        """Each collection's id and address, once for each project name that its files give."""
        select = "SELECT DISTINCT collection_id, folder, set_name, project FROM file"
        rows = [*self._store.db.execute(select), *self._store.state.get(UNPULLED, ())]
        return [*dict.fromkeys((id, Address(folder, set), name) for id, folder, set, name in rows)]

    def files(self, collections: Ids, documents: Ids = None) -> Iterator[tuple[Any, ...]]:
        """Id, collection, address, key, project and `about`, and then the values of `_FILE`."""
        for version, model in self._models:
            document = model.document
            own = _properties(model.document_node(None), "", _FILE)
            of_sets = {
                joined(model.node(it.node.type).labels): _properties(it.node, "", _OF_SET)
                for it in document.sets
                if not document.handoff or it.node.type != document.handoff.type
            }
            rows = self._select(
                "f.id, collection_id, folder, set_name, f.name, commit_id, branch, project, about, "
                "labels, props",
                # With the `+`, SQLite finds the node by its id and not among all of the file's.
                "node x ON x.id = coalesce(own, f.id) AND +x.file = f.number "
                f"AND (set_name IS NULL OR ? OR f.id {AMONG})",
                version,
                collections,
                documents is None,
                listed(documents or ()),
                by="collection_id",
            )
            for id, collection, folder, set, *key, project, about, labels, text in rows:
                fields = id, collection, Address(folder, set), FileKey(*key), project, about
                yield *fields, *map(loads(text).get, of_sets.get(labels, own))

    def predecessors(self, ids: Ids) -> Iterator[tuple[str, str]]:
        for version, model in self._models:
            if rule := roles.predecessor_rule(model):
                yield from (e[1:3] for e in self._joined(rule.edge, version, ids) if e[0] == e[1])

    def sessions(self, ids: Ids) -> Iterator[tuple[str, str]]:
        """Each handoff with its session."""
        for version, model in self._models:
            if edge := model.document.handoff_edge:
                edges = self._joined(edge, version, ids)
                yield from ((file, session) for file, session, own, _ in edges if own == file)

    def records(self, type: str, status: str | None, ids: Ids) -> Iterator[tuple[Any, ...]]:
        """File, id, the rules that judged it, its property `status`, and those of `_RECORD`."""
        for version, model in self._models:
            if not (rule := roles.record_rule(model, type)):
                continue
            kind, *names = _properties(rule.node, "record.", ("type", *_RECORD))
            # Two record types may share a node type.
            is_shared = sum(it.node.type == rule.node.type for it in model.record_rules) > 1
            names = [ir.CHECKED_BY.name, status or "", *names]
            for file, id, props in self._nodes(model, rule.node.type, version, ids):
                if not is_shared or props.get(kind, type) == type:
                    yield file, id, *map(props.get, names)

    def sections(self, ids: Ids) -> Iterator[tuple[Any, ...]]:
        """File, id and the values of `_SECTION`, once for each file that has the section."""
        for version, model in self._models:
            if not all(model.has_sections(each.id) for each in model.documents):
                kept = f"json_each(about, '$.{TEXT}') x"
                for file, n, text in self._select("f.id, x.key, x.value", kept, version, ids):
                    headings, role, first, last, text = loads(text)
                    yield file, f"{file}/{n}", headings, role, text, first, last
            if not (made := model.document.sections):
                continue
            names = zip(
                *(_properties(it, "section.", _SECTION) for it in (made.node, made.edge)),
                strict=True,
            )
            places = [(0, own) if own else (1, other) for own, other in names]
            nodes = {
                (f, id): props for f, id, props in self._nodes(model, made.node.type, version, ids)
            }
            for file, _, id, props in self._joined(made.edge, version, ids):
                both = nodes[file, id], props
                yield file, id, *(both[which].get(name) for which, name in places)

    def derived_edges(self, ids: Ids) -> Iterator[tuple[str, str, str, float, str, str | None]]:
        """Type, ends, confidence, and the rule and the language model that made it."""
        for version, model in self._models:
            for type in dict.fromkeys(rule.edge.type for rule in model.ai_rules):
                for _, source, target, it in self._edges(type, version, ids, f"layer < {NAMED}"):
                    if rule := it.get(ir.DERIVED_MARK):
                        yield (
                            type,
                            source,
                            target,
                            it["confidence"],
                            rule,
                            it.get("derived_by_model"),
                        )

    def stated_edges(self, types: Collection[str], ids: Ids) -> Iterator[tuple[str, str, str, Any]]:
        """Those that links by name make: type, ends, and the line that states it."""
        for version, model in self._models:
            for type in (it.id for it in model.named_relationships if it.id in types):
                edges = (r.edge for r in model.rules if ir.has_lookup(r) and r.edge.type == type)
                line = next(
                    filter(None, (roles.property_storing(e, "match.line") for e in edges)), ""
                )
                for _, source, target, props in self._edges(type, version, ids, f"layer = {NAMED}"):
                    start, end = self._keyed.get(source, source), self._keyed.get(target, target)
                    yield type, start, end, props.get(line)

    def mentions(
        self, kind: type[ir.PatternRule | ir.MetadataRule], ids: Ids
    ) -> Iterator[tuple[str, str, str, list[Any]]]:
        """The edges of rules of one kind: source, type, and the label and naming key of the end."""
        for version, model in self._models:
            rules = (r for r in model.rules if isinstance(r, ir.PatternRule | ir.MetadataRule))
            for edge, type in {
                (ir.Make(r.edge.type, (), r.edge.incoming), r.node.type)
                for r in rules
                if isinstance(r, kind) and r.node
            }:
                label, key = model.node(type).labels[-1], roles.naming_key(model, type)
                ends = {id: props for _, id, props in self._nodes(model, type, version, ids)}
                for source, target in {row[1:3] for row in self._joined(edge, version, ids)}:
                    if target in ends:
                        yield source, edge.type, label, list(map(ends[target].get, key))

    def with_value(self, field: str, value: str, ids: Ids) -> Iterator[str]:
        """The files whose metadata gives a field this value."""
        for version, model in self._models:
            if rule := roles.metadata_rule(model, field):
                name = roles.property_storing(rule.node, "value")
                name = name or roles.naming_key(model, rule.node.type)[-1]
                nodes = self._nodes(model, rule.node.type, version, ids)
                ends = {id for _, id, props in nodes if plain(props.get(name)) == value}
                edges = self._joined(rule.edge, version, ids)
                yield from (source for _, source, target, _ in edges if target in ends)

    def all_nodes(self, ids: Collection[str]) -> Iterator[tuple[str, str, str, Props]]:
        """File, id, labels and properties."""
        select = (
            "SELECT f.id, x.id, labels, props FROM file f CROSS JOIN node x ON x.file = f.number"
        )
        for *row, text in self._store.db.execute(f"{select} WHERE f.id {AMONG}", (listed(ids),)):
            yield *row, loads(text)

    @cached_property
    def _keyed(self) -> dict[str, str]:
        """Answers know a document by its file's id."""
        return self._store.keyed()

    @cached_property
    def _models(self) -> list[tuple[str, ir.Model]]:
        versions = self._store.column("SELECT DISTINCT model_version FROM file")
        return [(version, self._store.model(version)) for version in sorted(versions)]

    def _nodes(
        self, model: ir.Model, type: str, version: str, ids: Ids
    ) -> Iterator[tuple[str, str, Props]]:
        join, labels = "node x ON x.file = f.number AND labels = ?", joined(model.node(type).labels)
        for file, id, text in self._select("f.id, x.id, props", join, version, ids, labels):
            yield file, id, loads(text)

    def _edges(
        self, type: str, version: str, ids: Ids, test: str = "1"
    ) -> Iterator[tuple[str, str, str, Props]]:
        join = f"edge x ON x.file = f.number AND type = ? AND {test}"
        for *row, text in self._select("f.id, source, target, props", join, version, ids, type):
            yield *row, loads(text)

    def _joined(
        self, edge: ir.Make, version: str, ids: Ids
    ) -> Iterator[tuple[str, str, str, Props]]:
        """The same from the end that the rule reads, whichever way the edge points."""
        for file, source, target, props in self._edges(edge.type, version, ids):
            read, given = edge.ends(source, target)
            yield file, self._keyed.get(read, read), given, props

    def _select(
        self, columns: str, join: str, version: str, ids: Ids, *values: Any, by: str = "id"
    ) -> Iterator[Any]:
        select = f"SELECT {columns} FROM file f CROSS JOIN {join} WHERE model_version = ?"
        if ids is None:
            return iter(self._store.db.execute(select, (*values, version)))
        return iter(
            self._store.db.execute(f"{select} AND f.{by} {AMONG}", (*values, version, listed(ids)))
        )


def _properties(made: ir.Make, prefix: str, names: Sequence[str]) -> list[str]:
    """Those that store these names; empty where none does."""
    return [(name and roles.property_storing(made, prefix + name)) or "" for name in names]
