"""Strict JSON in: only what both engines can store. Canonical JSON out."""

from __future__ import annotations

import json
import math
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from datetime import date
from typing import Any

from graphmodel.diagnostics import Code, Diagnostic, Span, error
from graphmodel.files.text import is_storable

_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")


class JsonResult:
    """A dataclass that a verb returns. Its JSON is its fields, in their order."""

    def to_json(self) -> dict[str, Any]:
        return dict(_as_json(self))


def _as_json(value: Any) -> Any:
    if isinstance(value, Diagnostic):
        return value.to_json()
    if is_dataclass(value):
        return {field.name: _as_json(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, Mapping):
        return {key: _as_json(item) for key, item in value.items()}
    return list(map(_as_json, value)) if isinstance(value, list | tuple) else value


def parse(text: str, code: Code, file: str, hint: str, line: int | None = None) -> Any:
    """Refuses repeated keys, NaN, integers past 64 bits and lone surrogates, under `code`.

    `line` is where `text` stands in its file, for JSON Lines.
    """
    span = Span(file, line)
    try:
        value = _DECODER.decode(text)
        if _SURROGATE_ESCAPE.search(text) and not is_storable(compact(value)):
            raise ValueError("a string holds half a surrogate pair")
    except json.JSONDecodeError as cause:
        span = Span(file, (line or 1) + cause.lineno - 1, cause.colno)
        raise error(code, f"invalid JSON: {cause.msg}", span, hint) from None
    except ValueError as cause:
        raise error(code, f"invalid JSON: {cause}", span, hint) from None
    except RecursionError:
        raise error(Code.LIMIT, "the JSON nests too deeply", span, hint) from None
    return value


def plain(value: Any) -> Any:
    """A date or a datetime as ISO text, and any other value as it is."""
    return value.isoformat() if isinstance(value, date) else value


def compact(value: Any) -> str:
    """One line, keys sorted."""
    return _COMPACT.encode(value)


def indented(value: Any) -> str:
    """For files that people diff: keys sorted, one value a line, a final newline."""
    return json.dumps(value, ensure_ascii=False, sort_keys=True, indent=2, default=plain) + "\n"


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    value = dict(pairs)
    if len(value) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key `{key}` appears twice")
    return value


def _integer(text: str) -> int:
    if len(text) > 20 or not -(2**63) <= (value := int(text)) < 2**63:
        raise ValueError("an integer does not fit 64 bits")
    return value


def finite(text: str) -> float:
    if not math.isfinite(value := float(text)):
        raise ValueError(f"{text[:20]} is not a finite number")
    return value


_DECODER = json.JSONDecoder(
    object_pairs_hook=_object, parse_int=_integer, parse_float=finite, parse_constant=finite
)
_COMPACT = json.JSONEncoder(
    ensure_ascii=False, sort_keys=True, separators=(",", ":"), check_circular=False, default=plain
)
