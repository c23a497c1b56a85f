"""Which pieces fit a briefing.

The piece that is worth most for its length goes in next, with those that it needs. A piece loses
worth as its section fills its share. An older one is left out where another says the same.
"""

from __future__ import annotations

import heapq
from collections import Counter

from graphmodel.briefing import layout, prose
from graphmodel.briefing.excerpts import texts_of
from graphmodel.briefing.layout import BriefingEntry, PartSection, ProjectPart
from graphmodel.text.likeness import CHANCE, Said

LEAD_SHARE = 0.6  # of a small part, at most
LINE = 20  # characters; what an item costs beyond its text, about
MOST_MISSES = 12  # after so many pieces that do not fit, the part is full


def fill(part: ProjectPart, room: int) -> None:
    """Choose until the part's text has at most `room` characters."""
    entries = [(section, entry) for section in part.sections for entry in section.entries]
    taken = [(entry, set[int]()) for _, entry in entries if entry.chosen]  # git's lines
    while (taken or part.lead) and len(layout.text_of(part)) > room * LEAD_SHARE:
        taken.pop()[0].chosen.clear() if taken else part.lead.pop()
    if len(layout.text_of(part)) > room:
        part.withheld.clear()
    shares = sum(section.share for section in part.sections if section.entries)
    used: Counter[PartSection] = Counter()
    newest = (it.excerpt for _, it in entries if it.excerpt.handoff and not it.is_older)
    said, cited = Said(texts_of(newest)), {part.note}

    def gain(section: PartSection, entry: BriefingEntry, at: int) -> float:
        length = LINE + sum(len(entry.excerpt.pieces[it].text) for it in _added(entry, at))
        if not entry.chosen and (source := entry.excerpt.handoff):
            length += len(entry.excerpt.subject) // 2 + len(source.path) * (source not in cited)
        fullness = used[section] * shares / (section.share * room)
        return float(entry.values[at] * section.share / (1 + fullness) / length**0.5)

    def offers(number: int) -> list[tuple[float, int, int]]:
        section, entry = entries[number]
        waiting = (at for at, value in enumerate(entry.values) if value and at not in entry.chosen)
        return [(-gain(section, entry, at), number, at) for at in waiting]

    heap = sorted(offer for number in range(len(entries)) for offer in offers(number))
    left, misses = room - len(layout.text_of(part)), 0
    while heap and misses < MOST_MISSES:
        _, number, at = heapq.heappop(heap)
        section, entry = entries[number]
        pieces = entry.excerpt.pieces
        if at in entry.chosen or len(pieces[at].text) > room:
            continue
        if heap and (worth := -gain(section, entry, at)) > heap[0][0]:  # it has lost worth since
            heapq.heappush(heap, (worth, number, at))
            continue
        if entry.is_older and said.share_of(pieces[at].text, loosely=True) > CHANCE:
            continue
        before, entry.chosen = entry.chosen, entry.chosen | _added(entry, at)
        cost = layout.most_added(section, entry, before, cited)
        # That is a bound, so near the end the whole is measured.
        spare = left - cost if cost <= left else room - len(layout.text_of(part))
        if spare < 0:
            entry.chosen, misses = before, misses + 1
            continue
        used[section] += LINE + sum(len(pieces[it].text) for it in entry.chosen - before)
        left = spare
        cited.add(entry.excerpt.handoff)
        for each in sorted(entry.chosen - before) if entry.is_older else ():
            said.add(pieces[each].text)
        for offer in () if before else offers(number):
            heapq.heappush(heap, offer)


def _added(entry: BriefingEntry, at: int) -> set[int]:
    return prose.with_needs(entry.excerpt.pieces, at) - entry.chosen
