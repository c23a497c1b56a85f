"""Patterns. kglite gets their shape, and what they say of properties goes to a WHERE."""

from __future__ import annotations

from dataclasses import dataclass, field

from graphmodel.compiler.translation import values
from graphmodel.compiler.translation.expressions import Expressions
from graphmodel.compiler.translation.values import Kind, TypedCypher, Use

_EDGE_STARTS = ("- [", "- - (", "- - >", "< - [", "< - -")


@dataclass
class Path:
    cypher: str = ""
    tests: list[str] = field(default_factory=list)
    is_shortest: bool = False
    edges: int = 0  # 2 stands for any number


class Patterns(Expressions):
    walks = 0  # of the graph or of a list, each of which may multiply the rows

    def sees_pattern(self) -> bool:
        """Whether a path comes next, and not an expression in brackets."""
        tokens = self.tokens
        ahead = 2 if tokens.sees("= (", ahead=1) and tokens.peek().name not in self.scope else 0
        if not tokens.sees("(", ahead=ahead):
            return False
        return bool(tokens.sees(*_EDGE_STARTS, ahead=tokens.past_brackets(ahead)))

    def pattern_test(self) -> TypedCypher:
        with self.inner_scope():
            path = self.path()
        return TypedCypher(f"EXISTS {{ MATCH {filtered(path.cypher, path.tests)} }}", "bool")

    def pattern_comprehension(self) -> TypedCypher:
        with self.inner_scope():
            path = self.path()
            self.walks += 2
            matches = filtered(path.cypher, path.tests + self.where())
            self.tokens.expect("|")
            result = self.expression()
        self.tokens.expect("]")
        return TypedCypher(f"[{matches} | {result.cypher}]", "list")

    def path(self) -> Path:
        tokens, path = self.tokens, Path()
        if tokens.sees("=", ahead=1):
            path.cypher = f"{self._bound(tokens.name(), 'unknown').cypher} = "
            tokens.next()
        if tokens.sees("SHORTEST", "ANY", "ALL"):
            way_round = "write `shortestPath((a)-[*]-(b))` or `allShortestPaths(…)`"
            raise tokens.lacking("path selectors", way_round)
        if shortest := tokens.take("SHORTESTPATH (", "ALLSHORTESTPATHS ("):
            path.is_shortest = True
            path.cypher += "allShortestPaths(" if shortest.startswith("ALL") else "shortestPath("
        node = self._node(path)
        while tokens.sees("-", "< -", "( ("):
            start, edge = tokens.place, self._edge(path)
            written, before, node = tokens.since(start), node, self._node(path)
            self.uses.append(Use("hop", written, (before, edge, node)))
        if shortest:
            tokens.expect(")")
            path.cypher += ")"
        return path

    def label_test(self, owner: TypedCypher, in_pattern: bool = False) -> str:
        tokens = self.tokens

        def label() -> str:
            if tokens.take("!"):
                return f"(NOT {label()})"
            if tokens.take("("):
                test = self.label_test(owner, in_pattern=True)
                tokens.expect(")")
                return test
            name, it = tokens.name(), owner.cypher
            return values.by_element(
                owner, f"({it}:{values.quote(name)})", f"(type({it}) = {name!r})"
            )

        parts = [label()]
        while operator := tokens.sees("&", ":", "| :", "|"):
            is_result = tokens.peek(1).name in self.scope or tokens.peek(1).kind != "name"
            if operator == "|" and not in_pattern and (is_result or tokens.sees("(", ahead=2)):
                break  # the bar of `[n IN nodes WHERE n:File | n.path]`
            tokens.take(operator)
            parts += ["OR" if "|" in operator else "AND", label()]
        return f"({' '.join(parts)})"

    def _node(self, path: Path) -> TypedCypher:
        self._refuse_group()
        self.tokens.expect("(")
        node, is_named = self._element("node")
        labels, tests = self._labels(node)
        entries = self._entries(node)
        tests += self._tests(node, entries)
        self.tokens.expect(")")
        path.tests += tests
        # `id` has the index, and a shortest path must know its ends before it is sought.
        inline = {name: it for name, it in entries.items() if name == "id" or path.is_shortest}
        path.cypher += f"({node.cypher if is_named or tests else ''}{labels}{_map(inline)})"

        return node

    def _edge(self, path: Path) -> TypedCypher:
        tokens, hops = self.tokens, ""
        self._refuse_group()
        left = tokens.take("< -", "-").replace(" ", "")
        has_details = tokens.take("[")
        name = tokens.peek().name
        edge, is_named = self._element("edge") if has_details else (self.fresh("edge"), False)
        types, tests = self._labels(edge)
        if tokens.take("*"):
            hops = "*" + self._number() + tokens.take("..") + self._number()
        tests += self._tests(edge, self._entries(edge))
        if has_details:
            tokens.expect("]")
        tokens.expect("-")
        right = "-" + tokens.take(">")
        hops = _open_ended(hops or self._quantifier())
        variable = edge.cypher if is_named or tests else ""
        if hops and path.is_shortest and tests:
            way_round = "match the paths with `-[*1..5]-`, and add `ORDER BY length(path) LIMIT 1`"
            raise tokens.lacking("tests on the edges of a shortest path", way_round)
        if hops and tests:
            variable = self.fresh().cypher  # the list, while `edge` is each of its items in turn
            tests = [f"all({edge.cypher} IN {variable} WHERE {test})" for test in tests]
        if hops and is_named:
            self.scope[name] = TypedCypher(variable, "list")
        path.tests += tests
        path.edges += 2 if hops else 1
        path.cypher += f"{left}[{variable}{types}{hops}]{right}"
        return edge

    def _refuse_group(self) -> None:
        if self.tokens.sees("( ("):
            raise self.tokens.lacking("quantified path patterns", "write `-[:TYPE*1..3]->`")

    def _element(self, kind: Kind) -> tuple[TypedCypher, bool]:
        """Its variable, and whether the query names it."""
        if self.tokens.peek().kind != "name" or self.tokens.sees("WHERE"):
            return self.fresh(kind), False
        return self._bound(self.tokens.name(), kind), True

    def _bound(self, name: str, kind: Kind) -> TypedCypher:
        known = self.scope.setdefault(name, self.fresh(kind))
        return TypedCypher(self.projected.get(known.cypher, known).cypher, kind)

    def _labels(self, element: TypedCypher) -> tuple[str, list[str]]:
        """As part of the pattern if kglite takes them there, and else as a test."""
        start = self.tokens.place
        test = self.tokens.take(":") and self.label_test(element, in_pattern=True)
        self.uses.append(Use("pattern", self.tokens.since(start), (element,)))
        if not test:
            return "", []
        written = self.tokens.since(start + 1)
        names = [values.quote(token.name) for token in written if token.kind == "name"]
        signs = {token.text for token in written if token.kind != "name"}
        if signs <= {"|", ":"} and (element.kind == "edge" or ":" not in signs):
            return ":" + "|".join(names), []
        if signs <= {"&", ":"} and element.kind == "node":
            return ":" + ":".join(names), []
        return "", [test]

    def _entries(self, element: TypedCypher) -> dict[str, TypedCypher]:
        def entry() -> tuple[str, TypedCypher]:
            self.uses.append(Use("property", [self.tokens.peek()], (element,)))
            return self.entry()

        return dict(self.tokens.until("}", entry)) if self.tokens.take("{") else {}

    def _tests(self, element: TypedCypher, entries: dict[str, TypedCypher]) -> list[str]:
        equal = (values.compare(values.look_up(element, k), "=", v) for k, v in entries.items())
        return [*(test.cypher for test in equal), *self.where()]

    def _quantifier(self) -> str:
        if sign := self.tokens.take("+", "*"):
            return "*1.." if sign == "+" else "*0.."
        if not self.tokens.take("{"):
            return ""
        least = self._number() or "0"
        most = self._number() if self.tokens.take(",") else least
        self.tokens.expect("}")
        return f"*{least}..{most}"

    def _number(self) -> str:
        return self.tokens.next().text if self.tokens.peek().kind == "number" else ""


def filtered(cypher: str, tests: list[str]) -> str:
    return f"{cypher} WHERE {' AND '.join(tests)}" if tests else cypher


def _open_ended(hops: str) -> str:
    """Without an upper bound, kglite stops after ten edges."""
    hops = "*1.." if hops == "*" else hops
    return f"{hops}{2**31 - 1}" if hops.endswith("..") else hops


def _map(entries: dict[str, TypedCypher]) -> str:
    pairs = ", ".join(f"{values.key(name)}: {value.cypher}" for name, value in entries.items())
    return f" {{{pairs}}}" if pairs else ""
