"""The grammar of expressions, and text to an untyped tree."""

from __future__ import annotations

import math
import re
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from graphmodel.diagnostics import Code

if TYPE_CHECKING:
    import lark

MAX_DEPTH = 50

GRAMMAR = r"""
?start: conjunction | start "or" conjunction -> or
?conjunction: negation | conjunction "and" negation -> and
?negation: comparison | "not" negation -> not
?comparison: sum | sum COMPARE sum -> compare | sum "in" sum -> in | sum "not" "in" sum -> not_in
?sum: product | sum (PLUS | MINUS) product -> arithmetic
?product: signed | product (TIMES | OVER) signed -> arithmetic
?signed: atom | MINUS signed -> negative
?atom: STRING -> string | NUMBER -> number | NAME -> name | "(" start ")"
    | NAME "(" (start ("," start)*)? ")" -> call
    | "[" (start ("," start)*)? "]" -> list
COMPARE: /==|!=|<=|>=|<|>/
NAME: /[A-Za-z_][A-Za-z0-9_]*(\.[A-Za-z0-9_]+)*/
PLUS: "+"
MINUS: "-"
TIMES: "*"
OVER: "/"
NUMBER: /[0-9]+(\.[0-9]+)?/
STRING: /'([^']|'')*'|"([^"]|"")*"/
%ignore /\s+/
"""
_WORDS: dict[str, bool | None] = {"true": True, "false": False, "null": None}
_DOTTED_NAME = re.compile(r"value|[a-z]+\.[A-Za-z0-9_]+")

Constant = str | int | float | bool | None


class Syntax(NamedTuple):
    op: str  # "const", "name", "list", an operator or a function
    start: int
    end: int
    args: tuple[Syntax, ...] = ()
    value: Constant = None


class ExpressionError(Exception):
    def __init__(self, code: Code, message: str, at: Syntax, hint: str | None = None) -> None:
        self.code, self.message, self.at, self.hint = code, message, at, hint


def parse(text: str) -> Syntax:
    if _DOTTED_NAME.fullmatch(text):  # most are, and need no parser
        return Syntax("name", 0, len(text), value=text)
    import lark

    try:
        return _convert(_parser().parse(text), 0)
    except lark.UnexpectedInput as cause:
        start = cause.pos_in_stream or 0
        if isinstance(cause, lark.UnexpectedToken) and cause.token.type == "$END":
            start, problem = max(0, len(text) - 1), "ends too early"
        else:
            problem = f"has an unexpected `{text[start:].split()[0]}`"
        hint = {
            "=": "compare with `==`",
            "&": "write `and`",
            "|": "write `or`",
            "!": "write `not`",
        }.get(text[start : start + 1], "constant text needs quotes of its own: \"'like this'\"")
        at = Syntax("const", start, start + 1)
        raise ExpressionError(
            Code.EXPRESSION_SYNTAX, f"the expression {problem}", at, hint
        ) from None


@cache
def _parser() -> lark.Lark:
    import lark

    return lark.Lark(GRAMMAR, parser="lalr", lexer="basic", propagate_positions=True)


def _convert(tree: lark.Tree[lark.Token], depth: int) -> Syntax:
    token = next((str(child) for child in tree.children if isinstance(child, str)), "")
    here = Syntax(str(tree.data), tree.meta.start_pos, tree.meta.end_pos)
    if depth > MAX_DEPTH:
        message = f"the expression nests deeper than {MAX_DEPTH}"
        raise ExpressionError(Code.LIMIT, message, here, "test many values with `in [...]`")
    parts = [child for child in tree.children if not isinstance(child, str)]
    if here.op == "negative" and parts[0].data == "number":
        return _number(f"-{parts[0].children[0]}", here)
    args = tuple(_convert(part, depth + 1) for part in parts)
    match here.op:
        case "string":
            return here._replace(op="const", value=token[1:-1].replace(token[0] * 2, token[0]))
        case "number":
            return _number(token, here)
        case "negative":
            return here._replace(op="-", args=(_number("0", here), *args))
        case "name" if token in _WORDS:
            return here._replace(op="const", value=_WORDS[token])
        case "name":
            return here._replace(value=token)
        case "call":
            return here._replace(args=args, value=token)
        case "compare" | "arithmetic":
            return here._replace(op=token, args=args)
        case "not_in":
            return here._replace(op="not", args=(here._replace(op="in", args=args),))
    return here._replace(args=args)


def _number(text: str, at: Syntax) -> Syntax:
    value = float(text) if "." in text or len(text) > 20 else int(text)
    if not (math.isfinite(value) if "." in text else -(2**63) <= value < 2**63):
        raise ExpressionError(Code.EXPRESSION_TYPE, "the number does not fit 64 bits", at)
    return at._replace(op="const", value=value)
