"""A text that was made from a project's notes, kept for as long as nothing has changed.

Even a `sync` with nothing to do loads the whole reader, which takes some twenty starts of Python.
This only compares: the graph's commit, git's refs and what it ignores,
and the stamps of the project's folders and
notes. An entry also ends with the day. It is a row of the store, which the next commit deletes.
"""

from __future__ import annotations

import json
import os
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path

import graphmodel
from graphmodel import git
from graphmodel.diagnostics import GraphModelError
from graphmodel.engines.target import Location
from graphmodel.files.stamps import TICK_NANOSECONDS, stamp
from graphmodel.graphs.graph import open_graph
from graphmodel.store.store import Store

MAX_PATHS = 20_000

_UNUSABLE = (OSError, RuntimeError, ValueError, TypeError, LookupError, GraphModelError)
_READ = (".md", ".markdown", ".mdx", ".mdc", ".yaml", ".gitignore", "rules", "graph-project-id")


class Kept:
    """Make it before the work whose result it is to keep."""

    def __init__(self, location: Location, project: str, reader: str) -> None:
        self._location, self._project, self._name = (
            location,
            project,
            f"{graphmodel.__version__} {reader} {project}",
        )
        self._settled = time.time_ns() - TICK_NANOSECONDS
        self._state: str | None = None

    def text(self) -> str | None:
        with suppress(*_UNUSABLE):
            self._state = f"{time.strftime('%Y-%m-%d')} {_refs(self._project)}"
            state, stamps, text = json.loads(self._read(self._entry))
            if state == self._state and all(str(stamp(it)) == stamps[it] for it in stamps):
                return str(text)
        return None

    def keep(self, text: str, graph: str | None, also: Iterable[str]) -> None:
        """`graph` is the commit that `text` is no older than. `also` are other paths that count."""
        with suppress(*_UNUSABLE):
            tops = [self._project, *also]
            paths = islice((path for top in dict.fromkeys(tops) for path in _paths(top)), MAX_PATHS)
            stamps = {path: stamp(path) for path in paths}
            # A file that changed as the work began may be newer than what was read of it.
            is_settled = all(max(it[2:]) < self._settled for it in stamps.values() if it)
            if graph and self._state and is_settled and len(stamps) < MAX_PATHS:
                entry = self._state, {path: str(it) for path, it in stamps.items()}, text
                with open_graph(self._location) as opened:
                    opened.keep(partial(self._keep, graph, json.dumps(entry)))

    def graph(self) -> str | None:
        with suppress(GraphModelError):
            return self._read(lambda store: store.commit)
        return None

    def _read(self, work: Callable[[Store], str]) -> str:
        with open_graph(self._location) as graph:
            return graph.read(work)

    def _entry(self, store: Store) -> str:
        return str(store.column("SELECT json FROM briefing WHERE name = ?", self._name)[0])

    def _keep(self, commit: str, entry: str, store: Store) -> None:
        if store.commit == commit:
            store.db.execute("REPLACE INTO briefing VALUES (?, ?)", (self._name, entry))


def _refs(project: str) -> int:
    if not (top := git.top_of(project)):
        return 0
    checkout = git.Checkout(top)
    # Ignore rules also come from files outside the project.
    return zlib.crc32(ascii([checkout.refs(), sorted(git.index.ignored(checkout))]).encode())


def _paths(top: str) -> Iterator[str]:
    """The folders, whose stamps tell of files that come and go, and the files that `sync` reads."""
    from graphmodel.handoffs.conventions import load_conventions

    places = load_conventions().places
    yield top
    for folder, folders, files in os.walk(top):
        if folder != top and not {"pyvenv.cfg", "CACHEDIR.TAG"}.isdisjoint(files):
            folders.clear()
            continue
        folders[:] = [it for it in folders if not places.never_walked.match(it)]
        is_state = ".handoff" in Path(folder).parts
        read = (it for it in files if is_state or it.lower().endswith(_READ))
        yield from (os.path.join(folder, name) for name in (*folders, *read))
