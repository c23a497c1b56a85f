"""The one schema checker. The published JSON Schemas are the checks, so they cannot drift apart."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, reduce
from operator import getitem
from typing import Any

from graphmodel.files import bundled, jsontext

Json = dict[str, Any]

# What follows the value in a message. The library's own messages may change with its releases.
_COMPLAINTS = {
    "type": "is not of type {}",
    "const": "is not {}",
    "enum": "is not one of {}",
    "pattern": "does not match {}",
    "minimum": "is less than the minimum of {}",
    "maximum": "is greater than the maximum of {}",
    "minLength": "is shorter than {} character(s)",
    "maxLength": "is longer than {} characters",
    "minItems": "has fewer than {} item(s)",
    "maxItems": "has more than {} item(s)",
    "uniqueItems": "lists an item twice",
}


@dataclass(frozen=True)
class SchemaFault:
    path: tuple[str | int, ...]
    value: Any
    rule: Json  # the part of the schema that `value` had to fit
    keyword: str
    key: str = ""  # the one that is missing, or is not allowed

    @property
    def wanted(self) -> Any:
        return self.rule[self.keyword]

    @property
    def key_path(self) -> str | None:
        steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in self.path)
        return "".join(steps).removeprefix(".") or None

    @property
    def message(self) -> str:
        if self.keyword == "required":
            return f'"{self.key}" is a required property'
        if self.keyword == "additionalProperties":
            return f"there is no key `{self.key[:60]}` here"
        choices = self.wanted if isinstance(self.wanted, list) else [self.wanted]
        wanted = " or ".join(map(jsontext.compact, choices))
        complaint = _COMPLAINTS.get(self.keyword, "is not allowed here").format(wanted)
        return f"{jsontext.compact(self.value)} {complaint}"


@cache
def schema(name: str) -> Json:
    document: Json = json.loads((bundled.SCHEMAS / f"{name}.schema.json").read_bytes())
    return document


def faults(name: str, value: Any) -> Iterator[SchemaFault]:
    """Each way in which `value` departs from the bundled schema of that name."""
    try:
        errors = _validator(name).iter_errors(value)
    except ValueError as cause:  # all else that it refuses, the parsers have refused
        raise RecursionError from cause
    for found in errors:
        path = tuple(found.instance_path)
        found = getattr(found.kind, "error", found)  # for `propertyNames`, the name's own
        *place, keyword = found.schema_path
        rule, details = reduce(getitem, place, schema(name)), found.kind.as_dict()
        key = details.get("property") or min(details.get("unexpected", [""]))
        yield SchemaFault(path, found.instance, rule, keyword, key)


@cache
def _validator(name: str) -> Any:
    import jsonschema_rs  # which most runs never need

    return jsonschema_rs.Draft202012Validator(schema(name))
