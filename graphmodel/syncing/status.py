"""`status`: what a graph holds, and what needs attention. It writes nothing."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, Span, as_warnings, gathering
from graphmodel.engines.target import Server, Target, resolve
from graphmodel.files import disk
from graphmodel.files.jsontext import JsonResult
from graphmodel.files.paths import ModelLike
from graphmodel.modelling.keptout import remembered
from graphmodel.sources.register import is_elsewhere
from graphmodel.store.names import standing_faults
from graphmodel.store.store import Store, StoredFile
from graphmodel.syncing import notices
from graphmodel.syncing.baseline import by_project
from graphmodel.syncing.models import ProjectModels, faults_of
from graphmodel.syncing.queuefile import VARIABLE, QueueFile, queue_of
from graphmodel.syncing.writer import Options, Writer
from graphmodel.text.exits import graded


@dataclass(frozen=True)
class CollectionStatus:
    id: str  # the technical project id
    folder: str
    handoffs: int
    stale_handoffs: int  # behind its project's model
    gone: bool
    documents: int = 0  # of a document set, which has no handoffs
    set: str | None = None


@dataclass(frozen=True)
class ProjectStatus:
    project_id: str  # canonical; the technical id where no handoff has one
    handoffs: int
    collections: tuple[CollectionStatus, ...]
    documents: int = 0
    model: str | None = None  # None for a plan
    model_version: str = ""  # the one that its `stale_handoffs` are measured against


@dataclass(frozen=True)
class GraphStatus:
    model: str | None  # the one that a new project gets; None for a plan or an empty graph
    model_version: str
    handoffs: int
    stale_handoffs: int
    nodes: int
    relationships: int
    labels: Mapping[str, int]
    relationship_types: Mapping[str, int]
    projects: tuple[ProjectStatus, ...]
    excluded: tuple[str, ...] = ()  # the patterns of `--exclude`
    documents: int = 0


@dataclass(frozen=True)
class QueueStatus:
    file: str
    pending: tuple[str, ...]


@dataclass(frozen=True)
class Status(JsonResult):
    """`graph` or `queue` is None where it cannot be read, and `errors` then says why."""

    target: str
    namespace: str
    graph: GraphStatus | None
    queue: QueueStatus | None
    errors: tuple[Diagnostic, ...] = ()
    warnings: tuple[Diagnostic, ...] = ()


def status(
    *, target: Target | None = None, model: ModelLike | None = None, mask: bool = True
) -> Status:
    """The graph's projects and counts, and the retry queue. Each is shown without the other.

    Handoffs are stale against `model`, which defaults to their project's, as its file now reads.
    """
    location = resolve(target)
    if isinstance(location, Server) and not location.password:
        location = resolve(target, saved=True)  # the graph that `import-saved` writes
    writer = Writer(location, Options(model))
    errors: list[Diagnostic] = []
    warnings: list[Diagnostic] = []
    graph = queue = None
    with gathering(errors):
        graph = _graph_status(writer, warnings)
    with gathering(errors):
        file = queue_of(location)
        queue = QueueStatus(str(file.path), tuple(file.pending()))
        warnings += _other_queues(file)
    kept, raised = graded(dict.fromkeys(warnings))
    return Status(str(location), location.namespace, graph, queue, (*errors, *raised), kept)


def _graph_status(writer: Writer, warnings: list[Diagnostic]) -> GraphStatus:
    def look(store: Store) -> GraphStatus:
        models = ProjectModels(store, writer.given)
        used = [models.current(it) for it in store.models.in_use]
        warnings.extend(as_warnings(faults_of(used)))  # which must not hide the graph
        warnings.extend(warning for model in used for warning in model.warnings)
        handoffs = store.handoffs()
        ids = {handoff.id for handoff in handoffs}
        warnings.extend(notices.of_roots(store.settings, handoffs))
        warnings.extend(notices.of_handoffs(store.abouts(notices.KEY), ids, ids))
        warnings.extend(notices.of_unique(store.abouts(notices.UNIQUE).values()))
        warnings.extend(standing_faults(store))
        return _read(store, models)

    with writer.connected(must_exist=True):
        return writer.read(look)


def _read(store: Store, models: ProjectModels) -> GraphStatus:
    projects = tuple(_project(name, it, models) for name, it in by_project(store).items())
    labels = store.label_counts()
    types = store.relationship_counts()
    return GraphStatus(
        model=store.remembered.source or None if store.remembered else None,
        model_version=models.current(store.remembered).plan.model_version,
        handoffs=sum(project.handoffs for project in projects),
        stale_handoffs=sum(c.stale_handoffs for p in projects for c in p.collections),
        nodes=store.count_nodes(),
        relationships=sum(types.values()),
        labels=labels,
        relationship_types=types,
        projects=projects,
        documents=sum(project.documents for project in projects),
        excluded=remembered(store.settings),
    )


def _project(name: str, handoffs: Sequence[StoredFile], models: ProjectModels) -> ProjectStatus:
    stored = models.stored.of(handoffs[0].collection_id)
    collections = tuple(_collections(handoffs, models))
    return ProjectStatus(
        name,
        sum(collection.handoffs for collection in collections),
        collections,
        sum(collection.documents for collection in collections),
        stored.source or None,
        models.current(stored).plan.model_version,
    )


def _collections(
    handoffs: Sequence[StoredFile], models: ProjectModels
) -> Iterator[CollectionStatus]:
    groups: dict[tuple[str, str], list[StoredFile]] = {}
    for handoff in handoffs:
        groups.setdefault((str(handoff.address), handoff.collection_id), []).append(handoff)
    for (name, id), group in sorted(groups.items()):
        version = models.current(models.stored.of(id)).plan.model_version
        stale, first = sum(handoff.model_version != version for handoff in group), group[0]
        # A rolling file that is read from git lives on there after it is deleted.
        folder = os.path.dirname(first.folder) if first.history else first.folder
        # Of another machine's folder nobody here can tell, or should be told to `forget` it.
        is_gone = not is_elsewhere(folder) and disk.is_missing(folder)
        if first.set_name:
            yield CollectionStatus(id, name, 0, stale, is_gone, len(group), first.set_name)
        else:
            yield CollectionStatus(id, name, len(group), stale, is_gone)


def _other_queues(queue: QueueFile) -> list[Diagnostic]:
    """Work queued before a password or a first `sync` changed the default graph must be seen."""
    notes = []
    for other in queue.neighbours():
        with suppress(GraphModelError):
            if count := len(other.entries()):
                message = f"{count} handoff(s) wait for another graph or namespace"
                hint = (
                    "run `graphmodel import-pending` with that target; "
                    f"with {VARIABLE} set to this file, it imports them here"
                )
                notes.append(Diagnostic(Code.PENDING, message, Span(str(other.path)), hint, "note"))
    return notes
