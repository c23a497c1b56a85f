"""The published JSON Schemas are also the checks, so the two cannot drift apart."""

from __future__ import annotations

import json
from functools import cache
from typing import Any, Literal

import jsonschema_rs

from graphmodel.files import bundled
from graphmodel.text.credentials import mask


def misfit(schema: Literal["ai-answer", "ai-cache"], value: Any) -> str | None:
    """The first way in which `value` departs from the schema, or None."""
    try:
        _validator(schema).validate(value)
    except jsonschema_rs.ValidationError as fault:
        path = "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in fault.instance_path)
        problem = mask(f"`{path.lstrip('.')}`: {fault.message}" if path else fault.message)
        return problem if len(problem) <= 160 else f"{problem[:90]} … {problem[-60:]}"
    except ValueError:
        return "it nests too deeply"
    return None


@cache
def _validator(schema: str) -> Any:
    path = bundled.SCHEMAS / f"{schema}.schema.json"
    return jsonschema_rs.validator_for(json.loads(path.read_bytes()))
