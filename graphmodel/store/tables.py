"""Files' rows, out of the tables and into them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, islice
from operator import itemgetter
from typing import Any

import apsw

from graphmodel.store.entry import NO_LINKS, NO_REFERENCES, File, FileEntry, NodeRow, Rows, loads
from graphmodel.store.settle import GIVEN
from graphmodel.store.store import AMONG, Store, listed

Row = tuple[Any, ...]

ROWS_PER_INSERT = 32

_COLUMNS = {
    "node": ("id", "labels", "rank", "props"),
    "edge": ("type", "source", "target", "rank", "props"),
    "name": ("key", "node", "line"),
    "watch": ("key",),
    "outgoing": ("links", "refs"),
}
_SELECT_FILE = f"SELECT number, {', '.join(File._fields)} FROM file WHERE id = ?"
_AS_GIVEN = "ORDER BY coalesce(place, 0), number"


def file_of(store: Store, id: str) -> tuple[int, File] | None:
    """With its number."""
    for number, *fields, header_fields, about in list(store.db.execute(_SELECT_FILE, (id,))):
        file = File._make([*fields, loads(header_fields), loads(about)])
        return number, file._replace(history=bool(file.history))
    return None


def entry_of(store: Store, id: str) -> FileEntry | None:
    """In an order that does not depend on how it came to be stored."""
    if not (found := file_of(store, id)):
        return None

    def rows(table: str, rest: str = "") -> list[Any]:
        select = f"SELECT {', '.join(_COLUMNS[table])} FROM {table} WHERE file = ? {rest}"
        return list(store.db.execute(select, (found[0],)))

    links, references = next(iter(rows("outgoing")), (NO_LINKS, NO_REFERENCES))
    stored = Rows(
        rows("node", _AS_GIVEN),
        sorted(rows("edge", f"AND layer = {GIVEN}"), key=itemgetter(0, 1, 2)),
        rows("name", "ORDER BY key, node, line"),
        links,
        references,
        sorted(key for (key,) in rows("watch") if isinstance(key, int)),
    )
    return FileEntry(found[1], stored)


def order_nodes(db: apsw.Connection, file: int, rows: Sequence[NodeRow]) -> None:
    """Those of an edited file, whose new rows are the last."""
    numbers = dict(db.execute(f"SELECT id, number FROM node WHERE file = ? {_AS_GIVEN}", (file,)))
    if list(numbers) != [id for id, *_ in rows]:
        places = [(place, numbers[row[0]]) for place, row in enumerate(rows, 1)]
        db.executemany("UPDATE node SET place = ? WHERE number = ?", places)


def replace_rows(
    db: apsw.Connection, table: str, rows: Mapping[int, Iterable[Row]], layer: int | None = None
) -> list[Row]:
    """Make these the rows of their files or, of edges, those of one `layer`.

    Gives the rows that came or went, each after its file and its layer.
    """
    layers = () if layer is None else (layer,)
    columns = "file", *["layer" for _ in layers], *_COLUMNS[table]
    owners = [((file, *layers), iter(theirs)) for file, theirs in rows.items()]
    # A file's own node and its project's are read for all files at once, so those share pages.
    new = {owner + row: None for owner, theirs in owners for row in islice(theirs, 2)}
    new |= {owner + row: None for owner, theirs in owners for row in theirs}
    key, gone = "key" if table == "watch" else "rowid", {}
    select = f"SELECT {key}, {', '.join(columns)} FROM {table} WHERE file {AMONG}"
    for stored in db.execute(select + " AND layer = ?" * len(layers), (listed(rows), *layers)):
        if (row := stored[1:]) in new:
            del new[row]
        else:
            gone[stored[:2]] = row
    db.executemany(f"DELETE FROM {table} WHERE {key} = ? AND file = ?", list(gone))
    insert(db, f"{table} ({', '.join(columns)})", list(new))
    return [*new, *gone.values()]


def insert(db: apsw.Connection, into: str, rows: Sequence[Row]) -> None:
    """Many rows to a statement. A failure ends the transaction, so none needs its own journal."""
    whole = len(rows) - len(rows) % ROWS_PER_INSERT
    for size, some in (ROWS_PER_INSERT, rows[:whole]), (1, rows[whole:]):
        if some:
            marks = ", ".join([f"({', '.join('?' * len(some[0]))})"] * size)
            values = [chain.from_iterable(some)] * (size * len(some[0]))
            db.executemany(f"INSERT OR FAIL INTO {into} VALUES {marks}", zip(*values, strict=True))
