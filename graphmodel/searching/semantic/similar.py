"""How near in meaning each text is to a question. A record has the vector of its passage."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import apsw
import numpy

from graphmodel.engines.target import Location
from graphmodel.searching.current import with_index
from graphmodel.searching.matches import Filters, SearchIndex
from graphmodel.searching.scoring import Nearness, Scores
from graphmodel.searching.semantic import vectors
from graphmodel.searching.semantic.model import EmbeddingModel
from graphmodel.searching.tables import State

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

    def look(
        db: apsw.Connection, state: State
    ) -> tuple[dict[str, bytes], list[tuple[str, str, str]]]:
        known = dict(db.execute("SELECT key, data FROM vector WHERE model = ?", (model.digest,)))
        index = SearchIndex(db, state, filters)
        keys = list(dict.fromkeys(key for _, key in index.carriers() if key not in known))
        return known, index.masked(keys if is_asked else keys[:UNASKED])

    known, missing = with_index(location, look, progress)
    if is_asked and vectors.chosen_model(location) != model.name:
        vectors.keep(location, model.name, model.digest, {})
    known |= _embedded(location, model, missing, progress)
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


def _embedded(
    location: Location,
    model: EmbeddingModel,
    texts: Sequence[tuple[str, str, str]],
    progress: Progress | None,
) -> dict[str, bytes]:
    def embed(text: tuple[str, str, str]) -> tuple[str, bytes]:
        return text[0], model.embed(_worded(*text[1:])).astype(numpy.float16).tobytes()

    made: dict[str, bytes] = {}
    with ThreadPoolExecutor(_threads()) as pool:
        for start in range(0, len(texts), BATCH):
            if progress:
                progress("embedding", start, len(texts))
            pairs = list(pool.map(embed, texts[start : start + BATCH]))
            vectors.keep(location, None, model.digest, dict(pairs))
            made.update(pairs)
    return made


def _worded(heading: str, text: str) -> str:
    return f"{heading.rpartition(' > ')[2]}\n{text}".strip()


def _threads() -> int:
    """OMP_NUM_THREADS is how numerical programs are told to leave cores free."""
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return int(limit) if limit.isdecimal() and int(limit) else min(os.cpu_count() or 1, 8)
