"""One file's rows, out of the tables and into them."""

from __future__ import annotations

import json
from collections.abc import Collection, Mapping, Sequence
from typing import Any, TypeVar

import apsw

from graphmodel.store.entry import EdgeRow, File, FileEntry, NodeRow, Rows, loads
from graphmodel.store.settle import GIVEN
from graphmodel.store.store import Store

Row = TypeVar("Row", bound=tuple[Any, ...])

_COLUMNS = {
    "node": ("id", "labels", "rank", "props"),
    "edge": ("type", "source", "target", "rank", "props"),
    "name": ("key", "node", "line"),
    "watch": ("key",),
    "outgoing": ("links", "refs"),
}


def file_of(store: Store, id: str) -> tuple[int, File] | None:
    """With its number."""
    select = f"SELECT number, {', '.join(File._fields)} FROM file WHERE id = ?"
    for number, *fields, header_fields, about in list(store.db.execute(select, (id,))):
        file = File._make([*fields, json.loads(header_fields), loads(about)])
        return number, file._replace(history=bool(file.history))
    return None


def entry_of(store: Store, id: str) -> FileEntry | None:
    """In an order that does not depend on how it came to be stored."""
    if not (found := file_of(store, id)):
        return None
    db, of_file = store.db, {"file": found[0]}
    said = _rows(db, "outgoing", of_file) or [(Rows().links, Rows().references)]
    rows = Rows(
        [row[2:] for row in sorted(_rows(db, "node", of_file, "coalesce(place, 0)", "number"))],
        sorted(_rows(db, "edge", of_file | {"layer": GIVEN}), key=lambda row: row[:3]),
        sorted(_rows(db, "name", of_file), key=lambda row: (*row[:2], row[2] or 0)),
        said[0][0],
        said[0][1],
        sorted(key for (key,) in _rows(db, "watch", of_file) if isinstance(key, int)),
    )
    return FileEntry(found[1], rows)


def replace_nodes(db: apsw.Connection, file: int, rows: Sequence[NodeRow], is_new: bool) -> None:
    replace_rows(db, "node", {"file": file}, rows, is_new)
    if not is_new:
        select = "SELECT id, number FROM node WHERE file = ? ORDER BY coalesce(place, 0), number"
        numbers = dict(db.execute(select, (file,)))
        if list(numbers) != [id for id, *_ in rows]:
            places = [(place, numbers[row[0]]) for place, row in enumerate(rows, 1)]
            db.executemany("UPDATE node SET place = ? WHERE number = ?", places)


def replace_edges(
    db: apsw.Connection, file: int, layer: int, rows: Collection[EdgeRow], is_new: bool = False
) -> Collection[EdgeRow]:
    return replace_rows(db, "edge", {"file": file, "layer": layer}, rows, is_new)


def replace_rows(
    db: apsw.Connection, table: str, owner: Mapping[str, int], rows: Collection[Row], is_new: bool
) -> Collection[Row]:
    """Make `rows` those that have the `owner`'s values. Gives the ones that came or went."""
    columns, values = _COLUMNS[table], tuple(owner.values())
    new, gone = dict.fromkeys(rows), {}
    key = "key" if table == "watch" else "rowid"
    for row in () if is_new else _rows(db, table, owner, key):
        if row[1:] in new:
            del new[row[1:]]
        else:
            gone[row[0]] = row[1:]
    if gone:
        delete = f"DELETE FROM {table} WHERE {_test(owner)} AND {key} = ?"
        db.executemany(delete, [(*values, each) for each in gone])
    if new:
        names = *owner, *columns
        insert = f"INSERT INTO {table} ({', '.join(names)}) VALUES ({', '.join('?' * len(names))})"
        db.executemany(insert, [values + row for row in new])
    return [*new, *gone.values()]


def _rows(db: apsw.Connection, table: str, owner: Mapping[str, int], *first: str) -> list[Any]:
    select = f"SELECT {', '.join([*first, *_COLUMNS[table]])} FROM {table} WHERE {_test(owner)}"
    return list(db.execute(select, tuple(owner.values())))


def _test(owner: Mapping[str, int]) -> str:
    return " AND ".join(f"{name} = ?" for name in owner)
