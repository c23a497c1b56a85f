"""The sections that list the rows of a model's query."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from graphmodel.answers.memory import Memory
from graphmodel.answers.named import bind
from graphmodel.answers.query import PROJECT_COLUMNS, RECEIVERS, Limits, received, run_cypher
from graphmodel.compiler import ir
from graphmodel.diagnostics import GraphModelError, error
from graphmodel.files.jsontext import compact
from graphmodel.store.models import Remembered

Row = Mapping[str, Any]
Lines = dict[str | None, list[str]]  # one for each row, by project; None stands for all projects


def rows_of(memory: Memory, projects: list[str]) -> dict[ir.BriefingSection, Lines]:
    """Of each section that lists a query, for the projects whose model has that section."""
    groups: dict[tuple[Remembered, ...], tuple[Memory, list[str]]] = {}
    for project in projects:
        own = memory.of_project(project) if len(memory.models) > 1 else memory
        groups.setdefault(tuple(own.models), (own, []))[1].append(project)
    found: dict[ir.BriefingSection, Lines] = {}
    for own, theirs in groups.values():
        queries = {query.name: query for query in own.model.queries}
        for declared in own.meaning.briefing:
            if declared.query:
                lines = found.setdefault(declared, {})
                for owner, rows in _rows(memory, declared, queries[declared.query], theirs):
                    lines[owner] = [_cells(memory, row) for row in rows]
    return found


def _rows(
    memory: Memory, declared: ir.BriefingSection, query: ir.Query, projects: list[str]
) -> Iterator[tuple[str | None, Sequence[Row]]]:
    """A query belongs to a project through a parameter or a column; else to all of them."""
    names = [parameter.name for parameter in query.params]

    def run(project: str | None) -> Sequence[Row]:
        given = received("", replace(memory.selection, project=project), names, tuple(RECEIVERS))
        try:
            values = bind(query.name, query.params, given)
            answer = run_cypher(memory.engine, memory.location, query.cypher, values, Limits())
        except GraphModelError as cause:
            fault = cause.diagnostics[0]
            message = f"the briefing's section `{declared.id}` failed: {fault.message}"
            hint = (
                f"correct `queries.{query.name}` in the model (parameters need defaults) and sync"
            )
            raise error(fault.code, message, None, hint) from None
        # Without an order the engines differ, and so would the briefing's bytes.
        is_ordered = "order by" in " ".join(query.cypher.lower().split())
        return answer.rows if is_ordered else sorted(answer.rows, key=compact)

    if any(name in names for name in RECEIVERS["project"]):
        yield from ((project, run(project)) for project in projects)
        return
    rows = run(None)
    column = next((name for name in PROJECT_COLUMNS if rows and name in rows[0]), None)
    if column is None:
        if memory.is_whole:  # or it would tell one project of the others
            yield projects[0] if len(projects) == 1 else None, rows
        return
    by_project: dict[Any, list[Row]] = defaultdict(list)
    for row in rows:
        by_project[str(row[column])].append({k: v for k, v in row.items() if k != column})
    yield from ((project, by_project[project]) for project in projects)


def _cells(memory: Memory, row: Row) -> str:
    """A leading text speaks for itself; other values go by their columns' names."""
    cells = (
        (f"{name}: " if i or not isinstance(value, str) else "")
        + (value if isinstance(value, str) else compact(value))
        for i, (name, value) in enumerate(row.items())
        if value is not None
    )
    return memory.shown("; ".join(cells))
