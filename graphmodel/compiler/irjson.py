"""The IR as JSON and back, and the digest that is a model's version."""

from __future__ import annotations

import dataclasses
import json
import types
from collections.abc import Callable
from functools import cache, lru_cache, wraps
from hashlib import sha256
from typing import Any, Literal, TypeVar, Union, cast, get_args, get_origin, get_type_hints

from graphmodel.compiler import ir

T = TypeVar("T")

_TYPES = {
    str(type): type
    for base in get_args(ir.Base)
    for type in (ir.Type(base), ir.Type(base, nullable=True))
}


def encode(value: Any, *, prose: bool = True) -> Any:
    """A field at its default is left out, so a field added later changes no model's version."""
    if isinstance(value, ir.Type):
        return str(value)
    if isinstance(value, tuple):
        return [encode(item, prose=prose) for item in value]
    if not dataclasses.is_dataclass(value):
        return value
    return {
        field.name: encode(getattr(value, field.name), prose=prose)
        for field in dataclasses.fields(value)
        if field.name == "kind" or getattr(value, field.name) != field.default
        if prose or field.name != "description"
    }


def decode(data: Any) -> ir.Model:
    """Raises `ValueError` unless `data` has the IR's shape."""
    model: ir.Model = _decode(data, ir.Model)
    return model


@lru_cache(maxsize=8)
def loads(text: str) -> ir.Model:
    return decode(json.loads(text))


def _once_per_model(work: Callable[[ir.Model], T]) -> Callable[[ir.Model], T]:
    """Kept on the object, since two models that differ in `1` and `1.0` are equal in Python."""

    @wraps(work)
    def once(model: ir.Model) -> T:
        if (name := f"_{work.__name__}") not in vars(model):
            vars(model)[name] = work(model)
        return cast(T, vars(model)[name])

    return once


@_once_per_model
def dumps(model: ir.Model) -> str:
    return _canonical(encode(model))


def digest(data: Any) -> str:
    return sha256(_canonical(data).encode()).hexdigest()


def _canonical(data: Any) -> str:
    return json.dumps(data, sort_keys=True, separators=(",", ":"), ensure_ascii=False)


@_once_per_model
def model_version(model: ir.Model) -> str:
    """A digest of all that shapes the graph: not descriptions, nor what only a reader uses."""
    shaping = dataclasses.replace(model, queries=(), briefing=(), records=(), questions=())
    unindexed = tuple(dataclasses.replace(node, index=()) for node in model.nodes)
    shaping = dataclasses.replace(shaping, nodes=unindexed)
    return digest(encode(shaping, prose=False))[:16]


def format_of(model: ir.Model) -> int:
    """The `_format` of a graph that holds this IR."""
    return 2


@cache
def _fields(cls: type) -> dict[str, Any]:
    return get_type_hints(cls)


def _decode(data: Any, hint: Any) -> Any:
    origin, args = get_origin(hint), get_args(hint)
    if origin in (Union, types.UnionType):
        for option in args:
            if type(data) is option:
                return data
            is_entry = isinstance(data, dict) and dataclasses.is_dataclass(option)
            if is_entry and data.get("kind") == getattr(option, "kind", None):
                return _decode(data, option)
    elif origin is tuple:
        if isinstance(data, list):
            return tuple(_decode(item, args[0]) for item in data)
    elif origin is Literal:
        if data in args:
            return data
    elif hint is ir.Type:
        if isinstance(data, str) and data in _TYPES:
            return _TYPES[data]
    elif isinstance(hint, type) and dataclasses.is_dataclass(hint):
        fields = _fields(hint)
        if isinstance(data, dict) and data.keys() <= fields.keys():
            try:
                return hint(**{name: _decode(value, fields[name]) for name, value in data.items()})
            except TypeError as cause:
                raise ValueError(str(cause)) from None
    elif type(data) is hint:
        return data
    raise ValueError(f"unexpected value {json.dumps(data)[:60]}")
