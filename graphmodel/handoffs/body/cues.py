"""Headings in people's own words, typed by two kinds of word that they hold in any order.

`Bugs we have not fixed`, `还没修的问题` and `Что ещё не сделано` share no phrase, but each says
"not" and "done". One kind alone, as in `Build order`, is only a leaning: the section's text, or the
rest of the note, must bear it out.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

Words = tuple[str, ...]
Rule = tuple[str, Sequence[str]]  # a type, and the kinds that must be there; `-kind` must not

STEM = "*"  # at the end of a word, any ending
_LONGEST_CUE = 6
_SHORTEST_STEM = 3


class Leaning(NamedTuple):
    type: str
    stands_in: bool  # it is enough in a note where nothing else has the type


class _Test(NamedTuple):
    type: str
    needs: set[str]
    bans: set[str]

    def fits(self, found: set[str]) -> bool:
        return self.needs <= found and self.bans.isdisjoint(found)


class Cues:
    def __init__(
        self,
        kinds: Mapping[str, Iterable[Words]],
        rules: Sequence[Rule] = (),
        stand_ins: Sequence[Rule] = (),
        leanings: Sequence[Rule] = (),
    ) -> None:
        """The three lists of rules go from strong to weak."""
        self._phrases: dict[Words, set[str]] = {}
        for kind, phrases in kinds.items():
            for phrase in phrases:
                self._phrases.setdefault(phrase, set()).add(kind)
        self._openers = {word for phrase in self._phrases for word in phrase[:1]}
        self._stem_openers = {p[0][:_SHORTEST_STEM] for p in self._phrases if p[1:] == (STEM,)}
        self._rules = _tests(rules)
        self._stand_ins = _tests(stand_ins)
        self._leanings = _tests(leanings)

    def type_of(self, words: Words) -> str | None:
        found = self.kinds_in(words)
        return next((test.type for test in self._rules if test.fits(found)), None)

    def leanings_of(self, words: Words) -> tuple[Leaning, ...]:
        """Each type that the words allow, those that can stand in first."""
        found = self.kinds_in(words)
        strong = [test.type for test in self._stand_ins if test.fits(found)]
        weak = [test.type for test in self._leanings if test.fits(found)]
        return tuple(Leaning(type, type in strong) for type in dict.fromkeys(strong + weak))

    def kinds_in(self, words: Words) -> set[str]:
        candidates = {
            words[start : start + size]
            for start, word in enumerate(words)
            if word in self._openers
            for size in range(1, _LONGEST_CUE + 1)
        }
        candidates.update(
            (word[:size], STEM)
            for word in words
            if word[:_SHORTEST_STEM] in self._stem_openers
            for size in range(_SHORTEST_STEM, len(word) + 1)
        )
        return {kind for cue in candidates & self._phrases.keys() for kind in self._phrases[cue]}


def _tests(rules: Sequence[Rule]) -> list[_Test]:
    return [
        _Test(type, {k for k in kinds if k[0] != "-"}, {k[1:] for k in kinds if k[0] == "-"})
        for type, kinds in rules
    ]
