"""How near in meaning each text is to a question. A record has the vector of its passage.

A vector is filed under its model's digest and its text's key, and so can be missing but not stale.
"""

from __future__ import annotations

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

import numpy

from graphmodel.diagnostics import GraphModelError
from graphmodel.engines.target import Location
from graphmodel.graphs.graph import open_graph
from graphmodel.searching.current import with_index
from graphmodel.searching.matches import Filters, SearchIndex
from graphmodel.searching.scoring import Nearness, Scores
from graphmodel.searching.semantic.model import EmbeddingModel
from graphmodel.searching.tables import CHOSEN_MODEL
from graphmodel.store.store import AMONG, Store, listed

BATCH = 64  # texts for each commit, so that an interrupted run goes on where it stopped
UNASKED = 64  # the most texts that a search embeds when it was not asked to: the newest

Progress = Callable[[str, int, int], None]


def nearness(
    location: Location,
    filters: Filters,
    model: EmbeddingModel,
    is_asked: bool,
    progress: Progress | None,
) -> Nearness:
    """Embeds first what is missing. That takes long, so the index is not held open meanwhile."""

    def look(store: Store) -> tuple[dict[str, bytes], list[tuple[str, str, str]], str | None]:
        db = store.db
        known = dict(db.execute("SELECT key, data FROM vector WHERE model = ?", (model.digest,)))
        carriers = SearchIndex(store, filters).carriers()
        keys = list(dict.fromkeys(key for _, key in carriers if key not in known))
        select = f"SELECT key, heading, coalesce(masked, text) FROM texts WHERE key {AMONG}"
        missing = db.execute(select, (listed(keys if is_asked else keys[:UNASKED]),))
        return known, list(missing), store.state.get(CHOSEN_MODEL)

    def embed(key: str, heading: str, text: str) -> tuple[str, bytes]:
        vector = model.embed(f"{heading.rpartition(' > ')[2]}\n{text}".strip())
        return key, vector.astype(numpy.float16).tobytes()

    known, missing, chosen = with_index(location, look, progress)
    if is_asked and chosen != model.name:
        _keep(location, lambda store: store.assign(CHOSEN_MODEL, model.name))
    with ThreadPoolExecutor(_threads()) as pool:
        for start in range(0, len(missing), BATCH):
            if progress:
                progress("embedding", start, len(missing))
            made = list(pool.map(lambda it: embed(*it), missing[start : start + BATCH]))
            _keep(location, partial(_put, model.digest, made))
            known.update(made)
    return partial(_cosines, model, known)


def _cosines(
    model: EmbeddingModel, known: dict[str, bytes], index: SearchIndex, question: str
) -> Scores | None:
    if not model.knows(question):
        return None
    asked = model.embed(question)
    matrix = numpy.frombuffer(b"".join(known.values()), numpy.float16).reshape(-1, len(asked))
    of_key = dict(zip(known, numpy.einsum("ij,j", matrix, asked).tolist(), strict=True))
    cosines: Scores = {}
    for id, key in index.carriers():
        if key in of_key:
            cosines[id] = max(cosines.get(id, -1), of_key[key])
    return cosines


def _keep(location: Location, write: Callable[[Store], None]) -> None:
    """A store that is busy keeps nothing."""
    with suppress(GraphModelError), open_graph(location) as graph:
        graph.keep(write)


def _put(digest: str, vectors: list[tuple[str, bytes]], store: Store) -> None:
    """Only for a text that is still there, since a vector tells much of it."""
    insert = "REPLACE INTO vector SELECT key, ?, ? FROM texts WHERE key = ?"
    store.db.executemany(insert, [(digest, data, key) for key, data in vectors])


def _threads() -> int:
    """OMP_NUM_THREADS is how numerical programs are told to leave cores free."""
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return int(limit) if limit.isdecimal() and int(limit) else min(os.cpu_count() or 1, 8)
