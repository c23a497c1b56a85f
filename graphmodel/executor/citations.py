"""Which record a citation means, among those that hold its name."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from graphmodel.executor.naming import Naming
from graphmodel.extraction.citations import letters, parse, short_id, sketch, whole_path
from graphmodel.extraction.facts import Reference, Stood

_REWORDED = 0.5  # the share of two sketches that shows them to be of one record


class Found(NamedTuple):
    """A node that holds a name."""

    naming: Naming  # of its document
    key: str
    line: int | None


def cited(
    citing: Naming, reference: Reference, found: Mapping[str, Found], texts: Mapping[str, str]
) -> list[str]:
    """One node, none, or those between which it is ambiguous. `texts` are the records', by id."""
    citation = parse(reference.name)
    nodes = [node for node in found if node != reference.origin]
    if file := citation.file:
        whole = [node for node in nodes if found[node].naming.is_file(whole_path(file))]
        in_file = whole or [node for node in nodes if found[node].naming.is_file(file)]
        if not (stood := reference.stood):
            return in_file
        same = [node for node in nodes if short_id(texts.get(node, "")) == stood.short_id]
        nodes = [node for node in in_file if node in same] or _reworded(stood, in_file, texts)
        nodes = nodes or same
    elif citation.name == reference.name:  # a name from `known_as`
        return nodes
    wording = {node: letters(texts.get(node, "")) for node in (*nodes, reference.origin)}
    if quotation := citation.quotation:
        nodes = [n for n in nodes if wording[reference.origin] != wording[n]]
        nodes = [n for n in nodes if wording[n].startswith(quotation)]
    # What is written later must not make an old citation ambiguous.
    nodes = [n for n in nodes if found[n].naming.rank <= citing.rank] or nodes
    nodes = [n for n in nodes if wording[n] == quotation] or nodes
    # Verbatim repeats are one record, and the first stands for it.
    first: dict[tuple[str, str], str] = {}
    for node in sorted(nodes, key=lambda node: (found[node].naming.rank, node)):
        first.setdefault((found[node].key, wording[node]), node)
    return list(first.values())


def _reworded(stood: Stood, nodes: list[str], texts: Mapping[str, str]) -> list[str]:
    """The record that is most like the one that stood there, of those that are new since."""
    old = set(stood.sketch)
    likeness = {}
    for node in nodes:
        if (text := texts.get(node)) and short_id(text) not in stood.beside:
            new = set(sketch(text))
            likeness[node] = len(old & new) / (len(old | new) or 1)
    best = max([_REWORDED, *likeness.values()])
    return [node for node in likeness if likeness[node] == best]
