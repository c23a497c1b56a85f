"""Undated sessions of one file, known by their headings' likeness: `Day 1` and `Day 2`."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence

from graphmodel.handoffs.body.headings import NEXT_ACTION, PROGRESS
from graphmodel.handoffs.body.outline import Outline
from graphmodel.handoffs.body.records import FoundRecord
from graphmodel.handoffs.conventions import Conventions

_REMARK = re.compile(r"\s*\((?:latest|updated)\)")


class SeriesFinder:
    def __init__(
        self, entries: Sequence[FoundRecord], conventions: Conventions, rolling: bool
    ) -> None:
        self.conventions, self.rolling = conventions, rolling
        self.steps = [entry for entry in entries if entry.type == NEXT_ACTION]
        self.lines = [step.first.start for step in self.steps]

    def among(self, siblings: list[Outline]) -> dict[int, int]:
        """For each session's place among `siblings`, how many are known to be later."""
        if len(siblings) < 2 or not self._steps(siblings[0], siblings[-1]):
            return {}
        words = self.conventions.order
        names = [_REMARK.sub("", part.bare_heading) for part in siblings]
        untyped = [place for place, part in enumerate(siblings) if not part.meaning.type]
        counts = {place: found for place in untyped if (found := words.counts(names[place]))}
        if len(counts) > 1:
            return self._counted(siblings, counts)
        # Nothing orders the rest: a title, or `Next steps`, stands more than once.
        repeats = Counter(names)
        sessions = [
            place
            for place, (part, name) in enumerate(zip(siblings, names, strict=True))
            if self._steps(part, part)
            and (
                (repeats[name] > 1 and not part.is_label)
                or (not part.meaning.type and (part.heading.level == 1 or self._is_session(name)))
            )
        ]
        if any(not siblings[place].meaning.type and siblings[place].parts for place in sessions):
            own = (p for p, it in enumerate(siblings) if it.meaning.type == NEXT_ACTION)
            sessions = sorted({*sessions, *own})  # the steps that an `Update` follows
        return dict.fromkeys(sessions, 0) if len(sessions) > 1 else {}

    def _counted(self, parts: list[Outline], counts: dict[int, tuple[int, ...]]) -> dict[int, int]:
        """A log says what its last day did, or each day what comes next. A plan lists tasks."""
        numbers = list(counts.values())
        last = parts[max(counts, key=counts.__getitem__)].descendants()
        openings = (
            it.section + " " + it.first.lead[:12] for it in self._steps(parts[0], parts[-1])
        )
        is_log = any(it.meaning.type == PROGRESS or it.meaning.settled for it in last) or all(
            "ahead" in self.conventions.vocabulary.kinds_in(opening) for opening in openings
        )
        # Numbers that start again, as the days of two weeks do, order nothing.
        if not (self.rolling and is_log and sorted(numbers) in (numbers, numbers[::-1])):
            return dict.fromkeys(counts, 0)
        later = {number: count for count, number in enumerate(sorted(set(numbers), reverse=True))}
        return {place: later[number] for place, number in counts.items()}

    def _steps(self, first: Outline, last: Outline) -> list[FoundRecord]:
        start = bisect_left(self.lines, first.heading.start)
        return self.steps[start : bisect_left(self.lines, last.end + 1)]

    def _is_session(self, heading: str) -> bool:
        words = self.conventions.order
        return bool(words.session.search(heading) or words.moment.match(heading)) or words.is_age(
            heading
        )
