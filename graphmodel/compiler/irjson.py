"""The IR as JSON and back, and the digest that is a model's version."""

from __future__ import annotations

import json
from collections.abc import Set
from functools import cache, lru_cache
from hashlib import sha256
from typing import Any, get_args

import msgspec

from graphmodel.compiler import ir

_TYPES = {
    str(type): type
    for base in get_args(ir.Base)
    for type in (ir.Type(base), ir.Type(base, nullable=True))
}
_fields = cache(msgspec.structs.fields)  # it evaluates the annotations on each call
# Fields that change how a graph is read, and nothing that it holds.
_FOR_READERS = {"description", "index", "queries", "briefing", "records", "questions", "warnings"}


def encode(value: Any, without: Set[str] = frozenset()) -> Any:
    """A field at its default is left out, so a field added later changes no model's version."""
    if isinstance(value, ir.Type):
        return str(value)
    if isinstance(value, tuple):
        return [encode(item, without) for item in value]
    if not isinstance(value, ir.Value):
        return value
    encoded = {
        field.name: encode(getattr(value, field.name), without)
        for field in _fields(type(value))
        if field.name not in without and getattr(value, field.name) != field.default
    }
    return encoded | {"kind": value.kind} if isinstance(value, ir.Variant) else encoded


def decode(data: Any) -> ir.Model:
    """Raises `ValueError` unless `data` has the IR's shape."""
    return msgspec.convert(data, ir.Model, dec_hook=_type_named)


def _type_named(_: type, name: Any) -> ir.Type:
    if name not in _TYPES:
        raise ValueError(f"there is no type {name!r:.60}")
    return _TYPES[name]


@lru_cache(maxsize=8)
def loads(text: str) -> ir.Model:
    return decode(json.loads(text))


def dumps(model: ir.Model, without: frozenset[str] = frozenset()) -> str:
    """Kept on the object, since two models that differ in `1` and `1.0` are equal in Python."""
    kept: dict[frozenset[str], str] = vars(model).setdefault("_json", {})
    return kept.get(without) or kept.setdefault(without, _canonical(encode(model, without)))


def digest(data: Any) -> str:
    return sha256(_canonical(data).encode()).hexdigest()


def _canonical(data: Any) -> str:
    return json.dumps(data, sort_keys=True, separators=(",", ":"), ensure_ascii=False)


def model_version(model: ir.Model) -> str:
    """A digest of all that shapes the graph."""
    return sha256(dumps(model, frozenset(_FOR_READERS)).encode()).hexdigest()[:16]
