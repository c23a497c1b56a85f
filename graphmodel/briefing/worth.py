"""What each piece of a note is worth to the next reader. The signs are in meaning.yaml.

A sentence warns, or passes with time, or neither. What warns counts double. What passes is given
only while no work has followed it. Beyond that, worth grows with each recent note that says it.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from functools import cache, lru_cache
from typing import Any

from graphmodel.answers.since import Since
from graphmodel.briefing import prose
from graphmodel.briefing.excerpts import OTHER, Excerpt
from graphmodel.files import bundled
from graphmodel.text.likeness import SAME, Said, words_of

Signs = frozenset[str]
Trust = Callable[[prose.Piece, Signs], float]  # how far a piece may be believed, from 0 to 1

RULES = frozenset({"rule", "order"})
LASTING = RULES | {"trap"}
WARNING = LASTING | {"gap", "command"}
PASSING = frozenset({"moment", "checkout", "count", "done"})

LESSER = 0.4  # for a later sentence of an item
OLDER = 0.6  # for another note than the leading one
HALF_PLACE, HALF_AGE = 8, 4  # it counts half after so many items of its section, or newer notes
FEWEST_WORDS = 5  # with fewer, it says little


@cache
def _patterns() -> tuple[list[str], Any]:
    """One automaton for all signs, which reads a text once."""
    import re2

    signs, patterns = bundled.meaning()["signs"], re2.Set.SearchSet()
    for words in signs.values():
        patterns.Add(f"(?i){'|'.join(words)}".encode())
    patterns.Compile()
    return list(signs), patterns


@lru_cache(maxsize=2**14)
def signs_in(text: str) -> Signs:
    names, patterns = _patterns()
    return frozenset(names[at] for at in patterns.Match(text.encode(errors="replace")) or ())


def signs_of(excerpt: Excerpt) -> list[Signs]:
    """For each piece. Those of a subject, such as `Not tested:`, hold for all under it."""
    above = signs_in(f"{excerpt.subject}:") if excerpt.subject else frozenset()
    above -= PASSING if above & LASTING else frozenset()  # `Still in force:`
    above |= signs_in(f"{excerpt.chapter}:") & {"done"} if excerpt.kind == OTHER else frozenset()
    return [signs_in(piece.text) | above for piece in excerpt.pieces]


def of_pieces(excerpt: Excerpt, trust: Trust) -> list[float]:
    """A piece is trusted no more than those that are shown with it."""
    signed = list(zip(excerpt.pieces, signs_of(excerpt), strict=True))
    trusted = [trust(*it) for it in signed]
    whole = (0.5 if excerpt.kind == OTHER else 1) / (1 + excerpt.place / HALF_PLACE)
    values = []
    for at, (piece, signs) in enumerate(signed):
        value = whole * (2 if "rule" in signs else 1.5 if signs & WARNING else 1)
        is_detail = (at and not signs & LASTING) or prose.refers_back(piece.text)
        value *= LESSER if is_detail or signs & {"done", "noise"} else 1
        if not (signs & LASTING or len(piece.needs) > 1):
            value *= min(1, len(words_of(piece.text)) / FEWEST_WORDS)
        values.append(value * min(trusted[it] for it in prose.with_needs(excerpt.pieces, at)))
    return values


def in_full(piece: prose.Piece, signs: Signs) -> float:
    return 1


def in_lesson(since: Since | None, warns: bool) -> Trust:
    """For the leading note's records. After a commit, only git can say what is committed."""
    if warns or not (since and since.work):
        return in_full
    return lambda _, signs: "checkout" not in signs or bool(signs & LASTING)


def in_account(since: Since | None, is_state: bool = False) -> Trust:
    """For what the leading note says outside its lessons. Its state outlasts its other prose."""

    def trust(piece: prose.Piece, signs: Signs) -> float:
        if "noise" in signs or ("done" in signs and not (is_state or signs & WARNING)):
            return 0
        if not (since and since.work):
            return 1
        if "rule" in signs or "command" in signs:
            return not ("checkout" in signs and "rule" not in signs)
        if since.is_far or (since.has_moved_on and not is_state):
            return bool(signs & LASTING) and not signs & {"gap", *PASSING}
        if since.has_moved_on:
            return not signs & {"gap", "checkout", "count", "done"}
        return not (signs & {"checkout", "done"} or ("gap" in signs and since.has_done(piece.text)))

    return trust


def in_older(passing: float) -> Trust:
    """For any other note. `passing` is what is left of a sentence that speaks of its day."""
    return lambda _, signs: OLDER * (passing if signs & {"noise", *PASSING} else 1)


class Recurrence:
    """The pieces of many notes, each with its note's age."""

    def __init__(self, excerpts: Iterable[tuple[Excerpt, int]]) -> None:
        pieces = [(piece.text, age) for excerpt, age in excerpts for piece in excerpt.pieces]
        self._said = Said(text for text, _ in pieces)
        self._ages = [age for _, age in pieces]

    def weight(self, text: str, known: Collection[int]) -> float:
        """Of the notes that say about the same, and of those of the `known` ages."""
        shares = self._said.shares(text)
        ages = {*known, *(self._ages[at] for at in shares if shares[at] >= SAME)}
        return float(sum(1 / (1 + age / HALF_AGE) for age in sorted(ages)) ** 0.8)
