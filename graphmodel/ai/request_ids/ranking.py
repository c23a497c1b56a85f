"""A source's candidates, in time that is linear in the collection.

Each term of the source votes for the nearest eligible wordings that hold it: 1 for the nearest,
1/2 for the next, and so on up to `REACH`. So a rare word reaches far back and a common one counts
for little, as under inverse document frequency. But a wording's score depends only on what lies
between it and the source, and a handoff at the far end cannot reorder the others.

One sweep along the handoffs serves all sources: a target enters the index when it becomes
eligible, so an ineligible one has no way to count.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from heapq import nlargest
from itertools import islice
from math import lcm

from graphmodel.ai.request_ids.occurrences import Occurrence
from graphmodel.compiler import ir

REACH = 16
_VOTES = [lcm(*range(1, REACH + 1)) // rank for rank in range(1, REACH + 1)]  # integers add exactly
_SHORT = 12  # terms added to every length, so that a three-word text does not always win

# For each value of `candidates`: whether a sweep looks back, and includes the source's handoff.
SWEEPS = {
    "earlier": ((True, False),),
    "same_or_earlier": ((True, True),),
    "same_or_later": ((False, True),),
    "later": ((False, False),),
    "any": ((True, True), (False, False)),
}


def candidates_of(
    rule: ir.AiRule, sources: Sequence[Occurrence], targets: Sequence[Occurrence]
) -> Iterator[tuple[Occurrence, tuple[str, ...]]]:
    """Each source with its candidates, sorted. Both sequences are in the order of the handoffs."""
    found: dict[Occurrence, list[tuple[float, Occurrence]]] = {source: [] for source in sources}
    asked = {term for source in sources for term in source.first.terms}
    for back, same in SWEEPS[rule.candidates]:
        index = _EligibleTargets(asked)
        step = 1 if back else -1
        least_distance = 0 if same else 1  # in handoffs, from a source to an eligible target
        waiting = list(targets[::-step])
        for source in sources[::step]:
            while waiting and step * (source.position - waiting[-1].position) >= least_distance:
                index.add(waiting.pop())
            itself = same and source.first.type in rule.targets
            found[source] += index.best(source, rule.max_candidates, itself)
    for source, scored in found.items():
        scored.sort(key=lambda it: (-it[0], abs(it[1].position - source.position)))
        best = islice(dict.fromkeys(it.wording for _, it in scored), rule.max_candidates)
        yield source, tuple(sorted(best))


class _EligibleTargets:
    """The targets that are eligible so far, numbered in order. The last is the nearest."""

    def __init__(self, asked: set[int]) -> None:
        self.asked = asked  # the only terms that are looked up
        self.targets: list[Occurrence] = []
        self.lengths: list[int] = []
        self.numbers: dict[str, int] = {}  # each wording's nearest target, nearest last
        self.repeated: set[str] = set()
        self.holders: defaultdict[int, list[int]] = defaultdict(list)  # by term, nearest last

    def add(self, target: Occurrence) -> None:
        wording, terms, number = target.wording, target.first.terms, len(self.targets)
        if (farther := self.numbers.pop(wording, None)) is not None:
            self.repeated.add(wording)
        self.numbers[wording] = number
        self.targets.append(target)
        self.lengths.append(len(terms) + _SHORT)
        for term in self.asked.intersection(terms):
            holders = self.holders[term]
            if farther is not None:
                del holders[bisect_left(holders, farther)]
            holders.append(number)

    def best(self, source: Occurrence, count: int, itself: bool) -> list[tuple[float, Occurrence]]:
        """The best targets with their scores. `itself` says that the source is a target too."""
        # Start with the nearest targets, which fill the list if too few share a word.
        votes = dict.fromkeys(islice(reversed(self.numbers.values()), count + 1), 0)
        for term in self.holders.keys() & source.first.terms:
            for number, vote in zip(reversed(self.holders[term]), _VOTES, strict=False):
                votes[number] = votes.get(number, 0) + vote
        if itself and source.wording not in self.repeated:
            votes.pop(self.numbers[source.wording], None)
        lengths = self.lengths
        scored = [(total * total / lengths[number], number) for number, total in votes.items()]
        return [(score, self.targets[number]) for score, number in nlargest(count, scored)]
