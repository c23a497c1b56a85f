"""Headings in people's own words, typed by two kinds of word that they hold in any order.

`Bugs we have not fixed`, `还没修的问题` and `Что ещё не сделано` share no phrase, but each says
"not" and "done".
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

Words = tuple[str, ...]

STEM = "*"  # at the end of a word, any ending
_LONGEST_CUE = 6
_SHORTEST_STEM = 3


class Cues:
    def __init__(
        self,
        kinds: Mapping[str, Iterable[Words]],
        rules: Sequence[tuple[str, Sequence[str]]],
    ) -> None:
        """A rule is a type and the kinds that must be there; `-kind` must not. The first wins."""
        self._phrases: dict[Words, set[str]] = {}
        for kind, phrases in kinds.items():
            for phrase in phrases:
                self._phrases.setdefault(phrase, set()).add(kind)
        self._rules = [
            (type, {k for k in needs if k[0] != "-"}, {k[1:] for k in needs if k[0] == "-"})
            for type, needs in rules
        ]

    def type_of(self, words: Words) -> str | None:
        found = self.kinds_in(words)
        fitting = (type for type, needs, bans in self._rules if needs <= found and not bans & found)
        return next(fitting, None)

    def kinds_in(self, words: Words) -> set[str]:
        candidates = {
            words[start : start + size]
            for start in range(len(words))
            for size in range(1, _LONGEST_CUE + 1)
        }
        candidates.update(
            (word[:size], STEM) for word in words for size in range(_SHORTEST_STEM, len(word) + 1)
        )
        return {kind for cue in candidates & self._phrases.keys() for kind in self._phrases[cue]}
