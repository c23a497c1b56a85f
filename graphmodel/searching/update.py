"""The graph to the index.

What a handoff holds is compared by digest, and indexed again only if it differs. What depends on
other handoffs, such as its place in time and what closed its records, is worked out each time.
"""

from __future__ import annotations

import json
import sqlite3
import time
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from hashlib import blake2b
from typing import Any, NamedTuple

from graphmodel.answers.memory import Memory, RecalledRecord, RecalledSection
from graphmodel.answers.newest import newest_of, of_newest_parts
from graphmodel.answers.passages import cut
from graphmodel.answers.repeats import lineage_id
from graphmodel.answers.timeline import RecalledHandoff, packed
from graphmodel.compiler import irjson, meaning
from graphmodel.files import bundled
from graphmodel.searching.file import State
from graphmodel.searching.matches import RecordType
from graphmodel.searching.terms import terms_of
from graphmodel.sources import register
from graphmodel.text import credentials

Progress = Callable[[str, int, int], None]

HANDOFFS_PER_READ = 500
FUTURE_SECONDS = 3600  # for how long an order is kept in which a date still lay in the future

_TERMS = "body_terms, heading_terms, secret_terms"


class _Text(NamedTuple):
    type: str | None
    heading: str
    text: str

    @property
    def key(self) -> str:
        """The same for the same words under the same heading, in any index."""
        return _digest(self)


class _Place(NamedTuple):
    """A row of `places`, without its note."""

    text: _Text
    passage: _Text | None  # the one in which a record starts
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


def update(
    db: sqlite3.Connection,
    state: State,
    memory: Memory,
    touched: Collection[str] | None = None,
    progress: Progress | None = None,
) -> None:
    """Make `db` and `state` match the graph. Without `touched`, any handoff may have changed."""
    model, timeline = memory.model, memory.timeline
    version = irjson.model_version(model)
    # A shared record changes with each handoff that claims it.
    shares = any(model.node(rule.node.type).shared for rule in model.record_rules)
    if shares or state.get("model") != version:
        touched = None
    if state.get("secrets", []) != (secrets := sorted(memory.secrets)):  # any text may hold one
        _Tables(db, memory.secrets).clear()
    tables = _Tables(db, memory.secrets)
    for gone in tables.digests.keys() - timeline.keys():
        tables.remove(gone)
    due = [
        handoff
        for id, handoff in timeline.items()
        if touched is None or id in touched or id not in tables.digests
    ]
    for start in range(0, len(due), HANDOFFS_PER_READ):
        read = _read(memory, due[start : start + HANDOFFS_PER_READ])
        for done, (handoff, places) in enumerate(read, start):
            tables.put(handoff.id, places)
            if progress:
                progress("indexing", done, len(due))
    tables.finish()
    _put_closers(db, memory)
    has_future = any(handoff.place.future for handoff in timeline.values())
    types = {name: memory.meaning.types[name] for name in memory.record_types}
    state.update(
        model=version,
        register=register.as_settings(memory.register),
        texts=db.execute("SELECT count(*) FROM terms_docsize").fetchone()[0],
        secrets=secrets,
        cautions=[name for name in bundled.meaning()["cautions"] if name in types],
        origins=_put_order(db, memory),
        types={name: _record_type(it) for name, it in types.items()},
        warnings=[[it.code.name, it.message, it.hint] for it in memory.warnings()],
        expires=time.time() + FUTURE_SECONDS if has_future else None,
    )


def weight_of(record_type: str) -> float:
    search = bundled.meaning()["search"]
    return float(search["weights"].get(record_type, search["other_types"]))


def _record_type(type: meaning.RecordType) -> RecordType:
    fields = vars(type) | {"weight": weight_of(type.record_type)}
    return RecordType._make(fields[name] for name in RecordType._fields)


def _read(
    memory: Memory, handoffs: Sequence[RecalledHandoff]
) -> Iterator[tuple[RecalledHandoff, list[_Place]]]:
    sections: dict[RecalledHandoff, list[RecalledSection]] = defaultdict(list)
    for section in memory.sections_of(handoffs):
        sections[section.handoff].append(section)
    records: dict[tuple[RecalledHandoff, str], list[RecalledRecord]] = defaultdict(list)
    for type in memory.record_types:
        for record in memory.records_of(handoffs, type):
            records[record.handoff, type].append(record)
    for handoff in handoffs:
        passages = [place for section in sections[handoff] for place in _passages(section)]
        places = list(passages)
        for type in memory.record_types:
            if theirs := records[handoff, type]:
                places += _records(theirs, passages, memory.secrets)
        yield handoff, places


def _passages(section: RecalledSection) -> Iterator[_Place]:
    handoff, heading = section.handoff, " > ".join(section.headings)
    for line, text in cut(section.text, section.line or 1):
        part = handoff.part_at(line)
        yield _Place(
            _Text(None, heading, text),
            None,
            line if section.line else None,
            section.role,
            part.date if part else None,
            part.rank if part else 0,
            lineage=handoff.location,
        )


def _records(
    records: list[RecalledRecord], passages: list[_Place], secrets: frozenset[str]
) -> Iterator[_Place]:
    newest = set(of_newest_parts(records))
    for record in records:
        at = bisect_right(passages, record.line or 0, key=lambda passage: passage.line or 1)
        yield _Place(
            _Text(record.type, credentials.mask(record.section or "", secrets), record.text),
            passages[at - 1].text if at else None,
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
        )


class _Tables:
    """`notes`, `places`, `texts` and `terms`, kept in step."""

    def __init__(self, db: sqlite3.Connection, secrets: frozenset[str]) -> None:
        self._db, self._secrets = db, secrets
        self.digests = dict(db.execute("SELECT handoff, digest FROM notes"))
        self._last_text = db.execute("SELECT coalesce(max(id), 0) FROM texts").fetchone()[0]
        self._perhaps_unused: set[int] = set()

    def clear(self) -> None:
        self._db.execute("INSERT INTO terms (terms) VALUES ('delete-all')")
        for table in ("places", "texts", "notes"):
            self._db.execute(f"DELETE FROM {table}")

    def remove(self, handoff: str) -> None:
        db = self._db
        (note,) = db.execute("SELECT id FROM notes WHERE handoff = ?", (handoff,)).fetchone()
        used = db.execute("SELECT text FROM places WHERE note = ?", (note,))
        self._perhaps_unused.update(text for (text,) in used)
        db.execute("DELETE FROM places WHERE note = ?", (note,))
        db.execute("DELETE FROM notes WHERE id = ?", (note,))

    def put(self, handoff: str, places: list[_Place]) -> None:
        digest = _digest(places)
        if self.digests.get(handoff) == digest:
            return
        if handoff in self.digests:
            self.remove(handoff)
        added = self._db.execute(
            "INSERT INTO notes (handoff, digest) VALUES (?, ?)", (handoff, digest)
        )
        ids = {place.text: self._id(place.text) for place in places}
        self._db.executemany(
            f"INSERT INTO places VALUES (?, ?{', ?' * (len(_Place._fields) - 1)})",
            [
                (ids[it.text], added.lastrowid, it.passage and ids[it.passage], *it[2:])
                for it in places
            ],
        )

    def finish(self) -> None:
        db = self._db
        db.execute(
            f"INSERT INTO terms (rowid, {_TERMS}) SELECT id, {_TERMS} FROM texts WHERE id > ?",
            (self._last_text,),
        )
        unused = (
            "FROM texts WHERE id IN (SELECT value FROM json_each(?)) "
            "AND NOT EXISTS (SELECT 1 FROM places WHERE places.text = texts.id)"
        )
        ids = (json.dumps(sorted(self._perhaps_unused)),)
        had_secret = db.execute(f"SELECT 1 {unused} AND masked IS NOT NULL", ids).fetchall()
        db.execute(
            f"INSERT INTO terms (terms, rowid, {_TERMS}) SELECT 'delete', id, {_TERMS} {unused}",
            ids,
        )
        db.execute(f"DELETE {unused}", ids)
        # Until its segments are merged, FTS5 keeps deleted terms, and reads more slowly.
        if had_secret or not self._last_text:
            db.execute("INSERT INTO terms (terms) VALUES ('optimize')")

    def _id(self, text: _Text) -> int | None:
        key = text.key
        if known := self._db.execute("SELECT id FROM texts WHERE key = ?", (key,)).fetchone():
            return int(known[0])
        # A section is masked already.
        masked = credentials.mask(text.text, self._secrets) if text.type else text.text
        terms, secret = terms_of(masked), ""
        if masked != text.text:
            secret = " ".join(sorted({*terms_of(text.text).split()} - {*terms.split()}))
        return self._db.execute(
            "INSERT INTO texts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                key,
                *text,
                None if masked == text.text else masked,
                terms,
                terms_of(text.heading),
                secret,
            ),
        ).lastrowid


def _put_order(db: sqlite3.Connection, memory: Memory) -> list[tuple[str, ...]]:
    """Gives the origins, by their number: each a project, a collection and its folder."""
    handoffs = memory.timeline.values()
    origins = sorted({(h.project, h.collection, h.folder) for h in handoffs})
    numbers = {origin: number for number, origin in enumerate(origins)}
    # An index follows from the graph alone, so a reader asks git where that would have been asked.
    asked: set[str] = set()
    current = {it.handoff for it in newest_of(memory.series, lambda h: asked.add(h.project))}
    undecided = {h.collection for h in memory.series if h.project in asked}
    columns = "origin, file, date, rank, is_current, is_replaced, packed"
    stored = set(db.execute(f"SELECT {columns}, handoff FROM notes"))
    wanted = (
        (
            numbers[h.project, h.collection, h.folder],
            *(h.file, h.date, h.rank, h in current or bool(h.set), h in memory.replaced),
            packed(h) if h.collection in undecided else None,
            h.id,
        )
        for h in handoffs
    )
    db.executemany(
        f"UPDATE notes SET ({columns}) = (?, ?, ?, ?, ?, ?, ?) WHERE handoff = ?",
        [row for row in wanted if row not in stored],
    )
    return list(origins)


def _put_closers(db: sqlite3.Connection, memory: Memory) -> None:
    db.execute("DELETE FROM closers")
    db.executemany(
        "INSERT INTO closers VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        [
            (type, lineage, confidence, lineage_id(by), by.text, by.source, *by.rank)
            for type in memory.record_types
            for lineage, (_, by, confidence) in memory.closings(type).items()
        ],
    )


def _digest(value: Any) -> str:
    return blake2b(json.dumps(value).encode(), digest_size=12).hexdigest()
