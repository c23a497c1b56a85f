"""One request as several, each small enough for a transaction, that end in the same graph."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from graphmodel.store.entry import Request, Supplied
from graphmodel.store.store import Store


def in_batches(store: Store, request: Request, size: int) -> list[Request]:
    """Predecessors first and deletions last."""
    ids = {supplied.file.id for supplied in request.supplied}
    stored = {handoff.id for handoff in store.handoffs()}
    removed = stored.intersection(request.removed)
    if request.mode == "rebuild":
        removed = stored - ids
    supplied, doomed = _predecessors_first(request.supplied), sorted(removed)
    steps = [
        replace(
            request,
            supplied=supplied[start : start + size],
            removed=(),
            mode="update",
            amendments=(),
        )
        for start in range(0, len(supplied), size)
    ]
    derived = [it for it in request.amendments if it.derived]  # each of one file
    steps += (Request(amendments=derived[at : at + size]) for at in range(0, len(derived), size))
    steps += (
        Request(removed=doomed[start : start + size]) for start in range(0, len(doomed), size)
    )
    if request.mode != "update":  # by now it has only strays left to remove
        steps.append(replace(request, removed=(), amendments=()))
    for amendment in (it for it in request.amendments if steps and not it.derived):
        at = next((i for i, step in enumerate(steps) if amendment.cause in step.named), 0)
        steps[at] = replace(steps[at], amendments=(*steps[at].amendments, amendment))
    return [replace(step, is_batch=True) for step in steps or [request]]


def _predecessors_first(supplied: Sequence[Supplied]) -> list[Supplied]:
    waiting = {each.facts.handoff_id: each for each in supplied}
    ordered = []
    for id in list(waiting):
        stack = [waiting.pop(id)] if id in waiting else []
        while stack:
            targets = (target for link in stack[-1].facts.links for target in link.targets)
            if earlier := next((target for target in targets if target in waiting), None):
                stack.append(waiting.pop(earlier))
            else:
                ordered.append(stack.pop())
    return ordered
