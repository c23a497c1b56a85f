"""Matches to rows, best first: score the texts, weigh what the graph knows, join the repeats."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from graphmodel.answers.repeats import Repeats, Standing, lessons
from graphmodel.searching.matches import IndexedNote, IndexedPlace, Scored, SearchIndex, Text
from graphmodel.searching.question import SearchQuery
from graphmodel.searching.scoring import Scores, scored
from graphmodel.text.likeness import REPEATED, likeness, wording_of

POOL = 100  # so many of the best texts are ranked together; more only if they give too few rows

NEAREST = 50  # so many texts join them by their meaning alone
FEW = 5  # if fewer texts hold all keywords, those with the rarest follow
RARE = 10  # a sentence's literals decide the order only if at most so many texts hold them

PAST = 0.6  # closed, dropped, or only in an earlier revision
ASIDE = 0.8  # only in documents that are no notes and give no record, as most of a project's do

Found = Repeats[IndexedPlace]


class RankedRow(NamedTuple):
    found: Found
    score: float
    holds_all: bool = False  # of the keywords
    is_exact: bool = False  # it has the name, or holds the literals


class Ranking:
    """Its first rows are the same, however many are taken."""

    def __init__(
        self, index: SearchIndex, question: SearchQuery, cosines: Scores | None = None
    ) -> None:
        self._index, self._question = index, question
        self._near, self._nearest = _by_meaning(index, cosines or {})
        self._with_all: set[int] = set()
        self._exact: set[int] = set()
        self._named = index.named(question.phrase)

    def rows(self) -> Iterator[RankedRow]:
        matches, size = self._matches(), POOL
        pool: Scores = {}
        given: set[tuple[int, str]] = set()
        while True:
            pool.update(islice(matches, size - len(pool)))
            earlier = frozenset(given)
            others = dict.fromkeys(self._nearest + self._named, min(pool.values(), default=0))
            for row in self._ranked(others | pool):
                covered = {(place.of.id, place.handoff.project) for place in row.found.records}
                if earlier.isdisjoint(covered):
                    given.update(covered)
                    yield row
            if len(pool) < size:
                return
            size *= 4

    def _matches(self) -> Iterator[Scored]:
        """Each text once: those with the literals, then with all keywords, then with some words."""
        index, question, exact, with_all = self._index, self._question, self._exact, self._with_all
        literally = index.in_order(index.with_literals(question))
        if question.terms and not question.is_keywords:
            if len(few := dict(islice(literally, RARE + 1))) > RARE:
                few = {}
            exact.update(few)
            yield from few.items()
            yield from (match for match in self._with_some() if match[0] not in few)
            return
        for match in literally:
            exact.add(match[0])
            with_all.add(match[0])
            yield match
        if question.literals and not (exact or self._named or " " in question.phrase):
            self._named = index.named_in_part(question)
        for match in index.in_order(index.matching([question.with_all()] * bool(question.terms))):
            if match[0] not in exact:
                with_all.add(match[0])
                yield match
        if len(with_all) < FEW and not self._named:
            yield from self._with_some()

    def _with_some(self) -> Iterator[Scored]:
        """After a full match, only texts with the rarest keyword, or in that match's note."""
        index, question = self._index, self._question
        counts = index.frequencies(question.terms)
        some = (it for it in index.in_order(index.with_any(counts)) if it[0] not in self._with_all)
        if not self._with_all:
            yield from some
        elif len(question.words) > 1:
            rarest = min((way[0] for way, *_ in question.words), key=counts.__getitem__)
            found = dict(islice(some, POOL))
            notes = {place.handoff for place in index.places(self._with_all)}
            places = index.places(found)
            kept = {it.of.id for it in places if it.handoff in notes or rarest.is_in(it.of.terms)}
            yield from (match for match in found.items() if match[0] in kept)

    def _ranked(self, bm25: Scores) -> list[RankedRow]:
        places = self._index.places(bm25)
        scores = scored(self._index, self._question, bm25, self._near, places)
        records = (place for place in places if place.type)
        found = {
            each: max(scores[place.of.id] for place in each.records)
            for each in (*lessons(self._index, records), *_same_passages(places))
            if self._index.covers(each.newest.date)
        }
        full, exact = self._with_all.union(self._named), self._exact.union(self._named)
        rows = [
            RankedRow(each, score * _weight(each), _is_in(each, full), _is_in(each, exact))
            for each, score in self._without_overlap(found).items()
        ]
        return _without_restatements(sorted(rows, key=self._order))

    def _order(self, row: RankedRow) -> tuple[object, ...]:
        """Among rows with all keywords, what still stands comes first."""
        found = row.found
        tier = not _is_in(found, self._named), not row.is_exact, not row.holds_all
        standing = (found.closed, _is_past(found), _weight(found) < 1) if row.holds_all else ()
        return tier, standing, -row.score, found.newest.newest_first()

    def _without_overlap(self, scores: dict[Found, float]) -> dict[Found, float]:
        """A passage gives way to its records if one of them answers as well or has been closed,
        and otherwise stands for them. The row that stays has the better score.
        """
        inside: dict[tuple[int, str], dict[Found, None]] = defaultdict(dict)
        on_line: dict[tuple[IndexedNote, int], dict[Found, None]] = defaultdict(dict)
        for found in scores:
            for place in found.records:
                if place.passage:
                    inside[place.passage, place.handoff.project][found] = None
                if place.line and place.last_line:
                    for line in range(place.line, place.last_line + 1):
                        on_line[place.handoff, line][found] = None
        gone, kept = set(), set()
        for found, score in list(scores.items()):
            passage = found.newest
            records = inside.get((passage.of.id, passage.handoff.project))
            if not (records or passage.type):
                records = on_line.get((passage.handoff, passage.line or 1))
            if not records:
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
        return {found: it for found, it in scores.items() if found in kept or found not in gone}

    def _is_as_full(self, record: Text, passage: Text) -> bool:
        """It holds every word, or is most of the passage and lacks none of its terms."""
        question = self._question
        if record.id in self._named or passage.id in self._exact:
            return record.id in self._named or record.id in self._exact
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


def _is_in(found: Found, texts: Collection[int]) -> bool:
    return any(place.of.id in texts for place in found.records)


def _weight(found: Found) -> float:
    is_aside = all(place.handoff.is_aside for place in found.records)
    return PAST if _is_past(found) else ASIDE if is_aside else 1


def _is_past(found: Found) -> bool:
    return found.past or (not found.newest.type and found.newest.is_replaced)


def _same_passages(places: list[IndexedPlace]) -> list[Found]:
    found: dict[tuple[int, str], Found] = {}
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
    shown: list[Found] = []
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
    if len(ours & theirs) < REPEATED * max(len(ours), len(theirs)):
        return False
    return likeness(wording_of(one.text), wording_of(other.text), strict=True) > 0


@lru_cache(maxsize=2**10)
def _terms(terms: str) -> frozenset[str]:
    return frozenset(terms.split())
