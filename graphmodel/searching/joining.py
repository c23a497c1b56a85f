"""Places that say the same, joined into one row."""

from functools import lru_cache
from typing import NamedTuple

from graphmodel.answers.repeats import Repeats, Standing
from graphmodel.searching.matches import Place
from graphmodel.text.likeness import REPEATED, likeness, share, wording_of


class Row(NamedTuple):
    found: Repeats[Place]
    score: float
    holds_all: bool = False  # of the keywords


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
    shown: list[Repeats[Place]] = []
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


def _restates(one: Place, other: Place) -> bool:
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
