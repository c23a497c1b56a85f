"""A cursor over the tokens of a query."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from graphmodel.diagnostics import Code, GraphModelError, error
from graphmodel.text.patterns import regex

T = TypeVar("T")

_TOKEN = regex(
    r"""(?P<space> \s+ | //[^\n\r]* | /\*.*?\*/ )
    | (?P<text> '(?:\\.|[^'\\])*' | "(?:\\.|[^"\\])*" )
    | (?P<number> 0x[0-9a-fA-F]+ | (?:[0-9]*\.)?[0-9]+(?:[eE][-+]?[0-9]+)? )
    | (?P<name> [^\W\d]\w* | (?:`[^`]*`)+ )
    | (?P<parameter> \$(?:\w+|`[^`]+`) )
    | (?P<sign> <= | >= | <> | =~ | \.\. | :: | \|\| | . )""",
    re.VERBOSE | re.DOTALL,
)


class Untranslatable(Exception):
    """With a `way_round`, it is Cypher that only Neo4j runs. Without, it is probably a mistake."""

    def __init__(self, reason: str, start: int, way_round: str = "") -> None:
        super().__init__(reason)
        self.reason, self.start, self.way_round = reason, start, way_round


def refused(what: str) -> GraphModelError:
    hint = "`query` only reads the graph; change the Markdown and run `graphmodel sync`"
    return error(Code.QUERY_REFUSED, f"the query would {what}", None, hint)


class Token(NamedTuple):
    kind: str
    text: str
    start: int

    @property
    def name(self) -> str:
        return self.text[1:-1].replace("``", "`") if self.text[:1] == "`" else self.text


class Tokens:
    """Keywords are given in upper case, and several in a row with spaces between them."""

    def __init__(self, cypher: str) -> None:
        found = (Token(it.lastgroup or "", it[0], it.start()) for it in _TOKEN.finditer(cypher))
        self._cypher = cypher
        self._tokens = [token for token in found if token.kind != "space"]
        self._end = Token("end", "", len(cypher.rstrip()))
        self.place = 0

    def peek(self, ahead: int = 0) -> Token:
        place = self.place + ahead
        return self._tokens[place] if place < len(self._tokens) else self._end

    def next(self) -> Token:
        self.place += 1
        return self.peek(-1)

    def sees(self, *choices: str, ahead: int = 0) -> str:
        """The first of the choices that comes next, or nothing."""
        for choice in choices:
            words = enumerate(choice.split(), ahead)
            if all(self.peek(i).text.upper() == word for i, word in words):
                return choice
        return ""

    def take(self, *choices: str) -> str:
        choice = self.sees(*choices)
        self.place += len(choice.split())
        return choice

    def expect(self, choice: str) -> None:
        if not self.take(choice):
            raise self.expected(f"`{choice}`")

    def name(self) -> str:
        if self.peek().kind != "name":
            raise self.expected("a name")
        return self.next().name

    def separated(self, item: Callable[[], T], separator: str = ",") -> list[T]:
        items = [item()]
        while self.take(separator):
            items.append(item())
        return items

    def until(self, closing: str, item: Callable[[], T]) -> list[T]:
        items = [] if self.sees(closing) else self.separated(item)
        self.expect(closing)
        return items

    def past_brackets(self, ahead: int) -> int:
        """How far ahead the token is that follows the round brackets which open at `ahead`."""
        depth = 1
        while depth and self.peek(ahead := ahead + 1).kind != "end":
            depth += {"(": 1, ")": -1}.get(self.peek(ahead).text, 0)
        return ahead + 1

    def since(self, place: int) -> list[Token]:
        return self._tokens[place : self.place]

    def written_since(self, place: int) -> str:
        last = self.peek(-1)
        return self._cypher[self._tokens[place].start : last.start + len(last.text)]

    def expected(self, what: str) -> Untranslatable:
        token = self.peek()
        found = f"`{token.text[:40]}`" if token.text else "the end"
        return Untranslatable(f"expected {what}, but found {found}", token.start)

    def lacking(self, what: str, way_round: str) -> Untranslatable:
        return Untranslatable(f"it has no {what}", self.peek().start, way_round)
