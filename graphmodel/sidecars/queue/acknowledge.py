"""Taking work off the retry queue once a graph has committed it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from contextlib import ExitStack
from dataclasses import replace

from graphmodel.diagnostics import Diagnostic, GraphModelError, as_warnings
from graphmodel.engines.target import Location
from graphmodel.executor.results import WriteResult
from graphmodel.files.stamps import stamp
from graphmodel.syncing.queuefile import QueueFile, queue_of


def acknowledging(
    location: Location, files: Mapping[str, object], run: Callable[[], WriteResult]
) -> WriteResult:
    """Run an explicit import of the sidecars `files`, and unqueue those that it commits.

    `files` gives each real path with the stamp that it had before it was read. It never creates a
    queue, and a queue's fault is only a warning: the import does not need it.
    """
    faults: list[Diagnostic] = []
    queued: dict[str, object] = {}
    with ExitStack() as stack:
        try:
            queue = queue_of(location)
            if pending := set(queue.pending()):
                stamps = {entry: files[entry] for entry in pending.intersection(files)}
                if stamps:
                    stack.enter_context(queue.locked())
                    queued = stamps
        except GraphModelError as cause:
            faults += cause.diagnostics
        result = run()
        if queued and not result.dry_run:
            # A sidecar that was saved again since we read it must stay on the queue.
            done = {entry for entry, was in queued.items() if stamp(entry) == was}
            try:
                acknowledge(queue, done, location)
            except GraphModelError as cause:
                faults += cause.diagnostics
    return replace(result, warnings=(*result.warnings, *as_warnings(faults)))


def acknowledge(queue: QueueFile, committed: Collection[str], location: Location) -> None:
    """Take committed sidecars off the queue. The caller holds the queue's lock."""
    try:
        queue.write([entry for entry in queue.entries() if entry not in committed])
    except GraphModelError as cause:
        first = cause.diagnostics[0]
        message = (
            f"{len(committed)} handoff(s) were committed to {location}, but stay pending, "
            f"which is harmless: {first.message}"
        )
        raise GraphModelError([replace(first, message=message)]) from None
