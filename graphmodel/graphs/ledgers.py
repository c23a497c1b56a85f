"""How a server holds a store, so that it is enough alone, and how a replica pulls it.

A file's node has `_facts`, its ledger: the file's whole entry, compressed. `_digest` tells a
replica whether it has that ledger, and `_collection` is the index by which the files are found. The
control node has the settings and the models. No other node or edge has bookkeeping.
"""

from __future__ import annotations

import base64
import json
import zlib
from collections.abc import Mapping
from contextlib import suppress
from hashlib import sha256
from itertools import chain
from typing import Any

from graphmodel.compiler.feeding import declared
from graphmodel.diagnostics import Code, GraphModelError, error
from graphmodel.engines.aliases import Aliases
from graphmodel.executor.graph import CypherGraph, settings_of
from graphmodel.extraction.facts import Props
from graphmodel.files.jsontext import compact
from graphmodel.migrations import graphs as older
from graphmodel.migrations.settings import upgraded
from graphmodel.store.entry import TEXT, File, FileEntry, Rows
from graphmodel.store.models import Models, Remembered
from graphmodel.store.put import Edit
from graphmodel.store.store import Store

FORMAT_VERSION = 3


def bookkeeping(entry: FileEntry, aliases: Aliases | None = None) -> Props:
    """Of the file's own node. With `aliases` it names no folder of this machine."""
    file, hide = entry.file, aliases.hide if aliases else str
    # A server gets no text that the model does not give.
    about = hide(compact({key: value for key, value in file.about.items() if key != TEXT}))
    data = compact([file._replace(folder=hide(file.folder), about={}), about, entry.rows]).encode()
    return {
        "_collection": file.collection_id,
        "_digest": sha256(data).hexdigest()[:16],
        "_facts": base64.b64encode(zlib.compress(data, 3)).decode(),
    }


def control_of(store: Store, aliases: Aliases | None = None) -> Props:
    last, hide = store.remembered, aliases.hide if aliases else str
    assert last
    others = store.models.others()
    return {
        "_format": FORMAT_VERSION,
        "_model": last.version,
        "_source": hide(last.source),
        "_ir": last.ir_json,
        "_other_models": compact([[it.version, it.ir_json, ids] for it, ids in others.items()]),
        "_other_sources": hide(compact([it.source for it in others])),
        "_settings": hide(compact(store.settings)),
        "_declared": _declared(store.models),
    }


def _declared(models: Models) -> list[str]:
    """By these, a feed tells our labels and properties from other people's."""
    names: set[str] = set()
    for each in models.all:
        with suppress(GraphModelError):  # an earlier one was edited by hand
            names |= declared(each.model)
    return sorted(names)


def pull(graph: CypherGraph, store: Store, *, distrusting: bool = False) -> None:
    """Make the replica hold what the server does."""
    control = graph.control
    if control.get("_format", FORMAT_VERSION) not in range(1, FORMAT_VERSION + 1):
        message = (
            f"{graph.location} was written by a newer release (graph format {control['_format']})"
        )
        raise error(Code.DAMAGED_GRAPH, message, None, "upgrade graphmodel")
    theirs = older.digests(graph) if "_ir" in control else {}
    ours, keyed = store.digests(), store.keyed()
    aliases = Aliases() if graph.location.remote else None
    if aliases and store.state.get("aliases") != (known := aliases.known()):
        store.assign("aliases", known)
        ours = dict.fromkeys(ours)  # each may name a folder that is now known
    edit = Edit(store)
    store.keep_models(_models(control) if "_ir" in control else Models())
    edit.remove(keyed.get(id, id) for id in ours.keys() - theirs.keys())
    due = [id for id, digest in theirs.items() if digest and digest != ours.get(id)]
    current = ((id, _entry(id, it, aliases)) for id, it in graph.each("read_ledgers", due))
    # An earlier release wrote these, or an importer that follows one of its plans.
    earlier = [id for id, digest in theirs.items() if not digest]
    digests = {}
    for id, entry in chain(current, older.entries(graph, store, earlier, masks=True)):
        if entry:
            edit.put(entry)
            digests[id] = theirs[id]
        elif not distrusting:
            message = (
                f"the bookkeeping on {id} was changed and cannot be read; nothing was committed"
            )
            raise error(Code.DAMAGED_GRAPH, message, None, "`graphmodel rebuild` writes it again")
    note_digests(store, digests)
    edit.finish(upgraded(settings_of(control)))


def note_digests(store: Store, digests: Mapping[str, str | None]) -> None:
    update = "UPDATE file SET digest = ?2 WHERE (id = ?1 OR own = ?1) AND digest IS NOT ?2"
    store.db.executemany(update, digests.items())


def _entry(id: str, ledger: Any, aliases: Aliases | None) -> FileEntry | None:
    with suppress(ValueError, TypeError, zlib.error):
        fields, about, (nodes, edges, names, *rest) = json.loads(
            zlib.decompress(base64.b64decode(ledger))
        )
        file = File(*fields)
        folder, about = aliases.reveal([file.folder, about]) if aliases else (file.folder, about)
        rows = Rows._make([*([*map(tuple, each)] for each in (nodes, edges, names)), *rest])
        entry = FileEntry(file._replace(folder=folder, about=json.loads(about)), rows)
        return entry if entry.node == id else None
    return None


def _models(control: Props) -> Models:
    others = {}
    with suppress(ValueError, TypeError):  # edited by hand; the last model stands in for them
        sources = json.loads(control.get("_other_sources", "[]"))
        models = zip(sources, json.loads(control.get("_other_models", "[]")), strict=True)
        others = {Remembered(version, source, ir): [*ids] for source, (version, ir, ids) in models}
    last = (str(control.get(name, "")) for name in ("_model", "_source", "_ir"))
    return Models.gathered(Remembered(*last), others)
