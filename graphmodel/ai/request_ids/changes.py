"""The sources whose candidates a change to the collection cannot have altered.

A source's votes come from the nearest few wordings that hold each of its terms. If no target
that came or went is among those, then the votes are what they were.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence, Set
from difflib import SequenceMatcher
from typing import NamedTuple

from graphmodel.ai.request_ids.notes import AiNote, AiRecord
from graphmodel.ai.request_ids.ranking import REACH, SWEEPS
from graphmodel.compiler import ir

_EVERY = None  # a term that all hold, as the nearest targets are candidates without sharing a word


class _AlignedNote(NamedTuple):
    note: AiNote
    positions: tuple[int, int] | None  # before and now; None if it came or went


def unaffected(
    rule: ir.AiRule, before: Sequence[AiNote], now: Sequence[AiNote]
) -> Iterator[tuple[int, int, Set[str]]]:
    """Both positions of each note that stayed, with the wordings that must be ranked again."""
    sweeps = SWEEPS[rule.candidates]
    # Between the two sides, the distance breaks a tie. So there a note that shifts has changed.
    steps = list(_aligned(before, now, may_shift=len(sweeps) == 1))
    affected: dict[tuple[int, int], set[str]] = {it: set() for _, it in steps if it}
    changed = {it.wording for note, stayed in steps if not stayed for it in note.records}
    for back, same in sweeps:
        reach = _ChangesInReach(rule.max_candidates + 1)
        for note, stayed in steps if back else reversed(steps):
            if stayed and reach.terms:
                sources = (it for it in note.records if rule.id in it.asks)
                affected[stayed].update(it.wording for it in sources if reach.touches(it))
            if stayed and same:  # a source is its own candidate once its wording recurs, anywhere
                affected[stayed] |= changed.intersection(it.wording for it in note.records)
            if reach.terms or not stayed:
                for target in (it for it in note.records if it.type in rule.targets):
                    (reach.pass_by if stayed else reach.add)(target)
    return ((*positions, wordings) for positions, wordings in affected.items())


def _aligned(
    before: Sequence[AiNote], now: Sequence[AiNote], may_shift: bool
) -> Iterator[_AlignedNote]:
    """Both sequences as one."""
    old = {note.id: note for note in before}
    ids = [note.id if old.get(note.id) == note else None for note in now]
    for kind, start, end, new_start, new_end in SequenceMatcher(None, [*old], ids).get_opcodes():
        if kind == "equal" and (may_shift or start == new_start):
            pairs = enumerate(range(new_start, new_end), start)
            yield from (_AlignedNote(now[pair[1]], pair) for pair in pairs)
        else:
            yield from (
                _AlignedNote(it, None) for it in (*before[start:end], *now[new_start:new_end])
            )


class _ChangesInReach:
    """During a sweep, the terms by which a changed target would still get a vote."""

    def __init__(self, nearest: int) -> None:
        self._nearest = nearest
        # The changed wordings that hold the term, and the others that lie nearer than them all.
        self.terms: dict[int | None, tuple[set[str], set[str]]] = {}

    def add(self, target: AiRecord) -> None:
        for term in (_EVERY, *target.terms):
            changed, nearer = self.terms.setdefault(term, (set(), set()))
            changed.add(target.wording)
            nearer.clear()

    def pass_by(self, target: AiRecord) -> None:
        for term in self.terms.keys() & (_EVERY, *target.terms):
            changed, nearer = self.terms[term]
            changed.discard(target.wording)  # only a wording's nearest copy counts
            nearer.add(target.wording)
            if not changed or len(nearer) == (self._nearest if term is _EVERY else REACH):
                del self.terms[term]

    def touches(self, source: AiRecord) -> bool:
        return _EVERY in self.terms or not self.terms.keys().isdisjoint(source.terms)
