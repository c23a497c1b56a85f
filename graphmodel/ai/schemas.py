"""Why an answer or a cache does not fit its published schema, in words that are safe to show."""

from __future__ import annotations

from typing import Any, Literal

from graphmodel.files import schemas
from graphmodel.text.credentials import mask


def misfit(schema: Literal["ai-answer", "ai-cache"], value: Any) -> str | None:
    """The first way in which `value` departs from the schema, or None."""
    try:
        if (fault := next(schemas.faults(schema, value), None)) is None:
            return None
        problem = mask(f"`{fault.key_path}`: {fault.message}" if fault.path else fault.message)
    except RecursionError:
        return "it nests too deeply"
    return problem if len(problem) <= 160 else f"{problem[:90]} … {problem[-60:]}"
