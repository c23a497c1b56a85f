"""The labels, relationships and properties of a declared query, against the model's."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from graphmodel.compiler import ir
from graphmodel.compiler.statements import LABEL
from graphmodel.compiler.translation.tokens import Token
from graphmodel.compiler.translation.values import TypedCypher, Use, look_up
from graphmodel.diagnostics import nearest, suggest

_CONTROL = f"{LABEL}Control"
_Type = ir.NodeType | ir.Relationship


class QueryFault(NamedTuple):
    message: str
    hint: str
    start: int = 0  # in the query
    length: int = 0  # 0 for the query as a whole


def faults_in(query: ir.Query, uses: Sequence[Use], model: ir.Model) -> list[QueryFault]:
    checker = _Checker(model, {"namespace", *(parameter.name for parameter in query.params)})
    faults = {fault for use in uses for fault in checker.faults(use)}
    return sorted(faults, key=lambda fault: (fault.start, fault.message))


class _Checker:
    """The translation names each variable apart. It has the types of the pattern that binds it."""

    def __init__(self, model: ir.Model, parameters: Collection[str]) -> None:
        self._model, self._parameters = model, parameters
        self._labels = {LABEL, _CONTROL}.union(*(node.labels for node in model.nodes))
        self._types: dict[str, Sequence[_Type]] = {}  # none where they are not known
        self._kinds: dict[str, set[str]] = {}  # of the properties that were looked up

    def faults(self, use: Use) -> Iterator[QueryFault]:
        kind, written, values = use
        types = [self._types.get(value.cypher, ()) for value in values]
        if kind == "pattern":
            yield from self._pattern(values[0], written)
        elif kind == "hop":
            yield from _misfit(written, *types)
        elif kind == "label test" and any(isinstance(it, ir.NodeType) for it in types[0]):
            yield from _unknown(written, "label", self._labels)
        elif kind == "alias":  # the column of a union has several values
            self._types[values[0].cypher] = () if values[0].cypher in self._types else types[1]
        elif kind == "property":
            yield from self._property(values[0], types[0], written[0])
        elif kind == "comparison":
            yield from self._comparison(written[:3], *values)
        elif kind == "parameter" and (name := written[0].text.strip("$`")) not in self._parameters:
            meant = nearest(name, self._parameters)
            hint = f"did you mean `${meant}`?" if meant else "declare it under `params:`"
            yield _at(written, f"there is no parameter `{name}`", hint)

    def _pattern(self, element: TypedCypher, written: list[Token]) -> Iterator[QueryFault]:
        signs = {token.text for token in written}
        names = {token.name for token in written if token.kind == "name" and "!" not in signs}
        if element.kind == "edge":
            edges = self._model.relationships
            self._types.setdefault(element.cypher, [e for e in edges if e.id in names or not names])
            yield from _unknown(written, "relationship", {edge.id for edge in edges})
            return
        names &= self._labels  # an unknown one is reported, and says nothing of the type
        fits = names.intersection if "|" in signs and names else names.issubset
        nodes = [node for node in self._model.nodes if fits({LABEL, *node.labels})]
        self._types.setdefault(element.cypher, nodes)
        yield from _unknown(written, "label", self._labels)
        if not nodes and _CONTROL not in names:
            message = f"no node type has all the labels `{''.join(it.text for it in written)}`"
            yield _at(written, message, "write `|` between labels of which one will do")

    def _property(
        self, owner: TypedCypher, types: Sequence[_Type], token: Token
    ) -> Iterator[QueryFault]:
        name, properties = token.name, [each for type in types for each in type.properties]
        bases = (each.type.base for each in properties if each.name == name)
        kinds = {"number" if base in ("int", "float") else base for base in bases}
        self._kinds[look_up(owner, name).cypher] = kinds
        known = {"namespace", *(each.name for each in properties)}
        known.update("id" for type in types if isinstance(type, ir.NodeType))
        # Others may put any property on an enriched or external node. Bookkeeping starts with `_`.
        if not (name in known or name.startswith("_") or all(map(_is_open, types))):
            ids = [type.id for type in types]
            whose = " or ".join(ids) if len(ids) <= 3 else "type that fits here"
            yield _at([token], f"no {whose} has the property `{name}`", suggest(name, known))

    def _comparison(
        self, written: list[Token], left: TypedCypher, right: TypedCypher
    ) -> Iterator[QueryFault]:
        """Cypher compares a date with a text, or a text with a number, without an error."""
        dated = re.match(r"(date|datetime)\(['\"]", right.cypher)
        given = dated[1] if dated else {"text": "string", "number": "number"}.get(right.kind)
        if given and len(kinds := self._kinds.get(left.cypher, set())) == 1 and given not in kinds:
            message = f"`{written[-1].name}` is a {min(kinds)}, but is compared with a {given}"
            yield _at(written, message, "they are never equal; give both sides one type")


def _unknown(written: list[Token], what: str, known: Collection[str]) -> Iterator[QueryFault]:
    for it in (token for token in written if token.kind == "name" and token.name not in known):
        yield _at([it], f"the model has no {what} `{it.name}`", suggest(it.name, known))


def _misfit(written: list[Token], *types: Sequence[_Type]) -> Iterator[QueryFault]:
    """An arrow between two nodes that its relationship never joins that way round."""
    left, right, signs = (
        {t.id for t in types[0]},
        {t.id for t in types[2]},
        {t.text for t in written},
    )
    edges = [type for type in types[1] if isinstance(type, ir.Relationship)]
    is_one_hop = signs.isdisjoint("*+") and written[-1].text != "}"
    ways = [(left, right)] * ("<" not in signs) + [(right, left)] * (">" not in signs)
    fits = (a & {*edge.sources} and b & {*edge.targets} for a, b in ways for edge in edges)
    if is_one_hop and ":" in signs and left and right and edges and ways and not any(fits):
        hint = f"it goes from {', '.join(edges[0].sources)} to {', '.join(edges[0].targets)}"
        yield _at(written, f"{edges[0].id} never joins these nodes in this direction", hint)


def _is_open(type: _Type) -> bool:
    return isinstance(type, ir.NodeType) and (type.write == "enrich" or type.identity == "external")


def _at(written: list[Token], message: str, hint: str) -> QueryFault:
    start, last = written[0].start, written[-1]
    return QueryFault(message, hint, start, last.start + len(last.text) - start)
