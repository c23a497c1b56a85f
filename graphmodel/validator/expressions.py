"""The types of expressions. Whatever passes here evaluates without an error on any handoff."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from graphmodel.diagnostics import Code, suggest
from graphmodel.validator.patterns import RegexError, groups_of
from graphmodel.validator.syntax import Constant, ExpressionError, Syntax


class Type(NamedTuple):
    base: str  # string, int, float, bool, list (of strings), or null
    nullable: bool = False

    def __str__(self) -> str:
        return f"{self.base} or null" if self.nullable and self.base != "null" else self.base


class Term(NamedTuple):
    op: str  # "const", "name", an operator or a function
    type: Type
    args: tuple[Term, ...] = ()
    value: Constant = None


BOOL = Type("bool")
STRING = Type("string")
_CONSTANTS = {str: STRING, int: Type("int"), float: Type("float"), bool: BOOL}
_NUMBERS = {"int", "float"}

# name: (fewest arguments, most, how to call it)
FUNCTIONS = {
    "lower": (1, 1, "lower(text)"),
    "upper": (1, 1, "upper(text)"),
    "trim": (1, 1, "trim(text)"),
    "basename": (1, 1, "basename(path)"),
    "replace": (3, 3, "replace(text, old, new)"),
    "concat": (1, None, "concat(a, b, ...)"),
    "coalesce": (1, None, "coalesce(a, b, ...)"),
    "int": (1, 1, "int(text)"),
    "extract": (2, 3, "extract(text, 'regex') or extract(text, 'regex', group)"),
    "cell": (1, 1, "cell('Column')"),
    "if": (3, 3, "if(condition, a, b)"),
}


def not_null_when(condition: Term) -> Iterator[Term]:
    """The terms that `condition` proves present: `x != null`, alone or joined by `and`."""
    if condition.op == "and":
        for part in condition.args:
            yield from not_null_when(part)
    elif condition.op == "!=":
        left, right = condition.args
        if "null" in (left.type.base, right.type.base):
            yield left if right.type.base == "null" else right


class Typer:
    def __init__(self, names: Mapping[str, Type], present: tuple[Term, ...] = ()) -> None:
        self.names = names
        self.present = {_shape(term) for term in present}

    def term(self, syntax: Syntax) -> Term:
        return _narrowed(self._term(syntax), self.present)

    def _term(self, syntax: Syntax) -> Term:
        if syntax.op == "const":
            return _constant(syntax.value)
        if syntax.op == "name":
            name = str(syntax.value)
            if name not in self.names:
                raise ExpressionError(
                    Code.EXPRESSION_NAME, f"`{name}` is not on offer here", syntax, self._hint(name)
                )
            return Term("name", self.names[name], value=name)
        args = tuple(self.term(arg) for arg in syntax.args)
        if syntax.value == "if" and len(args) == 3:
            proven = {_shape(term) for term in not_null_when(args[0])}
            args = args[0], _narrowed(args[1], proven), args[2]
        if (syntax.op, syntax.value) == ("call", "cell") and "record.text" not in self.names:
            hint = "it reads a record's table row, so the rule must read records alone"
            raise ExpressionError(Code.EXPRESSION_NAME, "`cell` is not on offer here", syntax, hint)
        if syntax.op == "call":
            return _call(str(syntax.value), syntax, args)
        return Term(syntax.op, _operator(syntax, args), args)

    def _hint(self, name: str) -> str:
        root, dot, rest = name.partition(".")
        siblings = [known for known in self.names if known.startswith(root + ".")]
        if elsewhere := [known for known in self.names if known.endswith(f".{rest or root}")]:
            return f"did you mean `{elsewhere[0]}`?"
        hint = suggest(name, siblings or self.names)
        if siblings or (
            hint.startswith("did") and root not in ("record", "match", "section", "from")
        ):
            return hint
        roots = sorted({n.partition(".")[0] + (".*" if "." in n else "") for n in self.names})
        quoted = "" if dot else f"; constant text needs quotes of its own: \"'{name}'\""
        return f"this rule offers {', '.join(roots)}{quoted}"


def _narrowed(term: Term, present: set[object]) -> Term:
    if present and term.type.nullable and term.type.base != "null" and _shape(term) in present:
        return term._replace(type=Type(term.type.base))
    return term


def _shape(term: Term) -> object:
    return term.op, term.value, tuple(_shape(arg) for arg in term.args)


def _constant(value: Constant) -> Term:
    return Term("const", _CONSTANTS.get(type(value), Type("null", True)), value=value)


def _mistyped(message: str, at: Syntax, hint: str | None = None) -> ExpressionError:
    return ExpressionError(Code.EXPRESSION_TYPE, message, at, hint)


def _expect(what: str, syntax: Syntax, args: tuple[Term, ...], *bases: str) -> None:
    for at, arg in zip(syntax.args, args, strict=False):
        if arg.type.base not in bases:
            hint = "test for a value with `!= null`" if bases == ("bool",) else None
            raise _mistyped(f"`{what}` takes {' or '.join(bases)}, not {arg.type}", at, hint)


def _operator(syntax: Syntax, args: tuple[Term, ...]) -> Type:
    op = syntax.op
    if op == "list":
        for at, arg in zip(syntax.args, args, strict=True):
            if arg.type != STRING:
                raise _mistyped(f"a list holds strings, not {arg.type}", at)
        return Type("list")
    if op in ("and", "or", "not"):
        _expect(op, syntax, args, "bool")
        return BOOL
    left, right = (arg.type.base for arg in args)
    if op == "in":
        fits = left == "string" and right in ("string", "list")
    elif op in ("==", "!="):
        fits = left == right or "null" in (left, right) or {left, right} <= _NUMBERS
    else:
        fits = left == right == "string" or {left, right} <= _NUMBERS
    if not fits:
        hint = "convert text with `int(...)`" if {left, right} == {"string", "int"} else None
        raise _mistyped(f"`{op}` cannot compare {left} with {right}", syntax, hint)
    return BOOL


def _call(name: str, syntax: Syntax, args: tuple[Term, ...]) -> Term:
    if name not in FUNCTIONS:
        hint = suggest(name, FUNCTIONS)
        raise ExpressionError(Code.EXPRESSION_NAME, f"there is no function `{name}`", syntax, hint)
    fewest, most, usage = FUNCTIONS[name]
    if not fewest <= len(args) <= (most or len(args)):
        raise _mistyped(f"`{name}` does not take {len(args)} argument(s)", syntax, f"write {usage}")
    nullable = any(arg.type.nullable for arg in args)
    match name:
        case "coalesce":
            type = Type(_common(name, syntax, args), all(arg.type.nullable for arg in args))
        case "if":
            _expect(name, syntax, args[:1], "bool")
            type = Type(_common(name, syntax, args[1:]), any(a.type.nullable for a in args[1:]))
        case "int":
            _expect(name, syntax, args, "string", "int", "float")
            type = Type("int", nullable or args[0].type.base != "int")
        case "cell":
            _expect(name, syntax, args, "string")
            type = Type("string", True)
        case "extract":
            _expect(name, syntax, args[:2], "string")
            args, type = (*args[:2], _extracted_group(syntax, args)), Type("string", True)
        case "concat":
            _expect(name, syntax, args, "string", "int")
            type = Type("string", nullable)
        case _:
            _expect(name, syntax, args, "string")
            type = Type("string", nullable)
    return Term(name, type, args)


def _common(name: str, syntax: Syntax, args: tuple[Term, ...]) -> str:
    bases = sorted({arg.type.base for arg in args} - {"null"})
    if len(bases) > 1:
        raise _mistyped(f"`{name}` mixes {' and '.join(bases)}", syntax, "give it one type")
    return bases[0] if bases else "null"


def _extracted_group(syntax: Syntax, args: tuple[Term, ...]) -> Term:
    """The group that `extract` returns: the one named, else the first, else the whole match."""
    if any(arg.op != "const" for arg in args[1:]):
        raise _mistyped("the pattern and group of `extract` must be constants", syntax)
    try:
        groups = groups_of(str(args[1].value))
    except RegexError as cause:
        raise ExpressionError(Code.BAD_REGEX, cause.message, syntax.args[1], cause.hint) from None
    group = str(args[2].value) if args[2:] else "1" if "1" in groups else "0"
    if group not in groups:
        message = f"the pattern has no group `{group}`"
        raise ExpressionError(Code.BAD_GROUP, message, syntax.args[2], suggest(group, groups))
    return _constant(int(group) if group.isdecimal() else group)
