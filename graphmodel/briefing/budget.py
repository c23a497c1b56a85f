"""Which pieces fit a briefing.

The piece that is worth most for its length goes in next, with those that it needs. A piece loses
worth as its section fills its share, and as others say the same.
"""

from __future__ import annotations

import heapq
from collections import Counter
from collections.abc import Iterable

from graphmodel.briefing import layout, prose
from graphmodel.briefing.layout import BriefingEntry, PartSection, ProjectPart
from graphmodel.text.likeness import CHANCE, SAME, Said

LENGTH_MATTERS = 0.5  # at 1, a briefing would be all fragments; at 0, all paragraphs
LEAD_SHARE = 0.6  # of a small part, at most


def fill(part: ProjectPart, room: int) -> None:
    """Choose until the part's text has at most `room` characters."""
    while part.lead and len(layout.text_of(part)) > room * LEAD_SHARE:
        part.lead.pop()
    if len(layout.text_of(part)) > room:
        part.withheld.clear()
    shares = sum(section.share for section in part.sections if section.entries)
    used: Counter[PartSection] = Counter()
    # An older wording must never keep out that of the newest note.
    said, said_newest, cited = Said(), Said(), {part.note}
    entries = [(section, entry) for section in part.sections for entry in section.entries]

    def gain(section: PartSection, entry: BriefingEntry, at: int) -> tuple[float, set[int]]:
        pieces = entry.excerpt.pieces
        added = prose.with_needs(pieces, at) - entry.chosen
        worth = entry.values[at]
        if not entry.is_essential:
            before = said if entry.is_older else said_newest
            # What differs a little in an older note may be what has since changed.
            repeated = before.share_of(pieces[at].text, loosely=entry.is_older)
            worth *= min(1, max(0, (SAME - repeated) / (SAME - CHANCE)))
        length = sum(len(pieces[each].text) for each in added) + 20
        if not entry.chosen:
            length += len(entry.excerpt.subject) // 2
            source = entry.excerpt.handoff
            length += len(source.path) if source and source not in cited else 0
        fullness = used[section] * shares / (section.share * room)
        return worth * section.share / (1 + fullness) / length**LENGTH_MATTERS, added

    def offers(number: int) -> Iterable[tuple[float, int, int]]:
        section, entry = entries[number]
        waiting = (at for at, value in enumerate(entry.values) if value and at not in entry.chosen)
        return [(-gain(section, entry, at)[0], number, at) for at in waiting]

    heap = [offer for number in range(len(entries)) for offer in offers(number)]
    heapq.heapify(heap)
    left = room - len(layout.text_of(part))
    is_exact = True
    while heap:
        _, number, at = heapq.heappop(heap)
        section, entry = entries[number]
        if at in entry.chosen or (is_exact and len(entry.excerpt.pieces[at].text) > left):
            continue
        worth, added = gain(section, entry, at)
        if worth <= 0:
            continue
        if heap and -worth > heap[0][0]:  # it has lost worth since it was offered
            heapq.heappush(heap, (-worth, number, at))
            continue
        cost = layout.most_added(part, section, entry, added, cited)
        if cost > left and not is_exact:
            left, is_exact = room - len(layout.text_of(part)), True
        if cost > left:
            continue
        is_new = not entry.chosen
        entry.chosen |= added
        left, is_exact = left - cost, False
        used[section] += cost
        cited.add(entry.excerpt.handoff or part.note)
        for each in sorted(added) if entry.excerpt.handoff else ():
            for holder in (said,) if entry.is_older else (said, said_newest):
                holder.add(entry.excerpt.pieces[each].text)
        for offer in offers(number) if is_new else ():
            heapq.heappush(heap, offer)
    _complete(part, room)


def _complete(part: ProjectPart, room: int) -> None:
    """With room to spare, what the newest note says twice is better than a cut."""
    left = room - len(layout.text_of(part))
    for section in part.sections:
        for entry in (it for it in section.shown if not it.is_older):
            if rest := {at for at, value in enumerate(entry.values) if value} - entry.chosen:
                rest = {it for at in rest for it in prose.with_needs(entry.excerpt.pieces, at)}
                before, entry.chosen = entry.chosen, entry.chosen | rest
                size = sum(len(entry.excerpt.pieces[at].text) for at in rest - before)
                if size > left or (spare := room - len(layout.text_of(part))) < 0:
                    entry.chosen = before
                else:
                    left = spare
