"""The one schema checker. The published JSON Schemas are the checks, so they cannot drift apart."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from graphmodel.files import bundled, jsontext

Json = dict[str, Any]

# What follows the value in a message. jsonschema's own messages spell values as Python does.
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
    reported = set()
    for found in _validator(name).iter_errors(value):
        path, rule, keyword = tuple(found.absolute_path), found.schema, found.validator
        keys: Iterable[str] = [""]
        if keyword == "required":
            keys = (key for key in rule[keyword] if key not in found.instance)
        elif keyword == "additionalProperties":
            keys = [min(found.instance.keys() - rule.get("properties", {}).keys())]
        for key in keys:
            if not key or (path, key) not in reported:
                reported.add((path, key))
                yield SchemaFault(path, found.instance, rule, keyword, key)


@cache
def _validator(name: str) -> Any:
    import jsonschema  # a tenth of a second, which most runs never spend

    def pattern(validator: Any, regex: str, value: Any, rule: Json) -> Iterator[Exception]:
        # In a schema `$` is the very end. In Python it also matches before a last line break.
        if isinstance(value, str) and not re.search(regex.replace("$", r"\Z"), value):
            yield jsonschema.ValidationError("no match")

    extend: Any = jsonschema.validators.extend
    rules = {key: rule for key, rule in schema(name).items() if key != "$schema"}
    return extend(jsonschema.Draft202012Validator, {"pattern": pattern})(
        _inlined(rules, rules.get("$defs", {}))
    )


def _inlined(rule: Any, definitions: Json) -> Any:
    """With definitions in place of references, which take jsonschema most of its time."""
    if isinstance(rule, list):
        return [_inlined(each, definitions) for each in rule]
    if not isinstance(rule, dict):
        return rule
    own = {
        key: each if key == "$defs" else _inlined(each, definitions) for key, each in rule.items()
    }
    name = rule.get("$ref", "").removeprefix("#/$defs/")
    if name not in definitions or rule.keys() - {"$ref", "description"}:
        return own
    # A definition that refers to itself keeps that reference.
    return _inlined(definitions[name], {k: v for k, v in definitions.items() if k != name})
