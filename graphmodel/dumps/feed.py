"""`feed`: what has changed in a graph since a cursor, as statements that any program can run."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import Any

from msgspec import msgpack

from graphmodel.diagnostics import Code, GraphModelError, Span, error
from graphmodel.dumps.contents import Part, read_contents
from graphmodel.dumps.dump import check_file, write_files
from graphmodel.dumps.steps import StepWriter
from graphmodel.engines.target import Embedded, Target, resolve
from graphmodel.files import bundled
from graphmodel.files.jsontext import JsonResult
from graphmodel.files.paths import StrPath
from graphmodel.graphs.graph import holds_nothing, open_graph
from graphmodel.store.delta import touched_since, written_since
from graphmodel.store.store import Store

_CURSORS = "cursors"  # in the store: the version that each was given for


@dataclass(frozen=True)
class Feed(JsonResult):
    text: str | None  # where no `out` was given
    cursor: str
    replaces: bool  # whether it is the whole namespace, and deletes all else in it


def feed(
    *,
    since: str | None = None,
    out: StrPath | None = None,
    target: Target | None = None,
    mask: bool = True,
) -> Feed:
    """JSON Lines that bring a Neo4j from the cursor `since` to this graph, and the next cursor.

    Without a cursor that this graph knows, they replace the namespace.
    """
    location = resolve(target)
    if out is not None:
        check_file(out, "jsonl")
        if isinstance(location, Embedded) and Path(out).resolve() == Path(location.file).resolve():
            raise error(Code.BAD_USAGE, "this is the graph", Span(str(out)), "call it *.jsonl")

    with open_graph(location) as graph:
        made, version = graph.read(partial(_read, (since or "").strip(), mask))
        with suppress(GraphModelError):  # then the next feed replaces the namespace
            graph.keep(partial(_remember, made.cursor, version))
    if out is None:
        return made
    write_files({Path(out): made.text or ""})
    return replace(made, text=None)


def _read(since: str, mask: bool, store: Store) -> tuple[Feed, str]:
    """And the version that it leads to. A cursor is a digest of the feeds up to it."""
    if not store.remembered:
        raise holds_nothing(store.location)
    versions = _versions(store, mask)
    given = store.state.get(_CURSORS, {})
    ages = {cursor: versions.index(it) for cursor, it in given.items() if it in versions}
    age = ages.get(since)
    if age == 0 and not store.models.has_external:  # whose nodes come and go unseen
        return Feed(_text([], since), since, False), versions[0]
    part = None if age is None else _changed(store, store.sequence - age)
    writer = StepWriter(read_contents(store, mask, part))
    steps = list(writer.updating(part) if part else writer.replacing())
    digest = sha256(msgpack.encode([since if part else "", steps])).hexdigest()[:24]
    cursor = since if age == 0 else digest
    # An importer may have run later feeds, and have died before it kept their cursors.
    after = sorted({since, *(it for it in ages if 0 < ages[it] <= ages[since])}) if part else []
    lines = [{"cypher": it, "parameters": {}, "schema": True} for it in writer.schema()]
    for cypher, parameters in writer.in_order(steps, after, cursor):
        lines.append({"cypher": cypher, "parameters": parameters})
    return Feed(_text(lines, cursor), cursor, part is None), versions[0]


def _text(lines: Sequence[Mapping[str, Any]], cursor: str) -> str:
    return "".join(f"{json.dumps(line)}\n" for line in (*lines, {"cursor": cursor}))


def _versions(store: Store, mask: bool) -> list[str]:
    """The latest commits, newest first, each with what is masked: a new credential changes older
    nodes."""
    masks = bundled.CREDENTIALS.read_bytes() + " ".join(sorted(store.marks())).encode()
    view = sha256(masks if mask else b"").hexdigest()
    return [f"{it} {sha256(f'{it} {view}'.encode()).hexdigest()[:16]}" for it in store.commits]


def _remember(cursor: str, version: str, store: Store) -> None:
    given, commits = store.state.get(_CURSORS, {}) | {cursor: version}, set(store.commits)
    store.assign(_CURSORS, {name: it for name, it in given.items() if it.split()[0] in commits})


def _changed(store: Store, sequence: int) -> Part | None:
    """A file's ledger can change without any of its nodes."""
    touched = touched_since(store, sequence)
    return ({*touched[0], *written_since(store, sequence)}, touched[1]) if touched else None
