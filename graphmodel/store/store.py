"""One transaction's view of a store: its settings, its models and its files."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import apsw

from graphmodel.diagnostics import Code, error
from graphmodel.engines.target import Location

if TYPE_CHECKING:
    from graphmodel.compiler import ir

AMONG = "IN (SELECT value FROM json_each(?))"


class StoredHandoff(NamedTuple):
    """The first fields of `entry.File`."""

    id: str
    collection_id: str
    folder: str
    path: str
    project: str | None
    fingerprint: str
    model_version: str
    history: bool


@dataclass(frozen=True)
class Remembered:
    """A model that a write used, and what it was called."""

    version: str
    source: str  # `default`, `memory`, a model file's real path, or "" for a plan
    ir_json: str

    @cached_property
    def model(self) -> ir.Model:
        from graphmodel.compiler import irjson

        try:
            return irjson.loads(self.ir_json)
        except (ValueError, TypeError):
            message = "the model stored in the namespace was changed and cannot be read"
            raise error(Code.DAMAGED_GRAPH, message, None, "sync with `--model`") from None


def listed(values: Iterable[Any]) -> str:
    """The parameter of `AMONG`."""
    return json.dumps(list(values))


class Store:
    def __init__(self, db: apsw.Connection, location: Location) -> None:
        self.db, self.location = db, location
        self.state: dict[str, Any] = {
            name: json.loads(text) for name, text in db.execute("SELECT name, json FROM state")
        }

    def assign(self, name: str, value: Any) -> None:
        if self.state.get(name) != value:
            self.db.execute("REPLACE INTO state VALUES (?, ?)", (name, json.dumps(value)))
            self.state[name] = value

    def column(self, select: str, *parameters: Any) -> list[Any]:
        return [row[0] for row in self.db.execute(select, parameters)]

    @property
    def sequence(self) -> int:
        """How many commits have changed its files, settings or models."""
        return int(self.state.get("sequence", 0))

    @property
    def commits(self) -> list[str]:
        """The latest, newest first. Their names are random, since a backup repeats numbers."""
        return list(self.state.get("commits", ()))

    @property
    def commit(self) -> str:
        return next(iter(self.commits), "none")

    @property
    def empty(self) -> bool:
        return not self.column("SELECT 1 FROM file LIMIT 1")

    @property
    def settings(self) -> Mapping[str, Any]:
        """What the namespace remembers by name, as JSON values."""
        return dict(self.state.get("settings", {}))

    @cached_property
    def models(self) -> list[Remembered]:
        rows = self.db.execute("SELECT version, source, ir FROM model ORDER BY version, source")
        return [Remembered(*row) for row in rows]

    @property
    def remembered(self) -> Remembered | None:
        """The model of the last write."""
        last = self.state.get("model")
        return next((it for it in self.models if [it.version, it.source] == last), None)

    def model(self, version: str) -> ir.Model:
        """That of the files of a version. The last stands in for one that was not kept."""
        last = self.remembered
        assert last
        return next((it for it in (last, *self.models) if it.version == version), last).model

    def handoffs(self) -> list[StoredHandoff]:
        rows = self.db.execute(f"SELECT {', '.join(StoredHandoff._fields)} FROM file")
        return [StoredHandoff._make((*row[:-1], bool(row[-1]))) for row in rows]

    def histories(self) -> set[str]:
        """The folder and the id of each collection that is read with its git history."""
        rows = self.db.execute("SELECT DISTINCT folder, collection_id FROM file WHERE history")
        return {key for row in rows for key in row}

    def abouts(self, key: str) -> dict[str, Mapping[str, Any]]:
        """By id, the `about` of each file that has `key` in it."""
        rows = self.db.execute("SELECT id, about FROM file WHERE instr(about, ?)", (f'"{key}":',))
        return {id: about for id, text in rows if key in (about := json.loads(text))}

    def marks(self) -> frozenset[str]:
        """Those of the credentials in any file of the namespace."""
        return frozenset(self.state.get("marks", ()))

    def count_stale(self, model_version: str) -> int:
        return int(
            self.column("SELECT count(*) FROM file WHERE model_version <> ?", model_version)[0]
        )

    def owners(self, ids: Collection[str], *, or_sharers: bool = False) -> set[str]:
        """The files that own these nodes or, if asked for, assert them with others."""
        select = f"SELECT f.id FROM node n JOIN file f ON f.number = n.file WHERE n.id {AMONG}"
        return set(self.column(f"{select} AND (n.rank IS NULL OR ?)", listed(ids), or_sharers))

    def label_counts(self) -> dict[str, int]:
        rows = self.db.execute(
            "SELECT value, count(DISTINCT n.id) FROM node n, "
            """json_each('["' || replace(labels, ':', '","') || '"]') GROUP BY value"""
        )
        return dict(rows)

    def count_nodes(self) -> int:
        return int(self.column("SELECT count(DISTINCT id) FROM node")[0])

    def relationship_counts(self) -> dict[str, int]:
        distinct = "SELECT DISTINCT source, type, target FROM edge"
        return dict(self.db.execute(f"SELECT type, count(*) FROM ({distinct}) GROUP BY type"))

    def stamps(self) -> dict[str, str]:
        return dict(self.db.execute("SELECT subject, learned FROM stamp"))

    def keep_stamps(self, stamps: Mapping[str, str]) -> None:
        """In place of all that it has."""
        old = self.stamps()
        self.db.execute(f"DELETE FROM stamp WHERE subject {AMONG}", (listed(old.keys() - stamps),))
        self.db.executemany("REPLACE INTO stamp VALUES (?, ?)", stamps.items() - old.items())
