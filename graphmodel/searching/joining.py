"""Places that say the same, joined into one row."""

from itertools import combinations
from typing import NamedTuple

from graphmodel.answers.repeats import Repeats, Standing
from graphmodel.searching.matches import Place

RESTATED = 0.8  # the share of their terms from which two passages are compared as wordings
SHARED = 0.5  # the same for two records, as a share of the shorter one's terms
MOST_PAIRED = 100  # more records than these are all compared as wordings, which is linear


class Row(NamedTuple):
    found: Repeats[Place]
    score: float
    holds_all: bool = False  # of the keywords


def with_a_like(records: list[Place]) -> set[Place]:
    """Those that may repeat another. Their terms are at hand, and wordings are slow to compare."""
    if len(records) > MOST_PAIRED:
        return set(records)
    found: set[Place] = set()
    for (one, ours), (other, theirs) in combinations(
        [(it, set(it.of.terms.split())) for it in records], 2
    ):
        if len(ours & theirs) >= SHARED * min(len(ours), len(theirs)):
            found.update((one, other))
    return found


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
