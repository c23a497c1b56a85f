"""How well each candidate answers a question: BM25, and what BM25 does not see."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from math import log, sqrt

from graphmodel.searching.matches import IndexedPlace, SearchIndex, Text
from graphmodel.searching.question import SearchQuery

Scores = dict[int, float]  # by a text's id
# Gives each text's cosine to a question, or None if the model does not know its language.
Nearness = Callable[[SearchIndex, str], Scores | None]

# Each sign lies between 0 and about 1. bench/README.md says which questions chose the weights.
WEIGHTS = {
    "words": 0.20,  # its BM25, as a share of the best
    "share": 0.30,  # of the question's terms, those that one of its paragraphs or items holds
    "order": 0.10,  # of the terms that follow each other in the question, those that do so here
    "note": 0.26,  # the best BM25 in its note
    "kind": 0.17,  # its record type or its section's, as weighed in meaning.yaml
    "length": 0.18,  # BM25 favours short texts, and a fragment seldom answers
    "recency": 0.05,
    "meaning": 0.2,  # with `--semantic`: its cosine, where the best is 1 and the hundredth 0
}
FULL_LENGTH = 1200


def scored(
    index: SearchIndex,
    question: SearchQuery,
    bm25: Scores,
    near: Scores,
    places: Sequence[IndexedPlace],
) -> Scores:
    """`places` are those of the texts in `bm25`, newest first."""
    best = max(bm25.values(), default=0) or 1
    of_text: dict[int, list[IndexedPlace]] = {}
    of_note: Scores = {}
    kinds: Scores = {}
    for place in places:
        id, note = place.of.id, place.handoff.id
        of_text.setdefault(id, []).append(place)
        of_note[note] = max(of_note.get(note, 0), bm25[id] / best)
        if type := index.types.get(place.role or ""):
            for each in filter(None, (id, place.passage)):
                kinds[each] = max(kinds.get(each, 0), type.weight)
    ranks = sorted({theirs[0].handoff.rank for theirs in of_text.values()})
    recency = {rank: number / len(ranks) for number, rank in enumerate(ranks, 1)}
    scores = {}
    for id, theirs in of_text.items():
        newest = theirs[0]
        signs = {
            "words": bm25[id] / best,
            "note": of_note[newest.handoff.id],
            "kind": kinds.get(id, 0),
            "recency": recency[newest.handoff.rank],
            "meaning": near.get(id, 0),
            **_of_wording(question, newest.of),
        }
        scores[id] = sum(WEIGHTS[name] * value for name, value in signs.items())
    return scores


def _of_wording(question: SearchQuery, text: Text) -> Mapping[str, float]:
    pairs = question.neighbours
    most = max(question.count_in(block + text.heading_terms) for block in text.terms.split("\n"))
    return {
        "share": most / (len(question.terms) or 1),
        "order": sum(pair in text.terms for pair in pairs) / sqrt(len(pairs) or 1),
        "length": log(min(len(text.text), FULL_LENGTH) / 20 + 1) / 3,
    }
