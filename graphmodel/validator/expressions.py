"""The types of expressions. Whatever passes here evaluates without an error on any handoff."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from itertools import chain, repeat
from typing import NamedTuple

from graphmodel.diagnostics import Code, nearest, suggest
from graphmodel.validator.patterns import RegexError, groups_of
from graphmodel.validator.syntax import Constant, ExpressionError, Syntax


class ExpressionType(NamedTuple):
    base: str  # string, int, float, bool, date, datetime, list (of strings), or null
    nullable: bool = False

    def __str__(self) -> str:
        return f"{self.base} or null" if self.nullable and self.base != "null" else self.base


class Term(NamedTuple):
    op: str  # "const", "name", an operator or a function
    type: ExpressionType
    args: tuple[Term, ...] = ()
    value: Constant = None


BOOL = ExpressionType("bool")
STRING = ExpressionType("string")
_CONSTANTS = {str: STRING, int: ExpressionType("int"), float: ExpressionType("float"), bool: BOOL}
_NUMBERS = {"int", "float"}
# The functions that make a value of their own name, and the types that each takes.
_CONVERSIONS = {
    "int": ("string", "int", "float"),
    "float": ("string", "int", "float"),
    "string": ("string", "int", "float", "bool", "date", "datetime"),
    "date": ("string", "date", "datetime"),
    "datetime": ("string", "date", "datetime"),
}

_TEXT, _INT, _LIST, _ANY = ("string",), ("int",), ("list",), ()


class _Signature(NamedTuple):
    usage: str  # with `...`, the last argument repeats
    takes: list[tuple[str, ...]]  # the types that each argument may have
    gives: str = "string"
    may_fail: bool = False  # it can give null for arguments that are not
    optional: int = 0  # how many of the last arguments may be left out


_FUNCTIONS = {
    **{name: _Signature(f"{name}(text)", [_TEXT]) for name in ("lower", "upper", "trim")},
    **{name: _Signature(f"{name}(value)", [takes], name) for name, takes in _CONVERSIONS.items()},
    "basename": _Signature("basename(path)", [_TEXT]),
    "within": _Signature("within(folder, list)", [_TEXT, _LIST], "list"),
    "replace": _Signature("replace(text, old, new)", [_TEXT] * 3),
    "concat": _Signature("concat(a, b, ...)", [_TEXT + _INT]),
    "coalesce": _Signature("coalesce(a, b, ...)", [_ANY]),
    "len": _Signature("len(text) or len(list)", [_TEXT + _LIST], "int"),
    "split": _Signature("split(text, separator)", [_TEXT] * 2, "list"),
    "at": _Signature("at(list, position)", [_LIST, _INT], may_fail=True),
    "regex_replace": _Signature("regex_replace(text, 'regex', new)", [_TEXT] * 3),
    "extract": _Signature(
        "extract(text, 'regex') or extract(text, 'regex', group)",
        [_TEXT, _TEXT, _ANY],
        may_fail=True,
        optional=1,
    ),
    "extract_all": _Signature("extract_all(text, 'regex')", [_TEXT] * 2, "list"),
    "cell": _Signature("cell('Column')", [_TEXT], may_fail=True),
    "if": _Signature("if(condition, a, b)", [("bool",), _ANY, _ANY]),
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
    def __init__(self, names: Mapping[str, ExpressionType], present: tuple[Term, ...] = ()) -> None:
        self.names = names
        self.present = {_shape(term) for term in present}

    def term(self, syntax: Syntax) -> Term:
        return _narrowed(self._term(syntax), self.present)

    def _term(self, syntax: Syntax) -> Term:
        if syntax.op == "const":
            return _constant(syntax.value)
        if syntax.op == "name":
            written = str(syntax.value)
            name = re.sub(r"^document\.", "handoff.", written)  # its name in the IR
            if name not in self.names:
                message, hint = f"`{written}` is not on offer here", self._hint(name)
                if not written.startswith("handoff."):
                    hint = hint.replace("handoff.", "document.")
                raise ExpressionError(Code.EXPRESSION_NAME, message, syntax, hint)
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
        is_typo = root not in ("record", "match", "section", "from") and nearest(name, self.names)
        if siblings or is_typo:
            return suggest(name, siblings or self.names)
        roots = sorted({n.partition(".")[0] + (".*" if "." in n else "") for n in self.names})
        quoted = "" if dot else f"; constant text needs quotes of its own: \"'{name}'\""
        return f"this rule offers {', '.join(roots)}{quoted}"


def _narrowed(term: Term, present: set[object]) -> Term:
    if present and term.type.nullable and term.type.base != "null" and _shape(term) in present:
        return term._replace(type=ExpressionType(term.type.base))
    return term


def _shape(term: Term) -> object:
    return term.op, term.value, tuple(_shape(arg) for arg in term.args)


def _constant(value: Constant) -> Term:
    return Term("const", _CONSTANTS.get(type(value), ExpressionType("null", True)), value=value)


def _mistyped(message: str, at: Syntax, hint: str | None = None) -> ExpressionError:
    return ExpressionError(Code.EXPRESSION_TYPE, message, at, hint)


def _expect(what: str, syntax: Syntax, args: tuple[Term, ...], *takes: tuple[str, ...]) -> None:
    """The last of `takes` is for all further arguments too."""
    for at, arg, bases in zip(syntax.args, args, chain(takes, repeat(takes[-1])), strict=False):
        if bases and arg.type.base not in bases:
            message = f"`{what}` takes {' or '.join(bases)}, not {arg.type}"
            raise _mistyped(message, at, _how_to_convert(arg.type.base, bases))


def _how_to_convert(given: str, wanted: tuple[str, ...]) -> str | None:
    if wanted == ("bool",):
        return "test for a value with `!= null`"
    if (given, wanted) == ("string", ("list",)):
        return "make a list with `split(text, ',')`"
    if given == "list" and "string" in wanted:
        return "take one item with `at(list, 0)`"
    ways = [f"`{base}(...)`" for base in wanted if given in _CONVERSIONS.get(base, ())]
    return f"convert it with {' or '.join(ways)}" if ways else None


def _operator(syntax: Syntax, args: tuple[Term, ...]) -> ExpressionType:
    op = syntax.op
    if op == "list":
        for at, arg in zip(syntax.args, args, strict=True):
            if arg.type != STRING:
                raise _mistyped(f"a list holds strings, not {arg.type}", at)
        return ExpressionType("list")
    if op in ("and", "or", "not"):
        _expect(op, syntax, args, ("bool",))
        return BOOL
    left, right = (arg.type.base for arg in args)
    if op == "+" and left == right == "string":
        raise _mistyped("`+` adds numbers, not text", syntax, "join text with `concat(a, b)`")
    if op in ("+", "-", "*", "/"):
        _expect(op, syntax, args, ("int", "float"))
        return ExpressionType(
            "int" if left == right == "int" and op != "/" else "float", nullable=True
        )
    if op == "in":
        fits = left == "string" and right in ("string", "list")
    elif op in ("==", "!="):
        fits = left == right or "null" in (left, right) or {left, right} <= _NUMBERS
    else:
        fits = left == right in ("string", "date", "datetime") or {left, right} <= _NUMBERS
    if not fits:
        hint = None
        if op != "in" and {left, right} == {"date", "datetime"}:
            hint = "convert one with `date(...)` or `datetime(...)`"
        elif op != "in" and "string" in (left, right):
            other = right if left == "string" else left
            hint = f"convert text with `{other}(...)`" if other in _CONVERSIONS else None
        raise _mistyped(f"`{op}` cannot compare {left} with {right}", syntax, hint)
    return BOOL


def _call(name: str, syntax: Syntax, args: tuple[Term, ...]) -> Term:
    if name not in _FUNCTIONS:
        hint = suggest(name, _FUNCTIONS)
        raise ExpressionError(Code.EXPRESSION_NAME, f"there is no function `{name}`", syntax, hint)
    usage, takes, base, may_fail, optional = _FUNCTIONS[name]
    if len(args) < len(takes) - optional or (len(args) > len(takes) and "..." not in usage):
        raise _mistyped(f"`{name}` does not take {len(args)} argument(s)", syntax, f"write {usage}")
    _expect(name, syntax, args, *takes)
    nullable = may_fail or any(arg.type.nullable for arg in args)
    match name:
        case "coalesce":
            base, nullable = _common(name, syntax, args), all(arg.type.nullable for arg in args)
        case "if":
            base, nullable = _common(name, syntax, args[1:]), any(a.type.nullable for a in args[1:])
        case _ if name in _CONVERSIONS:
            given = args[0].type.base
            nullable |= (given == "string" != name) or (given, name) == ("float", "int")
        case "split":
            nullable |= not (args[1].op == "const" and args[1].value)
        case "regex_replace":
            _check_replacement(syntax, args)
        case "extract":
            args = (*args[:2], _extracted_group(syntax, args))
        case "extract_all":
            _groups(syntax, args)
    return Term(name, ExpressionType(base, nullable), args)


def _common(name: str, syntax: Syntax, args: tuple[Term, ...]) -> str:
    bases = sorted({arg.type.base for arg in args} - {"null"})
    if len(bases) > 1:
        raise _mistyped(f"`{name}` mixes {' and '.join(bases)}", syntax, "give it one type")
    return bases[0] if bases else "null"


def _extracted_group(syntax: Syntax, args: tuple[Term, ...]) -> Term:
    """The group that `extract` returns: the one named, else the first, else the whole match."""
    if any(arg.op != "const" for arg in args[1:]):
        raise _mistyped("the pattern and group of `extract` must be constants", syntax)
    groups = _groups(syntax, args)
    group = str(args[2].value) if args[2:] else "1" if "1" in groups else "0"
    if group not in groups:
        message = f"the pattern has no group `{group}`"
        raise ExpressionError(Code.BAD_GROUP, message, syntax.args[2], suggest(group, groups))
    return _constant(int(group) if group.isdecimal() else group)


def _check_replacement(syntax: Syntax, args: tuple[Term, ...]) -> None:
    groups = _groups(syntax, args)
    for group in re.findall(r"\\([0-9\\])", str(args[2].value) if args[2].op == "const" else ""):
        if group.isdecimal() and group not in groups:
            message, hint = f"the pattern has no group `{group}`", "write `\\\\` for a backslash"
            raise ExpressionError(Code.BAD_GROUP, message, syntax.args[2], hint)


def _groups(syntax: Syntax, args: tuple[Term, ...]) -> dict[str, bool]:
    if args[1].op != "const":
        hint = "`replace(text, old, new)` takes any text" if args[2:] else None
        raise _mistyped(f"the pattern of `{syntax.value}` must be a constant", syntax.args[1], hint)
    try:
        return groups_of(str(args[1].value))
    except RegexError as cause:
        raise ExpressionError(Code.BAD_REGEX, cause.message, syntax.args[1], cause.hint) from None
