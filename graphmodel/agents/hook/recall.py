"""The one recall: the warnings that are close to some cues, as cited quotations, or nothing."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice, pairwise
from math import log
from typing import NamedTuple

from graphmodel.agents.hook.cues import Cue, sounds_wrong
from graphmodel.agents.hook.events import FRAME, MAX_CHARS
from graphmodel.answers.repeats import Repeats, Standing, lessons
from graphmodel.searching.matches import IndexedNote, IndexedPlace, SearchIndex, Text
from graphmodel.searching.question import SearchTerm
from graphmodel.text.excerpts import one_line, shortened
from graphmodel.text.likeness import SAME, Said
from graphmodel.text.sentences import sentences
from graphmodel.text.words import any_of

FEW = 4  # quotations in a reply
CANDIDATES = 300  # texts, for all cues together
COMMON = 500  # a term that so many of the project's texts hold tells nothing

_Measure = Callable[[str], float]

_PLAN = r"(?i)(?<![a-z])plans?(?![a-z])"
_ALL_IS_WELL = r"\b(?:no|nothing|none|zero|without) (?:broke|break|fail|crash|flak)"


class _FoundLesson(NamedTuple):
    score: float
    lead: str
    lesson: Repeats[IndexedPlace]
    text: str  # a record, or one item or paragraph of a passage
    closeness: _Measure | None  # None if its start is what a cut must keep

    def focus(self) -> int:
        if not self.closeness:
            return 0
        first, *others = sentences(self.text) + re.findall("`[^`]+`", self.text)
        return self.text.find(max([*reversed(others), first], key=self.closeness))


def recall(index: SearchIndex, cues: Sequence[Cue], is_new: Callable[[str], bool]) -> str:
    """The best few, less those that were said before: a moment that returns brings no others."""
    found = [it for cue in cues for it in _close_to(index, cue, max(CANDIDATES // len(cues), 20))]
    found.sort(key=lambda it: (-round(it.score, 1), it.lesson.newest.newest_first()))
    best: list[_FoundLesson] = []
    said = Said()
    for each in found:
        if len(best) == FEW:
            break
        if said.share_of(each.text) < SAME and said.share_of(each.text, loosely=True) < 1:
            said.add(each.text)
            best.append(each)
    best = [it for it in best if is_new(it.text)]
    leads = ", and ".join(dict.fromkeys(it.lead for it in best))
    head = f"This project's notes {shortened(leads, 200)}. {FRAME}"
    room = (MAX_CHARS - len(head)) // max(len(best), 2)
    return head + "".join(_quoted(index, it, room) for it in best) if best else ""


def _close_to(index: SearchIndex, cue: Cue, most: int) -> Iterator[_FoundLesson]:
    counts = index.frequencies(map(SearchTerm, cue.terms), COMMON, is_selected=True)
    rarities = {term.text: 1 - log(count or 1, COMMON) for term, count in counts.items()}

    def closeness(text: str) -> float:
        return cue.closeness(text, rarities)

    close: dict[int, tuple[float, str]] = {}
    for id, text in index.texts([id for id, _ in islice(index.with_any(counts), most)]).items():
        for item in [text.text] if text.type else re.split(r"\n(?=[-*|\n]|\d+\. )", text.text):
            near = closeness(item)
            if near >= 1 and (weight := _weight(index, text, item, cue, closeness)):
                close[id] = max(close.get(id, (0, "")), (near * weight, item.strip()))
    places = index.places(close)
    found = lessons(index, (it for it in places if it.type))
    # A record speaks for its passage, also once it is closed.
    covered = {it.passage for it in places}
    if not cue.has_happened:
        covered |= {it.of.id for it in places if it.role in index.types or _is_plan(it.handoff)}
    passages = {it.of.id: it for it in reversed(places) if not (it.type or it.of.id in covered)}
    found += (Repeats(it, Standing(None, outdated=it.is_replaced)) for it in passages.values())
    # What was only retired has no later record to say how it was put right.
    found = [it for it in found if not (it.standing.by and it.closed) or it.standing.by.text]
    for lesson in (it for it in found if it.holds or cue.has_happened):
        score, item = close[lesson.newest.of.id]
        # A text is about what its first sentence names. Otherwise show where it names the cue.
        is_about = not cue.has_happened and closeness(sentences(item)[0]) >= 1
        yield _FoundLesson(
            score + is_about, cue.lead, lesson, item, None if is_about else closeness
        )


def _is_plan(note: IndexedNote) -> bool:
    """Its prose says what to build, in words that sound like warnings."""
    return bool(note.set and re.search(_PLAN, f"{note.set} {note.file}"))


def _weight(index: SearchIndex, text: Text, item: str, cue: Cue, closeness: _Measure) -> float:
    """0 for an item that does not warn, by its type or its words. Steps and questions never do."""
    kind = index.types[text.type] if text.type else None
    if cue.has_happened:
        is_worded, warns = _is_worded(item), sounds_wrong(f"{text.heading}\n{item}")
    else:
        is_worded = warns = _is_worded(text.heading) or _warns_nearby(item, closeness)
        if kind:
            warns = bool(kind.weight) and (is_worded or kind.warns or cue.is_exact)
    return 1 + (is_worded + (kind.weight if kind else 0)) / 2 if warns else 0


def _warns_nearby(item: str, closeness: _Measure) -> bool:
    """In the sentence that names the cue, or in the one before or after."""
    if not _is_worded(item):
        return False
    pairs = [" ".join(it) for it in pairwise(sentences(item))]
    return len(pairs) < 2 or any(_is_worded(it) and closeness(it) >= 1 for it in pairs)


def _is_worded(text: str) -> bool:
    return bool(re.search(any_of("warnings"), re.sub(_ALL_IS_WELL, "", text.lower())))


def _quoted(index: SearchIndex, found: _FoundLesson, room: int) -> str:
    lesson, place = found.lesson, found.lesson.newest
    lapsed = "perhaps done" if place.type and not place.dropped_in else "since deleted"
    remarks = (
        index.types[place.type].noun if place.type else "passage",
        (place.date or "")[:10],
        f"{lesson.count} times" * (lesson.count > 1),
        lesson.standing.status if lesson.closed else lapsed * (not lesson.holds),
    )
    source = re.sub(r"(@[0-9a-f]{10})[0-9a-f]{30}", r"\1", one_line(place.source))
    head = f"\n\n{source} ({', '.join(filter(None, remarks))}):\n> "
    by = lesson.standing.by
    tail = f"\n> Later: {shortened(one_line(by.text), room // 3)}" if by else ""
    text = shortened(found.text, max(room - len(head + tail) - 2, 1), found.focus())
    return (head + " ".join(text.split()) + tail)[:room]
