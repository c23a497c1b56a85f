"""A source's candidates, in time that is linear in the collection.

Each term of the source votes for the nearest eligible wordings that hold it: 1 for the nearest,
1/2 for the next, and so on up to `REACH`. So a rare word reaches far back and a common one counts
for little, as under inverse document frequency. But a wording's score depends only on what lies
between it and the source, and a handoff at the far end cannot reorder the others.

One sweep along the handoffs serves all sources: a target enters the index when it becomes
eligible, so an ineligible one has no way to count.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from heapq import nlargest
from itertools import islice
from math import lcm
from operator import itemgetter

from graphmodel.compiler import ir
from graphmodel.facts.ai.statements import Statement, Wording

REACH = 16
_VOTES = [lcm(*range(1, REACH + 1)) // rank for rank in range(1, REACH + 1)]  # exact in any order
_SHORT = 12  # terms added to every length, so that a three-word text does not always win

# For each value of `candidates`: whether a sweep looks back, and includes the source's handoff.
_SWEEPS = {
    "earlier": ((True, False),),
    "same_or_earlier": ((True, True),),
    "same_or_later": ((False, True),),
    "later": ((False, False),),
    "any": ((True, True), (False, False)),
}

_Scored = tuple[float, int, str, Wording]  # score, nearness, id; the greatest is the best


def candidates_of(
    rule: ir.AiRule, sources: Sequence[Statement], targets: Sequence[Statement]
) -> Iterator[tuple[Statement, list[Wording]]]:
    """Each source with its candidates, by id. Both sequences are in the order of the handoffs."""
    found: dict[Statement, list[_Scored]] = {source: [] for source in sources}
    for back, same in _SWEEPS[rule.candidates]:
        index, step = _Index(), 1 if back else -1
        waiting = list(targets[::-step])
        for source in sources[::step]:
            while waiting and step * (source.position - waiting[-1].position) + same > 0:
                index.add(waiting.pop())
            itself = same and source.wording.type in rule.targets
            found[source] += index.best(source, rule.max_candidates, itself)
    for source, scored in found.items():
        scored.sort(key=itemgetter(0, 1, 2), reverse=True)
        best = islice(dict.fromkeys(entry[3] for entry in scored), rule.max_candidates)
        yield source, sorted(best, key=lambda wording: wording.id)


class _Index:
    """The targets that are eligible so far. The one that was added last is the nearest."""

    def __init__(self) -> None:
        self.holders: defaultdict[str, list[Wording]] = defaultdict(list)  # nearest first
        self.positions: dict[Wording, int] = {}  # nearest last
        self.counts: Counter[Wording] = Counter()

    def add(self, target: Statement) -> None:
        wording = target.wording
        again = self.positions.pop(wording, None) is not None
        self.positions[wording] = target.position
        self.counts[wording] += 1
        for term in wording.terms:
            holders = self.holders[term]
            if again and wording in holders:
                holders.remove(wording)
            holders.insert(0, wording)
            del holders[REACH:]

    def best(self, source: Statement, count: int, holds_source: bool) -> list[_Scored]:
        votes: dict[Wording, int] = {}
        for term in source.wording.terms:
            for wording, vote in zip(self.holders.get(term, ()), _VOTES, strict=False):
                votes[wording] = votes.get(wording, 0) + vote
        # The nearest ones fill what room the shared words leave.
        for wording in islice(reversed(self.positions), count + 1):
            votes.setdefault(wording, 0)
        if holds_source and self.counts[source.wording] == 1:
            votes.pop(source.wording, None)
        here, positions = source.position, self.positions
        scored = [
            (total * total / (len(it.terms) + _SHORT), -abs(here - positions[it]), it.id, it)
            for it, total in votes.items()
        ]
        return nlargest(count, scored)
