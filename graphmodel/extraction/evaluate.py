"""Typed expressions as Python closures. The types were checked, so none of them can raise."""

from __future__ import annotations

import operator
import posixpath
from collections.abc import Callable, Sequence
from hashlib import sha256
from typing import Any

from graphmodel.compiler import ir
from graphmodel.extraction import values
from graphmodel.extraction.facts import Props
from graphmodel.extraction.matching import all_matches, compile_regex, group_text, replacer
from graphmodel.handoffs.handoff import Handoff, Passage, Record
from graphmodel.markdown.inline import MarkdownLink
from graphmodel.markdown.statements import StatedText


class Bindings:
    """What names refer to. A rule sets the parts that its kind offers before it evaluates."""

    handoff: Handoff
    record: Record
    section: Passage
    value: Any
    match: Any
    link: MarkdownLink
    sentence: StatedText
    line: int  # of the match
    parent: Props  # of the node that `from_rule` gives

    def __init__(self, handoff: Handoff) -> None:
        self.handoff = handoff

    def frozen(self) -> Bindings:
        """A copy, which stays as it is when the rules go on."""
        copy = Bindings(self.handoff)
        for name in Bindings.__annotations__:
            setattr(copy, name, getattr(self, name, None))
        return copy


Evaluator = Callable[[Bindings], Any]


def evaluator(expr: ir.Expr) -> Evaluator:
    match expr:
        case ir.Const(value=value):
            return lambda bindings: value
        case ir.Name(name="match.line", type=ir.Type(base="int")):  # and not a group of that name
            return lambda bindings: bindings.line
        case ir.Name() if _is_date_field(expr):
            return _strict(values.day_of_field, [_name(expr.name)], None)
        case ir.Call(function="string" | "datetime", args=[ir.Name() as x]) if _is_date_field(x):
            return _strict(_OF_DATE_FIELD[expr.function], [_name(x.name)], None)
        case ir.Name():
            return _name(expr.name)
        case ir.Call():
            return _call(expr)


def condition(when: ir.Expr | None) -> Evaluator:
    return evaluator(when) if when else lambda bindings: True


def properties(make: ir.Make) -> Callable[[Bindings], Props]:
    parts = [(assignment.name, evaluator(assignment.value)) for assignment in make.props]
    if not parts:
        return lambda bindings: {}
    return lambda bindings: {name: v for name, part in parts if (v := part(bindings)) is not None}


_NAMES: dict[str, Evaluator] = {
    "project.id": operator.attrgetter("handoff.collection_id"),
    "project.project_id": operator.attrgetter("handoff.project_id"),
    "record.headings": lambda bindings: list(bindings.record.headings),
    "section.headings": lambda bindings: list(bindings.section.headings),
    "record.text_sha256": lambda bindings: sha256(bindings.record.text.encode()).hexdigest(),
}


def _is_date_field(name: ir.Name) -> bool:
    """The reader gives its value as ISO text, which may be a month or have a time."""
    return name.type.base == "date" and not name.name.startswith("from.")


_OF_DATE_FIELD: dict[str, Callable[[str], Any]] = {
    "string": str,
    "datetime": lambda text: values.to_datetime(text) or values.to_datetime(f"{text}-01"),
}


def _name(name: str) -> Evaluator:
    root, _, part = name.partition(".")
    if root == "metadata":
        return lambda bindings: bindings.handoff.metadata.get(part)
    if root == "from":
        return lambda bindings: bindings.parent.get(part)
    if root == "match":
        group = int(part) if part.isdecimal() else part
        return lambda bindings: group_text(bindings.match, group)
    return _NAMES.get(name) or operator.attrgetter(name)


def _basename(path: str) -> str:
    return path.replace("\\", "/").rstrip("/").rpartition("/")[2]


# Each gives null for a null argument.
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "lower": str.lower,
    "upper": str.upper,
    "trim": str.strip,
    "basename": _basename,
    "within": lambda folder, names: [posixpath.join(folder, name) for name in names],
    "replace": lambda text, old, new: text.replace(old, new) if old else text,
    "concat": lambda *parts: "".join(map(str, parts)),
    "int": values.to_int,
    "float": values.to_float,
    "string": values.to_string,
    "date": values.to_date,
    "datetime": values.to_datetime,
    "len": len,
    "split": lambda text, separator: text.split(separator) if separator else None,
    "at": lambda items, i: items[i] if -len(items) <= i < len(items) else None,
    "+": values.arithmetic(operator.add),
    "-": values.arithmetic(operator.sub),
    "*": values.arithmetic(operator.mul),
    "/": values.arithmetic(operator.truediv),
    "list": lambda *items: list(items),
}
# Each is false for a null argument.
_TESTS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "in": lambda item, whole: item in whole,
}


def _call(expr: ir.Call) -> Evaluator:
    args = [evaluator(arg) for arg in expr.args]
    match expr.function, args:
        case "==", [a, b]:
            return lambda bindings: a(bindings) == b(bindings)
        case "!=", [a, b]:
            return lambda bindings: a(bindings) != b(bindings)
        case "and", [a, b]:
            return lambda bindings: bool(a(bindings) and b(bindings))
        case "or", [a, b]:
            return lambda bindings: bool(a(bindings) or b(bindings))
        case "not", [a]:
            return lambda bindings: not a(bindings)
        case "if", [test, a, b]:
            return lambda bindings: a(bindings) if test(bindings) else b(bindings)
        case "cell", [column]:
            return lambda bindings: bindings.record.cell(column(bindings) or "")
        case "coalesce", _:
            return lambda bindings: _first(args, bindings)
        case "list", _ if all(isinstance(arg, ir.Const) for arg in expr.args):
            items = [arg.value for arg in expr.args if isinstance(arg, ir.Const)]
            return lambda bindings: items
        case "extract", [text, *_]:
            regex, group = (arg.value for arg in expr.args[1:] if isinstance(arg, ir.Const))
            return _strict(_extractor(str(regex), group), [text], None)
        case "extract_all", [text, _] if isinstance(pattern := expr.args[1], ir.Const):
            return _strict(all_matches(str(pattern.value)), [text], None)
        case "regex_replace", [text, _, new] if isinstance(pattern := expr.args[1], ir.Const):
            # Only the model's own text may name groups: a handoff's text stays text.
            replace = replacer(str(pattern.value), groups=isinstance(expr.args[2], ir.Const))
            return _strict(replace, [text, new], None)
        case name, _ if name in _TESTS:
            return _strict(_TESTS[name], args, False)
        case _:
            return _strict(_FUNCTIONS[expr.function], args, None)


def _first(args: Sequence[Evaluator], bindings: Bindings) -> Any:
    for arg in args:
        if (value := arg(bindings)) is not None:
            return value
    return None


def _strict(function: Callable[..., Any], args: Sequence[Evaluator], on_null: Any) -> Evaluator:
    def call(bindings: Bindings) -> Any:
        given = [arg(bindings) for arg in args]
        return on_null if None in given else function(*given)

    return call


def _extractor(regex: str, group: Any) -> Callable[[str], str | None]:
    search = compile_regex(regex).search
    return lambda text: (match := search(text.encode())) and group_text(match, group)
