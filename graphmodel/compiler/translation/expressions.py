"""Expressions. Each method reads one level of the grammar, from the loosest to the tightest."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from itertools import count

from graphmodel.compiler.translation import functions, values
from graphmodel.compiler.translation.tokens import Tokens, Untranslatable
from graphmodel.compiler.translation.values import Kind, TypedCypher, Use
from graphmodel.diagnostics import nearest

_CONSTANTS = {
    "TRUE": TypedCypher("true", "bool"),
    "FALSE": TypedCypher("false", "bool"),
    "NULL": values.NULL,
}
_ESCAPE = re.compile(r"\\\\\\\\|\\\\?(.)")  # as a string has it, with one backslash or two
_IN_ASCII = {"w": "[[:word:]]", "W": "[[:^word:]]", "s": "[[:space:]]", "S": "[[:^space:]]"}


class Expressions(ABC):
    """Every variable gets a name of ours, so none is shadowed or is a keyword of kglite."""

    def __init__(self, tokens: Tokens) -> None:
        self.tokens = tokens
        self.scope: dict[str, TypedCypher] = {}
        self.projected: Mapping[str, TypedCypher] = {}  # what a column holds already, by its Cypher
        self.uses: list[Use] = []
        self._numbers = count()
        self._depth = 0

    @abstractmethod
    def sees_pattern(self) -> bool: ...

    @abstractmethod
    def pattern_test(self) -> TypedCypher: ...

    @abstractmethod
    def pattern_comprehension(self) -> TypedCypher: ...

    @abstractmethod
    def label_test(self, owner: TypedCypher, in_pattern: bool = False) -> str: ...

    @abstractmethod
    def subquery(self) -> str: ...

    @abstractmethod
    def aggregate(self, name: str) -> TypedCypher: ...

    def fresh(self, kind: Kind = "unknown") -> TypedCypher:
        return TypedCypher(f"v{next(self._numbers)}", kind)

    @contextmanager
    def inner_scope(self) -> Iterator[None]:
        outer, self.scope = self.scope, dict(self.scope)
        self._depth += 1
        yield
        self._depth -= 1
        self.scope = outer

    def variable(self) -> TypedCypher:
        token = self.tokens.peek()
        if (name := self.tokens.name()) not in self.scope:
            raise Untranslatable(f"the variable `{name}` is not defined", token.start)
        return self.scope[name]

    def expression(self) -> TypedCypher:
        conjunction = partial(self._joined, "AND", self._negation)
        return self._joined("OR", partial(self._joined, "XOR", conjunction))

    def where(self) -> list[str]:
        return [self.expression().cypher] if self.tokens.take("WHERE") else []

    def entry(self) -> tuple[str, TypedCypher]:
        name = self.tokens.name()
        self.tokens.expect(":")
        return name, self.expression()

    def _look_up(self, owner: TypedCypher) -> TypedCypher:
        self.uses.append(Use("property", [self.tokens.peek()], (owner,)))
        return values.look_up(owner, self.tokens.name())

    def _known(self, value: TypedCypher) -> TypedCypher:
        return self.projected.get(value.cypher, value)

    def _joined(self, operator: str, operand: Callable[[], TypedCypher]) -> TypedCypher:
        return self._known(_chain(operator, self.tokens.separated(operand, operator)))

    def _negation(self) -> TypedCypher:
        if self.tokens.take("NOT"):
            return TypedCypher(f"(NOT {self._negation().cypher})", "bool")
        start, left, links = self.tokens.place, self._test(), []
        while operator := self.tokens.take("=", "<>", "<=", ">=", "<", ">"):
            right = self._test()
            self.uses.append(Use("comparison", self.tokens.since(start), (left, right)))
            links.append(values.compare(left, operator, right))
            left = right
        return _chain("AND", links or [left])

    def _test(self) -> TypedCypher:
        value = self._sum()
        if self.tokens.take("=~"):
            return TypedCypher(f"({value.cypher} =~ {self._regex()})", "bool")
        if operator := self.tokens.take("STARTS WITH", "ENDS WITH", "CONTAINS"):
            return TypedCypher(f"({value.cypher} {operator} {self._sum().cypher})", "bool")
        if self.tokens.take("IN"):
            return values.member(value, self._sum())
        if operator := self.tokens.take("IS NULL", "IS NOT NULL"):
            return TypedCypher(f"({value.cypher} {operator})", "bool")
        if self.tokens.sees("IS ::", "IS NOT ::", "IS TYPED", "::"):
            raise self.tokens.lacking("`IS ::`", "write `valueType(x) STARTS WITH 'STRING'`")
        return value

    def _regex(self) -> str:
        """Java's classes and its `(?i)` know only ASCII, and kglite's all of Unicode."""
        start, regex = self.tokens.peek().start, self._sum().cypher
        if "(?i)" in regex and any(not it.isascii() and it.lower() != it.upper() for it in regex):
            reason = "its `(?i)` covers letters outside ASCII, and Neo4j's does not"
            raise Untranslatable(reason, start, "write `(?iu)`, which covers them on both")
        return _ESCAPE.sub(lambda found: _IN_ASCII.get(found[1], found[0]), regex)

    def _sum(self) -> TypedCypher:
        power = partial(self._arithmetic, ("^",), self._signed)
        return self._arithmetic(("+", "-", "||"), partial(self._arithmetic, ("*", "/", "%"), power))

    def _arithmetic(
        self, operators: tuple[str, ...], operand: Callable[[], TypedCypher]
    ) -> TypedCypher:
        left = operand()
        while operator := self.tokens.take(*operators):
            right = operand()
            cypher = f"({left.cypher} {operator.replace('||', '+')} {right.cypher})"
            left = self._known(
                TypedCypher(cypher, left.kind if left.kind == right.kind else "unknown")
            )
        return left

    def _signed(self) -> TypedCypher:
        if sign := self.tokens.take("-", "+"):
            value = self._signed()
            return TypedCypher(f"(-{value.cypher})", value.kind) if sign == "-" else value
        value = self._known(self._atom())
        while sign := self.tokens.take(".", "["):
            value = self._known(self._look_up(value) if sign == "." else self._item(value))
        if not self.tokens.take(":"):
            return value
        start, test = self.tokens.place, self.label_test(value)
        self.uses.append(Use("label test", self.tokens.since(start), (value,)))
        return TypedCypher(test, "bool")

    def _item(self, owner: TypedCypher) -> TypedCypher:
        index = TypedCypher("") if self.tokens.sees("..") else self.expression()
        if self.tokens.take(".."):
            end = "" if self.tokens.sees("]") else self.expression().cypher
            value = TypedCypher(f"{owner.cypher}[{index.cypher} .. {end}]", "list")
        else:
            value = values.item(owner, index)
        self.tokens.expect("]")
        return value

    def _atom(self) -> TypedCypher:
        tokens = self.tokens
        match tokens.peek().kind:
            case "text":
                return TypedCypher(tokens.next().text, "text")
            case "number":
                return TypedCypher(tokens.next().text, "number")
            case "parameter":
                self.uses.append(Use("parameter", [tokens.peek()], ()))
                return TypedCypher(tokens.next().text)
            case "name":
                return self._named()
        if self.sees_pattern():
            return self.pattern_test()
        if tokens.take("("):
            value = self.expression()
            tokens.expect(")")
            return value
        if tokens.take("["):
            return self._list()
        if tokens.take("{"):
            return TypedCypher(f"{{{', '.join(_entries(tokens.until('}', self.entry)))}}}")
        raise tokens.expected("an expression")

    def _named(self) -> TypedCypher:
        tokens = self.tokens
        if word := tokens.take(*_CONSTANTS):
            return _CONSTANTS[word]
        if tokens.peek().name not in self.scope:
            if tokens.take("CASE"):
                return self._case()
            if tokens.sees("COLLECT {"):
                way_round = "write `CALL (x) { … RETURN collect(…) AS items }` before this clause"
                raise tokens.lacking("`COLLECT { … }`", way_round)
        if tokens.sees("{", ahead=1) and not tokens.sees(".", ahead=2):
            if tokens.take("EXISTS"):
                return TypedCypher(f"EXISTS {self.subquery()}", "bool")
            if tokens.take("COUNT"):  # kglite would take `(COUNT {` for a node
                return TypedCypher(f"(0 + COUNT {self.subquery()})", "number")
        ahead = 1
        while tokens.sees(".", ahead=ahead):
            ahead += 2
        if tokens.sees("(", ahead=ahead):
            return self._call()
        value = self._known(self.variable())
        return self._map_projection(value) if tokens.take("{") else value

    def _call(self) -> TypedCypher:
        tokens, start = self.tokens, self.tokens.peek().start
        written = ".".join(tokens.separated(tokens.name, "."))
        name = written.lower()
        tokens.expect("(")
        if any(name == known for known, _ in functions.AGGREGATES):
            return self.aggregate(name)
        if name in ("all", "any", "none", "single"):
            return TypedCypher(f"{name}({self._iteration(')')})", "bool")
        if name == "reduce":
            return self._reduce()
        if name == "exists" and self.sees_pattern():
            return tokens.until(")", self.pattern_test)[0]
        if name in ("shortestpath", "allshortestpaths"):
            way_round = f"write `MATCH path = {written}(…)`"
            raise tokens.lacking(f"`{written}` inside an expression", way_round)
        arguments = tokens.until(")", self.expression)
        if name in functions.ALIKE:
            return TypedCypher(f"{name}({_commas(arguments)})", functions.ALIKE[name])
        if (name, len(arguments)) in functions.REWRITTEN:
            kind, form = functions.REWRITTEN[name, len(arguments)]
            return values.using(form.format, *arguments, kind=kind)
        others = [known for known, _ in (*functions.REWRITTEN, *functions.AGGREGATES)]
        meant = nearest(name, {*functions.ALIKE, *others} - {name})
        guess = f"did you mean `{meant}`?" if meant else "work it out from the rows"
        reason = f"it has no function `{written}` of {len(arguments)} argument(s)"
        raise Untranslatable(reason, start, functions.WAYS_ROUND.get(name, guess))

    def _case(self) -> TypedCypher:
        tokens, parts = self.tokens, ["CASE"]
        subject = None if tokens.sees("WHEN") else self.expression()
        while tokens.take("WHEN"):
            tests = tokens.separated(self.expression)
            if subject:
                tests = [values.compare(subject, "=", test) for test in tests]
            tokens.expect("THEN")
            parts.append(f"WHEN {_chain('OR', tests).cypher} THEN {self.expression().cypher}")
        if tokens.take("ELSE"):
            parts.append(f"ELSE {self.expression().cypher}")
        tokens.expect("END")
        return TypedCypher(f"({' '.join(parts)} END)")

    def _list(self) -> TypedCypher:
        tokens = self.tokens
        if tokens.peek().kind == "name" and tokens.sees("IN", ahead=1):
            return TypedCypher(f"[{self._iteration(']')}]", "list")
        if self.sees_pattern():
            return self.pattern_comprehension()
        return TypedCypher(f"[{_commas(tokens.until(']', self.expression))}]", "list")

    def _iteration(self, closing: str) -> str:
        """Reads `x IN items WHERE test | result`."""
        name = self.tokens.name()
        self.tokens.expect("IN")
        items = values.as_list(self.expression())
        with self.inner_scope():
            parts = [f"{self._local(name)} IN {items.cypher}"]
            parts += (f"WHERE {test}" for test in self.where())
            if self.tokens.take("|"):
                parts.append(f"| {self.expression().cypher}")
        self.tokens.expect(closing)
        return " ".join(parts)

    def _reduce(self) -> TypedCypher:
        name = self.tokens.name()
        self.tokens.expect("=")
        first = self.expression()
        self.tokens.expect(",")
        with self.inner_scope():
            return TypedCypher(
                f"reduce({self._local(name)} = {first.cypher}, {self._iteration(')')})"
            )

    def _local(self, name: str) -> str:
        """Named by depth, so that an expression has the same translation wherever it recurs."""
        self.scope[name] = TypedCypher(f"local{self._depth}")
        return self.scope[name].cypher

    def _map_projection(self, owner: TypedCypher) -> TypedCypher:
        """As a map of look-ups, because kglite's own gives null for an edge."""
        tokens = self.tokens

        def entry() -> tuple[str, TypedCypher] | None:
            if tokens.take(". *"):
                return None
            if tokens.take("."):
                return tokens.peek().name, self._look_up(owner)
            if tokens.sees(":", ahead=1):
                return self.entry()
            return tokens.peek().name, self.variable()

        found = tokens.until("}", entry)
        entries = _entries([each for each in found if each])
        map = f"{{{', '.join(entries)}}}"
        if found == [None]:
            map = f"properties({owner.cypher})"
        elif None in found and owner.kind == "node":
            map = f"{owner.cypher} {{{', '.join(['.*', *entries])}}}"
        elif None in found:
            what = "`.*` beside other keys, except on a node of a MATCH"
            raise tokens.lacking(what, "list the keys, or return `properties(x)` on its own")
        return TypedCypher(f"(CASE WHEN {owner.cypher} IS NOT NULL THEN {map} END)")


def _chain(operator: str, operands: list[TypedCypher]) -> TypedCypher:
    if len(operands) == 1:
        return operands[0]
    return TypedCypher("(" + f" {operator} ".join(each.cypher for each in operands) + ")", "bool")


def _commas(items: list[TypedCypher]) -> str:
    return ", ".join(each.cypher for each in items)


def _entries(entries: list[tuple[str, TypedCypher]]) -> list[str]:
    return [f"{values.key(name)}: {value.cypher}" for name, value in entries]
