"""An earlier revision of a rolling file, whole again: what it holds, and what the next one has."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

from graphmodel.answers.memory import Memory, RecalledRecord, RecalledSection
from graphmodel.answers.timeline import RecalledHandoff
from graphmodel.store.tables import file_of

T = TypeVar("T", RecalledRecord, RecalledSection)

_RECORDS, _SECTIONS = range(2)


class _Carried(NamedTuple):
    following: RecalledHandoff | None  # None if the graph no longer has it as it was
    stretches: Sequence[Sequence[Sequence[int]]]  # of records, and of sections


class Revisions:
    """Of some handoffs. One that is no earlier revision is read as it is stored."""

    def __init__(self, memory: Memory, handoffs: Iterable[RecalledHandoff]) -> None:
        self._memory, self._wanted = memory, set(handoffs)
        self._needed: dict[RecalledHandoff, _Carried | None] = {}  # each after the one that follows
        for wanted in self._wanted:
            chain: dict[RecalledHandoff, _Carried | None] = {}
            handoff: RecalledHandoff | None = wanted
            while handoff and handoff not in self._needed and handoff not in chain:
                carried = chain[handoff] = self._carried(handoff)
                handoff = carried.following if carried else None
            self._needed.update(reversed(chain.items()))

    @property
    def are_whole(self) -> bool:
        return all(it.following for it in self._needed.values() if it)

    def records(self, type: str) -> list[RecalledRecord]:
        found = self.copies_of(self._memory.records_of(self._needed, type))
        return sorted(found, key=RecalledRecord.newest_first)

    def copies_of(self, stored: Iterable[RecalledRecord]) -> Iterator[RecalledRecord]:
        return self._restored(stored, _RECORDS, _moved)

    def sections(self) -> list[RecalledSection]:
        def moved(it: RecalledSection, handoff: RecalledHandoff, shift: int) -> RecalledSection:
            return replace(_moved(it, handoff, shift), carried_from=it)

        found = self._restored(self._memory.sections_of(self._needed), _SECTIONS, moved)
        sections = sorted(found, key=lambda it: (-it.handoff.rank, it.line or 0, it.id))
        titles: dict[RecalledHandoff, str] = {}  # the later revision may have another
        for it in sections:
            if len(it.headings) == 1:
                titles[it.handoff] = it.headings[0]
            elif it.headings and it.carried_from and it.handoff in titles:
                it.headings = [titles[it.handoff], *it.headings[1:]]
        return sections

    def _restored(
        self, stored: Iterable[T], kind: int, moved: Callable[[T, RecalledHandoff, int], T]
    ) -> Iterator[T]:
        placed: dict[RecalledHandoff | None, list[tuple[int, T]]] = defaultdict(list)
        for it in stored:
            placed[it.handoff].append((it.line or 0, it))
        for handoff, carried in self._needed.items():
            for first, last, shift in carried.stretches[kind] if carried else ():
                theirs = placed[carried.following] if carried else ()
                placed[handoff] += [(n + shift, it) for n, it in theirs if first <= n <= last]
            for line, it in placed[handoff] if handoff in self._wanted else ():
                yield it if it.handoff is handoff else moved(it, handoff, line - (it.line or 0))

    def _carried(self, handoff: RecalledHandoff) -> _Carried | None:
        store = self._memory.store
        found = file_of(store, handoff.id) if handoff.commit else None
        if not (found and (carried := found[1].about.get("carried"))):
            return None
        id, digest, stretches = carried
        is_same = (following := file_of(store, id)) and following[1].fingerprint.startswith(digest)
        handoffs = self._memory.handoffs if id in self._memory.handoffs else self._memory.timeline
        return _Carried(handoffs.get(id) if is_same else None, stretches)


def _moved(it: T, handoff: RecalledHandoff, shift: int) -> T:
    last = it.last_line and it.last_line + shift
    return replace(it, handoff=handoff, line=it.line and it.line + shift, last_line=last)
