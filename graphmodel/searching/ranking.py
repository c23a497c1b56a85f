"""Matches to rows, best first: score the texts, weigh what the graph knows, join the repeats."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import compress, islice
from math import log
from typing import NamedTuple

from graphmodel.answers.repeats import Repeats, Standing, lessons
from graphmodel.searching.matches import IndexedPlace, Scored, SearchIndex, Text
from graphmodel.searching.question import SearchQuery, SearchTerm
from graphmodel.searching.scoring import Scores, scored
from graphmodel.store.store import AMONG, listed
from graphmodel.text.likeness import REPEATED, likeness, share, wording_of
from graphmodel.text.words import fold

POOL = 100  # so many of the best texts are ranked together; more only if they give too few rows

NEAREST = 50  # so many texts join them by their meaning alone
FEW = 5  # if fewer texts hold all keywords, those that hold the telling ones follow
TELLING = 0.5  # the share of a question's rarity that such a text holds
BESIDE = 0.2  # the same in a note with a full match: one that quotes an error often tells its cause

PHRASE = 1.3  # holds the words as they were typed, which alone tells `C++` from `C`
PAST = 0.6  # closed, dropped, or only in an earlier revision
ASIDE = 0.8  # only in documents that are no notes and give no record, as most of a project's do


class RankedRow(NamedTuple):
    found: Repeats[IndexedPlace]
    score: float
    holds_all: bool = False  # of the keywords


class Ranking:
    """Its first rows are the same, however many are taken."""

    def __init__(
        self, index: SearchIndex, question: SearchQuery, cosines: Scores | None = None
    ) -> None:
        self._index, self._question = index, question
        self._near, self._nearest = _by_meaning(index, cosines or {})
        self._with_all: set[int] = set()
        self._aside: set[int] = set()

    def rows(self) -> Iterator[RankedRow]:
        matches, size = self._matches(), POOL
        pool: Scores = {}
        given: set[tuple[int, str]] = set()
        while True:
            pool.update(islice(matches, size - len(pool)))
            earlier = frozenset(given)
            for row, covered in self._ranked(
                dict.fromkeys(self._nearest, min(pool.values(), default=0)) | pool
            ):
                if earlier.isdisjoint(covered):
                    given.update(covered)
                    yield row
            if len(pool) < size:
                return
            size *= 4

    def _matches(self) -> Iterator[Scored]:
        index, question, with_all = self._index, self._question, self._with_all
        if question.is_keywords or not question.terms:
            for match in index.in_order(index.with_all(question)):
                with_all.add(match[0])
                yield match
            if len(with_all) >= FEW or not question.terms:
                return
        frequencies = index.frequencies(question.terms)
        some = index.in_order(index.with_any(frequencies))
        if not with_all:
            yield from some
            return
        found = dict(match for match in islice(some, POOL) if match[0] not in with_all)
        rarity = _rarities(question, frequencies, index.size)
        notes = {place.handoff for place in index.places(with_all)}
        telling = set()
        for place in index.places(found):
            held = (question.holds(ways, place.of.terms) for ways in question.words)
            least = BESIDE if place.handoff in notes else TELLING
            if sum(compress(rarity, held)) > least * sum(rarity):
                telling.add(place.of.id)
        yield from (match for match in found.items() if match[0] in telling)

    def _ranked(self, bm25: Scores) -> Iterator[tuple[RankedRow, set[tuple[int, str]]]]:
        """Each row, with the texts that it stands for in its project."""
        places = self._index.places(bm25)
        scores = scored(self._index, self._question, bm25, self._near, places)
        for text in {place.of.id: place.of for place in places}.values():
            scores[text.id] *= PHRASE if self._is_quoted_in(text) else 1
        records = (place for place in places if place.type)
        found = [*lessons(self._index, records), *_same_passages(places)]
        found = [each for each in found if self._index.covers(each.newest.date)]
        rows = self._without_overlap(
            [RankedRow(each, max(scores[place.of.id] for place in each.records)) for each in found]
        )
        self._aside |= _asides(self._index, places)
        rows = [
            RankedRow(each, score * self._weight(each), self._holds_all(each))
            for each, score, _ in rows
        ]
        for row in _without_restatements(sorted(rows, key=self._order)):
            yield row, {(place.of.id, place.handoff.project) for place in row.found.records}

    def _weight(self, found: Repeats[IndexedPlace]) -> float:
        is_aside = all(place.handoff.id in self._aside for place in found.records)
        return PAST if _is_past(found) else ASIDE if is_aside else 1

    def _order(self, row: RankedRow) -> tuple[object, ...]:
        """Among rows with all keywords, what still stands comes first, and then whole names."""
        found, text = row.found, row.found.newest.of
        standing: tuple[bool, ...] = ()
        if row.holds_all:
            is_whole = self._question.is_whole_in(text.terms + text.heading_terms)
            standing = found.closed, _is_past(found), not is_whole, self._weight(found) < 1
        return not row.holds_all, standing, -row.score, found.newest.newest_first()

    def _holds_all(self, found: Repeats[IndexedPlace]) -> bool:
        return any(place.of.id in self._with_all for place in found.records)

    def _is_quoted_in(self, text: Text) -> bool:
        question = self._question
        if text.id not in self._with_all and not question.is_all_in(text.terms):
            return False
        return question.phrase in " ".join(fold(text.text).split())

    def _without_overlap(self, rows: list[RankedRow]) -> list[RankedRow]:
        """A passage gives way to its records if one of them answers as well or has been closed,
        and otherwise stands for them. The row that stays has the better score.
        """
        scores = {row.found: row.score for row in rows}
        inside: dict[tuple[int, str], dict[Repeats[IndexedPlace], None]] = defaultdict(dict)
        for found, _, _ in rows:
            for place in found.records:
                if place.passage:
                    inside[place.passage, place.handoff.project][found] = None
        gone, kept = set(), set()
        for found, score, _ in rows:
            passage = found.newest
            if not (records := list(inside.get((passage.of.id, passage.handoff.project), ()))):
                continue
            full = [it for it in records if it.past or self._is_as_full(it.newest.of, passage.of)]
            if full:
                best = max(records if all(it.past for it in full) else full, key=scores.__getitem__)
                scores[best] = max(scores[best], score)
                gone.add(found)
                kept.update(full)
            else:
                scores[found] = max(score, *map(scores.__getitem__, records))
                gone.update(records)
        return [RankedRow(*row) for row in scores.items() if row[0] in kept or row[0] not in gone]

    def _is_as_full(self, record: Text, passage: Text) -> bool:
        """It holds every word, or is most of the passage and lacks none of its terms."""
        question = self._question
        if question.is_all_in(record.terms):
            return True
        is_most = 2 * len(record.text) >= len(passage.text)
        return is_most and question.count_in(record.terms) >= question.count_in(passage.terms)


def _by_meaning(index: SearchIndex, cosines: Scores) -> tuple[Scores, list[int]]:
    """The cosines on a scale that does not depend on the model, and the nearest texts."""
    ordered = sorted(cosines.items(), key=lambda pair: -pair[1])
    best = list(islice(index.in_order(ordered), POOL))
    if len(best) < 2 or best[0][1] == best[-1][1]:
        return {}, [id for id, _ in best[:NEAREST]]
    high, low = best[0][1], best[-1][1]
    scaled = {id: (cosine - low) / (high - low) for id, cosine in ordered}
    return scaled, [id for id, _ in best[:NEAREST]]


def _rarities(question: SearchQuery, frequencies: dict[SearchTerm, int], size: int) -> list[float]:
    """For each word, that of its likeliest way."""
    counts = (
        max(min(map(frequencies.__getitem__, way)) for way in ways) for ways in question.words
    )
    return [log(1 + size / (count or 1)) for count in counts]


def _asides(index: SearchIndex, places: list[IndexedPlace]) -> set[int]:
    select = (
        f"SELECT n.id FROM notes n JOIN file f ON f.id = n.handoff WHERE n.id {AMONG} AND "
        "f.set_name NOTNULL "
        "AND NOT EXISTS (SELECT 1 FROM places WHERE note = n.id AND record NOTNULL)"
    )
    return {id for (id,) in index.db.execute(select, (listed({it.handoff.id for it in places}),))}


def _is_past(found: Repeats[IndexedPlace]) -> bool:
    return found.past or (not found.newest.type and found.newest.is_replaced)


def _same_passages(places: list[IndexedPlace]) -> list[Repeats[IndexedPlace]]:
    found: dict[tuple[int, str], Repeats[IndexedPlace]] = {}
    for place in places:
        if not place.type:
            same = found.setdefault(
                (place.of.id, place.handoff.project), Repeats(place, Standing(None))
            )
            same.records.append(place)
            if same.newest.is_replaced and not place.is_replaced:
                same.newest = place
    return list(found.values())


def _without_restatements(rows: list[RankedRow]) -> list[RankedRow]:
    """A passage joins a better one of its project that says the same."""
    kept: list[RankedRow] = []
    shown: list[Repeats[IndexedPlace]] = []
    for row in rows:
        passage = row.found.newest
        if not passage.type:
            alike = (other for other in shown if _restates(passage, other.newest))
            if other := next(alike, None):
                other.records += row.found.records
                if passage.text == other.newest.text and passage.rank > other.newest.rank:
                    other.newest = passage
                continue
            shown.append(row.found)
        kept.append(row)
    return kept


def _restates(one: IndexedPlace, other: IndexedPlace) -> bool:
    if one.handoff.project != other.handoff.project:
        return False
    # Their terms are at hand, and most pairs end here.
    ours, theirs = _terms(one.of.terms), _terms(other.of.terms)
    if min(share(ours, theirs), share(theirs, ours)) < REPEATED:
        return False
    return likeness(wording_of(one.text), wording_of(other.text), strict=True) > 0


@lru_cache(maxsize=2**10)
def _terms(terms: str) -> frozenset[str]:
    return frozenset(terms.split())
