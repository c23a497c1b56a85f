"""The labels, relationships and properties of a declared query, against the model's.

An engine parses the query, but shows no tree. So this reads patterns and property look-ups from the
text, and speaks only where the query is wrong however its variables are scoped.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from graphmodel.compiler import ir
from graphmodel.compiler.statements import LABEL
from graphmodel.diagnostics import nearest, suggest

_TEXT_OR_COMMENT = re.compile(
    r"""(`[^`]*`) | '(?:\\.|[^'\\])*' | "(?:\\.|[^"\\])*" | (//[^\n\r]* | /\*.*?\*/)""", re.X | re.S
)
_NAME = r"(?:[^\W\d]\w*|`[^`]+`)"
_WHOLE_NAME = rf"(?<![\w.$`]){_NAME}"
_NAMES = rf":[\s!]*{_NAME}(?:\s*[:&|][\s:!]*{_NAME})*"
_INSIDE = rf"\s*(?P<variable>{_NAME}\s*)?(?P<names>{_NAMES}\s*)?"
_MAP = r"(?P<map>\{[^{}]*\}\s*)?"
_NODE = re.compile(rf"\({_INSIDE}{_MAP}(?:\)|(?<=\s)(?=WHERE\b))", re.I)
_EDGE = re.compile(
    rf"(?P<left><?)-\s*\[{_INSIDE}(?P<hops>\*[\s\d.]*)?{_MAP}\]\s*-(?P<right>>?)", re.I
)
_LABEL_TEST = re.compile(
    rf"(?:\b(?:WHERE|AND|X?OR|NOT|WHEN)\s|\()\s*(?P<variable>{_NAME})\s*(?P<names>{_NAMES})", re.I
)
_LOOK_UP = re.compile(rf"({_WHOLE_NAME})\.({_NAME})(?![\w.]*\()")
_CONSTANT = re.compile(
    r"""\s*(?:[<>]?=|[<>])\s*
    (?:(?P<string>'+) | (?P<number>-?[\d.]+) | (?P<date>date\('*\)) | (?P<datetime>datetime\('*\)))
    (?=\s*(?:$|[),\]}|]) | \s+\w)""",
    re.I | re.X,
)
_PROJECTION = re.compile(rf"({_WHOLE_NAME})\s*(\{{[^{{}}]*\}})")
_PROJECTED = re.compile(rf"[{{,]\s*\.({_NAME})")
_KEY = re.compile(rf"[{{,]\s*({_NAME})\s*:")
_GIVEN_A_VALUE = re.compile(
    rf"\bAS\s+({_NAME})|[\[(,]\s*({_NAME})\s+IN\b|\b(?:reduce\s*\(|LET\s|YIELD\s)\s*({_NAME})", re.I
)
_RENAMED = re.compile(rf"(?:\b(?:WITH|DISTINCT|RETURN)\s|,)\s*({_NAME})\s+(?=AS\s)", re.I)
_NEW_SCOPE = re.compile(r"(?<!STARTS )(?<!ENDS )\bWITH\b|\bCALL\b|[}|]", re.I)
_KEPT_BY = re.compile(
    r"\bWITH\s+(?:DISTINCT\s+)?((?:[\w*]+\s*,\s*)*[\w*]+)(?![\w.(]|\s+AS\b)", re.I
)
_STARTS_A_PATH = re.compile(r"(?:\bMATCH|[-,=>])\s*$", re.I)
_PART = re.compile(r"(?is).+?(?:(?<![.$:])\bUNION\b|$)")

_Type = ir.NodeType | ir.Relationship


class QueryFault(NamedTuple):
    message: str
    hint: str
    start: int = 0  # in the query
    length: int = 0  # 0 for the query as a whole


def faults_in(query: ir.Query, model: ir.Model) -> list[QueryFault]:
    code = _TEXT_OR_COMMENT.sub(lambda m: m[1] or (" " if m[2] else "'") * len(m[0]), query.cypher)
    faults = list(_parameters(query, code))
    for part in _PART.finditer(code):
        faults += _UnionBranch(model, " " * part.start() + part[0]).faults()
    return sorted(set(faults), key=lambda fault: (fault.start, fault.message))


def _parameters(query: ir.Query, code: str) -> Iterator[QueryFault]:
    known = {"namespace", *(parameter.name for parameter in query.params)}
    for used in re.finditer(r"(?<!\w)\$(\w+)", code):
        if used[1] not in known:
            meant = nearest(used[1], known)
            hint = f"did you mean `${meant}`?" if meant else "declare it under `params:`"
            yield QueryFault(f"there is no parameter `{used[1]}`", hint, used.start(), len(used[0]))


class _UnionBranch:
    """One part of a union, with all else blank. A variable has every type that it has anywhere."""

    def __init__(self, model: ir.Model, code: str) -> None:
        self.model, self.code = model, code
        self.labels = {LABEL, f"{LABEL}Control"}.union(*(node.labels for node in model.nodes))
        self.nodes, self.edges = list(_NODE.finditer(code)), list(_EDGE.finditer(code))
        self.variables: dict[str, list[_Type]] = {}  # without types where they are not known
        last_seen: dict[str, int] = {}
        renamed = {it.end(): _plain(it[1]) for it in _RENAMED.finditer(code)}
        bindings = [*self.nodes, *self.edges, *_GIVEN_A_VALUE.finditer(code)]
        for binding in sorted(bindings, key=lambda binding: binding.start()):
            is_given = binding.re is _GIVEN_A_VALUE
            group = binding.lastindex or 0 if is_given else "variable"
            if not (name := _plain(binding[group] or "")):
                continue
            seen = last_seen.get(name)
            if is_given:  # `WITH n AS m` hands on the types of `n`
                types = self.variables.get(renamed.get(binding.start(), ""), [])
            elif binding["names"] or (
                (seen is None or self._is_dropped(name, seen, binding.start()))
                and self._is_in_a_path(binding)
            ):
                types = self._types(binding)
            else:
                continue
            earlier = self.variables.get(name, [])
            is_known = types and (earlier or seen is None)
            self.variables[name] = (
                earlier + [t for t in types if t not in earlier] if is_known else []
            )
            last_seen[name] = binding.end()

    def faults(self) -> Iterator[QueryFault]:
        relationships = {relationship.id for relationship in self.model.relationships}
        for node in self.nodes:
            yield from self._unknown(node, "label", self.labels) or self._apart(node)
        for edge in self.edges:
            yield from self._unknown(edge, "relationship", relationships) or self._misfit(edge)
        for test in _LABEL_TEST.finditer(self.code):
            types = self.variables.get(_plain(test["variable"]))
            if types and isinstance(types[0], ir.NodeType):
                yield from self._unknown(test, "label", self.labels)
        for pattern in (each for each in (*self.nodes, *self.edges) if each["map"]):
            for key in _KEY.finditer(self.code, *pattern.span("map")):
                yield from _property(self._types(pattern), key, 1)
        for look_up in _LOOK_UP.finditer(self.code):
            types = self.variables.get(_plain(look_up[1]), [])
            yield from _property(types, look_up, 2)
            yield from _comparison(types, look_up)
        for projection in _PROJECTION.finditer(self.code):
            for key in _PROJECTED.finditer(self.code, *projection.span(2)):
                yield from _property(self.variables.get(_plain(projection[1]), ()), key, 1)

    def _is_dropped(self, name: str, start: int, end: int) -> bool:
        """Whether a variable may have gone out of scope between two places."""
        for scope in _NEW_SCOPE.finditer(self.code, start, end):
            kept = _KEPT_BY.match(self.code, scope.start())
            if not kept or {name, "*"}.isdisjoint(re.split(r"[\s,]+", kept[1])):
                return True
        return False

    def _is_in_a_path(self, pattern: re.Match[str]) -> bool:
        """False for the brackets of a function."""
        start, end = pattern.span()
        leads_on = self.code[end : end + 40].lstrip().startswith(("--", "-[", "<-"))
        is_placed = _STARTS_A_PATH.search(self.code, max(start - 200, 0), start)
        return pattern.re is _EDGE or leads_on or bool(is_placed)

    def _types(self, pattern: re.Match[str]) -> list[_Type]:
        written = pattern["names"] or ""
        names = set() if "!" in written else set(map(_plain, re.findall(_NAME, written)))
        if pattern.re is _EDGE:
            return [each for each in self.model.relationships if each.id in names or not names]
        names &= self.labels  # an unknown one is reported, and says nothing of the type
        if "|" in written and names:
            return [node for node in self.model.nodes if names & {LABEL, *node.labels}]
        return [node for node in self.model.nodes if names <= {LABEL, *node.labels}]

    def _unknown(
        self, pattern: re.Match[str], what: str, known: Collection[str]
    ) -> list[QueryFault]:
        faults = []
        for found in re.finditer(_NAME, pattern["names"] or ""):
            if (name := _plain(found[0])) not in known:
                place = pattern.start("names") + found.start(), len(found[0])
                hint = suggest(name, known)
                faults.append(QueryFault(f"the model has no {what} `{name}`", hint, *place))
        return faults

    def _apart(self, node: re.Match[str]) -> Iterator[QueryFault]:
        if not self._types(node) and f"{LABEL}Control" not in node["names"]:
            written, hint = node["names"].strip(), "write `|` between labels of which one will do"
            message = f"no node type has all the labels `{written}`"
            yield QueryFault(message, hint, node.start("names"), len(written))

    def _misfit(self, edge: re.Match[str]) -> Iterator[QueryFault]:
        """An arrow between two nodes that its relationship never joins that way round."""
        before, after = self.code[: edge.start()].rstrip(), self.code[edge.end() :].lstrip()
        left = self._ids(n for n in self.nodes if n.end() == len(before))
        right = self._ids(n for n in self.nodes if n.start() == len(self.code) - len(after))
        types = [type for type in self._types(edge) if isinstance(type, ir.Relationship)]
        if edge["hops"] or not (left and right and edge["names"] and types):
            return
        ways = [(left, right)] * (not edge["left"]) + [(right, left)] * (not edge["right"])
        fits = (a & {*type.sources} and b & {*type.targets} for a, b in ways for type in types)
        if ways and not any(fits):
            type = types[0]
            hint = f"it goes from {', '.join(type.sources)} to {', '.join(type.targets)}"
            message = f"{type.id} never joins these nodes in this direction"
            yield QueryFault(message, hint, edge.start(), len(edge[0]))

    def _ids(self, patterns: Iterator[re.Match[str]]) -> set[str]:
        if (node := next(patterns, None)) is None:
            return set()
        known = None if node["names"] else self.variables.get(_plain(node["variable"] or ""))
        return {type.id for type in known or self._types(node)}


def _is_open(type: _Type) -> bool:
    return isinstance(type, ir.NodeType) and (type.write == "enrich" or type.identity == "external")


def _property(types: Sequence[_Type], found: re.Match[str], group: int) -> Iterator[QueryFault]:
    name = _plain(found[group])
    # Others may put any property on an enriched or external node. Bookkeeping starts with `_`.
    if name[0] == "_" or all(map(_is_open, types)):
        return
    known = {"namespace", *(each.name for type in types for each in type.properties)}
    known.update("id" for type in types if isinstance(type, ir.NodeType))
    if name not in known:
        ids = list(dict.fromkeys(type.id for type in types))
        owner = " or ".join(ids) if len(ids) <= 3 else "type that fits here"
        message = f"no {owner} has the property `{name}`"
        yield QueryFault(message, suggest(name, known), found.start(group), len(found[group]))


def _comparison(types: Sequence[_Type], look_up: re.Match[str]) -> Iterator[QueryFault]:
    """Cypher compares a date with a text, or a text with a number, and silently finds nothing."""
    name, constant = _plain(look_up[2]), _CONSTANT.match(look_up.string, look_up.end())
    bases = {each.type.base for type in types for each in type.properties if each.name == name}
    kinds = {"number" if base in ("int", "float") else base for base in bases}
    if constant and len(kinds) == 1 and kinds != {constant.lastgroup}:
        message = f"`{name}` is a {min(kinds)}, but is compared with a {constant.lastgroup}"
        hint = "no row passes this test; give both sides one type"
        yield QueryFault(message, hint, look_up.start(), len(look_up[0]))


def _plain(name: str) -> str:
    return name.strip().strip("`")
