"""The `.meta.yaml` beside a handoff."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from graphmodel.diagnostics import Code, Span, error

if TYPE_CHECKING:
    from graphmodel.markdown.frontmatter import StatedField

META_VERSION = 1

_VERSION = re.compile(r"([1-9][0-9]{0,17})(?:\.0)?")


def meta_statements(text: str, file: str) -> list[StatedField]:
    """Of a `.meta.yaml`. One that states no `schema_version` is version 1."""
    from graphmodel.markdown.frontmatter import mapping_of, statements  # slow for a hook

    stated = statements(mapping_of(text, file))
    for key, value, line in stated:
        if key != "schema_version":
            continue
        if not (number := _VERSION.fullmatch(value if isinstance(value, str) else "")):
            message = "`schema_version` is not a whole number, 1 or more"
            raise error(Code.BAD_METADATA, message, Span(file, line), f"write {META_VERSION}")
        if int(number[1]) > META_VERSION:
            message = f"this is .meta.yaml version {value}; the newest known is {META_VERSION}"
            raise error(Code.NEWER_FORMAT, message, Span(file, line), "upgrade graphmodel")
    return stated
