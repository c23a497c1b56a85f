"""A source's candidates, in time that is linear in the collection.

Each term of the source votes for the nearest eligible wordings that hold it: 1 for the nearest,
1/2 for the next, and so on up to `REACH`. So a rare word reaches far back and a common one counts
for little, as under inverse document frequency. But a wording's score depends only on what lies
between it and the source, and a handoff at the far end cannot reorder the others.

One sweep along the handoffs serves all sources: a target enters the index when it becomes
eligible, so an ineligible one has no way to count.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from heapq import nlargest
from itertools import islice
from math import lcm

from graphmodel.ai.request_ids.occurrences import Occurrence, RecordText
from graphmodel.compiler import ir

REACH = 16
_VOTES = [lcm(*range(1, REACH + 1)) // rank for rank in range(1, REACH + 1)]  # integers add exactly
_SHORT = 12  # terms added to every length, so that a three-word text does not always win

# For each value of `candidates`: whether a sweep looks back, and includes the source's handoff.
_SWEEPS = {
    "earlier": ((True, False),),
    "same_or_earlier": ((True, True),),
    "same_or_later": ((False, True),),
    "later": ((False, False),),
    "any": ((True, True), (False, False)),
}


def candidates_of(
    rule: ir.AiRule, sources: Sequence[Occurrence], targets: Sequence[Occurrence]
) -> Iterator[tuple[Occurrence, list[RecordText]]]:
    """Each source with its candidates, by id. Both sequences are in the order of the handoffs."""
    found: dict[Occurrence, list[tuple[float, Occurrence]]] = {source: [] for source in sources}
    for back, same in _SWEEPS[rule.candidates]:
        index = _EligibleTargets()
        step = 1 if back else -1
        least_distance = 0 if same else 1  # in handoffs, from a source to an eligible target
        waiting = list(targets[::-step])
        for source in sources[::step]:
            while waiting and step * (source.position - waiting[-1].position) >= least_distance:
                index.add(waiting.pop())
            itself = same and source.wording.type in rule.targets
            found[source] += index.best(source.wording, rule.max_candidates, itself)
    for source, scored in found.items():
        scored.sort(key=lambda it: (-it[0], abs(it[1].position - source.position)))
        best = islice(dict.fromkeys(it.wording for _, it in scored), rule.max_candidates)
        yield source, sorted(best, key=lambda wording: wording.id)


class _EligibleTargets:
    """The targets that are eligible so far, numbered in order. The last is the nearest."""

    def __init__(self) -> None:
        self.targets: list[Occurrence] = []
        self.lengths: list[int] = []
        self.numbers: dict[RecordText, int] = {}  # each wording's nearest target, nearest last
        self.repeated: set[RecordText] = set()
        self.holders: defaultdict[str, list[int]] = defaultdict(list)  # by term, nearest first

    def add(self, target: Occurrence) -> None:
        wording, number = target.wording, len(self.targets)
        if (farther := self.numbers.pop(wording, None)) is not None:
            self.repeated.add(wording)
        self.numbers[wording] = number
        self.targets.append(target)
        self.lengths.append(len(wording.terms) + _SHORT)
        for term in wording.terms:
            holders = self.holders[term]
            if farther is not None and farther in holders:
                holders.remove(farther)
            holders.insert(0, number)
            del holders[REACH:]

    def best(self, source: RecordText, count: int, itself: bool) -> list[tuple[float, Occurrence]]:
        """The best targets with their scores. `itself` says that the source is a target too."""
        # Start with the nearest targets, which fill the list if too few share a word.
        votes = dict.fromkeys(islice(reversed(self.numbers.values()), count + 1), 0)
        for term in source.terms:
            for number, vote in zip(self.holders.get(term, ()), _VOTES, strict=False):
                votes[number] = votes.get(number, 0) + vote
        if itself and source not in self.repeated:
            votes.pop(self.numbers[source], None)
        lengths = self.lengths
        scored = [(total * total / lengths[number], number) for number, total in votes.items()]
        return [(score, self.targets[number]) for score, number in nlargest(count, scored)]
