"""Taking work off the retry queue once a graph has committed it."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from graphmodel.diagnostics import Diagnostic, GraphModelError
from graphmodel.executor.target import Location
from graphmodel.workflows.queuefile import QueueFile, queue_of
from graphmodel.workflows.results import WriteResult


def acknowledging(
    location: Location, files: Sequence[Path], run: Callable[[], WriteResult]
) -> WriteResult:
    """Run an explicit import of the sidecars `files`, and unqueue those that it commits.

    It never creates a queue, and a queue's fault is only a warning: the import does not need it.
    """
    faults: list[Diagnostic] = []
    queued: dict[str, object] = {}
    with ExitStack() as stack:
        try:
            queue = queue_of(location)
            if pending := set(queue.pending()):
                stamps = {e: _stamp(e) for e in pending.intersection(map(os.path.realpath, files))}
                if stamps:
                    stack.enter_context(queue.locked())
                    queued = stamps
        except GraphModelError as cause:
            faults += cause.diagnostics
        result = run()
        if queued and not result.dry_run:
            # One that was saved again while we waited for the lock is not the one we imported.
            done = {entry for entry, stamp in queued.items() if _stamp(entry) == stamp}
            try:
                acknowledge(queue, done, location)
            except GraphModelError as cause:
                faults += cause.diagnostics
    return replace(result, warnings=(*result.warnings, *as_warnings(faults)))


def acknowledge(queue: QueueFile, committed: Collection[str], location: Location) -> None:
    """The caller holds the queue's lock."""
    try:
        queue.write([entry for entry in queue.entries() if entry not in committed])
    except GraphModelError as cause:
        first = cause.diagnostics[0]
        message = (
            f"{len(committed)} handoff(s) were committed to {location}, but stay pending, "
            f"which is harmless: {first.message}"
        )
        raise GraphModelError([replace(first, message=message)]) from None


def as_warnings(faults: Sequence[Diagnostic]) -> list[Diagnostic]:
    return [replace(d, severity="warning") if d.severity == "error" else d for d in faults]


def _stamp(file: str) -> object:
    try:
        status = os.stat(file)
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size
