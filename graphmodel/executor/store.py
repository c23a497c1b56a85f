"""Typed reads of one namespace, inside one transaction."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from graphmodel.compiler import ir, irjson, reads
from graphmodel.compiler.statements import Statement, common_statements
from graphmodel.diagnostics import Code, error
from graphmodel.engines.aliases import Aliases
from graphmodel.engines.engine import Row, Transaction
from graphmodel.engines.target import Location
from graphmodel.executor import ledger
from graphmodel.extraction.facts import Props
from graphmodel.files.jsontext import compact
from graphmodel.text.credentials import SECRETS

ROWS_PER_CALL = 10_000


class StoredNode(NamedTuple):
    id: str
    labels: list[str]
    props: Props  # without `id` and `namespace`


class StoredEdge(NamedTuple):
    type: str
    source: str
    target: str
    props: Props  # without `namespace`
    ours: bool = True


class StoredHandoff(NamedTuple):
    id: str
    collection_id: str
    folder: str
    fingerprint: str
    model_version: str
    history: bool


@dataclass(frozen=True)
class Remembered:
    """The model that a namespace was last written with, and what it was called."""

    source: str  # `default`, `memory`, a model file's real path, or "" for a plan
    ir_json: str

    @cached_property
    def model(self) -> ir.Model:
        try:
            return irjson.loads(self.ir_json)
        except (ValueError, TypeError):
            message = "the model stored in the namespace was changed and cannot be read"
            raise error(Code.DAMAGED_GRAPH, message, None, "sync with `--model`") from None


class Store:
    def __init__(self, transaction: Transaction, location: Location) -> None:
        self.transaction = transaction
        self.location = location
        self.statements = {s.name: s for s in common_statements(location.engine)}

    def run(self, statement: str | Statement, **parameters: Any) -> Sequence[Row]:
        statement = self.statements[statement] if isinstance(statement, str) else statement
        parameters["namespace"] = self.location.namespace
        rows = self.transaction.read(statement.cypher, parameters)
        return rows[0][0] if statement.nested else rows

    def lock(self) -> None:
        """Wait for other writers of the namespace. Must come before any read."""
        self.run("lock")

    @cached_property
    def _control(self) -> Props:
        control: Props = next((row[0] for row in self.run("read_control")), {})
        version = control.get("_format", ledger.FORMAT_VERSION)
        if version not in range(1, ledger.FORMAT_VERSION + 1):
            message = f"{self.location} was written by a newer release (graph format {version})"
            raise error(Code.DAMAGED_GRAPH, message, None, "upgrade graphmodel")
        return control

    @cached_property
    def remembered(self) -> Remembered | None:
        if "_ir" not in self._control:
            return None
        return Remembered(str(self._control.get("_source", "")), self._control["_ir"])

    def epoch(self, model_version: str) -> int:
        """How often the model has changed, counting a change to this version.

        A write under another model can alter what a handoff shares, so going back to an earlier
        model must not make the old fingerprints good again.
        """
        epoch = self._control.get("_epoch")
        return (epoch if type(epoch) is int else 0) + (self._control.get("_model") != model_version)

    def remember(self, model: Remembered, model_version: str) -> None:
        state = {
            "_format": irjson.format_of(model.model),
            "_source": model.source,
            "_ir": model.ir_json,
            "_model": model_version,
            "_epoch": self.epoch(model_version),
        }
        if not state.items() <= self._control.items():
            self._remember(state)

    @cached_property
    def settings(self) -> Mapping[str, Any]:
        """As the transaction found them."""
        try:
            return dict(json.loads(self._control.get("_settings", "{}")))
        except (ValueError, TypeError):
            return {}  # edited by hand; they are preferences, which a write can give again

    def change_settings(self, changes: Mapping[str, Any]) -> None:
        """Set each name to its JSON value, or remove it if that is None. Other names stay."""
        merged = {**self.settings, **changes}
        settings = {name: value for name, value in merged.items() if value is not None}
        if compact(settings) != compact(self.settings):
            self._remember({"_settings": compact(settings)})

    def _remember(self, state: Props) -> None:
        self.run("remember", state=Aliases().hide(state) if self.location.remote else state)
        self.transaction.changed = True

    @cached_property
    def empty(self) -> bool:
        """As the transaction found it. It proves every node absent without a look-up."""
        return not self.run("read_any_node")

    def handoffs(self) -> list[StoredHandoff]:
        return [] if self.empty else [StoredHandoff(*row) for row in self.run("read_handoffs")]

    def histories(self) -> set[str]:
        """The folder and the id of each collection that is read with its git history."""
        return set() if self.empty else {key for row in self.run("read_histories") for key in row}

    def abouts(self, key: str) -> dict[str, Mapping[str, Any]]:
        """By id, the `_about` of each handoff that has `key` in it."""
        statement = reads.abouts(self.location.engine)
        found: dict[str, Mapping[str, Any]] = {}
        for id, about in () if self.empty else self.run(statement, key=compact(key)):
            with suppress(ValueError, TypeError):  # edited by hand; the next read gives it again
                found[id] = dict(json.loads(about))
        return found

    def marks(self) -> frozenset[str]:
        """Those of the credentials in any handoff of the namespace."""
        return frozenset(
            mark for it in self.abouts(SECRETS).values() for mark in it.get(SECRETS, ())
        )

    def count_stale(self, model_version: str) -> int:
        return int(self.run("count_stale", model=model_version)[0][0])

    def referrers(self, collections: Collection[str], ids: Collection[str]) -> list[str]:
        """The handoffs of `collections` with a link that may end at one of `ids`."""
        if self.empty or not ids:
            return []
        rows = self.run("read_referrers", collections=sorted(collections), ids=list(ids))
        return [row[0] for row in rows]

    def nodes(self, ids: Iterable[str]) -> dict[str, StoredNode]:
        return {row[0]: self._node(row) for row in self._each("read_nodes", ids)}

    def outgoing(self, ids: Iterable[str]) -> list[StoredEdge]:
        return [self._edge(row) for row in self._each("read_outgoing", ids)]

    def incoming(self, ids: Iterable[str]) -> list[StoredEdge]:
        return [self._edge(row) for row in self._each("read_incoming", ids)]

    def all_nodes(self) -> list[StoredNode]:
        return [self._node(row) for row in self.run("all_nodes")]

    def all_edges(self) -> list[StoredEdge]:
        return [self._edge(row) for row in self.run("all_edges")]

    def _each(self, statement: str, ids: Iterable[str]) -> Iterator[Row]:
        rows = [] if self.empty else list(ids)
        for start in range(0, len(rows), ROWS_PER_CALL):
            yield from self.run(statement, rows=rows[start : start + ROWS_PER_CALL])

    def _node(self, row: Row) -> StoredNode:
        id, labels, props = row
        props = self.transaction.written(props)
        props.pop("id", None)
        del props["namespace"]
        return StoredNode(id, labels, props)

    def _edge(self, row: Row) -> StoredEdge:
        type, source, target, props, *ours = row
        props = self.transaction.written(props, edge=True)
        props.pop("namespace", None)
        return StoredEdge(type, source, target, props, *ours)
