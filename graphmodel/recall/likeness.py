"""Whether two wordings say the same, and an index that finds the like of one in bounded time.

Grouping hides the older wording, so every doubt is settled for keeping two records apart.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import chain
from sys import intern
from typing import Generic, NamedTuple, TypeVar

from graphmodel.recall.wording import FILLER, fold, paired, singular

T = TypeVar("T")

OVERLAP = 0.6  # shared words over all words
SHARED = 5  # with fewer in common, one changed word is another statement
# A wording meets the last BUCKET others under each of PROBES words, which keeps grouping linear.
PROBES, BUCKET = 8, 12

_WORD = re.compile(r"\w+(?:[./']\w+)*[+#]*|[<>!=]=|[<>≤≥≠]")
_SPECIFIC = re.compile(r"[\d./_+#<>=≤≥≠]")
_NEGATION = re.compile(
    r"(?:not|no|never|without|cannot|avoid|stop|non|mai|senza|nao|nunca|sin|sem|pas|jamais|sans"
    r"|nicht|nie|kein\w*|ohne|не|нет|без)$|\w+n't$|[不没沒無无未别勿않못없]|ない|せん|안$"
)


class Wording(NamedTuple):
    sequence: tuple[str, ...]
    words: frozenset[str]


def wording_of(text: str) -> Wording:
    chunks = paired(fold(text)).split()
    sequence = tuple(chain.from_iterable(map(_words_in, chunks))) or (text,)
    return Wording(sequence, frozenset(sequence))


@lru_cache(maxsize=2**16)
def _words_in(chunk: str) -> tuple[str, ...]:
    return tuple(intern(singular(word)) for word in _WORD.findall(chunk) if word not in FILLER)


def likeness(a: Wording, b: Wording, strict: bool) -> float:
    """From OVERLAP to 1, or 0. When `strict`, one may only add words to the other."""
    shared = len(a.words & b.words)
    overlap = shared / (len(a.words) + len(b.words) - shared)
    if overlap < OVERLAP:
        return 0
    only_a, only_b = a.words - b.words, b.words - a.words
    if _has(_NEGATION.match, only_a) != _has(_NEGATION.match, only_b):
        return 0
    if strict or shared < SHARED:
        shorter, longer = sorted((a.sequence, b.sequence), key=len)
        rest = iter(longer)
        return overlap if all(word in rest for word in shorter) else 0
    # Another number, version or file in the same sentence is another statement.
    return 0 if _has(_SPECIFIC.search, only_a) and _has(_SPECIFIC.search, only_b) else overlap


class Likes(Generic[T]):
    """Things filed under their wording's rarest words, of which like wordings share two."""

    def __init__(self, wordings: Iterable[Wording], strict: bool) -> None:
        counts = Counter(chain.from_iterable(wording.words for wording in wordings))
        # A word of one wording alone can lead to no other.
        by_rarity = sorted((count, word) for word, count in counts.items() if count > 1)
        self._rarity = {word: rank for rank, (_, word) in enumerate(by_rarity, 1)}
        self._strict = strict
        self._same: dict[tuple[str, ...], T] = {}
        self._filed: list[tuple[Wording, T]] = []
        self._buckets: list[list[int]] = [[] for _ in range(len(by_rarity) + 1)]

    def like(self, wording: Wording) -> Iterator[T]:
        """The likest first; among equals, the one that was filed first."""
        if wording.sequence in self._same:
            yield self._same[wording.sequence]
        met: list[int] = []
        for probe in self._probes(wording):
            met += self._buckets[probe][-BUCKET:]
        if len(set(met)) == len(met):
            return
        near = (i for i, times in Counter(met).items() if times > 1)
        scores = [(likeness(wording, self._filed[i][0], self._strict), -i) for i in near]
        for _, i in sorted((score for score in scores if score[0]), reverse=True):
            yield self._filed[-i][1]

    def file(self, wording: Wording, thing: T) -> None:
        for probe in self._probes(wording):
            self._buckets[probe].append(len(self._filed))
        self._filed.append((wording, thing))

    def settle(self, wording: Wording, thing: T) -> None:
        """Later copies of this wording need no search."""
        self._same[wording.sequence] = thing

    def _probes(self, wording: Wording) -> list[int]:
        return sorted(filter(None, map(self._rarity.get, wording.words)))[:PROBES]


def _has(test: Callable[[str], object], words: frozenset[str]) -> bool:
    return any(map(test, words))
