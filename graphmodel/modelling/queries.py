"""A model's declared queries, checked: the embedded engine parses them, and the model has the rest.

Each fault is a warning. Release 0.1.0 accepted any text here, and Neo4j has Cypher that the
embedded engine lacks.
"""

from __future__ import annotations

from collections.abc import Iterator

from graphmodel.compiler import ir
from graphmodel.compiler.querynames import QueryFault, faults_in
from graphmodel.compiler.translation.clauses import translate
from graphmodel.compiler.translation.tokens import Untranslatable
from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, warning
from graphmodel.engines import freequery
from graphmodel.engines.embedded import planning_fault
from graphmodel.validator.checked import CheckedModel


def check_queries(checked: CheckedModel, model: ir.Model) -> Iterator[Diagnostic]:
    for query in model.queries:
        if checked.data["queries"][query.name].get("check", True):
            path = ("queries", query.name, "cypher")
            for fault in _faults(query, model):
                span = checked.source.span(path)
                if fault.length:
                    span = checked.source.span_within(path, fault.start, fault.length)
                yield warning(Code.DECLARED_QUERY, fault.message, span, fault.hint)


def _faults(query: ir.Query, model: ir.Model) -> list[QueryFault]:
    message = "the embedded engine cannot read this query: "
    hint = "correct it or, if it is for Neo4j alone, add `check: false`"
    try:
        freequery.check(query.cypher, {})
        translation = translate(query.cypher)
    except GraphModelError as cause:
        return [
            QueryFault(cause.diagnostics[0].message, "a declared query may only read the graph")
        ]
    except Untranslatable as cause:
        return [QueryFault(message + cause.reason, hint, cause.start, 1)]
    faults = faults_in(query, translation.uses, model)
    reason = planning_fault(translation)
    return [QueryFault(message + reason, hint), *faults] if reason else faults
