"""The order in which `ai` rules see a collection.

It decides each request's candidates, and so its id. It must stay as it was released, or cached
answers would be lost. So it leaves out the finer evidence that `handoffs/order.py` weighs.
"""

from __future__ import annotations

from collections.abc import Iterable

from graphmodel.ai.request_ids.notes import AiNote
from graphmodel.handoffs.order import after_predecessors, natural
from graphmodel.sources.places import handoff_number


def oldest_first(notes: Iterable[AiNote]) -> list[AiNote]:
    """`HANDOFF-NNN` by number, the rest by date and then path; each after its predecessor."""
    by_path = {note.path: note for note in notes}
    moments, predecessors = {}, {}
    for path, note in by_path.items():
        moments[path] = note.moment
        predecessors[path] = next((other for other in note.continues if other in by_path), None)
    numbers = {p: n for p in by_path if (n := handoff_number(p.rpartition("/")[2])) is not None}
    # A numbered handoff takes the latest date so far in its series. Numbers then decide within
    # the series, and it still interleaves by date with handoffs that are named in another way.
    latest = ""
    for path in sorted(numbers, key=lambda path: (numbers[path], path)):
        latest = moments[path] = max(latest, moments[path])
    paths = sorted(
        by_path, key=lambda p: (moments[p], p not in numbers, numbers.get(p), natural(p))
    )
    return [by_path[path] for path in after_predecessors(paths, predecessors)]
