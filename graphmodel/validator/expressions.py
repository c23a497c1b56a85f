"""An expression's syntax to its typed IR, which evaluates without an error on any handoff."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from itertools import chain, repeat
from typing import NamedTuple, cast

from msgspec.structs import replace

from graphmodel.compiler.ir import Base, Call, Const, Expr, Function, Name, Type
from graphmodel.diagnostics import Code, nearest, suggest
from graphmodel.validator.patterns import PartError, Parts, RegexError, groups_of
from graphmodel.validator.syntax import Constant, ExpressionError, Syntax

BOOL, STRING, INT, LIST = Type("bool"), Type("string"), Type("int"), Type("list")
_CONSTANTS = {str: STRING, int: INT, float: Type("float"), bool: BOOL}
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


def in_words(type: Type) -> str:
    return f"{type.base} or null" if type.nullable and type.base != "null" else type.base


def not_null_when(condition: Expr) -> Iterator[object]:
    """The shapes of what `condition` proves present: `x != null`, alone or joined by `and`."""
    match condition:
        case Call("and", parts):
            yield from chain.from_iterable(map(not_null_when, parts))
        case Call("!=", (left, right)) if "null" in (left.type.base, right.type.base):
            yield _shape(left if right.type.base == "null" else right)


class Typer:
    def __init__(self, names: Mapping[str, Type], parts: Parts) -> None:
        self.names, self.parts = names, parts
        self.present: set[object] = set()

    def term(self, syntax: Syntax) -> Expr:
        return _narrowed(self._term(syntax), self.present)

    def _term(self, syntax: Syntax) -> Expr:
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
            return Name(name, self.names[name])
        args = tuple(self.term(arg) for arg in syntax.args)
        if syntax.op != "call":
            return Call(cast(Function, syntax.op), args, _operator(syntax, args))
        if syntax.value == "cell" and "record.text" not in self.names:
            hint = "it reads a record's table row, so the rule must read records alone"
            raise ExpressionError(Code.EXPRESSION_NAME, "`cell` is not on offer here", syntax, hint)
        return _call(str(syntax.value), syntax, args, self.parts)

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


def _narrowed(term: Expr, present: set[object]) -> Expr:
    is_proven = present and term.type.base != "null" and _shape(term) in present
    return replace(term, type=Type(term.type.base)) if is_proven else term


def _shape(term: Expr) -> object:
    """It without its types, which depend on what is proven around it."""
    if isinstance(term, Call):
        return term.function, *map(_shape, term.args)
    return term.name if isinstance(term, Name) else term


def _constant(value: Constant) -> Const:
    return Const(value, _CONSTANTS.get(type(value), Type("null", True)))


def _mistyped(message: str, at: Syntax, hint: str | None = None) -> ExpressionError:
    return ExpressionError(Code.EXPRESSION_TYPE, message, at, hint)


def _expect(what: str, syntax: Syntax, args: tuple[Expr, ...], *takes: tuple[str, ...]) -> None:
    """The last of `takes` is for all further arguments too."""
    for at, arg, bases in zip(syntax.args, args, chain(takes, repeat(takes[-1])), strict=False):
        if bases and arg.type.base not in bases:
            message = f"`{what}` takes {' or '.join(bases)}, not {in_words(arg.type)}"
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


def _operator(syntax: Syntax, args: tuple[Expr, ...]) -> Type:
    op = syntax.op
    if op == "list":
        for at, arg in zip(syntax.args, args, strict=True):
            if arg.type != STRING:
                raise _mistyped(f"a list holds strings, not {in_words(arg.type)}", at)
        return LIST
    if op in ("and", "or", "not"):
        _expect(op, syntax, args, ("bool",))
        return BOOL
    left, right = (arg.type.base for arg in args)
    if op == "+" and left == right == "string":
        raise _mistyped("`+` adds numbers, not text", syntax, "join text with `concat(a, b)`")
    if op in ("+", "-", "*", "/"):
        _expect(op, syntax, args, ("int", "float"))
        return Type("int" if left == right == "int" and op != "/" else "float", nullable=True)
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


def _call(name: str, syntax: Syntax, args: tuple[Expr, ...], parts: Parts) -> Expr:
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
            args = args[0], _narrowed(args[1], set(not_null_when(args[0]))), args[2]
            base, nullable = _common(name, syntax, args[1:]), any(a.type.nullable for a in args[1:])
        case _ if name in _CONVERSIONS:
            given = args[0].type.base
            nullable |= (given == "string" != name) or (given, name) == ("float", "int")
        case "split":
            nullable |= not (isinstance(args[1], Const) and args[1].value)
        case "regex_replace" | "extract" | "extract_all":
            args = _with_regex(syntax, args, parts)
    return Call(cast(Function, name), args, Type(cast(Base, base), nullable))


def _common(name: str, syntax: Syntax, args: tuple[Expr, ...]) -> str:
    bases = sorted({arg.type.base for arg in args} - {"null"})
    if len(bases) > 1:
        raise _mistyped(f"`{name}` mixes {' and '.join(bases)}", syntax, "give it one type")
    return bases[0] if bases else "null"


def _with_regex(syntax: Syntax, args: tuple[Expr, ...], parts: Parts) -> tuple[Expr, ...]:
    """A function's arguments, with the parts of its pattern expanded and its group spelled out."""
    name, (text, pattern, *rest) = syntax.value, args
    constants = [str(arg.value) for arg in rest if isinstance(arg, Const)]
    if name == "extract" and not all(isinstance(arg, Const) for arg in args[1:]):
        raise _mistyped("the pattern and group of `extract` must be constants", syntax)
    if not isinstance(pattern, Const):
        hint = "`replace(text, old, new)` takes any text" if rest else None
        raise _mistyped(f"the pattern of `{name}` must be a constant", syntax.args[1], hint)
    try:
        groups = groups_of(regex := parts.expand(str(pattern.value)))
    except PartError:
        raise
    except RegexError as cause:
        raise ExpressionError(Code.BAD_REGEX, cause.message, syntax.args[1], cause.hint) from None
    if name == "extract":  # the group that is named, else the first, else the whole match
        used = constants or ["1" if "1" in groups else "0"]
        rest = [_constant(int(used[0]) if used[0].isdecimal() else used[0])]
    else:
        used = list(filter(None, re.findall(r"\\\\|\\([0-9])", "".join(constants))))
    for group in (it for it in used if it not in groups):
        hint = suggest(group, groups) if name == "extract" else "write `\\\\` for a backslash"
        message = f"the pattern has no group `{group}`"
        raise ExpressionError(Code.BAD_GROUP, message, syntax.args[2], hint)
    return text, _constant(regex), *rest
