"""The type of a statement's parameter. `str` gives it in words, and `schema_of` as JSON Schema."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

Fields = tuple[tuple[str, "Shape"], ...]


@dataclass(frozen=True)
class ListOf:
    item: Shape

    def __str__(self) -> str:
        return f"list of {self.item}"


@dataclass(frozen=True)
class Row:
    """A list whose places have names."""

    fields: Fields

    def __str__(self) -> str:
        return f"[{_listed(self.fields)}]"


@dataclass(frozen=True)
class Map:
    """It may have other keys, which are not read, and may lack those that may be null."""

    fields: Fields

    def __str__(self) -> str:
        return f"{{{_listed(self.fields)}}}"


Shape = str | ListOf | Row | Map  # text is a type of the IR, such as `int?`, or `map`

_SCHEMAS: dict[str, dict[str, Any]] = {
    "string": {"type": "string"},
    "int": {"type": "integer"},
    "float": {"type": "number"},
    "bool": {"type": "boolean"},
    "date": {"type": "string", "format": "date"},
    "datetime": {"type": "string", "format": "date-time"},
    "list": {"type": "array"},
    "map": {"type": "object"},
    "null": {"type": "null"},
}


def _listed(fields: Fields) -> str:
    return ", ".join(f"{name}: {shape}" if name else str(shape) for name, shape in fields)


def rows(**fields: Shape) -> ListOf:
    return ListOf(Row(tuple(fields.items())))


def schema_of(shape: Shape) -> dict[str, Any]:
    if isinstance(shape, ListOf):
        return {"type": "array", "items": schema_of(shape.item)}
    if isinstance(shape, Row):
        places = [{"title": name or "rows", **schema_of(each)} for name, each in shape.fields]
        return {"type": "array", "prefixItems": places, "minItems": len(places), "items": False}
    if isinstance(shape, Map):
        return {
            "type": "object",
            "properties": {name: schema_of(each) for name, each in shape.fields},
            "required": [name for name, each in shape.fields if not str(each).endswith("?")],
        }
    schema = _SCHEMAS[shape.rstrip("?")]
    nullable = shape.endswith("?") and schema["type"] != "null"
    return schema | {"type": [schema["type"], "null"]} if nullable else dict(schema)
