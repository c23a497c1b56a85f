"""A document that is known by its own fields. Its ids do not depend on its path."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from graphmodel.compiler import ir
from graphmodel.extraction.draft import keyed_id
from graphmodel.extraction.evaluate import Bindings, properties
from graphmodel.extraction.facts import DocumentKey
from graphmodel.handoffs.handoff import Handoff
from graphmodel.sources import ids


def keying(type: ir.NodeType, node: ir.Make) -> Callable[[Handoff], tuple[Handoff, DocumentKey]]:
    """Gives a document with the ids that follow from its key. One that lacks it keeps its own."""
    key = ir.Make(node.type, tuple(each for each in node.props if each.name in type.key))
    names = sorted(name for each in key.props for name in ir.names_in(each.value))
    fields = [name.removeprefix("metadata.") for name in names if name.startswith("metadata.")]
    values = properties(key)

    def keyed(handoff: Handoff) -> tuple[Handoff, DocumentKey]:
        props = values(Bindings(handoff))
        line = next(filter(None, map(handoff.metadata_lines.get, fields)), None)
        if lacking := [f"`{name}`" for name in type.key if props.get(name) in (None, "", [])]:
            return handoff, DocumentKey(" or ".join(lacking), line, is_given=False)
        id, records = keyed_id(type, props), []
        seen: Counter[tuple[str, str]] = Counter()
        for record in handoff.records:
            same = record.type, record.text
            records.append(record._replace(id=ids.record_id(id, *same, seen[same])))
            seen[same] += 1
        text = ", ".join(f"`{name}: {value}`" for name, value in props.items())
        return replace(handoff, id=id, records=tuple(records)), DocumentKey(text, line, True)

    return keyed
