"""JSON for the properties in claims and links, which are read back without their model.

A date is `{"$date": "2026-03-01"}`. No property holds a map, and no name starts with `$`.
"""

from __future__ import annotations

import json
from datetime import date, datetime
from typing import Any


def _tag(value: date) -> dict[str, str]:
    return {"$datetime" if isinstance(value, datetime) else "$date": value.isoformat()}


def _untag(entry: dict[str, Any]) -> Any:
    if "$date" in entry:
        return date.fromisoformat(entry["$date"])
    return datetime.fromisoformat(entry["$datetime"]) if "$datetime" in entry else entry


dumps = json.JSONEncoder(
    ensure_ascii=False, sort_keys=True, separators=(",", ":"), check_circular=False, default=_tag
).encode
loads = json.JSONDecoder(object_hook=_untag, strict=False).decode
