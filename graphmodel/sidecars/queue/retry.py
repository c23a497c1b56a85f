"""`import-saved` and `import-pending`: queue first, then import whatever can be imported."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import astuple, dataclass, field, replace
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
    warning,
)
from graphmodel.engines.connect import open_engine
from graphmodel.engines.target import Server, Target, resolve
from graphmodel.executor.results import Counts, HandoffCounts, WriteResult
from graphmodel.files import slashed
from graphmodel.files.paths import ModelLike, StrPath
from graphmodel.files.text import is_storable, unreadable
from graphmodel.sidecars.export import outdated
from graphmodel.sidecars.input import SidecarInput
from graphmodel.sidecars.queue.acknowledge import acknowledge
from graphmodel.sidecars.queue.predecessors import Predecessors, read_sidecar
from graphmodel.sidecars.sidecar import sidecar_path
from graphmodel.sources.places import is_markdown
from graphmodel.syncing.queuefile import QueueFile, queue_of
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
    read_sidecar(saved)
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
    try:
        os.stat(handoff)
    except OSError as cause:
        raise unreadable(handoff, cause) from None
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
    run = _Run(writer)
    try:
        run.import_all(entries)
    except GraphModelError as cause:
        run.warnings += as_warnings(cause.diagnostics)
    imported = set(run.imported)
    if imported and not writer.options.dry_run:
        acknowledge(queue, imported, writer.location)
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


@dataclass
class _Run:
    writer: Writer
    imported: list[str] = field(default_factory=list)
    writes: list[WriteResult] = field(default_factory=list)
    warnings: list[Diagnostic] = field(default_factory=list)
    predecessors: Predecessors = field(default_factory=Predecessors)

    def import_all(self, entries: Sequence[str]) -> None:
        """Raises only what no entry is to blame for."""
        location = self.writer.location
        if entries and isinstance(location, Server):
            # Before any file is read, so that a server that is down costs one attempt in all.
            with open_engine(location) as engine:
                engine.read(lambda _: None)
        readable = []
        for entry in entries:
            try:
                self.predecessors.check(entry)
            except GraphModelError as cause:
                self._keep(entry, cause)
            else:
                readable.append(entry)
        # One may have waited for another: a predecessor that comes from a different clone.
        while (failed := self._import(readable)) and len(failed) < len(readable):
            readable = list(failed)
        for entry, fault in failed.items():
            self._keep(entry, fault)

    def _import(self, entries: Sequence[str]) -> dict[str, GraphModelError]:
        """All in one transaction, else by halves: a bad entry costs a logarithm of attempts."""
        if not entries:
            return {}
        try:
            files = self.predecessors.with_all(entries)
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
