"""The marks by which the credentials of a note are masked in what was made from it."""

from __future__ import annotations

from collections.abc import Iterator

from graphmodel.extraction.facts import Edge, Facts, Link, Node, Reference, as_list
from graphmodel.handoffs.handoff import Handoff
from graphmodel.text.credentials import MASK, Quote, marks_of
from graphmodel.text.recogniser import find

_APART = "\n\0\n"


def marks_in_facts(facts: Facts, note: str | None) -> set[str]:
    """Without the `note`, as from a sidecar alone, only the facts' own texts tell."""
    quotes = [quote for quote in _properties(facts) if MASK not in quote.text]
    if note is None:
        note, quotes = _APART.join(text for text, _ in quotes), [Quote(t) for t, _ in quotes]
    return marks_of(note, quotes, public=f"{facts.project_id} {facts.path}")


def holds_credentials(facts: Facts) -> bool:
    """Whether any of their texts gives one away without its note."""
    names = (reference.name for reference in facts.references)
    return bool(find(_APART.join([*(quote.text for quote in _properties(facts)), *names])))


def marks_in_handoff(handoff: Handoff) -> set[str]:
    return marks_of(handoff.all_text, _parts(handoff))


def _properties(facts: Facts) -> Iterator[Quote]:
    nodes, edges = (*facts.nodes, *facts.shared_nodes), (*facts.edges, *facts.shared_edges)
    parts: list[Node | Edge | Link | Reference] = [*nodes, *edges, *facts.links, *facts.references]
    for made in parts:
        values = (item for value in made.props.values() for item in as_list(value))
        yield from (Quote(value, made.lines) for value in values if isinstance(value, str))


def _parts(handoff: Handoff) -> Iterator[Quote]:
    for record in handoff.records:
        yield Quote(record.text, (record.line_start, record.line_end))
    for name, line in handoff.metadata_lines.items():
        yield from (Quote(str(it), (line, line)) for it in as_list(handoff.metadata.get(name)))
    for number, text in enumerate((handoff.text or "").split("\n"), 1):
        yield Quote(text, (number, number))
