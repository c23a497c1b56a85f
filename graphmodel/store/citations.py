"""Which record a citation means, among those that hold its name."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Mapping, Set
from functools import cached_property
from typing import NamedTuple

from graphmodel.extraction.citations import letters, parse, short_id, sketch, whole_path
from graphmodel.extraction.facts import Reference, Stood

_REWORDED = 0.5  # the share of two sketches that shows them to be of one record


class Holder(NamedTuple):
    """A node that holds a name."""

    file: int
    rank: str
    line: int | None


class Candidates:
    """The nodes that hold one name. `record` gives a node's labels and text."""

    def __init__(
        self, holders: Mapping[str, Holder], record: Callable[[str], tuple[str, str]]
    ) -> None:
        self.holders, self._record = holders, record

    def cited(
        self, reference: Reference, rank: str, files_named: Callable[[str], Set[int]]
    ) -> list[str]:
        """One node, none, or those between which it is ambiguous. `rank` is the citing file's."""
        citation, holders = parse(reference.name), self.holders
        if quotation := citation.quotation:
            own = self._wording(reference.origin)
            nodes = [node for node in self._starting_with(quotation) if self._wording(node) != own]
        else:
            nodes = [node for node in holders if node != reference.origin]
        if file := citation.file:
            whole = [node for node in nodes if holders[node].file in files_named(whole_path(file))]
            in_file = whole or [node for node in nodes if holders[node].file in files_named(file)]
            if not (stood := reference.stood):
                return in_file
            same = [node for node in nodes if short_id(self._record(node)[1]) == stood.short_id]
            nodes = [n for n in in_file if n in same] or self._reworded(stood, in_file) or same
        elif citation.name == reference.name:  # a name from `known_as`
            return nodes
        # What is written later must not make an old citation ambiguous.
        nodes = [node for node in nodes if holders[node].rank <= rank] or nodes
        nodes = [node for node in nodes if self._wording(node) == quotation] or nodes
        # Verbatim repeats are one record, and the first stands for it.
        first: dict[tuple[str, str], str] = {}
        for node in sorted(nodes, key=lambda node: (holders[node].rank, node)):
            first.setdefault((self._record(node)[0], self._wording(node)), node)
        return list(first.values())

    def _wording(self, node: str) -> str:
        return letters(self._record(node)[1])

    @cached_property
    def _by_wording(self) -> list[tuple[str, str]]:
        return sorted((self._wording(node), node) for node in self.holders)

    def _starting_with(self, quotation: str) -> list[str]:
        start, end = (
            bisect_left(self._by_wording, (it,)) for it in (quotation, f"{quotation}\U0010ffff")
        )
        return [node for _, node in self._by_wording[start:end]]

    def _reworded(self, stood: Stood, nodes: list[str]) -> list[str]:
        """The record that is most like the one that stood there, of those that are new since."""
        old = set(stood.sketch)
        likeness = {}
        for node in nodes:
            if (text := self._record(node)[1]) and short_id(text) not in stood.beside:
                new = set(sketch(text))
                likeness[node] = len(old & new) / (len(old | new) or 1)
        best = max([_REWORDED, *likeness.values()])
        return [node for node in likeness if likeness[node] == best]
