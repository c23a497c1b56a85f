"""Several models as one, for a reader of projects that have different ones."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

from msgspec.structs import replace

from graphmodel.compiler import ir, roles

T = TypeVar("T")


def combined(models: Sequence[ir.Model]) -> ir.Model:
    """All that any of them declares. An id may then occur twice, so no plan can be made of it."""
    if len(models) == 1:
        return models[0]
    # `Model.document` is the first document rule, and says whether there are sections.
    models = sorted(models, key=lambda model: model.document.sections is None)
    parts = (name for name in ir.Model.__struct_fields__ if name not in ("description", "warnings"))
    union: dict[str, Any] = {name: _union(getattr(it, name) for it in models) for name in parts}
    union["records"] = tuple(_hiding_nothing(entry, models) for entry in union["records"])
    return ir.Model(**union)


def _hiding_nothing(entry: ir.RecordMeaning, models: Sequence[ir.Model]) -> ir.RecordMeaning:
    """One project's `newest_only` must not hide the older records of another."""
    makers = (model for model in models if roles.record_rule(model, entry.record_type))
    stated = ((it.record_type for it in model.records if it.newest_only) for model in makers)
    if entry.newest_only and not all(entry.record_type in types for types in stated):
        return replace(entry, newest_only=None)
    return entry


def _union(groups: Iterable[Sequence[T]]) -> tuple[T, ...]:
    union: list[T] = []
    for group in groups:
        union += [each for each in group if each not in union]
    return tuple(union)
