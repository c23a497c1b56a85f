"""A query with a name, and the binding of values to its parameters."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from graphmodel.answers.memory import Memory
from graphmodel.answers.results import Answer
from graphmodel.compiler import ir
from graphmodel.diagnostics import Code, error, suggest
from graphmodel.files.jsontext import finite

_TYPES: dict[str, tuple[tuple[type, ...], str]] = {
    "string": ((str,), "text"),
    "int": ((int,), "a whole number"),
    "float": ((int, float), "a number"),
    "bool": ((bool,), "true or false"),
}


class Written(str):
    """A value as typed on a command line: `1.10` is a number unless its parameter wants text."""


@dataclass(frozen=True)
class Named:
    name: str
    description: str
    run: Callable[[Memory, Mapping[str, Any]], Answer]
    params: tuple[ir.Parameter, ...] = ()
    options: tuple[str, ...] = ("project", "since")  # the fields of `Selection` that it heeds


def text_parameter(name: str) -> tuple[ir.Parameter]:
    return (ir.Parameter(name, "string", None),)


def untyped(value: Any) -> Any:
    """A written JSON number, bool, null, list or string is that; anything else is text."""
    if not isinstance(value, Written):
        return value
    try:
        parsed = json.loads(value, parse_constant=finite, parse_float=finite)
    except (ValueError, RecursionError):
        return str(value)
    return str(value) if isinstance(parsed, dict) else parsed


def bind(query: str, params: tuple[ir.Parameter, ...], given: Mapping[str, Any]) -> dict[str, Any]:
    names = [parameter.name for parameter in params]
    for name in given:
        if name not in names:
            hint = suggest(name, names) if names else "it takes none"
            raise error(Code.BAD_QUERY, f"`{query}` has no parameter `{name}`", None, hint)
    return {p.name: _typed(query, p, given.get(p.name, p.default)) for p in params}


def _typed(query: str, parameter: ir.Parameter, given: Any) -> Any:
    name, wanted = parameter.name, parameter.type
    types, in_words = _TYPES[wanted]
    hint = f"give `--param {name}=VALUE`, with {in_words}"
    if given is None:
        raise error(Code.BAD_QUERY, f"`{query}` needs the parameter `{name}`", None, hint)
    value = untyped(given)
    if wanted == "string" and isinstance(given, Written) and not isinstance(value, str):
        value = str(given)
    if type(value) not in types or (type(value) is int and abs(value) >= 2**63):
        message = f"the parameter `{name}` of `{query}` is of type {wanted}, and `{given}` is not"
        raise error(Code.BAD_QUERY, message, None, hint)
    return float(value) if wanted == "float" else value
