"""The tree to typed data, checked against the JSON Schema that editors use too."""

from __future__ import annotations

import re
from typing import Any

from graphmodel.diagnostics import Code, suggest
from graphmodel.files import schemas
from graphmodel.files.yamltree import Mapping, Scalar, Sequence, Tree, to_data
from graphmodel.validator.source import KeyPath, ModelSource

Json = dict[str, Any]

MAX_NAME = 100
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
_TYPE_NAMES = {
    "object": "a mapping",
    "array": "a list",
    "string": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "`true` or `false`",
}


def check_shape(source: ModelSource) -> tuple[Json, set[KeyPath]]:
    """The data without its unknown keys, and the paths at which it is misshapen."""
    data = _typed(source, source.tree, schemas.schema("model"), ())
    broken: set[KeyPath] = set()
    for fault in schemas.faults("model", data):
        path, keyword = fault.path, fault.keyword
        if keyword == "pattern":  # the name is still usable, so the entry is checked further
            check_name(source, str(fault.value), path)
        elif keyword == "required":
            missing = fault.key
            fix = f"add `{missing}:`" if path else f"add `{missing}:`, or `extends: default`"
            source.report(Code.MISSING_KEY, f"`{missing}` is missing", path, fix)
            broken.add((*path, missing))
        elif path not in broken:
            message, hint = _describe(keyword, fault.wanted, fault.value, path)
            source.report(Code.BAD_VALUE, message, path, hint)
            broken.add(path)
    return data, broken


def check_name(source: ModelSource, name: str, path: KeyPath, *, key: bool = False) -> bool:
    if _NAME.fullmatch(name) and len(name) <= MAX_NAME:
        return True
    if name.startswith("_"):
        message = f"`{name}` is reserved: names that start with `_` are bookkeeping"
        source.report(Code.RESERVED_NAME, message, path, "drop the `_`", key=key)
    else:
        hint = f"use up to {MAX_NAME} ASCII letters, digits and `_`, starting with a letter"
        source.report(Code.BAD_IDENTIFIER, f"`{name}` is not a valid name", path, hint, key=key)
    return False


def read_scalar(text: str, type: str) -> Any:
    """`text` as a value of a JSON Schema type, or unchanged if it is not one."""
    if type == "boolean":
        return {"true": True, "false": False}.get(text.lower(), text)
    if type == "integer" and re.fullmatch(r"[-+]?[0-9]{1,18}", text):
        return int(text)
    if type == "number" and re.fullmatch(r"[-+]?([0-9]{1,18}\.?[0-9]*|\.[0-9]+)", text):
        return float(text)
    return text


def _typed(source: ModelSource, tree: Tree, schema: Json, path: KeyPath) -> Any:
    """Only the schema turns text into a number or a bool, so quoting never changes a model."""
    schema = _resolve(schema, tree, path)
    match tree:
        case Scalar():
            types = schema.get("type", "string")
            if types == "object" and not tree.text:
                return {}
            return read_scalar(tree.text, types if isinstance(types, str) else types[0])
        case Sequence():
            items = schema.get("items", {})
            return [_typed(source, t, items, (*path, i)) for i, t in enumerate(tree.items)]
        case Mapping():
            known, others = schema.get("properties", {}), schema.get("additionalProperties", {})
            if others is False:
                source.correct_keys(tree, known, path)
            return {
                key: _typed(source, value, known.get(key, others), (*path, key))
                for key, value in tree.values.items()
            }


def _resolve(schema: Json, tree: Tree, path: KeyPath) -> Json:
    definitions: dict[str, Json] = schemas.schema("model")["$defs"]
    if path and "else" in schema:  # `then`, where there is one, is for a mapping
        schema = schema["then" if "then" in schema and isinstance(tree, Mapping) else "else"]
    reference = schema.get("$ref")
    if reference is None:
        return schema
    name = reference.rpartition("/")[2]
    if name == "rule" and isinstance(tree, Mapping) and "kind" in tree.values:
        return definitions.get(f"{to_data(tree.values['kind'])}_rule", definitions[name])
    return definitions[name]


def _describe(keyword: str, detail: Any, value: Any, path: KeyPath) -> tuple[str, str | None]:
    name = next(step for step in reversed(path) if isinstance(step, str))
    if keyword == "type":
        wanted = next(_TYPE_NAMES[t] for t in _TYPE_NAMES if t in detail)
        hint = None
        if wanted == "a list" and isinstance(value, str) and value:
            hint = f"write `[{value}]`"
        elif wanted == "text" and isinstance(value, list | dict):
            hint = "put it in quotes: YAML reads `[`, `{` and `: ` as structure"
        subject = f"each item of `{name}`" if isinstance(path[-1], int) else f"`{name}`"
        return f"{subject} must be {wanted}", hint
    if keyword == "enum":
        return f"`{value}` is not a valid `{name}`", suggest(str(value), detail)
    if keyword == "const":
        return f"this release reads `{name}: {detail}`", "upgrade graphmodel"
    if keyword in ("minimum", "maximum"):
        bound = "least" if keyword == "minimum" else "most"
        return f"`{name}` must be at {bound} {detail}", None
    if keyword == "uniqueItems":
        return f"`{name}` lists an item twice", "remove one"
    if keyword == "minItems" and name in ("from", "to", "sources", "targets"):
        return f"{path[1]} has no node type in `{name}`", f"list one, or write `{path[1]}: null`"
    return f"`{name}` must not be empty", None
