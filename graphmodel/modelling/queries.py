"""A model's declared queries, checked: the embedded engine parses them, and the model has the rest.

Each fault is a warning. Release 0.1.0 accepted any text here, and Neo4j has Cypher that the
embedded engine lacks.
"""

from __future__ import annotations

from collections.abc import Iterator

from graphmodel.compiler import ir
from graphmodel.compiler.querynames import QueryFault, faults_in
from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, warning
from graphmodel.engines import freequery
from graphmodel.engines.embedded import parse_fault
from graphmodel.validator.checked import CheckedModel


def check_queries(checked: CheckedModel, model: ir.Model) -> Iterator[Diagnostic]:
    for query in model.queries:
        if checked.data["queries"][query.name].get("check", True):
            path = ("queries", query.name, "cypher")
            for fault in (*_refusals(query.cypher), *faults_in(query, model)):
                span = checked.source.span(path)
                if fault.length:
                    span = checked.source.span_within(path, fault.start, fault.length)
                yield warning(Code.DECLARED_QUERY, fault.message, span, fault.hint)


def _refusals(cypher: str) -> Iterator[QueryFault]:
    try:
        freequery.check(cypher, {})
        found = parse_fault(cypher)
    except GraphModelError as cause:
        yield QueryFault(cause.diagnostics[0].message, "a declared query may only read the graph")
        return
    if found:
        reason, start = found
        hint = "correct it or, if it is for Neo4j alone, add `check: false`"
        message = f"the embedded engine cannot read this query: {reason}"
        yield QueryFault(message, hint, start or 0, int(start is not None))
