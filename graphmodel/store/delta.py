"""The nodes and edges that a write has touched, as they were and as they now are.

A write only adds and deletes rows, and row numbers only grow. So the state before it is the rows
up to a number, with those that a trigger saw go.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from itertools import islice
from uuid import uuid4

from graphmodel.diagnostics import Diagnostic
from graphmodel.extraction.facts import Props
from graphmodel.store import settle
from graphmodel.store.changes import ChangeSet, compare
from graphmodel.store.entry import EdgeKey, File
from graphmodel.store.settle import GraphEdge, GraphNode
from graphmodel.store.store import AMONG, Store, listed
from graphmodel.store.tables import file_of

LOG_ROWS = 100_000
NAMED_COMMITS = 100
PART = 20_000  # nodes or edges that are settled at a time

_KEYS = {"node": "id", "edge": "source, type, target"}


class Delta:
    """Making one starts it, and ends an earlier one of the transaction."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.is_first = store.empty  # so that all is new
        self.files: dict[str, int] = {}  # the numbers of those that were supplied or amended
        self.edited: set[str] = set()  # those of them that are new, or whose source differs
        self.removed_by_number: dict[int, File] = {}
        self.limited_scopes: set[str] = set()  # where a limited edge began or ceased to be stated
        self.warnings: list[Diagnostic] = []
        self.has_changes = False
        self._last = {}
        for table, key in _KEYS.items():
            last = store.column("SELECT seq FROM sqlite_sequence WHERE name = ?", table)
            self._last[table] = last[0] if last else 0
            store.db.execute(
                f"""DROP VIEW IF EXISTS temp.{table}_before;
                DROP TRIGGER IF EXISTS temp.{table}_goes;
                DROP TABLE IF EXISTS temp.{table}_gone;
                CREATE TEMP TABLE {table}_gone AS SELECT * FROM {table} LIMIT 0;
                CREATE INDEX temp.{table}_gone_by_key ON {table}_gone ({key});
                CREATE TEMP TRIGGER {table}_goes BEFORE DELETE ON {table}
                WHEN old.number <= {self._last[table]} BEGIN
                    INSERT INTO {table}_gone SELECT * FROM {table} WHERE number = old.number;
                END;
                CREATE TEMP VIEW {table}_before AS SELECT * FROM {table}_gone
                UNION ALL SELECT * FROM {table} WHERE number <= {self._last[table]}"""
            )

    @property
    def removed(self) -> Collection[File]:
        return self.removed_by_number.values()

    def file(self, number: int) -> File:
        """One that is stored, or that this write has removed."""
        ids = self.store.column("SELECT id FROM file WHERE number = ?", number)
        found = file_of(self.store, ids[0]) if ids else None
        return found[1] if found else self.removed_by_number[number]

    def new_rows(self, table: str) -> str:
        """For a FROM clause. To spare itself a sort, SQLite would scan a whole index."""
        return f"(SELECT * FROM {table} NOT INDEXED WHERE number > {self._last[table]})"

    def touched(self, table: str, columns: str, test: str = "1") -> str:
        """A query of the rows that came or went."""
        select = f"SELECT {columns} FROM {{}} WHERE {test}"
        return f"{select.format(self.new_rows(table))} UNION {select.format(f'{table}_gone')}"

    def node_ids(self) -> Iterator[str]:
        return (id for (id,) in self.store.db.execute(self.touched("node", "id")))

    def edge_keys(self) -> Iterator[EdgeKey]:
        return iter(self.store.db.execute(self.touched("edge", "type, source, target")))

    def nodes_before(self, ids: Collection[str]) -> dict[str, GraphNode]:
        return {} if self.is_first else settle.nodes(self.store.db, ids, "node_before")

    def changed_files(self) -> set[str]:
        """Those of `files` that differ, in their source or in what they assert."""
        numbers = {n for table in _KEYS for n in self.store.column(self.touched(table, "file"))}
        return self.edited | {id for id, number in self.files.items() if number in numbers}

    def changes(self) -> Iterator[ChangeSet]:
        """In parts, so that memory does not grow with the write."""
        db, ids, keys = self.store.db, self.node_ids(), self.edge_keys()
        while some := list(islice(ids, PART)):
            yield compare(self.nodes_before(some), settle.nodes(db, some), (), {})
        while others := list(islice(keys, PART)):
            before = settle.edges(db, others, "edge_before")
            old = (GraphEdge(*key, props) for key, props in before.items())
            yield compare({}, {}, old, settle.edges(db, others))

    def close(self) -> None:
        """Count it as a commit, and log what it touched."""
        store, db = self.store, self.store.db
        if not self.has_changes:
            return
        if not store.sequence:
            store.assign("namespace", store.location.namespace)
        store.assign("sequence", store.sequence + 1)
        store.assign("commits", [uuid4().hex[:16], *store.commits][:NAMED_COMMITS])
        written = store.sequence, listed(self.files.values())
        db.execute(f"UPDATE file SET sequence = ? WHERE number {AMONG}; DELETE FROM kept", written)
        db.execute(  # a ranking knows its files' words
            f"DELETE FROM ranking WHERE folder {AMONG} "
            f"OR folder IN (SELECT folder FROM file WHERE number {AMONG})",
            (listed({it.folder for it in self.removed}), written[1]),
        )
        if store.column("SELECT 1 FROM node_gone UNION ALL SELECT 1 FROM edge_gone LIMIT 1"):
            store.assign("erased", store.sequence)
        cut = [store.sequence]
        if not self.is_first:
            nodes = self.touched("node", "NULL, id, NULL")
            edges = self.touched("edge", "type, source, target")
            for rows in (nodes, edges):
                db.execute(f"INSERT INTO log SELECT ?, * FROM ({rows}) LIMIT {LOG_ROWS + 1}", cut)
            cut = store.column(
                f"SELECT sequence FROM log WHERE rowid = (SELECT max(rowid) FROM log) - {LOG_ROWS}"
            )
        if cut:
            db.execute("DELETE FROM log WHERE sequence <= ?", cut)
            store.assign("logged_after", cut[0])


def touched_since(store: Store, sequence: int) -> tuple[list[str], list[EdgeKey]] | None:
    """The nodes and edges that later commits touched. None if the log does not reach back."""
    if not store.state.get("logged_after", 0) <= sequence <= store.sequence:
        return None
    select = "SELECT DISTINCT type, source, target FROM log WHERE sequence > ?"
    rows = list(store.db.execute(select, (sequence,)))
    return [source for type, source, _ in rows if not type], [row for row in rows if row[0]]


def written_since(store: Store, sequence: int) -> list[str]:
    """The own nodes of the files that later commits wrote, whether or not those nodes changed."""
    return store.column("SELECT coalesce(own, id) FROM file WHERE sequence > ?", sequence)


def everything(store: Store) -> Iterator[tuple[dict[str, GraphNode], dict[EdgeKey, Props]]]:
    """The whole graph in parts. Every node comes before any edge."""
    ids = store.column("SELECT DISTINCT id FROM node")
    parts = [ids[start : start + PART] for start in range(0, len(ids), PART)]
    yield from ((settle.nodes(store.db, some), {}) for some in parts)
    yield from (({}, settle.edges_from(store.db, some)) for some in parts)


def whole_graph(store: Store) -> tuple[dict[str, GraphNode], dict[EdgeKey, Props]]:
    return settle.nodes_where(store.db), settle.edges_where(store.db)
