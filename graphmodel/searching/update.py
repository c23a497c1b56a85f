"""The store's files to the index, a project at a time.

A file that was written since is indexed again. What depends on its neighbours, such as its place in
time and what closed its records, is worked out again for its whole project. Documents are left out
of that unless something in the project closes a record.
"""

from __future__ import annotations

import json
import re
import time
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from hashlib import sha256
from itertools import chain, count
from typing import NamedTuple

import apsw
from msgspec.structs import asdict

from graphmodel.answers.memory import Memory, RecalledRecord, RecalledSection
from graphmodel.answers.newest import newest_of, of_newest_parts
from graphmodel.answers.passages import block_texts, cut
from graphmodel.answers.repeats import lineage_id
from graphmodel.answers.selection import Selection
from graphmodel.answers.timeline import Holding, RecalledHandoff, packed, read_timeline
from graphmodel.compiler import ir, meaning
from graphmodel.files import bundled
from graphmodel.searching.exact import number_of
from graphmodel.searching.matches import IndexedType
from graphmodel.searching.tables import MADE_BY, TABLES, current_state, has_expired
from graphmodel.searching.terms import terms_of
from graphmodel.sources import register
from graphmodel.store.store import AMONG, Store, listed
from graphmodel.store.tables import insert
from graphmodel.text.exits import masked

Progress = Callable[[str, int, int], None]

HANDOFFS_PER_READ = 200
FUTURE_SECONDS = 3600  # for how long an order is kept in which a date still lay in the future

# To erase a text from FTS5 takes as long as to index about twenty, so a large change starts over.
_FEW, _ERASING_COST = 100, 20
_FOLDER_PAGE = re.compile(r"(?i)/(?:readme|index)\.md$")
_TERMS = "body_terms, heading_terms, secret_terms"
_TextRow = tuple[str | None, str, str]  # type, heading and text


class _PlaceRow(NamedTuple):
    """A row of `places`, without its note."""

    text: _TextRow
    passage: _TextRow | None  # the one in which a record starts
    line: int | None
    role: str | None
    part_date: str | None
    part_rank: int
    in_newest_part: bool = True
    record: str | None = None
    lineage: str | None = None
    dropped_in: str | None = None
    dropped_on: str | None = None
    is_checked: bool = False
    status: str | None = None
    short_id: str | None = None
    last_line: int | None = None


def catch_up(store: Store, progress: Progress | None = None) -> None:
    """Make the index show the store as it is."""
    if not store.remembered and store.state.get("index"):  # a server's namespace was emptied
        store.db.execute(f"{TABLES} DELETE FROM vector")
        store.assign("index", {})
    if not store.remembered or current_state(store):
        return
    db, memory = store.db, Memory(store, Selection(), mask=False)
    old = store.state.get("index", {})
    basis = {"made_by": MADE_BY, "secrets": sorted(memory.secrets)}  # any text may hold one
    if is_new := not basis.items() <= old.items():
        db.execute(TABLES)
        old = {}
    digests = {model: _digest(model.ir_json) for model in store.models.in_use}
    models = {it.collection: digests[store.models.of(it.collection)] for it in memory.holdings}
    since = old["sequence"] if old and not has_expired(old) else -1
    remodelled = [id for id, digest in old.get("models", {}).items() if models.get(id) != digest]
    select = f"SELECT id, collection_id FROM file WHERE sequence > ? OR collection_id {AMONG}"
    due = dict(db.execute(select, (since, listed(remodelled))))
    held = sorted(((h.project, h.collection, *h.address) for h in memory.holdings), key=str)
    origins = {_origin(*it): it for it in held}
    tables = _Tables(db, memory.secrets)
    # A project is ordered again if it has lost a note, or gained or lost a collection.
    before = dict(zip(old.get("numbers", ()), old.get("origins", ()), strict=True))
    changed = [(before | origins)[it] for it in tables.remove_gone() | (before.keys() ^ origins)]
    names = {it[0] for it in changed}
    collections = {*due.values(), *(it[1] for it in changed)}
    collections.update(h.collection for h in memory.holdings if h.project in names)
    is_reordered = bool(changed)
    done, expires = 0, old["expires"] if since >= 0 else None
    for project in _projects(memory, collections):
        if before.keys() == origins.keys() and not _may_close(project):
            # Then nothing of one document depends on another.
            project.handoffs = read_timeline(project.reads, project.chosen, documents=due)
        handoffs = [handoff for id, handoff in project.handoffs.items() if id in due]
        for start in range(0, len(handoffs), HANDOFFS_PER_READ):
            some = handoffs[start : start + HANDOFFS_PER_READ]
            tables.put(dict(_read(project, some)))
            if progress:
                progress("indexing", done := done + len(some), len(due))
        is_reordered |= _put_order(db, project)
        _put_closers(db, project)
        if not expires and any(handoff.place.future for handoff in project.handoffs.values()):
            expires = time.time() + FUTURE_SECONDS
    tables.finish(is_new)
    if is_reordered:
        db.execute(
            "UPDATE notes SET rank = ranked.rank FROM "
            "(SELECT id, row_number() OVER (ORDER BY sort_key) - 1 AS rank FROM notes) ranked "
            "WHERE ranked.id = notes.id AND notes.rank IS NOT ranked.rank"
        )
    state = basis | {
        "sequence": store.sequence,
        "models": models,
        "origins": held,
        "numbers": list(origins),
        "register": register.as_settings(memory.register),
        "types": _types_of(memory.model),
        "own_types": {digests[it]: _types_of(it.model) for it in digests if len(digests) > 1},
        "warnings": [[it.code.name, it.message, it.hint] for it in memory.warnings()],
        "expires": expires,
    }
    store.assign("index", json.loads(json.dumps(state)))


def _projects(memory: Memory, collections: Collection[str]) -> Iterator[Memory]:
    """Those that have one of these collections."""
    holdings: dict[str, list[Holding]] = defaultdict(list)
    for holding in memory.holdings:
        holdings[holding.project].append(holding)
    for name, theirs in holdings.items():
        if any(holding.collection in collections for holding in theirs):
            yield memory.narrowed(name, theirs)


def _may_close(project: Memory) -> bool:
    """Whether it has an edge that closes a record, or has had one until now."""
    select = (
        f"SELECT 1 FROM file f WHERE collection_id {AMONG} AND ("
        f"EXISTS (SELECT 1 FROM edge WHERE file = f.number AND type {AMONG}) OR "
        "EXISTS (SELECT 1 FROM closers JOIN notes n ON n.id = note WHERE handoff = f.id)) LIMIT 1"
    )
    values = listed(it.collection for it in project.chosen), listed(project.closing_types)
    return bool(project.record_types and project.store.column(select, *values))


def weight_of(record_type: str) -> float:
    search = bundled.meaning()["search"]
    return float(search["weights"].get(record_type, search["other_types"]))


def _types_of(model: ir.Model) -> dict[str, IndexedType]:
    types = meaning.meaning_of(model, bundled.meaning()).types
    names = (rule.record_type for rule in model.record_rules)
    fields = {name: asdict(types[name]) | {"weight": weight_of(name)} for name in names}
    return {
        name: IndexedType._make(map(it.get, IndexedType._fields)) for name, it in fields.items()
    }


def _read(
    memory: Memory, handoffs: Sequence[RecalledHandoff]
) -> Iterator[tuple[RecalledHandoff, list[_PlaceRow]]]:
    sections: dict[RecalledHandoff, list[RecalledSection]] = defaultdict(list)
    for section in memory.sections_of(handoffs):
        sections[section.handoff].append(section)
    records: dict[RecalledHandoff, dict[str, list[RecalledRecord]]] = defaultdict(dict)
    for type in memory.record_types:
        for record in memory.records_of(handoffs, type):
            records[record.handoff].setdefault(type, []).append(record)
    for handoff in handoffs:
        passages = list(_passages(handoff, sections[handoff]))
        yield handoff, [*passages, *_records(records[handoff].values(), passages, memory.secrets)]


def _passages(handoff: RecalledHandoff, sections: list[RecalledSection]) -> Iterator[_PlaceRow]:
    location = handoff.location
    for section in sections:
        heading = " > ".join(section.headings)
        for line, text in cut(section.text, section.line or 1):
            part = handoff.part_at(line)
            yield _PlaceRow(
                (None, heading, text),
                None,
                line if section.line else None,
                section.role,
                part.date if part else None,
                part.rank if part else 0,
                lineage=location,
            )


def _records(
    by_type: Collection[list[RecalledRecord]], passages: list[_PlaceRow], secrets: frozenset[str]
) -> Iterator[_PlaceRow]:
    newest = {record for theirs in by_type for record in of_newest_parts(theirs)}
    ends = [(it.line or 1) + it.text[2].count("\n") for it in passages] if by_type else []
    for record in chain(*by_type):
        at = bisect_left(ends, record.line or 0)  # a record may start at its passage's heading
        last = record.last_line or (record.line or 0) + record.text.count("\n")
        yield _PlaceRow(
            (record.type, masked(record.section or "", secrets), record.text),
            passages[at].text if record.line and at < len(ends) else None,
            record.line,
            record.type,
            record.part.date if record.part else None,
            record.rank[1],
            record in newest,
            record.id,
            record.lineage,
            record.dropped_in,
            record.dropped_on,
            record.is_checked,
            record.status,
            record.short_id,
            last if any(last >= (it.line or 1) for it in passages[at + 1 : at + 2]) else None,
        )


class _Tables:
    """`notes`, `places`, `texts` and `terms`, kept in step."""

    def __init__(self, db: apsw.Connection, secrets: frozenset[str]) -> None:
        self._db, self._secrets = db, secrets
        self._last_text = db.execute("SELECT coalesce(max(id), 0) FROM texts").get
        self._new_ids = count(self._last_text + 1)
        self._perhaps_unused: set[int] = set()

    def remove_gone(self) -> set[int]:
        """Gives the origins of the notes that have gone."""
        handoffs = "SELECT handoff FROM notes EXCEPT SELECT id FROM file"
        delete = f"DELETE FROM notes WHERE handoff IN ({handoffs}) RETURNING id, origin"
        gone = dict(self._db.execute(delete))
        self._db.execute(f"DELETE FROM closers WHERE note {AMONG}", (listed(gone),))
        self._remove_places(gone)
        return set(gone.values())

    def put(self, read: Mapping[RecalledHandoff, list[_PlaceRow]]) -> None:
        db = self._db
        db.executemany(
            "INSERT INTO notes (handoff, number, is_aside) VALUES (?1, ?2, ?3) "
            "ON CONFLICT DO UPDATE SET number = ?2, is_aside = ?3",
            [
                (h.id, _number(h), bool(h.set) and not any(it.record for it in places))
                for h, places in read.items()
            ],
        )
        select = f"SELECT handoff, id FROM notes WHERE handoff {AMONG}"
        notes = dict(db.execute(select, (listed(handoff.id for handoff in read),)))
        self._remove_places(notes.values())
        ids = self._ids([place.text for places in read.values() for place in places])
        rows = [
            (ids[it.text], notes[handoff.id], it.passage and ids[it.passage], *it[2:])
            for handoff, places in read.items()
            for it in places
        ]
        insert(db, "places", rows)

    def finish(self, is_new: bool) -> None:
        db = self._db
        select = (
            f"SELECT id FROM texts WHERE id {AMONG} "
            "AND NOT EXISTS (SELECT 1 FROM places WHERE places.text = texts.id)"
        )
        gone = [id for (id,) in db.execute(select, (listed(self._perhaps_unused),))]
        unused, ids = f"FROM texts WHERE id {AMONG}", (listed(gone),)
        starts_over = len(gone) > _FEW and (
            len(gone) * _ERASING_COST > db.execute("SELECT count(*) FROM texts").get
        )
        if not starts_over:
            new = f"SELECT id, {_TERMS} FROM texts WHERE id > ?"
            db.execute(f"INSERT INTO terms (rowid, {_TERMS}) {new}", (self._last_text,))
            erased = f"SELECT 'delete', id, {_TERMS} {unused}"
            db.execute(f"INSERT INTO terms (terms, rowid, {_TERMS}) {erased}", ids)
            rows = db.execute(f"SELECT {_TERMS} {unused}", ids)
            terms = {term for row in rows for each in row for term in each.split()}
            starts_over = bool(terms) and self._names_a_page(terms)
        db.execute(f"DELETE FROM vector WHERE key IN (SELECT key {unused})", ids)
        db.execute(f"DELETE {unused}", ids)
        if starts_over:
            db.execute("INSERT INTO terms (terms) VALUES ('rebuild')")
        if is_new:
            db.execute("DELETE FROM vector WHERE key NOT IN (SELECT key FROM texts)")
            db.execute("INSERT INTO terms (terms) VALUES ('optimize')")

    def _names_a_page(self, terms: set[str]) -> bool:
        """FTS5 files each page under the start of its first term, even once that is erased."""
        keys = (key[1:] for (key,) in self._db.execute("SELECT term FROM terms_idx"))
        starts_one = "SELECT 1 FROM terms WHERE terms MATCH ? LIMIT 1"
        whole = terms.intersection(key.decode(errors="ignore") for key in keys)
        return any(not self._db.execute(starts_one, (f'"{term}" *',)).get for term in whole)

    def _remove_places(self, notes: Iterable[int]) -> None:
        delete = f"DELETE FROM places WHERE note {AMONG} RETURNING text"
        self._perhaps_unused.update(text for (text,) in self._db.execute(delete, (listed(notes),)))

    def _ids(self, rows: Iterable[_TextRow]) -> dict[_TextRow, int]:
        """Those that are new are added."""
        by_key = {_digest(f"{row[0]} {len(row[1])} {row[1]}{row[2]}"): row for row in rows}
        select = f"SELECT key, id FROM texts WHERE key {AMONG}"
        ids = dict(self._db.execute(select, (listed(by_key),)))
        new = {key: next(self._new_ids) for key in by_key if key not in ids}
        added = [(id, key, *by_key[key], *self._derived(*by_key[key])) for key, id in new.items()]
        insert(self._db, "texts", added)
        return {by_key[key]: id for key, id in (ids | new).items()}

    def _derived(self, type: str | None, heading: str, text: str) -> tuple[str | None, ...]:
        """The text as it is masked, if that differs, and `_TERMS`."""
        shown = masked(text, self._secrets) if type else text  # a section is masked already
        terms, secret = "\n".join(map(terms_of, [shown] if type else block_texts(shown))), ""
        if shown != text:
            secret = " ".join(sorted({*terms_of(text).split()} - {*terms.split()}))
        return None if shown == text else shown, terms, terms_of(heading), secret


def _number(handoff: RecalledHandoff) -> str | None:
    name = _FOLDER_PAGE.sub("", handoff.file).rpartition("/")[2]
    return number_of(name, (handoff.set or "").removesuffix("s"))


@lru_cache(maxsize=64)
def _origin(project: str, collection: str, folder: str, set: str | None) -> int:
    return int(_digest(json.dumps([project, collection, folder, set]))[:12], 16)


def _put_order(db: apsw.Connection, memory: Memory) -> bool:
    """Gives whether any note has changed."""
    handoffs, before = memory.handoffs.values(), db.total_changes()
    # An index follows from the graph alone, so a reader asks git where that would have been asked.
    asked: set[str] = set()
    current = {it.handoff for it in newest_of(memory.series, lambda h: asked.add(h.project))}
    undecided = {h.collection for h in memory.series if h.project in asked}
    columns = "origin, file, date, sort_key, is_current, is_replaced, packed, written"
    wanted = (
        (
            _origin(h.project, h.collection, h.folder, h.set),
            *(h.file, h.date, h.sort_key, h in current or bool(h.set), h in memory.replaced),
            packed(h) if h.collection in undecided else None,
            json.dumps(memory.written(h)) if h in current or h.set or h.project in asked else None,
            h.id,
        )
        for h in handoffs
    )
    values = "(?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)"
    differs = f"handoff = ?9 AND ({columns}) IS NOT {values}"
    db.executemany(f"UPDATE notes SET ({columns}) = {values} WHERE {differs}", list(wanted))
    return db.total_changes() != before


def _put_closers(db: apsw.Connection, memory: Memory) -> None:
    ids = (listed(memory.handoffs),)
    db.execute(
        f"DELETE FROM closers WHERE note IN (SELECT id FROM notes WHERE handoff {AMONG})", ids
    )
    note = "(SELECT id FROM notes WHERE handoff = ?)"
    db.executemany(
        f"REPLACE INTO closers VALUES (?, ?, {note}, ?, ?, ?, ?, ?, {note}, ?)",
        [
            (
                *(type, lineage, record.handoff.id, confidence, in_part),
                *(lineage_id(by), by.text, by.source, by.handoff.id, by.rank[1]),
            )
            for type in memory.record_types
            for lineage, (record, by, confidence, in_part) in memory.closings(type).items()
        ],
    )


def _digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:24]
