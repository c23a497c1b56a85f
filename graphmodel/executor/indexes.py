"""Making the database's indexes follow a namespace's models, once its data is committed."""

from __future__ import annotations

import json
from contextlib import suppress

from graphmodel.compiler.indexes import (
    STORED_MODELS,
    Index,
    create_indexes,
    drop_index,
    indexes_of,
)
from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, warning
from graphmodel.engines.server import ServerEngine
from graphmodel.store.models import Models, Remembered


def update_indexes(engine: ServerEngine, before: Models, now: Models) -> list[Diagnostic]:
    """A failure is a warning: every answer is the same without an index."""
    named = {it.name: it for each in now.in_use for it in create_indexes(each.model, "neo4j")}
    create = list(named.values())
    drop = [drop_index(index) for index in sorted(_retired(engine, before, now))]
    try:
        if create or drop:
            engine.change_indexes(create, drop)
    except GraphModelError as cause:
        message = f"the graph was written, but not its indexes: {cause.diagnostics[0].message}"
        hint = "the next write makes missing ones; ours have names like `handoff_memory_…`"
        return [warning(Code.INDEX_UNCHANGED, message, None, hint)]
    return []


def _retired(engine: ServerEngine, before: Models, now: Models) -> set[Index]:
    """Those that the namespace declared, and that no project of the database declares now."""
    # A stored model that cannot be read may declare any of them.
    with suppress(GraphModelError, ValueError, TypeError):
        if before != now and (retired := _declared(before.in_use) - _declared(now.in_use)):
            for last, others in engine.read(lambda it: it.read(STORED_MODELS, {})):
                texts = [last, *(text for _, text, users in json.loads(others or "[]") if users)]
                retired -= _declared([Remembered("", "", text) for text in texts])
            return retired
    return set()


def _declared(models: list[Remembered]) -> set[Index]:
    return {index for each in models for index in indexes_of(each.model)}
