"""Places that say the same, joined into one row."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations
from typing import NamedTuple

from graphmodel.recall.index.matches import Index, Place, Text
from graphmodel.recall.repeats import Repeats, Standing, grouped, lineage_id, own_standing

RESTATED = 0.8  # the share of their terms from which two passages are compared as wordings
SHARED = 0.5  # the same for two records, as a share of the shorter one's terms
MOST_PAIRED = 100  # more records than these are all compared as wordings, which is linear


class Row(NamedTuple):
    found: Repeats[Place]
    score: float
    holds_all: bool = False  # of the keywords


def lessons(index: Index, places: list[Place]) -> Iterator[Repeats[Place]]:
    kinds: dict[tuple[str, str], dict[str, list[Place]]] = defaultdict(lambda: defaultdict(list))
    for place in places:
        if place.type:
            kinds[place.type, place.handoff.project][lineage_id(place)].append(place)
    for (type, _), lineages in kinds.items():
        doubtful = _with_a_like([lineage[0].of for lineage in lineages.values()])
        to_compare = []
        for lineage in lineages.values():
            if lineage[0].of.id in doubtful:
                to_compare.append(lineage)
            else:
                alone = Repeats(lineage[0], _standing(index, lineage))
                alone.records += lineage
                yield alone
        if to_compare:
            yield from grouped(to_compare, partial(_standing, index), index.types[type].strict)


def _with_a_like(texts: list[Text]) -> set[int]:
    """Those that may repeat another. Their terms are at hand, and wordings are slow to compare."""
    if len(texts) > MOST_PAIRED:
        return {text.id for text in texts}
    found: set[int] = set()
    for (one, ours), (other, theirs) in combinations(
        [(t.id, set(t.terms.split())) for t in texts], 2
    ):
        if len(ours & theirs) >= SHARED * min(len(ours), len(theirs)):
            found.update((one, other))
    return found


def _standing(index: Index, lineage: Sequence[Place]) -> Standing:
    type = index.types[lineage[0].type]
    if closer := index.closer(lineage[0].type, lineage_id(lineage[0])):
        return Standing(type.closed, True, *closer)
    return own_standing(type, lineage[0].status, any(place.is_checked for place in lineage))


def same_passages(places: list[Place]) -> list[Repeats[Place]]:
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


def without_restatements(rows: list[Row]) -> list[Row]:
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
                and _says_the_same(other.newest.text, passage.text)
            )
            if other := next(alike, None):
                other.records += row.found.records
                if passage.text == other.newest.text and passage.rank > other.newest.rank:
                    other.newest = passage
                continue
            shown.append((row.found, terms))
        kept.append(row)
    return kept


def _says_the_same(one: str, other: str) -> bool:
    from graphmodel.text.likeness import likeness, wording_of  # slow to load, and seldom needed

    return bool(likeness(wording_of(one), wording_of(other), strict=True))
