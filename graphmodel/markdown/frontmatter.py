"""YAML or TOML at the top of a file, to the keys and values that it states."""

from __future__ import annotations

import datetime
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, Span, error
from graphmodel.files import yamltree

MAX_KEY = 1024  # with the keys above it, which every key below repeats

_OPENING = re.compile(r"\s*?---[ \t]*\n(?=\s*(?:#.*\n\s*)*(?:[\w\"'{][^\n:]*:|---))")
_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*$", re.MULTILINE)
_TOML = re.compile(r"\s*?\+\+\+[ \t]*\n(.*?)^\+\+\+[ \t]*$", re.MULTILINE | re.DOTALL)
_TOML_KEY = re.compile(r"\s*(\[)?[\"']?(\w[\w .-]{0,200}?)[\"']?\s*[=\]]")
_NULLS = ("", "~", "null", "Null", "NULL")


class StatedField(NamedTuple):
    """A key and its value as written. A value that is neither text nor a list of it is None."""

    key: str
    value: str | list[str] | None
    line: int


class Frontmatter(NamedTuple):
    text: str
    first_line: int
    last_line: int  # of the closing `---` or `+++`
    is_toml: bool = False


def split_frontmatter(text: str) -> Frontmatter | None:
    if toml := _TOML.match(text):
        first_line = text.count("\n", 0, toml.start(1)) + 1
        return Frontmatter(toml[1], first_line, first_line + toml[1].count("\n"), is_toml=True)
    opening = _OPENING.match(text, 0, 4096)
    closing = opening and _CLOSING.search(text, opening.end())
    if not opening or not closing:
        return None
    first_line = text.count("\n", 0, opening.end()) + 1
    inner = text[opening.end() : closing.start()]
    return Frontmatter(inner, first_line, first_line + inner.count("\n"))


def is_unclosed(text: str) -> bool:
    return _OPENING.match(text, 0, 4096) is not None and split_frontmatter(text) is None


def frontmatter_statements(frontmatter: Frontmatter, file: str) -> list[StatedField]:
    """Raises `BAD_METADATA`."""
    read = _toml_statements if frontmatter.is_toml else statements
    return read(frontmatter.text, file, frontmatter.first_line)


def statements(text: str, file: str, first_line: int = 1) -> list[StatedField]:
    """The non-null values of a YAML mapping; `a: {b: 1}` states `a.b`. Raises `BAD_METADATA`."""
    faults: list[Diagnostic] = []
    try:
        tree = yamltree.parse(text, file, faults, first_line)
    except GraphModelError as cause:
        if cause.diagnostics[0].code is Code.LIMIT:
            raise
        faults = list(cause.diagnostics)
    if faults:
        raise GraphModelError(
            Diagnostic(Code.BAD_METADATA, f.message, f.span, f.hint) for f in faults
        )
    if not isinstance(tree, yamltree.Mapping):
        span = Span(file, tree.span.line)
        raise error(Code.BAD_METADATA, "the metadata is not a mapping", span, "write `key: value`")
    found: list[StatedField] = []
    _flatten(tree, "", found)
    return found


def salvage(frontmatter: Frontmatter) -> Iterator[StatedField]:
    """From frontmatter that is invalid as a whole, the top-level lines that are valid alone."""
    for line, text in enumerate(frontmatter.text.split("\n")[:200], frontmatter.first_line):
        if text[:1].isalpha():
            with suppress(GraphModelError):
                yield from frontmatter_statements(
                    frontmatter._replace(text=text, first_line=line), ""
                )


def _toml_statements(text: str, file: str, first_line: int) -> list[StatedField]:
    import tomlkit
    from tomlkit.exceptions import ParseError, TOMLKitError

    try:
        table: dict[str, Any] = tomlkit.parse(text)
    except (TOMLKitError, RecursionError) as cause:
        message = str(cause).partition(" at line ")[0]
        span = Span(file, first_line + (cause.line - 1 if isinstance(cause, ParseError) else 0))
        hint = 'write `key = "value"`'
        raise error(Code.BAD_METADATA, f"the TOML is not valid: {message}", span, hint) from None
    lines: dict[str, int] = {}  # the parser keeps none
    prefix = ""
    for line, written in enumerate(text.split("\n"), first_line):
        if key := _TOML_KEY.match(written):
            prefix = f"{key[2]}." if key[1] else prefix
            lines.setdefault(key[2] if key[1] else prefix + key[2], line)
    found = []
    tables = [("", table, first_line)]
    for prefix, values, table_line in tables:
        for name, value in values.items():
            line = lines.get(prefix + name, table_line)
            found.append(StatedField(prefix + name, _toml_value(value), line))
            if isinstance(value, dict):
                tables.append((f"{prefix}{name}.", value, line))
    return found


def _toml_value(value: object) -> str | list[str] | None:
    from tomlkit.items import Bool, Float

    if isinstance(value, list):
        scalars = not any(isinstance(item, list | dict) for item in value)
        return [str(_toml_value(item)) for item in value] if scalars else None
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, bool | Bool):
        return str(value).lower()
    if isinstance(value, Float):  # so that `1.10` stays as it is written
        return value.as_string()
    return None if isinstance(value, dict) else str(value)


def _flatten(mapping: yamltree.Mapping, prefix: str, found: list[StatedField]) -> None:
    for name, tree in mapping.values.items():
        key, line = prefix + name, mapping.key_spans[name].line or 1
        if len(key) > MAX_KEY:
            message = f"this key, with those above it, has more than {MAX_KEY:,} characters"
            raise error(Code.LIMIT, message, mapping.key_spans[name], "shorten it")
        match tree:
            case yamltree.Scalar():
                if not _is_null(tree):
                    found.append(StatedField(key, tree.text, line))
            case yamltree.Sequence():
                scalars = [item for item in tree.items if isinstance(item, yamltree.Scalar)]
                items = [item.text for item in scalars if not _is_null(item)]
                found.append(
                    StatedField(key, items if len(scalars) == len(tree.items) else None, line)
                )
            case yamltree.Mapping():
                found.append(StatedField(key, None, line))
                _flatten(tree, f"{key}.", found)


def _is_null(scalar: yamltree.Scalar) -> bool:
    return scalar.plain and scalar.text in _NULLS
