"""Matches to rows, best first: score the texts, weigh what the graph knows, join the repeats."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

from graphmodel.recall.index.matches import Index, Place, Scored, Text
from graphmodel.recall.index.question import Question
from graphmodel.recall.repeats import Repeats, Standing, grouped, lineage_id, own_standing
from graphmodel.text.likeness import likeness, wording_of
from graphmodel.text.words import fold

POOL = 100  # so many of the best texts are ranked together; more only if they give too few rows

PHRASE = 1.3  # holds the words as they were typed
PAST = 0.6  # closed, dropped, or only in an earlier revision
OLD_STEP = 0.9
RESTATED = 0.8  # the share of their terms from which two passages are compared as wordings

Scores = dict[int, float]  # by a text's id; the best is 1
# Takes the scores by words and gives those to rank by. It may add texts that the index selects.
Mix = Callable[[Index, Question, Scores], Scores]


class Row(NamedTuple):
    found: Repeats[Place]
    score: float


class Ranking:
    """Its first rows are the same, however many are taken."""

    def __init__(self, index: Index, question: Question, mix: Mix | None = None) -> None:
        self._index, self._question, self._mix = index, question, mix
        self._matches: Iterator[Scored] = iter(())
        if question.is_keywords or not question.terms:
            self._matches = index.with_all(question)
        first = next(self._matches, None)
        self.holds_all = first is not None
        if first:
            self._matches = chain([first], self._matches)
        else:
            self._matches = index.with_any(index.frequencies(question.terms))

    def rows(self) -> Iterator[Row]:
        matches, size = self._index.in_order(self._matches), POOL
        pool: dict[int, float] = {}
        given: set[tuple[int, str]] = set()
        while True:
            pool.update(islice(matches, size - len(pool)))
            best = max(pool.values(), default=1)
            scores = {id: score / best for id, score in pool.items()}
            if self._mix:  # the one place where a second ranking comes in
                scores = self._mix(self._index, self._question, scores)
            earlier = frozenset(given)
            for row, covered in self._ranked(scores):
                if earlier.isdisjoint(covered):
                    given.update(covered)
                    yield row
            if len(pool) < size:
                return
            size *= 4

    def _ranked(self, scores: Scores) -> Iterator[tuple[Row, set[tuple[int, str]]]]:
        """Each row, with the texts that it stands for in its project."""
        places = self._index.places(scores)
        texts = {place.of.id: place.of for place in places}
        scores = {id: scores[id] * self._fit(text) for id, text in texts.items()}
        found = [*lessons(self._index, places), *_same_passages(places)]
        found = [each for each in found if self._index.covers(each.newest.date)]
        rows = self._without_overlap(
            [Row(each, max(scores[place.of.id] for place in each.records)) for each in found]
        )
        rows = [Row(each, score * self._weight(each)) for each, score in rows]
        rows.sort(
            key=lambda row: (
                self.holds_all and (row.found.closed, _is_past(row.found)),
                -row.score,
                row.found.newest.newest_first(),
            )
        )
        for row in _without_restatements(rows):
            yield row, {(place.of.id, place.handoff.project) for place in row.found.records}

    def _fit(self, text: Text) -> float:
        """What BM25 does not see: the order of the words."""
        question = self._question
        if self.holds_all and question.phrase in " ".join(fold(text.text).split()):
            return PHRASE
        return 1

    def _weight(self, found: Repeats[Place]) -> float:
        weight = PAST if _is_past(found) else 1
        return weight * (OLD_STEP if is_old_step(self._index, found) else 1)

    def _without_overlap(self, rows: list[Row]) -> list[Row]:
        """A passage gives way to a record in it that matches as fully or has been closed, and
        otherwise stands for its records. The row that stays has the better score.
        """
        scores = dict(rows)
        inside: dict[tuple[int, str], dict[Repeats[Place], None]] = defaultdict(dict)
        for found, _ in rows:
            for place in found.records:
                if place.passage:
                    inside[place.passage, place.handoff.project][found] = None
        gone, kept = set(), set()
        for found, score in rows:
            passage = found.newest
            if not (records := list(inside.get((passage.of.id, passage.handoff.project), ()))):
                continue
            held = self._count_terms(passage.of)
            full = [it for it in records if it.past or self._is_as_full(it.newest.of, held)]
            if full:
                best = max(full, key=scores.__getitem__)
                scores[best] = max(scores[best], score)
                gone.add(found)
                kept.update(full)
            else:
                scores[found] = max(score, *map(scores.__getitem__, records))
                gone.update(records)
        return [Row(*row) for row in scores.items() if row[0] in kept or row[0] not in gone]

    def _count_terms(self, text: Text) -> int:
        return sum(term.is_in(text.terms) for term in self._question.terms)

    def _is_as_full(self, record: Text, held: int) -> bool:
        return self._count_terms(record) >= held or self._question.is_all_in(record.terms)


def lessons(index: Index, places: list[Place]) -> Iterator[Repeats[Place]]:
    kinds: dict[tuple[str, str], dict[str, list[Place]]] = defaultdict(lambda: defaultdict(list))
    for place in places:
        if place.type:
            kinds[place.type, place.handoff.project][lineage_id(place)].append(place)
    for (type, _), lineages in kinds.items():
        yield from grouped(lineages.values(), partial(_standing, index), index.types[type].strict)


def _standing(index: Index, lineage: Sequence[Place]) -> Standing:
    type = index.types[lineage[0].type]
    if closer := index.closer(lineage[0].type, lineage_id(lineage[0])):
        return Standing(type.closed, True, *closer)
    return own_standing(type, lineage[0].status, any(place.is_checked for place in lineage))


def is_old_step(index: Index, found: Repeats[Place]) -> bool:
    type = index.types.get(found.newest.type)
    is_open_step = bool(type and type.newest_only) and not found.closed
    return is_open_step and not any(it.is_current for it in found.records)


def _is_past(found: Repeats[Place]) -> bool:
    return found.past or (not found.newest.type and found.newest.is_replaced)


def _same_passages(places: list[Place]) -> list[Repeats[Place]]:
    found: dict[tuple[int, str], Repeats[Place]] = {}
    for place in places:
        if not place.type:
            same = found.setdefault(
                (place.of.id, place.handoff.project), Repeats(place, Standing(None))
            )
            same.records.append(place)
            if same.newest.is_replaced and not place.is_replaced:
                same.newest = place
    return list(found.values())


def _without_restatements(rows: list[Row]) -> list[Row]:
    """A passage joins a better one of its project that says the same."""
    kept: list[Row] = []
    shown: list[tuple[Repeats[Place], set[str]]] = []
    for row in rows:
        passage = row.found.newest
        if not passage.type:
            terms = set(passage.of.terms.split())
            alike = (
                other
                for other, theirs in shown
                if RESTATED * len(terms) <= len(theirs) <= len(terms) / RESTATED
                and len(terms & theirs) >= RESTATED * len(terms | theirs)
                and other.newest.handoff.project == passage.handoff.project
                and likeness(wording_of(other.newest.text), wording_of(passage.text), strict=True)
            )
            if other := next(alike, None):
                other.records += row.found.records
                if passage.text == other.newest.text and passage.rank > other.newest.rank:
                    other.newest = passage
                continue
            shown.append((row.found, terms))
        kept.append(row)
    return kept
