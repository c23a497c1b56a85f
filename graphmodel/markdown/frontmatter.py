"""Frontmatter, or a whole file of YAML, JSON or TOML, to a tree and the fields that it states."""

from __future__ import annotations

import datetime
import json
import re
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, Span, error
from graphmodel.files import yamltree
from graphmodel.text.patterns import regex

MAX_KEY = 1024  # with the keys above it, which every key below repeats

_OPENING = regex(r"\s*?---[ \t]*\n(?=\s*(?:#.*\n\s*)*(?:[\w\"'{][^\n:]*:|---))")
_CLOSING = regex(r"^(?:---|\.\.\.)[ \t]*$", re.MULTILINE)
_TOML = regex(r"\s*?\+\+\+[ \t]*\n(.*?)^\+\+\+[ \t]*$", re.MULTILINE | re.DOTALL)
_ENTRY = regex(r"^([^\W\d_].*)(?:\n[ \t-].*)*", re.MULTILINE)  # with its indented lines
_TOML_KEY = regex(r"\s*(\[\[?)?[\"']?(\w[\w .-]{0,200}?)[\"']?\s*[=\]]")
_JSON_STRING = regex(r'("(?:[^"\\]|\\.)*")(?:(\s*):)?')
# As Cursor writes `globs: *.py`. YAML would take it for an alias, whose name has no `.` or `/`.
_BARE_GLOB = regex(
    r"^([\w-]+: +| *- +)(?!\*[\w-]+ *(?:#|$))((?:\[ *)?\*.*|\{[^ :]*\}[/.].*)$", re.MULTILINE
)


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


def frontmatter_tree(frontmatter: Frontmatter, file: str) -> yamltree.Mapping:
    """Raises `BAD_METADATA`."""
    if frontmatter.is_toml:
        return _toml_tree(frontmatter.text, file, frontmatter.first_line, Code.BAD_METADATA)
    return mapping_of(frontmatter.text, file, frontmatter.first_line)


def mapping_of(text: str, file: str, first_line: int = 1) -> yamltree.Mapping:
    """Raises `BAD_METADATA`."""
    faults: list[Diagnostic] = []
    tree = _yaml_tree(text, file, first_line, faults, Code.BAD_METADATA)
    if faults:
        raise GraphModelError(replace(fault, code=Code.BAD_METADATA) for fault in faults)
    if not isinstance(tree, yamltree.Mapping):
        span = Span(file, tree.span.line)
        raise error(Code.BAD_METADATA, "the metadata is not a mapping", span, "write `key: value`")
    return tree


def data_tree(text: str, file: str, warnings: list[Diagnostic]) -> yamltree.Tree:
    """Of a whole file, in the format that its name gives. Raises `BAD_DATA`."""
    if text.lstrip().startswith(("```", "~~~")):
        message, hint = "this data stands in a code fence", "remove the fence's first and last line"
        raise error(Code.BAD_DATA, message, Span(file, 1), hint)
    if file.lower().endswith(".toml"):
        return _toml_tree(text, file, 1, Code.BAD_DATA)
    if file.lower().endswith(".json"):
        try:
            json.loads(text, parse_int=str)
        except (json.JSONDecodeError, RecursionError) as cause:
            span = Span(file, getattr(cause, "lineno", 1))
            message = f"invalid JSON: {getattr(cause, 'msg', 'it nests too deeply')}"
            hint = "write one value, with no comment, and no comma before `]` or `}`"
            raise error(Code.BAD_DATA, message, span, hint) from None
        # JSON's parser keeps no lines. With these changes, JSON is YAML.
        text = _JSON_STRING.sub(_as_yaml_string, text.replace("\t", " "))
    repeated: list[Diagnostic] = []
    tree = _yaml_tree(text, file, 1, repeated, Code.BAD_DATA)
    if isinstance(tree, yamltree.Scalar):
        hint = "write `key: value`, with a space after the colon"
        raise error(Code.BAD_DATA, "this is one text, and has no fields", tree.span, hint)
    warnings += (replace(fault, code=Code.BAD_DATA, severity="warning") for fault in repeated)
    return tree


def statements(tree: yamltree.Tree) -> list[StatedField]:
    """The non-null values of a mapping; `a: {b: 1}` states `a.b`."""
    found: list[StatedField] = []
    if isinstance(tree, yamltree.Mapping):
        _flatten(tree, "", found)
    return found


def salvage(frontmatter: Frontmatter, file: str) -> yamltree.Mapping:
    """From frontmatter that is invalid as a whole, the top-level entries that are valid alone."""
    whole = yamltree.Mapping(Span(file, frontmatter.first_line))
    for entry in islice(_ENTRY.finditer(frontmatter.text), 200):
        line = frontmatter.first_line + frontmatter.text.count("\n", 0, entry.start())
        for text in dict.fromkeys(entry.group(0, 1)):  # the fault may be in the lines below it
            with suppress(GraphModelError):
                part = frontmatter_tree(frontmatter._replace(text=text, first_line=line), file)
                whole.values = part.values | whole.values
                whole.key_spans = part.key_spans | whole.key_spans
    return whole


def _yaml_tree(
    text: str, file: str, first_line: int, repeated: list[Diagnostic], code: Code
) -> yamltree.Tree:
    try:
        return yamltree.parse(text, file, repeated, first_line)
    except GraphModelError as cause:
        if cause.diagnostics[0].code is Code.LIMIT:
            raise
        if (quoted := _BARE_GLOB.sub(_quote_globs, text)) != text:
            return _yaml_tree(quoted, file, first_line, repeated, code)
        raise GraphModelError(replace(fault, code=code) for fault in cause.diagnostics) from None


def _quote_globs(line: re.Match[str]) -> str:
    return line[1] + json.dumps(line[2].partition(" #")[0].strip(), ensure_ascii=False)


def _as_yaml_string(string: re.Match[str]) -> str:
    escaped = json.loads(string[1]).encode("unicode_escape").decode().replace('"', '\\"')
    return f'"{escaped}"' if string[2] is None else f'"{escaped}": {string[2]}'


def _toml_tree(text: str, file: str, first_line: int, code: Code) -> yamltree.Mapping:
    import tomlkit
    from tomlkit.exceptions import ParseError, TOMLKitError
    from tomlkit.items import Bool, Float

    try:
        document = tomlkit.parse(text)
    except (TOMLKitError, RecursionError) as cause:
        message = str(cause).partition(" at line ")[0]
        span = Span(file, first_line + (cause.line - 1 if isinstance(cause, ParseError) else 0))
        hint = 'write `key = "value"`'
        raise error(code, f"the TOML is not valid: {message}", span, hint) from None
    lines: dict[str, int] = {}  # the parser keeps none
    prefix = ""
    for line, written in enumerate(text.split("\n"), first_line):
        if key := _TOML_KEY.match(written):
            prefix = f"{key[2]}." if key[1] else prefix
            lines.setdefault(key[2] if key[1] else prefix + key[2], line)

    def mapping(table: dict[str, Any], prefix: str, around: Span) -> yamltree.Mapping:
        spans = {name: Span(file, lines.get(prefix + name, around.line)) for name in table}
        values = {name: tree(it, f"{prefix}{name}.", spans[name]) for name, it in table.items()}
        return yamltree.Mapping(around, values, spans)

    def tree(value: object, prefix: str, span: Span) -> yamltree.Tree:
        match value:
            case dict():
                return mapping(value, prefix, span)
            case list():
                return yamltree.Sequence(span, [tree(item, prefix, span) for item in value])
            case datetime.date() | datetime.time():
                return yamltree.Scalar(span, value.isoformat())
            case bool() | Bool():
                return yamltree.Scalar(span, str(value).lower())
            case Float():  # so that `1.10` stays as it is written
                return yamltree.Scalar(span, value.as_string())
        return yamltree.Scalar(span, str(value), plain=not isinstance(value, str))

    return mapping(document, "", Span(file, first_line))


def _flatten(mapping: yamltree.Mapping, prefix: str, found: list[StatedField]) -> None:
    for name, tree in mapping.values.items():
        key, line = prefix + name, mapping.key_spans[name].line or 1
        if len(key) > MAX_KEY:
            message = f"this key, with those above it, has more than {MAX_KEY:,} characters"
            raise error(Code.LIMIT, message, mapping.key_spans[name], "shorten it")
        match tree:
            case yamltree.Scalar():
                if not is_null(tree):
                    found.append(StatedField(key, tree.text, line))
            case yamltree.Sequence():
                scalars = [item for item in tree.items if isinstance(item, yamltree.Scalar)]
                items = [item.text for item in scalars if not is_null(item)]
                found.append(
                    StatedField(key, items if len(scalars) == len(tree.items) else None, line)
                )
            case yamltree.Mapping():
                found.append(StatedField(key, None, line))
                _flatten(tree, f"{key}.", found)


def is_null(scalar: yamltree.Scalar) -> bool:
    return scalar.plain and scalar.text in ("", "~", "null", "Null", "NULL")
