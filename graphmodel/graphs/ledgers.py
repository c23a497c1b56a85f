"""How a server holds a store, so that it is enough alone, and how a replica pulls it.

A file's node has `_facts`, its ledger: the file's whole entry, compressed. `_digest` tells a
replica whether it has that ledger, and starts as its collection's id does. `_collection` is the
index by which the files are found. The control node has the settings, the models, and which
collection is whose, so that a reader can pull one project. No other node or edge has bookkeeping.
"""

from __future__ import annotations

import base64
import json
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from hashlib import sha256
from itertools import chain
from typing import Any

import msgspec
import zstandard

from graphmodel.compiler.feeding import declared
from graphmodel.diagnostics import Code, GraphModelError, error
from graphmodel.engines.aliases import Aliases, known
from graphmodel.engines.target import Wanted
from graphmodel.executor.graph import CypherGraph, settings_of
from graphmodel.extraction.facts import Props
from graphmodel.files.jsontext import compact
from graphmodel.migrations import graphs as older
from graphmodel.migrations.settings import upgraded
from graphmodel.sources.address import Address
from graphmodel.sources.register import ALIAS
from graphmodel.store.entry import TEXT, WARNINGS, File, FileEntry, Rows
from graphmodel.store.models import Models, Remembered
from graphmodel.store.put import Edit
from graphmodel.store.reads import Reads
from graphmodel.store.store import AMONG, UNPULLED, Store, listed
from graphmodel.store.tables import entry_of

FORMAT_VERSION = 3
_PREFIX = 8  # of a collection's id, in a digest


def of_nodes(store: Store, aliases: Aliases, ids: Collection[str]) -> dict[str, Props]:
    """The bookkeeping of those that are files' own, which the store then takes a server to have."""
    select = f"SELECT id FROM file WHERE own IS NULL AND id {AMONG} OR own {AMONG}"
    entries = filter(None, (entry_of(store, id) for id in store.column(select, *[listed(ids)] * 2)))
    made = {entry.node: bookkeeping(entry, aliases) for entry in entries}
    _note_digests(store, {id: props["_digest"] for id, props in made.items()})
    return made


def bookkeeping(entry: FileEntry, aliases: Aliases | None = None) -> Props:
    """Of the file's own node. With `aliases` it names no folder of this machine."""
    # A server gets no text that the model does not give.
    file = entry.file
    if TEXT in file.about:
        file = file._replace(about={**file.about, TEXT: []})
    file = _with_paths(file, aliases.hide) if aliases else file
    data = msgspec.json.encode([file._replace(about={}), compact(file.about), entry.rows])
    packed = zstandard.ZstdCompressor(write_checksum=True).compress(data)
    return {
        "_collection": file.collection_id,
        "_digest": file.collection_id[:_PREFIX] + sha256(data).hexdigest()[:16],
        "_facts": base64.b64encode(packed).decode(),
    }


def _with_paths(file: File, change: Callable[[Any], Any]) -> File:
    about = {key: change(it) if key == WARNINGS else it for key, it in file.about.items()}
    return file._replace(folder=change(file.folder), about=about)


def control_of(store: Store, aliases: Aliases | None = None) -> Props:
    last, hide = store.remembered, aliases.hide if aliases else lambda it: it
    assert last
    others = store.models.others()
    return {
        "_format": FORMAT_VERSION,
        "_model": last.version,
        "_source": hide(last.source),
        "_ir": last.ir_json,
        "_other_models": compact([[it.version, it.ir_json, ids] for it, ids in others.items()]),
        "_other_sources": compact(hide([it.source for it in others])),
        "_settings": compact(hide(store.settings)),
        "_declared": _declared(store.models),
        "_holdings": compact(hide(sorted(Reads(store).holdings(), key=str))),
    }


def settings_in(control: Props) -> dict[str, Any]:
    return upgraded(Aliases().reveal(settings_of(control)))


def _declared(models: Models) -> list[str]:
    """By these, a feed tells our labels and properties from other people's."""
    names: set[str] = set()
    for each in models.all:
        with suppress(GraphModelError):  # an earlier one was edited by hand
            names |= declared(each.model)
    return sorted(names)


def pull(graph: CypherGraph, store: Store, wanted: Wanted | None, *, distrusting: bool) -> None:
    """Make the replica hold what the server does. Outside `wanted`, it only loses files."""
    control = graph.control
    if control.get("_format", FORMAT_VERSION) not in range(1, FORMAT_VERSION + 1):
        message = (
            f"{graph.location} was written by a newer release (graph format {control['_format']})"
        )
        raise error(Code.DAMAGED_GRAPH, message, None, "upgrade graphmodel")
    theirs = older.digests(graph) if "_ir" in control else {}
    ours, keyed = store.digests(), store.keyed()
    aliases, settings = Aliases(), settings_in(control)
    if store.state.get("aliases") != known():  # a folder of another machine may now be ours
        store.assign("aliases", known())
        select = "SELECT coalesce(own, id) FROM file WHERE instr(folder, ?) = 1"
        ours |= dict.fromkeys(store.column(select, ALIAS))
    due = {id: digest for id, digest in theirs.items() if digest and digest != ours.get(id)}
    holdings = _holdings(control, aliases) if wanted else []
    needless = {id[:_PREFIX] for id, _, _ in holdings}
    needless -= {id[:_PREFIX] for id in (wanted(holdings, settings) if wanted else ())}
    left = {id: digest[:_PREFIX] for id, digest in due.items() if digest[:_PREFIX] in needless}
    unpulled = set(left.values())

    edit, models = Edit(store), _models(control, aliases) if "_ir" in control else Models()
    store.keep_models(models)
    store.assign(UNPULLED, [[id, *at, it] for id, at, it in holdings if id[:_PREFIX] in unpulled])
    edit.remove(keyed.get(id, id) for id in ours if id in left or id not in theirs)
    ledgers = graph.each("read_ledgers", (id for id in due if id not in left))
    current = ((id, _entry(id, it)) for id, it in ledgers)
    # An earlier release wrote these, or an importer that follows one of its plans.
    earlier = [id for id, digest in theirs.items() if not digest]
    digests = {}
    for id, entry in chain(current, older.entries(graph, store, earlier, masks=True)):
        if entry:
            edit.put(entry._replace(file=_with_paths(entry.file, aliases.reveal)))
            digests[id] = theirs[id]
        elif not distrusting:
            message = (
                f"the bookkeeping on {id} was changed and cannot be read; nothing was committed"
            )
            raise error(Code.DAMAGED_GRAPH, message, None, "`graphmodel rebuild` writes it again")
    _note_digests(store, digests)
    if edit.finish(settings).removed:
        store.keep_stamps({})  # they name files
    if unpulled:  # their models would count as needless
        store.keep_models(models)


def _holdings(control: Props, aliases: Aliases) -> list[tuple[str, Address, str | None]]:
    with suppress(ValueError, TypeError):  # edited by hand; then everything is pulled
        rows = aliases.reveal(json.loads(control.get("_holdings", "[]")))
        return [(str(id), Address(*address), project) for id, address, project in rows]
    return []


def _note_digests(store: Store, digests: Mapping[str, str | None]) -> None:
    update = "UPDATE file SET digest = ?2 WHERE (id = ?1 OR own = ?1) AND digest IS NOT ?2"
    store.db.executemany(update, digests.items())


def _entry(id: str, ledger: Any) -> FileEntry | None:
    with suppress(ValueError, TypeError, zstandard.ZstdError):
        # As a stream, so that a damaged header cannot ask for any amount of memory.
        data = zstandard.ZstdDecompressor().decompressobj().decompress(base64.b64decode(ledger))
        fields, about, rows = msgspec.json.decode(data, type=tuple[list[Any], str, Rows])
        file = File(*fields)._replace(about=json.loads(about))
        if TEXT in file.about and file.fingerprint:  # so the next sync here reads the text again
            file = file._replace(fingerprint=f"{file.fingerprint}?")
        entry = FileEntry(file, rows)
        return entry if entry.node == id else None
    return None


def _models(control: Props, aliases: Aliases) -> Models:
    others = {}
    with suppress(ValueError, TypeError):  # edited by hand; the last model stands in for them
        sources = aliases.reveal(json.loads(control.get("_other_sources", "[]")))
        models = zip(sources, json.loads(control.get("_other_models", "[]")), strict=True)
        others = {Remembered(version, source, ir): [*ids] for source, (version, ir, ids) in models}
    version, source, ir = (str(control.get(name, "")) for name in ("_model", "_source", "_ir"))
    return Models.gathered(Remembered(version, aliases.reveal(source), ir), others)
