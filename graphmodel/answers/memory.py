"""One read of a namespace: its models, its handoffs and, when asked for, their records."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from typing import NamedTuple, TypeVar

from graphmodel.answers.newest import Newest, newest_of, of_newest_parts
from graphmodel.answers.projects import ALL, Confined, Here, narrowed, of_project
from graphmodel.answers.repeats import Repeats
from graphmodel.answers.selection import Selection
from graphmodel.answers.since import LaterWork, Since, WrittenAt
from graphmodel.answers.standing import Closing, closings
from graphmodel.answers.timeline import Holding, RecalledHandoff, read_holdings, read_timeline
from graphmodel.compiler import ir, roles
from graphmodel.compiler.combined import combined
from graphmodel.compiler.meaning import Meaning, RecordType, meaning_of
from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, warning
from graphmodel.engines.deadline import Deadline
from graphmodel.engines.engine import Engine
from graphmodel.engines.target import Location, Target, resolve
from graphmodel.extraction.citations import SHORT_IDS, short_id
from graphmodel.files import bundled
from graphmodel.graphs.graph import holds_nothing, open_graph
from graphmodel.handoffs.handoff import DatedPart
from graphmodel.sources import register
from graphmodel.sources.belonging import is_path
from graphmodel.store.collector import collector_paused
from graphmodel.store.models import Remembered
from graphmodel.store.reads import Reads
from graphmodel.store.store import Store
from graphmodel.text import credentials

T = TypeVar("T")


@dataclass(slots=True, eq=False)
class RecalledRecord:
    handoff: RecalledHandoff
    type: str
    id: str
    text: str
    section: str | None
    line: int | None
    lineage: str | None
    dropped_in: str | None
    dropped_on: str | None
    is_checked: bool  # by an AI rule that can close it
    status: str | None = None  # its own, as an ADR has one
    short_id: str | None = None  # None unless the model lets a note cite it
    last_line: int | None = None

    @property
    def source(self) -> str:
        return self.handoff.cite(self.line)

    @property
    def part(self) -> DatedPart | None:
        """None in a file without dated parts."""
        return self.handoff.part_at(self.line or 0)

    @property
    def date(self) -> str | None:
        return (part.date if (part := self.part) else None) or self.handoff.date

    @property
    def rank(self) -> tuple[int, int]:
        """Its place in time: that of its handoff, and of its part in it."""
        return self.handoff.rank, part.rank if (part := self.part) else 0

    def newest_first(self) -> tuple[int, int, int, str]:
        """A sort key. The records of one part stay as they were written."""
        handoff, part = self.rank
        return -handoff, -part, self.line or 0, self.id


Lesson = Repeats[RecalledRecord]


@dataclass(slots=True, eq=False)
class RecalledSection:
    """Revisions that share a section each have one of these, with their own lines."""

    handoff: RecalledHandoff
    id: str
    headings: Sequence[str]  # outermost first
    role: str | None
    text: str  # from its heading on, a line for each line of the file; always masked
    line: int | None
    last_line: int | None
    carried_from: RecalledSection | None = None  # the same in the later revision that holds it

    @property
    def source(self) -> str:
        return self.handoff.cite(self.line)

    @property
    def part(self) -> DatedPart | None:
        if self.carried_from and (part := self.carried_from.part) and part.start:
            return part
        return self.handoff.part_at(self.line or 1)


class DerivedEdge(NamedTuple):
    """An edge that an AI rule made between two records, by their ids."""

    type: str
    source: str
    target: str
    confidence: float
    rule: str
    model: str | None


class StatedEdge(NamedTuple):
    """A link by name between two records or documents, by their ids."""

    type: str
    source: str
    target: str
    line: int | None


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
    target: Target | None,
    selection: Selection,
    mask: bool,
    work: Callable[[Memory], T],
    timeout: float | None = None,
) -> T:
    with open_graph(narrowed(locate(target), selection.project)) as graph, collector_paused():
        deadline = Deadline(timeout) if timeout else None
        return graph.read(
            lambda store: work(Memory(store, selection, mask, graph.cypher, deadline)), deadline
        )


class Memory:
    def __init__(
        self,
        store: Store,
        selection: Selection,
        mask: bool,
        cypher: Callable[[], Engine] | None = None,
        deadline: Deadline | None = None,
    ) -> None:
        self._deadline, self._mask, self._cypher = deadline, mask, cypher and cache(cypher)
        self.store, self.location, self.selection = store, store.location, selection
        if not self.store.remembered:
            raise self.empty()
        self.reads, self.later = Reads(store), LaterWork(selection.project)
        self._records: dict[str, list[RecalledRecord]] = {}
        self._closings: dict[str, dict[str, Closing]] = {}
        self._current: dict[str, set[RecalledRecord]] = {}
        self._ends: dict[str, RecalledRecord] = {}

    @cached_property
    def models(self) -> list[Remembered]:
        """Those of the chosen project or, if the graph has no such project, of all."""
        stored = self.store.models
        if not stored.own:
            return stored.in_use
        holdings = self.holdings
        with suppress(GraphModelError):
            holdings = self.chosen
        return sorted({stored.of(each.collection) for each in holdings}) or stored.in_use

    @cached_property
    def model(self) -> ir.Model:
        return combined([each.model for each in self.models])

    @cached_property
    def _unread_ends(self) -> list[str]:
        """The record types at which a derived or stated edge may end."""
        ends = {t for rule in self.model.ai_rules for t in (*rule.sources, *rule.targets)}
        for named in self.model.named_relationships:
            ends.update(named.sources, named.targets)
        return [rule.record_type for rule in self.model.record_rules if rule.node.type in ends]

    @property
    def engine(self) -> Engine:
        """For the model's own queries."""
        assert self._cypher
        return self._cypher()

    @cached_property
    def secrets(self) -> frozenset[str]:
        return self.store.marks()

    @cached_property
    def _short_ids(self) -> dict[str, str]:
        """Those that a masked text no longer gives, by record."""
        abouts = self.store.abouts(SHORT_IDS).values()
        return {id: short for about in abouts for id, short in about.get(SHORT_IDS, {}).items()}

    def shown(self, text: str) -> str:
        return credentials.mask(text, self.secrets) if self._mask else text

    def of_project(self, project: str) -> Memory:
        """The same read, narrowed to one project."""
        return self.narrowed(project, [each for each in self.chosen if each.project == project])

    def of_all(self) -> Memory:
        """The same read, of every project."""
        return self.narrowed(None, self.holdings)

    def narrowed(self, project: str | None, holdings: list[Holding]) -> Memory:
        other = Memory(self.store, replace(self.selection, project=project), self._mask)
        other._cypher, other._deadline, other.chosen = self._cypher, self._deadline, holdings
        for shared in ("reads", "later", "holdings", "register", "secrets", "_short_ids"):
            setattr(other, shared, getattr(self, shared))
        if other.models == self.models:
            other.model, other.meaning = self.model, self.meaning
        return other

    def in_time(self, items: Iterable[T]) -> Iterator[T]:
        """The items of a long loop, which ends in an error once the question's time is up."""
        for item in items:
            if self._deadline:
                self._deadline.left()
            yield item

    def empty(self) -> GraphModelError:
        return holds_nothing(self.location)

    def warnings(self) -> tuple[Diagnostic, ...]:
        if not (stale := self.store.count_stale()):
            return ()
        message = (
            f"{stale} stored handoff(s) are behind their project's model, so records may be missing"
        )
        return (warning(Code.OTHER_MODEL, message, None, "sync their folders too"),)

    @cached_property
    def meaning(self) -> Meaning:
        return meaning_of(self.model, bundled.meaning())

    @cached_property
    def holdings(self) -> list[Holding]:
        return read_holdings(self.reads)

    @cached_property
    def timeline(self) -> dict[str, RecalledHandoff]:
        """Every project's handoffs, which a question about one project should not need."""
        return read_timeline(self.reads)

    @cached_property
    def register(self) -> dict[str, register.Registration]:
        return register.load(self.store.settings)

    @cached_property
    def chosen(self) -> list[Holding]:
        """The holdings of the chosen project."""
        project = self.selection.project
        return of_project(ALL if project is None else project, self.holdings, self.register)

    @property
    def is_whole(self) -> bool:
        """Whether the graph holds nothing but what is chosen."""
        return self.selection.project is None or len(self.chosen) == len(self.holdings)

    @cached_property
    def handoffs(self) -> dict[str, RecalledHandoff]:
        """Those of the chosen project, by id and oldest first."""
        if self.is_whole:
            return self.timeline
        return read_timeline(self.reads, self.chosen)

    @cached_property
    def _ids(self) -> list[str] | None:
        """Of the handoffs that reads start from. None if they take the whole namespace."""
        return None if self.is_whole else list(self.handoffs)

    def named_selection(self) -> Selection:
        """With the project as the graph names it, for Cypher. An unknown name stays as it is."""
        project = self.selection.project
        if project is None:
            return self.selection
        try:
            chosen = self.chosen
        except GraphModelError:
            is_folder = is_path(project) and os.path.isdir(os.path.expanduser(project))
            if is_folder or isinstance(project, Confined):
                raise
            return self.selection
        if any(project == each.collection for each in chosen):
            return self.selection
        names = {each.project for each in chosen}
        if (project == ALL and self.is_whole) or not names:
            return replace(self.selection, project=None)
        if len(names) > 1 and self.is_whole and isinstance(project, Here | Confined):
            return replace(self.selection, project=None)
        return replace(self.selection, project=[*self.handoffs.values()][-1].project)

    @cached_property
    def current(self) -> list[Newest]:
        """The last handoff of each collection, branch and track, newest first."""
        return newest_of(self.series)

    @cached_property
    def series(self) -> list[RecalledHandoff]:
        """`handoffs`, without the files of document sets."""
        return [handoff for handoff in self.handoffs.values() if not handoff.set]

    @cached_property
    def newest(self) -> list[RecalledHandoff]:
        return [each.handoff for each in self.current]

    @cached_property
    def replaced(self) -> set[RecalledHandoff]:
        """The revisions of a rolling file that a later one has overwritten."""
        last = {(h.location, h.worktree): h for h in self.handoffs.values()}
        return set(self.handoffs.values()).difference(last.values())

    def is_current(self, record: RecalledRecord) -> bool:
        """Whether it is in the newest parts, and later commits have not overtaken it."""
        if not self.is_in_newest(record):
            return False
        written = self.written(record.handoff)
        return not written or self.later.stands(written, record.text)

    def written(self, handoff: RecalledHandoff) -> WrittenAt | None:
        """None for a document that is no plan, of which git is not asked."""
        is_dated = not handoff.set or handoff.set in bundled.meaning()["sets"]["plans"]
        return WrittenAt.of(handoff) if is_dated else None

    def since(self, handoff: RecalledHandoff) -> Since | None:
        return self.later.since(written) if (written := self.written(handoff)) else None

    def is_in_newest(self, record: RecalledRecord) -> bool:
        """Whether it is in the newest parts of a current handoff, or of a document."""
        if record.type not in self._current:
            newest, held = set(self.newest), defaultdict(list)
            for it in self.records(record.type):
                if it.handoff in newest or it.handoff.set:
                    held[it.handoff].append(it)
            self._current[record.type] = {
                it for its in held.values() for it in of_newest_parts(its)
            }
        return record in self._current[record.type]

    def closings(self, type: str) -> dict[str, Closing]:
        if type not in self._closings:
            self._closings[type] = closings(self, self.types[type])
        return self._closings[type]

    def closer(self, type: str, lineage: str) -> tuple[RecalledRecord, float | None, bool] | None:
        return found[1:] if (found := self.closings(type).get(lineage)) else None

    @property
    def types(self) -> Mapping[str, RecordType]:
        return self.meaning.types

    @property
    def record_types(self) -> list[str]:
        return list(dict.fromkeys(rule.record_type for rule in self.model.record_rules))

    def records(self, type: str) -> list[RecalledRecord]:
        """Those of the chosen project: the newest handoff's first, each handoff's as written."""
        if type not in self._records:
            self._records[type] = self._read_records(type, self._ids)
        return self._records[type]

    def records_of(self, handoffs: Iterable[RecalledHandoff], type: str) -> list[RecalledRecord]:
        return self._read_records(type, [handoff.id for handoff in handoffs])

    @cached_property
    def sections(self) -> list[RecalledSection]:
        """Those of the chosen project, in the order of `records`. Empty if the model has none."""
        return self._read_sections(self._ids)

    def sections_with(self, word: str) -> list[RecalledSection]:
        """Those of `sections` that have a lower-case `word`, in any case."""
        return self._read_sections(self._ids, word)

    def sections_of(self, handoffs: Iterable[RecalledHandoff]) -> list[RecalledSection]:
        return self._read_sections([handoff.id for handoff in handoffs])

    def record(self, id: str) -> RecalledRecord | None:
        """An end of a derived or stated edge."""
        while id not in self._ends and self._unread_ends:
            self._ends.update((r.id, r) for r in self.records(self._unread_ends.pop(0)))
        return self._ends.get(id)

    def line_of(self, id: str, line: int | None) -> RecalledRecord | None:
        """A line of the handoff `id` that is in no record, as one without a type or a text."""
        if not (handoff := self.handoffs.get(id)):
            return None
        return RecalledRecord(handoff, "", id, "", None, line, None, None, None, False)

    @property
    def closing_types(self) -> set[str]:
        """The relationships that close or amend a record."""
        closing = {it.relationship for type in self.types.values() for it in type.closed_by}
        return closing | {it.amended_by for it in self.types.values() if it.amended_by}

    @cached_property
    def stated(self) -> list[StatedEdge]:
        """Those of the chosen project whose relationship closes or amends a record."""
        rows = self.reads.stated_edges(self.closing_types, self._ids)
        # Of several files that state one edge, the last decides.
        edges = {row[:3]: StatedEdge(*row) for row in rows}
        return [edges[key] for key in sorted(edges)]

    @cached_property
    def derived(self) -> list[DerivedEdge]:
        """Those of the chosen project at or above the chosen confidence, the surest first."""
        least = float(self.selection.min_confidence or 0)
        edges = (
            DerivedEdge(*row) for row in self.reads.derived_edges(self._ids) if row[3] >= least
        )
        return sorted(edges, key=lambda edge: (-edge.confidence, edge[:3]))

    def mentions(self, kind: type[ir.PatternRule | ir.MetadataRule]) -> list[Mention]:
        """The chosen project's edges from rules of one kind, with each node named by its key."""
        return sorted(
            Mention(source, edge, label, self.shown(" ".join(map(str, key))))
            for source, edge, label, key in self.reads.mentions(kind, self._ids)
        )

    def _read_sections(self, ids: list[str] | None, word: str = "") -> list[RecalledSection]:
        rows = self.in_time(self.reads.sections(ids))
        hide = cache(partial(credentials.mask_known, known=self.secrets))  # headings recur
        sections = [
            RecalledSection(
                self.handoffs[h],
                id,
                [*map(hide, headings or ())],
                role,
                hide(text or ""),
                first,
                last,
            )
            for h, id, headings, role, text, first, last in rows
            if h in self.handoffs and (not word or word in (text or "").lower())
        ]
        return sorted(sections, key=lambda each: (-each.handoff.rank, each.line or 0, each.id))

    def _read_records(self, type: str, ids: list[str] | None) -> list[RecalledRecord]:
        if type not in self.record_types:
            return []
        handoffs = self.handoffs
        models = self.store.models
        citing = {it for it in self.models if _is_cited(it.model, type)}
        cited = {it.collection for it in self.holdings if models.of(it.collection) in citing}
        closing = {it.relationship for it in self.types[type].closed_by}
        judges = {it.id for it in self.model.ai_rules if it.edge.type in closing}
        rows = self.in_time(self.reads.records(type, self.types[type].status_from, ids))
        records = [
            RecalledRecord(
                handoffs[h],
                type,
                id,
                self.shown(text or ""),
                section,
                line,
                lineage,
                commit,
                on,
                not judges.isdisjoint(checked or ()),
                None if status is None else self.shown(str(status)).lower(),
                self._short_ids.get(id) or short_id(text)
                if text and handoffs[h].collection in cited
                else None,
                end,
            )
            for h, id, checked, status, text, section, line, lineage, commit, on, end in rows
            if h in handoffs
        ]
        records.sort(key=RecalledRecord.newest_first)
        return records


def _is_cited(model: ir.Model, type: str) -> bool:
    rule = roles.record_rule(model, type)
    return rule is not None and rule.node.type in model.cited_types
