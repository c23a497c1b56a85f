"""`import-saved` and `import-pending`: queue first, then import whatever can be imported.

The queue's file is in `syncing/queuefile.py`.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import ExitStack, nullcontext
from dataclasses import astuple, dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from graphmodel.compiler.plan import Plan
from graphmodel.diagnostics import (
    Code,
    Diagnostic,
    GraphModelError,
    Span,
    as_warnings,
    error,
    gathering,
    warning,
)
from graphmodel.engines.target import Location, Server, Target, resolve
from graphmodel.files import slashed
from graphmodel.files.disk import stamp
from graphmodel.files.paths import ModelLike, StrPath
from graphmodel.files.text import is_storable, reading
from graphmodel.graphs.graph import open_graph
from graphmodel.handoffs.handoff import Handoff
from graphmodel.handoffs.references import candidate_paths
from graphmodel.sidecars.export import outdated
from graphmodel.sidecars.input import SidecarInput
from graphmodel.sidecars.sidecar import sidecar_path
from graphmodel.sources.places import is_markdown
from graphmodel.syncing.queuefile import QueueFile, queue_of
from graphmodel.syncing.results import Counts, HandoffCounts, WriteResult
from graphmodel.syncing.writer import Options, Writer

# No entry is to blame for these, so trying the others would only repeat them.
_OF_THE_GRAPH = {
    Code.BAD_TARGET,
    Code.NO_PASSWORD,
    Code.PASSWORD_EXPIRED,
    Code.NO_PRIVILEGE,
    Code.UNREACHABLE,
    Code.OUTCOME_UNKNOWN,
    Code.UNWRITABLE,
}


@dataclass(frozen=True)
class QueueResult:
    """Sidecars are absolute paths. `warnings` say why those in `pending` are still there."""

    target: str
    queue: str
    saved: str | None  # the sidecar that `import_saved` was given
    imported: tuple[str, ...]
    pending: tuple[str, ...]
    written: WriteResult  # what the imports did together
    warnings: tuple[Diagnostic, ...] = ()

    def to_json(self) -> dict[str, Any]:
        return self.written.to_json() | {
            "queue": self.queue,
            "saved": self.saved,
            "imported": list(self.imported),
            "pending": list(self.pending),
            "warnings": [diagnostic.to_json() for diagnostic in self.warnings],
        }


def import_saved(
    handoff: StrPath,
    *,
    target: Target | None = None,
    model: ModelLike | None = None,
    plan: Plan | StrPath | None = None,
    dry_run: bool = False,
    mask: bool = True,
) -> QueueResult:
    """Queue the sidecar beside a saved Markdown handoff, then try the whole queue.

    Once it returns, the handoff is imported or durably pending. A graph that fails raises nothing.
    """
    writer = Writer(resolve(target, saved=True), Options(model, plan, dry_run, mask=mask))
    saved, queue = _sidecar_of(os.fspath(handoff)), queue_of(writer.location)
    _read_sidecar(saved)
    with nullcontext() if dry_run else queue.locked():
        entries = queue.pending() if dry_run else queue.entries()
        if saved not in entries:
            entries.append(saved)
        if not dry_run:
            # Even if it is there already: a killed writer may have left it short of the disk.
            queue.write(entries)
        result = _retry(writer, queue, entries, saved)
    stale = outdated(os.fspath(handoff), saved, writer.given.plan.model if writer.given else None)
    return replace(result, warnings=(*result.warnings, *stale))


def import_pending(
    *,
    target: Target | None = None,
    model: ModelLike | None = None,
    plan: Plan | StrPath | None = None,
    dry_run: bool = False,
    mask: bool = True,
) -> QueueResult:
    """Try every queued sidecar. One that fails stays, and does not hold back the others."""
    writer = Writer(resolve(target, saved=True), Options(model, plan, dry_run, mask=mask))
    queue = queue_of(writer.location)
    entries = queue.pending()
    if dry_run or not entries:
        return _retry(writer, queue, entries, None)
    with queue.locked():
        return _retry(writer, queue, queue.entries(), None)


def _sidecar_of(handoff: str) -> str:
    with reading(handoff):
        os.stat(handoff)
    if not is_markdown(handoff) or not os.path.isfile(handoff):
        hint = "name the handoff that was saved, such as .handoff/HANDOFF-001.md"
        raise error(Code.UNREADABLE, "this is not a Markdown file", Span(handoff), hint)
    places = (sidecar_path(Path(name)) for name in (handoff, slashed.realpath(handoff)))
    sidecar = next((slashed.realpath(place) for place in places if os.path.lexists(place)), None)
    if sidecar is None:
        hint = "`graphmodel export` writes it"
        raise error(Code.UNREADABLE, "this handoff has no sidecar", Span(handoff), hint)
    if not is_storable(sidecar):
        raise error(Code.ENCODING, "this path is not UTF-8", Span(sidecar), "rename its folder")
    return sidecar


def _retry(writer: Writer, queue: QueueFile, entries: list[str], saved: str | None) -> QueueResult:
    run = _Retry(writer)
    try:
        run.import_all(entries)
    except GraphModelError as cause:
        run.warnings += as_warnings(cause.diagnostics)
    imported = set(run.imported)
    if imported and not writer.options.dry_run:
        _acknowledge(queue, imported, writer.location)
    written = _together(run.writes, writer)
    return QueueResult(
        target=written.target,
        queue=str(queue.path),
        saved=saved,
        imported=tuple(entry for entry in entries if entry in imported),
        pending=tuple(entry for entry in entries if entry not in imported),
        written=written,
        warnings=tuple(dict.fromkeys((*written.warnings, *run.warnings))),
    )


def _read_sidecar(file: str) -> Handoff:
    # `SidecarInput` would take a folder for all that it holds, and a facts file by its name.
    if os.path.isdir(file) or not (handoffs := SidecarInput([file], "import").handoffs):
        raise error(Code.BAD_SIDECAR, "this is not a sidecar", Span(file), "export it again")
    return handoffs[0]


def _earlier(file: str) -> str | None:
    """The predecessor's sidecar, or None. A predecessor without one must be in the graph."""
    handoff = _read_sidecar(file)
    reference = handoff.metadata.get("continues")
    paths = candidate_paths(handoff, reference) if isinstance(reference, str) else ()
    depth = handoff.path.count("/")
    collection = Path(file).parent / ("../" * depth)
    sidecars = (sidecar_path(collection / path) for path in paths)
    return next((slashed.realpath(each) for each in sidecars if os.path.lexists(each)), None)


class _Retry:
    def __init__(self, writer: Writer) -> None:
        self.writer = writer
        self.imported: list[str] = []
        self.writes: list[WriteResult] = []
        self.warnings: list[Diagnostic] = []
        self._earlier = cache(_earlier)  # each is read once, however many chains pass through it

    def import_all(self, entries: Sequence[str]) -> None:
        """Raises only what no entry is to blame for."""
        location = self.writer.location
        if entries and isinstance(location, Server):
            # Before any file is read, so that a server that is down costs one attempt in all.
            with open_graph(location) as graph:
                graph.cypher().read(lambda _: None)
        # One may have waited for another: a predecessor that comes from a different clone.
        while (failed := self._import(entries)) and len(failed) < len(entries):
            entries = list(failed)
        for entry, fault in failed.items():
            self._keep(entry, fault)

    def _import(self, entries: Sequence[str]) -> dict[str, GraphModelError]:
        """All in one transaction, else by halves: a bad entry costs a logarithm of attempts."""
        if not entries:
            return {}
        try:
            files = self._with_predecessors(entries)
            self.writes.append(SidecarInput(files, "import").write(self.writer))
        except GraphModelError as cause:
            if any(map(self._concerns_all, cause.diagnostics)):
                raise
            if len(entries) == 1:
                return {entries[0]: cause}
            half = len(entries) // 2
            return self._import(entries[:half]) | self._import(entries[half:])
        self.imported += entries
        return {}

    def _with_predecessors(self, entries: Iterable[str]) -> list[str]:
        """A sidecar brings those that its `continues` leads back to. No folder is listed."""
        found: dict[str, None] = {}
        file: str | None
        for file in entries:
            while file and file not in found:
                found[file] = None
                file = self._earlier(file)
        return list(found)

    def _concerns_all(self, fault: Diagnostic) -> bool:
        in_graph_file = fault.span is not None and fault.span.file == str(self.writer.location)
        damaged = fault.code is Code.DAMAGED_GRAPH and in_graph_file
        in_model = fault.code.id.startswith("M")
        return fault.code in _OF_THE_GRAPH or damaged or in_model

    def _keep(self, entry: str, cause: GraphModelError) -> None:
        first = cause.diagnostics[0]
        place = f"{first.span}: " if first.span and first.span.file != entry else ""
        hint = first.hint
        if not os.path.lexists(entry):
            hint = "restore it, or remove its line from the queue file"
        message = f"this stays pending: {place}{first.message} [{first.code.id}]"
        self.warnings.append(warning(Code.PENDING, message, Span(entry), hint))


def _together(writes: Sequence[WriteResult], writer: Writer) -> WriteResult:
    def total(counts: Callable[[WriteResult], Any]) -> list[int]:
        return [sum(column) for column in zip(*(astuple(counts(w)) for w in writes), strict=True)]

    return WriteResult(
        str(writer.location),
        HandoffCounts(*total(lambda write: write.handoffs)),
        Counts(*total(lambda write: write.nodes)),
        Counts(*total(lambda write: write.relationships)),
        writes[-1].stale_handoffs if writes else 0,
        writer.options.dry_run,
        tuple(change for write in writes for change in write.changes),
        tuple(diagnostic for write in writes for diagnostic in write.warnings),
        model=writes[-1].model if writes else "",
    )


def acknowledging(
    location: Location, files: Mapping[str, object], run: Callable[[], WriteResult]
) -> WriteResult:
    """Run an explicit import of the sidecars `files`, and unqueue those that it commits.

    `files` gives each real path with the stamp that it had before it was read. It never creates a
    queue, and a queue's fault is only a warning: the import does not need it.
    """
    faults: list[Diagnostic] = []
    queued: set[str] = set()
    with ExitStack() as stack:
        with gathering(faults):
            queue = queue_of(location)
            if ours := files.keys() & queue.pending():
                stack.enter_context(queue.locked())
                queued = ours
        result = run()
        if queued:
            with gathering(faults):
                # A sidecar that was saved again since we read it must stay on the queue.
                _acknowledge(queue, {it for it in queued if stamp(it) == files[it]}, location)
    return replace(result, warnings=(*result.warnings, *as_warnings(faults)))


def _acknowledge(queue: QueueFile, committed: Collection[str], location: Location) -> None:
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
