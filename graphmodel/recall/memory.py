"""One read of a namespace: its model, its handoffs and, when asked for, their records."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from graphmodel.compiler import ir, irjson
from graphmodel.compiler.statements import quote
from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, Span, error, suggest, warning
from graphmodel.engines.connect import open_engine
from graphmodel.engines.engine import Engine, Row, Transaction
from graphmodel.engines.target import Location, Target, resolve
from graphmodel.executor.collector import collector_paused
from graphmodel.executor.store import Store
from graphmodel.recall.selection import Selection
from graphmodel.recall.timeline import Handoff, read_timeline
from graphmodel.recall.vocabulary import Vocabulary, property_storing, returning
from graphmodel.text import credentials

T = TypeVar("T")


@dataclass(slots=True, eq=False)
class Record:
    handoff: Handoff
    type: str
    id: str
    text: str
    section: str | None
    line: int | None
    lineage: str | None
    dropped_in: str | None
    dropped_on: str | None
    checked_by: Sequence[str] | None

    @property
    def source(self) -> str:
        return self.handoff.cite(self.line)


class DerivedEdge(NamedTuple):
    """An edge that an AI rule made between two records, by their ids."""

    type: str
    source: str
    target: str
    confidence: float
    rule: str
    model: str | None


class Mention(NamedTuple):
    """An edge from a record or a handoff to a keyed node: a file, an issue, a client."""

    source: str
    type: str
    label: str
    name: str


def locate(target: Target | None) -> Location:
    """With nothing chosen, a reader lacks the embedded graph rather than a password."""
    return resolve(target, create=True)


def recall(
    target: Target | None, selection: Selection, mask: bool, work: Callable[[Memory], T]
) -> T:
    location = locate(target)
    with open_engine(location) as engine, collector_paused():
        return engine.read(lambda it: work(Memory(engine, it, location, selection, mask)))


class Memory:
    def __init__(
        self,
        engine: Engine,
        transaction: Transaction,
        location: Location,
        selection: Selection,
        mask: bool,
    ) -> None:
        self.engine, self.location, self.selection = engine, location, selection
        self.shown: Callable[[str], str] = credentials.mask if mask else str
        self.store = Store(transaction, location)
        if not self.store.remembered:
            raise self.empty()
        self.model = self.store.remembered.model
        self.words = Vocabulary(self.model, location.engine)
        self._records: dict[str, list[Record]] = {}
        self._ends: dict[str, Record] = {}
        self._unread_ends = {
            t for rule in self.model.ai_rules for t in (*rule.sources, *rule.targets)
        }

    def empty(self) -> GraphModelError:
        message = f"the namespace {self.location.namespace} holds no handoffs"
        return error(Code.NO_GRAPH, message, Span(str(self.location)), "run `graphmodel sync`")

    def warnings(self) -> tuple[Diagnostic, ...]:
        if not (stale := self.store.count_stale(irjson.model_version(self.model))):
            return ()
        message = (
            f"{stale} stored handoff(s) were built with another model, so records may be missing"
        )
        return (warning(Code.OTHER_MODEL, message, None, "sync their folders too"),)

    def read(self, cypher: str, **parameters: Any) -> Sequence[Row]:
        parameters["namespace"] = self.location.namespace
        return self.store.transaction.read(cypher, parameters)

    @cached_property
    def timeline(self) -> dict[str, Handoff]:
        return read_timeline(self.store, self.words)

    @cached_property
    def handoffs(self) -> dict[str, Handoff]:
        """Those of the chosen project, by id and oldest first."""
        if (project := self.selection.project) is None:
            return self.timeline
        chosen = {id: h for id, h in self.timeline.items() if project in (h.project, h.collection)}
        if not chosen:
            hint = suggest(project, {handoff.project for handoff in self.timeline.values()})
            raise error(Code.UNKNOWN_PROJECT, f"the graph has no project `{project}`", None, hint)
        return chosen

    @cached_property
    def newest(self) -> list[Handoff]:
        """Each collection's last handoff, newest first."""
        last = {handoff.collection: handoff for handoff in self.handoffs.values()}
        return sorted(last.values(), key=lambda handoff: -handoff.rank)

    @property
    def record_types(self) -> list[str]:
        return [rule.record_type for rule in self.model.record_rules]

    def records(self, type: str) -> list[Record]:
        """Those of the chosen project: the newest handoff's first, each handoff's as written."""
        if type not in self._records:
            self._records[type] = self._read_records(type, None)
        return self._records[type]

    def records_of(self, handoffs: Iterable[Handoff], type: str) -> list[Record]:
        return self._read_records(type, [handoff.id for handoff in handoffs])

    def record(self, id: str) -> Record | None:
        """An end of a derived edge."""
        for rule in self.model.record_rules:
            if id not in self._ends and rule.node.type in self._unread_ends:
                self._ends.update((r.id, r) for r in self.records(rule.record_type))
                self._unread_ends.discard(rule.node.type)
        return self._ends.get(id)

    @cached_property
    def derived(self) -> list[DerivedEdge]:
        """At or above the chosen confidence, the surest first."""
        edges: list[DerivedEdge] = []
        for type in dict.fromkeys(rule.edge.type for rule in self.model.ai_rules):
            cypher = (
                f"MATCH (a)-[r:{quote(type)}]->(b) WHERE r.namespace = $namespace "
                "AND r.derived_by_rule IS NOT NULL AND r.confidence >= $least "
                "RETURN a.id, b.id, r.confidence, r.derived_by_rule, r.derived_by_model"
            )
            rows = self.read(cypher, least=float(self.selection.min_confidence or 0))
            edges += (DerivedEdge(type, *row) for row in rows)
        return sorted(edges, key=lambda edge: (-edge.confidence, edge[:3]))

    def mentions(self, kind: type[ir.PatternRule | ir.MetadataRule]) -> list[Mention]:
        """The edges that rules of one kind made, with each node named by its key."""
        found: list[Mention] = []
        rules = (r for r in self.model.rules if isinstance(r, ir.PatternRule | ir.MetadataRule))
        ends = {(r.edge.type, r.node.type) for r in rules if isinstance(r, kind)}
        for edge, type in ends:
            node = self.model.node(type)
            key = [name for name in node.key if name != "project_id"] or node.key
            cypher = (
                f"MATCH {self.words.node('n', type)}<-[:{quote(edge)}]-(s) "
                f"WHERE {self.words.is_a('n', type)} AND {self.words.ours('s')} "
                + returning("s.id", *(f"n.{quote(name)}" for name in key))
            )
            for source, *values in self.read(cypher):
                name = self.shown(" ".join(map(str, values)))
                found.append(Mention(source, edge, node.labels[-1], name))
        return sorted(found)

    def _read_records(self, type: str, ids: list[str] | None) -> list[Record]:
        if not (rule := self.words.record_rule(type)):
            return []
        words, handoffs, node = self.words, self.handoffs, rule.node
        if ids is None and len(handoffs) < len(self.timeline):
            ids = list(handoffs)
        parent = words.node("h", self.model.document.handoff.type, None if ids is None else "id")
        fields = "text", "section", "line_start", "lineage", "dropped_in", "dropped_on"
        held = (property_storing("r", node, f"record.{field}") for field in fields)
        # Two record types may share a node type.
        kind = property_storing("r", node, "record.type")
        cypher = (
            f"{'' if ids is None else 'UNWIND $ids AS id '}MATCH {parent} "
            f"MATCH (h)-[:{quote(rule.edge.type)}]->(r) WHERE {words.is_a('r', node.type)} "
            + returning("h.id", kind, "r.id", "r.checked_by", *held)
        )
        shared = sum(other.node.type == node.type for other in self.model.record_rules) > 1
        rows = self.read(cypher, ids=ids)
        records = [
            Record(
                handoffs[h],
                type,
                id,
                self.shown(text or ""),
                section,
                line,
                lineage,
                commit,
                on,
                checked,
            )
            for h, stored, id, checked, text, section, line, lineage, commit, on in rows
            if h in handoffs and (not shared or stored in (type, None))
        ]
        records.sort(key=lambda record: (-record.handoff.rank, record.line or 0, record.id))
        return records
