"""The statements that answer questions. They are made when asked for, and are in no plan file.

A statement's `columns` name what each row holds. A column is null where the model stores no
property for it.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from graphmodel.compiler import ir, roles
from graphmodel.compiler.dialects import DIALECTS, Engine
from graphmodel.compiler.statements import LABEL, STATED, Statement, quote

_RECORD_FIELDS = (
    *("type", "text", "section", "line_start", "lineage", "dropped_in", "dropped_on", "line_end"),
)

_SECTION_FIELDS = ("headings", "role", "text", "line_start", "line_end")

_IDS = {"ids": "list"}


def label_counts(engine: Engine) -> Statement:
    match = f"MATCH (n:{LABEL}) WHERE {_ours(engine, 'n')} UNWIND labels(n) AS name"
    return _read("label_counts", match, {"label": "name", "count": "count(*)"})


def relationship_counts(engine: Engine) -> Statement:
    match = (
        f"MATCH (n:{LABEL}) WHERE {_ours(engine, 'n')} "
        "MATCH (n)-[r]->() WHERE r.namespace = $namespace"
    )
    return _read("relationship_counts", match, {"type": "type(r)", "count": "count(*)"})


def abouts(engine: Engine) -> Statement:
    match = (
        f"MATCH (n:{LABEL}) WHERE n._collection IS NOT NULL AND {_ours(engine, 'n')} "
        "AND n._about CONTAINS $key"
    )
    return _read("abouts", match, {"id": "n.id", "about": "n._about"}, {"key": "string"})


def handoffs_with_keys(engine: Engine, index: str, everywhere: bool) -> Statement:
    """Those of the projects `$scopes`, or of any, whose list `index` has one of `$keys`."""
    scoped = "h._scope IS NOT NULL" if everywhere else "h._scope IN $scopes"
    match = (
        f"MATCH (h:{LABEL}) WHERE h._collection IS NOT NULL AND {_ours(engine, 'h')} AND {scoped} "
        f"UNWIND h.{quote(index)} AS key WITH h, key WHERE key IN $keys"
    )
    parameters = {"keys": "list", "scopes": "list"}
    return _read("handoffs_with_keys", match, {"handoff": "DISTINCT h.id"}, parameters)


def handoffs_with_references(engine: Engine) -> Statement:
    match = (
        f"MATCH (h:{LABEL}) WHERE h._collection IS NOT NULL AND {_ours(engine, 'h')} "
        "AND h._references IS NOT NULL AND size(h._references) > 0"
    )
    return _read("handoffs_with_references", match, {"handoff": "h.id"})


def edges_with_statements(relationship: str) -> Statement:
    match = f"MATCH (a)-[r:{quote(relationship)}]->(b) WHERE r.namespace = $namespace"
    columns = {"source": "a.id", "target": "b.id", "stated": f"r.{STATED}"}
    return _read("edges_with_statements", match, columns)


@dataclass(frozen=True)
class Reads:
    """The reads that depend on a model's names."""

    model: ir.Model
    engine: Engine

    def holdings(self) -> list[Statement]:
        """Each collection once, or once for each project name that its files give."""
        statements = []
        for made in self._file_types():
            columns = {
                "collection": "DISTINCT h._collection",
                "folder": "h._folder",
                "project": _stored("h", made, "project.project_id"),
            }
            match = self._all_files(made, "h._collection IS NOT NULL")
            statements.append(_read("holdings", match, columns))
        return statements

    def handoffs(self, *, of_collections: bool = False) -> list[Statement]:
        """Those, and the files of document sets: all, or those of `$collections`."""
        return [self._files(made, of_collections) for made in self._file_types()]

    def _file_types(self) -> list[ir.Make]:
        makes = {each.node.type: each.node for each in self.model.document.sets}
        return [self.model.document.handoff, *makes.values()]

    def _all_files(self, made: ir.Make, test: str) -> str:
        return f"MATCH {self._node('h', made.type)} WHERE {test} AND {self._is_a('h', made.type)}"

    def _files(self, made: ir.Make, of_collections: bool) -> Statement:
        """`ledger` is read only where the model stores no path, since it holds one too."""
        is_handoff = made is self.model.document.handoff
        path = _stored("h", made, "handoff.path") if is_handoff else None
        columns = {
            "id": "h.id",
            "collection": "h._collection",
            "folder": "h._folder",
            "path": path,
            "date": _stored("h", made, "metadata.date"),
            "project": _stored("h", made, "project.project_id"),
            "directory": _stored("h", made, "handoff.source_directory") if is_handoff else None,
            "commit": _stored("h", made, "handoff.commit") if is_handoff else None,
            "track": _stored("h", made, "metadata.track"),
            "about": "h._about",
            "ledger": None if path else "h._ledger",
        }
        if of_collections:
            match = self._all_files(made, "h._collection IN $collections")
            return _read("handoffs", match, columns, {"collections": "list"})
        return _read("handoffs", self._all_files(made, "h._collection IS NOT NULL"), columns)

    def predecessors(self, rule: ir.HandoffRefRule, *, of_ids: bool = False) -> Statement:
        path = f"-[:{quote(rule.edge.type)}]->(before)"
        match = f"{self._by_ids()} MATCH (h){path}" if of_ids else self._handoffs(path)
        columns = {"handoff": "h.id", "predecessor": "before.id"}
        return _read("predecessors", match, columns, _IDS if of_ids else {})

    def sessions(self) -> Statement:
        document = self.model.document
        match = (
            f"MATCH {self._node('s', document.session.type)}"
            f"-[:{quote(document.handoff_edge.type)}]->(h) WHERE {_ours(self.engine, 's')}"
        )
        return _read("sessions", match, {"handoff": "h.id", "session": "s.id"})

    def project_names(self) -> tuple[Statement, ...]:
        """The canonical project id on project nodes and on handoffs, wherever it is stored.

        They match no label, so that they also find what an earlier model labelled otherwise.
        """
        makes = self.model.document.project, self.model.document.handoff
        names = dict.fromkeys(_stored("n", made, "project.project_id") for made in makes)
        return tuple(
            _read(
                "project_names",
                f"MATCH (n:{LABEL}) WHERE {name} IS NOT NULL AND {_ours(self.engine, 'n')}",
                {"id": "n.id", "project": name},
            )
            for name in names
            if name
        )

    def records(self, rule: ir.RecordRule, *, of_ids: bool, status: str | None = None) -> Statement:
        """Those of every handoff or, with `of_ids`, of the handoffs in `$ids`, found by index.

        `status` is the property in which a record gives its own.
        """
        if of_ids:
            start = self._by_ids()
        elif len(types := self.model.documents_with(rule.edge)) == 1:
            start = f"MATCH {self._node('h', types[0])}"
        else:
            start = (
                f"MATCH (h:{LABEL}) WHERE h._collection IS NOT NULL AND {_ours(self.engine, 'h')}"
            )
        match = (
            f"{start} MATCH (h)-[:{quote(rule.edge.type)}]->(r) "
            f"WHERE {self._is_a('r', rule.node.type)}"
        )
        columns = {
            "handoff": "h.id",
            "id": "r.id",
            "checked_by": f"r.{ir.CHECKED_BY.name}",
            **{field: _stored("r", rule.node, f"record.{field}") for field in _RECORD_FIELDS},
            "status": status and f"r.{quote(status)}",
        }
        return _read("records", match, columns, _IDS if of_ids else {})

    def sections(self, sections: ir.Sections, *, of_ids: bool) -> Statement:
        """Those of every document or, with `of_ids`, of the documents in `$ids`, found by index.

        Only those whose text has `$word` in any case, unless that is empty.
        """
        edge = f"[e:{quote(sections.edge.type)}]"
        if of_ids:
            start = f"{self._by_ids()} MATCH (h)-{edge}->(s)"
        else:
            start = f"MATCH {self._node('s', sections.node.type)}<-{edge}-(h)"
        match = f"{start} WHERE {self._is_a('s', sections.node.type)} AND e.namespace = $namespace"
        columns = {
            field: _stored("s", sections.node, name) or _stored("e", sections.edge, name)
            for field in _SECTION_FIELDS
            for name in [f"section.{field}"]
        }
        match += f" AND ($word = '' OR toLower({columns['text'] or 'null'}) CONTAINS $word)"
        parameters = {"word": "string", **(_IDS if of_ids else {})}
        return _read("sections", match, {"handoff": "h.id", "id": "s.id", **columns}, parameters)

    def derived_edges(self, relationship: str, *, of_ids: bool) -> Statement:
        """All or, with `of_ids`, those that start at a record of the handoffs in `$ids`."""
        start = f"{self._records_by_ids('a')} " if of_ids else ""
        match = (
            f"{start}MATCH (a)-[r:{quote(relationship)}]->(b) WHERE r.namespace = $namespace "
            f"AND r.{ir.DERIVED_MARK} IS NOT NULL AND r.confidence >= $least"
        )
        columns = {
            "source": "a.id",
            "target": "b.id",
            "confidence": "r.confidence",
            "rule": f"r.{ir.DERIVED_MARK}",
            "model": "r.derived_by_model",
        }
        return _read(
            "derived_edges", match, columns, {"least": "float", **(_IDS if of_ids else {})}
        )

    def stated_edges(self, relationship: str, *, of_ids: bool) -> list[Statement]:
        """Those that links by name make, each with its line where the model stores that.

        With `of_ids`, only the edges from the handoffs in `$ids` and from their records.
        """
        edges = (rule.edge for rule in self.model.rules if ir.has_lookup(rule))
        lines = (_stored("r", edge, "match.line") for edge in edges if edge.type == relationship)
        line = next(filter(None, lines), None)
        return [
            _read(
                "stated_edges",
                f"{start} MATCH ({source})-[r:{quote(relationship)}]->(b) "
                f"WHERE r.namespace = $namespace AND r.{STATED} IS NOT NULL".lstrip(),
                {"source": f"{source}.id", "target": "b.id", "line": line},
                _IDS if of_ids else {},
            )
            for source, start in (self._owned_by_ids() if of_ids else {"s": ""}).items()
        ]

    def mentions(self, relationship: str, type: str, *, of_ids: bool) -> list[Statement]:
        """Each edge's start, and then the naming key of the node at its end.

        With `of_ids`, only the edges from the handoffs in `$ids` and from their records.
        """
        edge, is_end = f"[:{quote(relationship)}]", self._is_a("n", type)
        key = {f"key.{name}": f"n.{quote(name)}" for name in roles.naming_key(self.model, type)}
        if not of_ids:
            ours = _ours(self.engine, "s")
            match = f"MATCH {self._node('n', type)}<-{edge}-(s) WHERE {is_end} AND {ours}"
            return [_read("mentions", match, {"source": "s.id", **key})]
        return [
            _read(
                "mentions",
                f"{start} MATCH ({source})-{edge}->(n) WHERE {is_end}",
                {"source": f"{source}.id", **key},
                _IDS,
            )
            for source, start in self._owned_by_ids().items()
        ]

    def handoffs_with_value(self, rule: ir.MetadataRule) -> Statement:
        """Those whose metadata gives the rule's field `$value`."""
        name = roles.property_storing(rule.node, "value")
        name = name or roles.naming_key(self.model, rule.node.type)[-1]
        match = (
            f"MATCH {self._node('n', rule.node.type)}<-[:{quote(rule.edge.type)}]-(h) "
            f"WHERE {_ours(self.engine, 'n')} AND n.{quote(name)} = $value"
        )
        return _read("handoffs_with_value", match, {"handoff": "h.id"}, {"value": "string"})

    def _by_ids(self) -> str:
        """Binds `h` to each node in `$ids`, by index."""
        identity = DIALECTS[self.engine].identity.format("id")
        return f"UNWIND $ids AS id MATCH (h:{LABEL} {{{identity}}})"

    def _records_by_ids(self, variable: str) -> str:
        edges = "|".join(sorted({quote(rule.edge.type) for rule in self.model.record_rules}))
        return f"{self._by_ids()} MATCH (h)-[:{edges}]->({variable})"

    def _owned_by_ids(self) -> dict[str, str]:
        """By the variable that each binds: the handoffs in `$ids`, and their records."""
        starts = {"h": self._by_ids()}
        if self.model.record_rules:
            starts["s"] = self._records_by_ids("s")
        return starts

    def _handoffs(self, path: str) -> str:
        return (
            f"MATCH {self._node('h', self.model.document.handoff.type)}{path} "
            f"WHERE {_ours(self.engine, 'h')} AND h._collection IS NOT NULL"
        )

    def _node(self, variable: str, type: str) -> str:
        labels = "".join(f":{quote(label)}" for label in self.model.node(type).labels)
        return f"({variable}{DIALECTS[self.engine].own_label}{labels})"

    def _is_a(self, variable: str, type: str) -> str:
        """A test that also tells a type from those that have all its labels and more."""
        own = set(self.model.node(type).labels)
        wider = (set(node.labels) - own for node in self.model.nodes if own < set(node.labels))
        tests = [_ours(self.engine, variable), *(f"{variable}:{quote(x)}" for x in sorted(own))]
        for more in wider:
            tests.append(f"NOT ({' AND '.join(f'{variable}:{quote(x)}' for x in sorted(more))})")
        return " AND ".join(tests)


def _ours(engine: Engine, variable: str) -> str:
    return DIALECTS[engine].in_namespace.format(variable)


def _stored(variable: str, made: ir.Make, name: str) -> str | None:
    found = roles.property_storing(made, name)
    return found and f"{variable}.{quote(found)}"


def _read(
    name: str,
    match: str,
    columns: Mapping[str, str | None],
    parameters: Mapping[str, str] | None = None,
) -> Statement:
    # Columns need distinct names in Cypher, and several of them may be null.
    values = ", ".join(f"{value or 'null'} AS c{i}" for i, value in enumerate(columns.values()))
    typed = (("namespace", "string"), *(parameters or {}).items())
    return Statement(name, "read", f"{match} RETURN {values}", typed, tuple(columns))
