"""The named queries that walk the graph as it is stored: one row a node or edge, none grouped."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from graphmodel.answers.memory import Memory
from graphmodel.answers.named import Named, text_parameter
from graphmodel.answers.results import Answer, tabulate
from graphmodel.answers.revisions import Revisions
from graphmodel.answers.timeline import RecalledHandoff
from graphmodel.compiler import ir, roles
from graphmodel.diagnostics import Code, error
from graphmodel.executor.graph import CypherGraph

Params = Mapping[str, Any]


def _ids(memory: Memory, _: Params) -> Answer:
    sessions = _sessions(memory)
    rows = [
        (h.collection, sessions.get(h.id), h.id, _filename(h), h.project)
        for h in _covered(memory, memory.series)
    ]
    columns = "projectId", "sessionId", "handoffId", "filename", "project"
    return tabulate(columns, sorted(rows, key=lambda row: (row[3], row[0])), columns[:4])


def _of_project(memory: Memory, params: Params) -> Answer:
    handoffs = memory.handoffs.values()
    return _records(memory, (h for h in handoffs if params["projectId"] in _project_ids(h)))


def _of_session(memory: Memory, params: Params) -> Answer:
    sessions, handoffs = _sessions(memory), memory.handoffs.values()
    return _records(memory, (h for h in handoffs if sessions.get(h.id) == params["sessionId"]))


def _of_handoff(memory: Memory, params: Params) -> Answer:
    handoffs = memory.handoffs.values()
    return _records(memory, (h for h in handoffs if params["handoffId"] in (h.id, h.path, h.file)))


def _chain(memory: Memory, params: Params) -> Answer:
    wanted = params["projectId"]
    handoffs = (h for h in memory.series if not wanted or wanted in _project_ids(h))
    ordered = sorted(_covered(memory, handoffs), key=lambda h: (h.project, h.directory or ""))
    rows = (
        (h.directory, _filename(h), h.continues and _filename(h.continues), h.date, h.project)
        for h in ordered
    )
    return tabulate(("folder", "handoff", "continues", "date", "project"), rows)


def by_field(question: ir.Question, field: str) -> Named:
    """A question about the handoffs whose metadata gives a field one value."""
    parameter = question.parameter or field

    def run(memory: Memory, params: Params) -> Answer:
        handoffs = _with_value(memory, field, params[parameter])
        if question.record_type:
            return _records_of_type(memory, handoffs, question.record_type)
        handoffs.sort(key=lambda h: (h.project, h.directory or "", h.rank))
        rows = ((h.project, h.directory, _filename(h), h.date) for h in handoffs)
        return tabulate(("project", "folder", "handoff", "date"), rows)

    return Named(question.name, question.description, run, text_parameter(parameter))


def _records_of_type(memory: Memory, handoffs: Iterable[RecalledHandoff], type: str) -> Answer:
    records = Revisions(memory, handoffs).records(type)
    rows = [(_filename(r.handoff), r.text, r.handoff.path, r.section, r.source) for r in records]
    places = "source_file", "source_section", "source"
    text = "text" if type in ("handoff", *places) else type
    rows.sort(key=lambda row: row[:2])
    return tabulate(("handoff", text, *places), rows, (text, "source"))


def _derived(memory: Memory, _: Params) -> Answer:
    rows = []
    for edge in memory.derived:
        a, b = memory.record(edge.source), memory.record(edge.target)
        if a and b and any(memory.selection.covers(end.date) for end in (a, b)):
            places = a.handoff.path, b.handoff.path, a.source, b.source
            rows.append((edge.type, a.text, b.text, edge.confidence, edge.model, *places))
    columns = "rel", "source", "target", "confidence", "model", "sourceFile", "targetFile"
    headline = "source", "sourceAt", "rel", "confidence", "target", "targetAt"
    return tabulate((*columns, "sourceAt", "targetAt"), rows, headline)


def _boundary(memory: Memory, _: Params) -> Answer:
    found: Sequence[Any] = ()
    if memory.location.engine == "neo4j":  # nothing else can write to an embedded graph
        found = memory.engine.read(lambda it: CypherGraph(it, memory.location).run("boundary"))
    rows = [(id, type, sorted(labels)) for id, type, labels in found]
    return tabulate(("id", "relationship", "other_labels"), sorted(rows, key=str))


def _records(memory: Memory, handoffs: Iterable[RecalledHandoff]) -> Answer:
    chosen = _covered(memory, handoffs)
    stored = Revisions(memory, chosen)
    rows = [
        (_filename(r.handoff), r.type, r.text, r.handoff.path, r.section, r.source)
        for type in memory.record_types
        for r in stored.records(type)
    ]
    rows.sort(key=lambda row: (row[0], row[1], row[4] or "", row[2]))
    columns = "handoff", "type", "text", "source_file", "source_section", "source"
    notes = () if chosen else ("No handoff fits; `graphmodel query ids` lists the ids.",)
    return tabulate(columns, rows, ("type", "text", "source"), notes)


def _with_value(memory: Memory, field: str, value: str) -> list[RecalledHandoff]:
    """The handoffs whose metadata gives `field` this value."""
    if not roles.metadata_rule(memory.model, field):
        hint = "add a `metadata` rule for it, as the default model has, and sync"
        raise error(Code.BAD_QUERY, f"the graph's model makes no node for `{field}`", None, hint)
    ids = set(memory.reads.with_value(field, value, memory.handoffs))
    return _covered(memory, (h for h in memory.handoffs.values() if h.id in ids))


def _sessions(memory: Memory) -> dict[str, str]:
    return dict(memory.reads.sessions(memory.handoffs))


def _covered(memory: Memory, handoffs: Iterable[RecalledHandoff]) -> list[RecalledHandoff]:
    return [handoff for handoff in handoffs if memory.selection.covers(handoff.date)]


def _project_ids(handoff: RecalledHandoff) -> tuple[str, str]:
    return handoff.project, handoff.collection


def _filename(handoff: RecalledHandoff) -> str:
    return handoff.path.rpartition("/")[2]


HANDOFF_QUERIES = (
    Named("ids", "The project, session and handoff id of each handoff.", _ids),
    Named("project", "Every record of a project.", _of_project, text_parameter("projectId")),
    Named("session", "Every record of a session.", _of_session, text_parameter("sessionId")),
    Named("handoff", "Every record of a handoff.", _of_handoff, text_parameter("handoffId")),
    Named(
        "chain",
        "Each handoff and the one that it continues.",
        _chain,
        (ir.Parameter("projectId", "string", ""),),
    ),
)

EDGE_QUERIES = (
    Named(
        "derived",
        "The relationships that AI rules made, the surest first.",
        _derived,
        options=("project", "since", "min_confidence"),
    ),
    Named(
        "boundary",
        "Relationships from outside the namespace, which stop a rebuild.",
        _boundary,
        options=(),
    ),
)
