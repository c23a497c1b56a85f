"""The files of 0.1.0 and 0.2.0: an embedded graph that was a kglite file, and the caches."""

from __future__ import annotations

import os
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import apsw

from graphmodel.diagnostics import Code, Span, error
from graphmodel.engines.target import Embedded, Location, cache_file
from graphmodel.migrations.settings import upgraded
from graphmodel.store import database
from graphmodel.store.store import Store

_CACHES = ("sync", "search", "vectors", "briefings", "saving")


def is_kglite(path: str) -> bool:
    return database.exists(path) and database.header(path).startswith(b"RGF")


def migrate(store: Store) -> None:
    """Fill an empty store from the kglite file at its location."""
    from graphmodel.compiler.statements import LABEL, NAMESPACES
    from graphmodel.engines.embedded import EmbeddedEngine
    from graphmodel.executor.graph import CypherGraph, settings_of
    from graphmodel.migrations import graphs
    from graphmodel.store.models import Models, Remembered
    from graphmodel.store.put import Edit

    location = store.location
    assert isinstance(location, Embedded)

    class OlderGraph(CypherGraph):
        def written(self, properties: dict[str, Any]) -> dict[str, Any]:
            """Those releases kept each property under its own name, beside what kglite invents."""
            properties.pop("title", None)
            if "id" not in properties or properties.get("type") == LABEL:
                properties.pop("type", None)
            if properties.get("name") == f"{LABEL}_{properties.get('id')}":
                del properties["name"]
            return properties

    def convert(graph: CypherGraph) -> None:
        control, edit = graph.control, Edit(store)
        if control.get("_format", 1) not in (1, 2):
            message = (
                f"{location} was written by a newer release (graph format {control['_format']})"
            )
            raise error(Code.DAMAGED_GRAPH, message, None, "upgrade graphmodel")
        if "_ir" in control:
            model = Remembered(control["_model"], control.get("_source", ""), control["_ir"])
            store.keep_models(Models(model))
            for id, entry in graphs.entries(graph, store, graphs.digests(graph), masks=False):
                if not entry:
                    message = f"the bookkeeping on {id} cannot be read; the file was left as it is"
                    hint = "move it away and run `graphmodel sync`"
                    raise error(Code.DAMAGED_GRAPH, message, Span(location.file), hint)
                edit.put(entry)
        edit.finish(upgraded(settings_of(control)))

    engine = EmbeddedEngine.load(Path(location.file))
    stored = [name for (name,) in engine.read(lambda it: it.read(NAMESPACES, {}))]
    if stored and location.namespace not in stored:
        message = f"this file holds the namespace {stored[0]}, and a file holds only one"
        hint = "give that `--namespace`, or another `--db`"
        raise error(Code.BAD_TARGET, message, Span(location.file), hint)
    engine.read(lambda transaction: convert(OlderGraph(transaction, location)))
    adopt_vectors(store)


def adopt_vectors(store: Store) -> None:
    """They are slow to make. The index drops those whose text is gone."""
    with suppress(RuntimeError, apsw.Error):
        path = cache_file(store.location, "vectors")
        with closing(apsw.Connection(path, flags=apsw.SQLITE_OPEN_READONLY)) as old:
            rows = old.execute("SELECT key, model, vector FROM vectors")
            store.db.executemany("REPLACE INTO vector VALUES (?, ?, ?)", rows)
            store.assign("semantic model", old.execute("SELECT model FROM chosen").get)


def remove_side_files(location: Location) -> None:
    """They quote the notes, and nothing would keep them current."""
    import shutil  # with its codecs, too slow for every hook

    paths = []
    with suppress(RuntimeError):  # there is no place for any
        paths = [cache_file(location, kind) for kind in _CACHES]
    for path in (path + suffix for path in paths for suffix in ("", "-journal", ".lock")):
        with suppress(OSError):
            shutil.rmtree(path) if os.path.isdir(path) else os.unlink(path)
