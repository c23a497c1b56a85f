"""Versioned JSON files, checked against their published schemas."""

from __future__ import annotations

import json
import re
import unicodedata
from dataclasses import dataclass
from itertools import islice
from typing import Any

from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, Span, error, suggest
from graphmodel.files import jsontext, schemas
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
        try:
            faults = islice(schemas.faults(f"{self.name}-v{version}", document), _FAULTS_PER_FILE)
            if misfits := dict.fromkeys(self._misfit(fault, file) for fault in faults):
                raise GraphModelError(misfits)
        except RecursionError:
            raise error(Code.LIMIT, "the JSON nests too deeply", Span(file), self.hint) from None
        return document

    def fault(self, message: str, file: str, key_path: str | None = None) -> GraphModelError:
        return error(self.code, message, Span(file, key_path=key_path), self.hint)

    def _misfit(self, fault: schemas.SchemaFault, file: str) -> Diagnostic:
        message, hint = fault.message, self.hint
        if fault.keyword == "additionalProperties":
            hint = suggest(fault.key, fault.rule["properties"])
        elif fault.keyword == "required":
            message = f"`{fault.key}` is missing"
        elif "title" in fault.rule:
            message = f"{jsontext.compact(fault.value)} is not {fault.rule['title']}"
        if len(message) > 140:  # it opens with the value, which may be a whole list of records
            message = f"{message[:60]} … {message[-70:]}"
        return Diagnostic(self.code, message, Span(file, key_path=fault.key_path), hint)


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
