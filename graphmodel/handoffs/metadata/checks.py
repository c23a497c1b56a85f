"""`required` and `unique`. Any `BREACH` among a file's warnings fails `test`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from graphmodel.diagnostics import Code, Diagnostic, Span, warning
from graphmodel.handoffs.handoff import UniqueValue

if TYPE_CHECKING:
    from graphmodel.handoffs.metadata.fields import Metadata


def missing(metadata: Metadata, file: str) -> Iterator[Diagnostic]:
    """A value of the wrong type has its own warning, and an empty list counts as missing."""
    for name, field in metadata.conventions.fields.items():
        value, span = metadata.values.get(name), metadata.spans.get(name)
        if field.required and (value == [] or (value is None and span is None)):
            hint = f"give `{field.path or name}` a value"
            yield warning(Code.BREACH, f"`{name}` is required", span or Span(file, 1), hint)


def unique_values(metadata: Metadata, collection: str, document: str) -> Iterator[UniqueValue]:
    for name, span in metadata.spans.items():
        if metadata.conventions.fields[name].unique and name in metadata.values:
            value = metadata.values[name]
            for item in value if isinstance(value, list) else [value]:
                yield UniqueValue(collection, name, str(item), document, span.file, span.line)


def duplicates(values: Iterable[UniqueValue]) -> Iterator[Diagnostic]:
    """A breach at each holder. The versions of one document on several branches count once."""
    groups: dict[tuple[str, str, str], dict[str, Span]] = {}
    for it in sorted(values):
        group = groups.setdefault((it.collection, it.field, it.value), {})
        group.setdefault(it.document, Span(it.file, it.line))
    for (_, field, value), group in groups.items():
        first, *others = group
        for document, span in group.items() if others else ():
            other = others[0] if document == first else first
            more = f" and {len(others) - 1} more" if others[1:] else ""
            message = f"`{field}` must be unique, but `{value}` is also that of {other}{more}"
            yield warning(Code.BREACH, message, span, "give one of them another value")
