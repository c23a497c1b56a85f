"""`feed`: what has changed in a graph since a cursor, as statements that any program can run."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path
from typing import Any

from graphmodel.diagnostics import Code, Span, error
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

    def read(store: Store) -> Feed:
        if not store.remembered:
            raise holds_nothing(location)
        cursors = _cursors(store, mask)
        age = cursors.index(known) if (known := (since or "").strip()) in cursors else None
        part = None if age is None else _changed(store, store.sequence - age)
        is_idle = age == 0 and not store.models.has_external  # whose nodes come and go unseen
        lines = [*([] if is_idle else _statements(store, mask, part)), {"cursor": cursors[0]}]
        return Feed("".join(f"{json.dumps(line)}\n" for line in lines), cursors[0], part is None)

    with open_graph(location) as graph:
        made = graph.read(read)
    if out is None:
        return made
    write_files({Path(out): made.text or ""})
    return replace(made, text=None)


def _cursors(store: Store, mask: bool) -> list[str]:
    """Those of the latest commits, newest first.

    A cursor also stands for what is masked, since a new credential changes older nodes. It tells
    nothing of one, because a commit's name is random and never leaves the store.
    """
    masks = bundled.CREDENTIALS.read_bytes() + " ".join(sorted(store.marks())).encode()
    view = sha256(masks if mask else b"").hexdigest()
    return [sha256(f"{commit} {view}".encode()).hexdigest()[:24] for commit in store.commits]


def _changed(store: Store, sequence: int) -> Part | None:
    """A file's ledger can change without any of its nodes."""
    touched = touched_since(store, sequence)
    return ({*touched[0], *written_since(store, sequence)}, touched[1]) if touched else None


def _statements(store: Store, mask: bool, part: Part | None) -> Iterator[dict[str, Any]]:
    steps = StepWriter(read_contents(store, mask, part))
    for cypher in steps.schema():
        yield {"cypher": cypher, "parameters": {}, "schema": True}
    for cypher, parameters in steps.updating(part) if part else steps.replacing():
        yield {"cypher": cypher, "parameters": parameters}
