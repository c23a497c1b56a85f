"""One transaction's view of a store: its settings, its models and its files."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import apsw

from graphmodel.engines.target import Location
from graphmodel.sources.address import Address, FileKey

if TYPE_CHECKING:
    from graphmodel.compiler import ir
    from graphmodel.store.models import Models, Remembered

AMONG = "IN (SELECT value FROM json_each(?))"
UNPULLED = "unpulled"  # the holdings of which a replica lacks files, as nobody has asked for them


class StoredFile(NamedTuple):
    """The first fields of `entry.File`."""

    id: str
    collection_id: str
    folder: str
    path: str
    project: str | None
    fingerprint: str
    model_version: str
    history: int  # 0 or 1
    set_name: str | None
    name: str
    commit_id: str | None
    branch: str | None

    @property
    def address(self) -> Address:
        return Address(self.folder, self.set_name)

    @property
    def key(self) -> FileKey:
        return FileKey(self.name, self.commit_id, self.branch)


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
    def models(self) -> Models:
        from graphmodel.store.models import Models, Remembered

        rows = self.db.execute("SELECT version, source, ir, collections FROM model")
        found = {Remembered(*row): collections for *row, collections in rows}
        last = next((model for model in found if found[model] is None), None)
        others = {model: json.loads(text) for model, text in found.items() if text}
        return Models.gathered(last, others) if last else Models()

    def keep_models(self, models: Models) -> None:
        if models == self.models and models.others() == self.models.others():
            return
        rows: list[tuple[Remembered, str | None]] = [(models.last, None)] if models.last else []
        rows += ((model, listed(ids)) for model, ids in models.others().items())
        self.db.execute("DELETE FROM model")
        self.db.executemany(
            "INSERT INTO model VALUES (?, ?, ?, ?)",
            [(it.version, it.source, it.ir_json, ids) for it, ids in rows],
        )
        self.models = models

    @property
    def remembered(self) -> Remembered | None:
        """The graph's last model. None until something is written."""
        return self.models.last

    def model(self, version: str) -> ir.Model:
        """That of the files of a version. The last stands in for one that was not kept."""
        models = self.models.all
        return next((it for it in models if it.version == version), models[0]).model

    def versions(self) -> list[tuple[str, str]]:
        """Each collection, with each model version that built some of its files."""
        return list(self.db.execute("SELECT DISTINCT collection_id, model_version FROM file"))

    def handoffs(self) -> list[StoredFile]:
        rows = self.db.execute(f"SELECT {', '.join(StoredFile._fields)} FROM file")
        return list(map(StoredFile._make, rows))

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

    def count_stale(self) -> int:
        """The files that are behind their project's model."""
        if not (last := self.models.last):
            return 0
        rows = self.db.execute(
            "SELECT collection_id, model_version, count(*) FROM file "
            f"WHERE model_version <> ? OR collection_id {AMONG} GROUP BY 1, 2",
            (last.version, listed(self.models.own)),
        )
        return sum(count for id, version, count in rows if version != self.models.of(id).version)

    def digests(self) -> dict[str, str | None]:
        """Of each file's ledger on a server, by the id of its own node."""
        return dict(self.db.execute("SELECT coalesce(own, id), digest FROM file"))

    def keyed(self) -> dict[str, str]:
        """The files that are known by a key, by the ids of their own nodes."""
        return dict(self.db.execute("SELECT own, id FROM file WHERE own IS NOT NULL"))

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

    def ranking(self, folder: str) -> bytes | None:
        return next(iter(self.column("SELECT data FROM ranking WHERE folder = ?", folder)), None)

    def keep_rankings(self, by_folder: Mapping[str, bytes | None]) -> None:
        """None drops one. So does a folder's having no files."""
        kept = [it for it in by_folder.items() if it[1]]
        self.db.executemany("REPLACE INTO ranking VALUES (?, ?)", kept)
        self.db.execute(
            f"DELETE FROM ranking WHERE folder {AMONG} OR folder NOT IN (SELECT folder FROM file)",
            (listed(it for it in by_folder if not by_folder[it]),),
        )

    def stamps(self) -> dict[str, str]:
        return dict(self.db.execute("SELECT subject, learned FROM stamp"))

    def keep_stamps(self, stamps: Mapping[str, str]) -> None:
        """In place of all that it has."""
        old = self.stamps()
        self.db.execute(f"DELETE FROM stamp WHERE subject {AMONG}", (listed(old.keys() - stamps),))
        self.db.executemany("REPLACE INTO stamp VALUES (?, ?)", stamps.items() - old.items())
