"""Versioned JSON files, checked against their published schemas."""

from __future__ import annotations

import json
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import Any

from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, Span, error, suggest
from graphmodel.files import bundled, jsontext
from graphmodel.files.text import read_text

Json = dict[str, Any]

MAX_BYTES = 256 * 2**20
_FAULTS_PER_FILE = 5
_FENCED = re.compile(r"\s*```(?:json)?(\n.*)```\s*", re.DOTALL)


@dataclass(frozen=True)
class Format:
    name: str  # its schemas are `<name>-v<version>.schema.json`
    newest: int
    code: Code
    hint: str  # how to get a sound file

    def read(self, file: str, warnings: list[Diagnostic]) -> Json:
        text = read_text(file, warnings, MAX_BYTES)
        if fenced := _FENCED.fullmatch(text):  # as a model's answer is often saved
            text = fenced[1]
        document: Json = jsontext.parse(text, self.code, file, self.hint)
        version = document.get("schema_version") if isinstance(document, dict) else None
        if (version := as_type(version, int)) is None or version < 1:
            message = f"this is no {self.name} file: it needs a whole `schema_version`, 1 or more"
            raise self.fault(message, file)
        if version > self.newest:
            message = f"this is {self.name} version {version}; the newest known is {self.newest}"
            raise error(Code.NEWER_FORMAT, message, Span(file), "upgrade graphmodel")
        schema, validator = _schema(self.name, version)
        if not validator.is_valid(document):
            faults = islice(validator.iter_errors(document), _FAULTS_PER_FILE)
            raise GraphModelError(dict.fromkeys(self._misfit(f, schema, file) for f in faults))
        return document

    def fault(self, message: str, file: str, key_path: str | None = None) -> GraphModelError:
        return error(self.code, message, Span(file, key_path=key_path), self.hint)

    def _misfit(self, fault: Any, schema: Json, file: str) -> Diagnostic:
        *steps, keyword = fault.schema_path
        rule = schema
        for step in steps:
            rule = rule[step]
        hint = self.hint
        if keyword == "required":
            message = f"`{fault.kind.as_dict()['property']}` is missing"
        elif keyword == "additionalProperties":
            key = min(fault.instance.keys() - rule["properties"].keys())
            message, hint = f"there is no key `{key[:60]}` here", suggest(key, rule["properties"])
        elif "title" in rule:
            message = f"{jsontext.compact(fault.instance)} is not {rule['title']}"
        else:
            message = fault.message
        if len(message) > 140:  # it opens with the value, which may be a whole list of records
            message = f"{message[:60]} … {message[-70:]}"
        return Diagnostic(self.code, message, Span(file, key_path=_path(fault.instance_path)), hint)


def as_type(value: Any, wanted: type | None) -> Any:
    """None where `value` is of another type. JSON tools write 2.0 as 2, and some 2 as 2.0."""
    if type(value) is int and wanted is float:
        return float(value)
    if type(value) is float and wanted is int and value.is_integer() and abs(value) <= 2**53:
        return int(value)
    return value if type(value) is wanted else None


def dump(document: Json) -> bytes:
    text = jsontext.indented(document)
    # Readers compose accents, which would alter a value or join a mark to the `n` of a `\n`.
    if not unicodedata.is_normalized("NFC", text):
        text = json.dumps(document, sort_keys=True, indent=2) + "\n"
    return text.encode()


@cache
def _schema(name: str, version: int) -> tuple[Json, Any]:
    import jsonschema_rs

    schema = json.loads((bundled.SCHEMAS / f"{name}-v{version}.schema.json").read_bytes())
    return schema, jsonschema_rs.validator_for(schema)


def _path(steps: Iterable[str | int]) -> str | None:
    return "".join(f"[{s}]" if isinstance(s, int) else f".{s}" for s in steps)[1:] or None
