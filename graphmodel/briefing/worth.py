"""What each piece of a note is worth to the next reader. The words that count are in meaning.yaml.

The newest note is worth most where it opens an item. An older one counts only for what still
holds: what is worded as a rule or a trap, what recurs, and what is recent.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

from graphmodel.briefing import prose
from graphmodel.briefing.excerpts import Excerpt
from graphmodel.files import bundled
from graphmodel.text.likeness import SAME, Said, share, words_of

# Factors of a piece's worth, which is 1 for the first of an item of the newest note.
LATER_PIECE, LATER_OLDER = 0.35, 0.6  # not the first of its item
UNSORTED = 0.5  # in a section without a role
OLDER = 0.55  # in another note
PROSE = 0.8  # there, and in no record
PASSING = 0.25  # a sign that leaves no more than this rules such prose out
OVERRULED = 0.15
PLACE_DECAY = 0.12  # for each item above it in its section
FULL = 5  # with fewer words it is worth less
HALF_AGE = 4  # a note counts half once this many are newer
REPEAT = 0.15  # of a note, for each of the first repeats
RECURRENCE = 0.8  # worth grows with this power of the notes that say it
OWN_AGE = 0.2  # and with this power of its own note's recency

_NAME = re.compile(
    r"(?<![\w./:-])(?:[A-Za-z][\w-]{3,}\d\w*|(?!19|20)\d{4,5})(?![\w/-]|\.\w)", re.ASCII
)


class Sign(NamedTuple):
    name: str
    newest: float  # what it multiplies a piece's worth by, in the newest note
    header: float
    older: float
    section: str | None  # where an older note's prose goes for it


@cache
def _signs() -> tuple[list[Sign], Any]:
    """With one automaton for all, which reads a text once."""
    import re2

    signs, patterns = [], re2.Set.SearchSet()
    for name, sign in bundled.meaning()["worth"]["signs"].items():
        newest, older = float(sign.get("newest", 1)), float(sign.get("older", 1))
        header = float(sign.get("header", newest))
        signs.append(Sign(name, newest, header, older, sign.get("section")))
        patterns.Add(f"(?i){'|'.join(sign['words'])}".encode())
    patterns.Compile()
    return signs, patterns


@lru_cache(maxsize=2**14)
def signs_in(text: str) -> tuple[Sign, ...]:
    signs, patterns = _signs()
    return tuple(signs[at] for at in sorted(patterns.Match(text.encode(errors="replace")) or ()))


def _signs_of(excerpt: Excerpt, piece: prose.Piece) -> list[Sign]:
    """The signs in a subject, such as `Not tested:`, hold for each piece under it."""
    above = signs_in(f"{excerpt.subject}:") if excerpt.subject else ()
    # Under a heading such as `Still in force:`, ignore words that mark text as temporary.
    if any(sign.section for sign in above):
        above = tuple(sign for sign in above if sign.older >= 1)
    return list(dict.fromkeys((*signs_in(piece.text), *above)))


def _fullness(piece: prose.Piece) -> float:
    """A few words say little, unless they open what follows or state a rule."""
    is_full = len(piece.needs) > 1 or any(sign.section for sign in signs_in(piece.text))
    return 1 if is_full else min(1, len(words_of(piece.text)) / FULL)


def of_newest(excerpt: Excerpt) -> list[float]:
    whole = 1 / (1 + PLACE_DECAY * excerpt.place)
    whole *= LATER_PIECE if prose.refers_back(excerpt.text) else 1
    whole *= UNSORTED if excerpt.role is None and not excerpt.is_header else 1
    values = []
    for at, piece in enumerate(excerpt.pieces):
        value = whole * (LATER_PIECE if at else 1)
        for sign in _signs_of(excerpt, piece):
            value *= sign.header if excerpt.is_header else sign.newest
        values.append(value * _fullness(piece))
    return values


def recency(age: int) -> float:
    return 1 / (1 + age / HALF_AGE)


def weight_of(ages: Collection[int]) -> float:
    """Of the notes that say something. That it was said again counts, however long ago."""
    return sum(map(recency, ages)) + REPEAT * min(len(ages) - 1, 3)


class Statements:
    """The pieces of many notes, each with its note's age, to find how often one recurs."""

    def __init__(self, excerpts: Iterable[tuple[Excerpt, int]]) -> None:
        pieces = [(piece.text, age) for excerpt, age in excerpts for piece in excerpt.pieces]
        self._said = Said(text for text, _ in pieces)
        self._ages = [age for _, age in pieces]

    def ages(self, text: str) -> set[int]:
        """Of the notes that say about the same."""
        shares = self._said.shares(text)
        return {self._ages[at] for at in shares if shares[at] >= SAME}


class LastWord:
    """The newest note has the last word on a port, an id or another name with a digit in it."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._said: dict[str, list[str]] = defaultdict(list)
        for text in texts:
            for name in _NAME.findall(text):
                self._said[name].append(text)

    def contradiction_penalty(self, text: str) -> float:
        """A factor on an older text's worth: low if the note says otherwise of a name in it."""
        names, words = set(_NAME.findall(text)), words_of(text)
        said = [each for name in names for each in self._said.get(name, ())]
        same = (each for each in said if set(_NAME.findall(each)) == names and may_last(each))
        agrees = any(share(words, words_of(each)) >= SAME for each in same)
        return OVERRULED if said and not agrees else 1


def of_standing(excerpt: Excerpt, values: Sequence[float], statements: Statements) -> list[float]:
    """The `values` of an excerpt of the newest note, raised for what earlier notes say too."""
    weights = (sum(map(recency, {0, *statements.ages(it.text)})) for it in excerpt.pieces)
    return [value * weight**RECURRENCE for value, weight in zip(values, weights, strict=True)]


def may_last(text: str) -> str | None:
    """The briefing's section for prose that has a sign of outlasting its note."""
    return next((it.section for it in signs_in(text) if it.section), None)


def first_guess(text: str, ages: Collection[int]) -> float:
    """Quick, to choose which older excerpts to weigh."""
    return weight_of(ages) * (3 if may_last(text) else 1)


def of_older(
    excerpt: Excerpt, ages: Collection[int], statements: Statements, is_record: bool
) -> list[float]:
    """`ages` are those of the notes that are known to repeat it."""
    values = []
    opening: float = LATER_PIECE if prose.refers_back(excerpt.text) else 1
    for at, piece in enumerate(excerpt.pieces):
        signs = _signs_of(excerpt, piece)
        value = OLDER * (LATER_OLDER if at else 1) * opening
        for sign in signs:
            value *= sign.older
        if not at:  # it is shown with every other piece
            opening *= min([1, *(sign.older for sign in signs)])
        if not is_record:
            is_lasting = may_last(piece.text) and all(sign.older > PASSING for sign in signs)
            value *= PROSE if piece.opens != prose.CODE and is_lasting else 0
        weight = weight_of({*ages, *statements.ages(piece.text)}) if value else 0
        own = recency(min(ages)) ** OWN_AGE  # of two wordings, the later
        values.append(value * _fullness(piece) * own * min(weight, weight**RECURRENCE))
    return values
