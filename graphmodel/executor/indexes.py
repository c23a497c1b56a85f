"""Making the database's indexes follow a namespace's model, once its data is committed."""

from __future__ import annotations

from contextlib import suppress

from graphmodel.compiler.indexes import (
    STORED_MODELS,
    Index,
    create_indexes,
    drop_index,
    indexes_of,
)
from graphmodel.compiler.plan import Plan
from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, warning
from graphmodel.engines.server import ServerEngine
from graphmodel.store.store import Remembered


def update_indexes(engine: ServerEngine, plan: Plan, before: Remembered | None) -> list[Diagnostic]:
    """A failure is a warning: every answer is the same without an index."""
    create = create_indexes(plan.model, plan.engine)
    drop = [drop_index(index) for index in sorted(_retired(engine, plan, before))]
    try:
        if create or drop:
            engine.change_indexes(create, drop)
    except GraphModelError as cause:
        message = f"the graph was written, but not its indexes: {cause.diagnostics[0].message}"
        hint = "the next write makes missing ones; ours have names like `handoff_memory_…`"
        return [warning(Code.INDEX_UNCHANGED, message, None, hint)]
    return []


def _retired(engine: ServerEngine, plan: Plan, before: Remembered | None) -> set[Index]:
    """Those that the namespace declared, and that no namespace of the database declares now."""
    with suppress(GraphModelError):  # a stored model that cannot be read may declare any of them
        if before and (retired := indexes_of(before.model) - indexes_of(plan.model)):
            for (stored,) in engine.read(lambda transaction: transaction.read(STORED_MODELS, {})):
                retired -= indexes_of(Remembered("", "", stored).model)
            return retired
    return set()
