"""JSON with comments and trailing commas, edited in place: all other characters stay."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedInput

Keys = Sequence[str | int]

_GRAMMAR = r"""
    ?start: value
    ?value: object | array | scalar
    !object: "{" (pair ("," pair)* ","?)? "}"
    !array: "[" (value ("," value)* ","?)? "]"
    pair: STRING ":" value
    scalar: STRING | LITERAL
    STRING: /"[^"\\\x00-\x1f]*(\\(["\\\/bfnrt]|u[0-9a-fA-F]{4})[^"\\\x00-\x1f]*)*"/
    LITERAL: /true|false|null|-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?/
    %import common (C_COMMENT, CPP_COMMENT, WS)
    %ignore C_COMMENT
    %ignore CPP_COMMENT
    %ignore WS
"""


@dataclass
class _JsonValue:
    value: Any
    start: int
    end: int
    members: Sequence[_JsonValue] = ()
    key: str | int = 0  # in its container
    key_start: int | None = None
    comma: int | None = None  # the one after it

    @property
    def member_start(self) -> int:
        return self.key_start or self.start


class _Nodes(Transformer[Token, _JsonValue]):
    def scalar(self, parts: list[Any]) -> _JsonValue:
        return _JsonValue(json.loads(parts[0]), parts[0].start_pos, parts[0].end_pos)

    def pair(self, parts: list[Any]) -> Any:
        key, node = parts
        node.key, node.key_start = json.loads(key), key.start_pos
        return node

    def array(self, parts: list[Any]) -> _JsonValue:
        for index, member in enumerate(parts[1:-1:2]):
            member.key = index
        node = self.object(parts)
        node.value = list(node.value.values())
        return node

    def object(self, parts: list[Any]) -> _JsonValue:
        members, commas = parts[1:-1:2], parts[2:-1:2]
        for member, comma in zip(members, commas, strict=False):
            member.comma = comma.start_pos
        value = {member.key: member.value for member in members}
        return _JsonValue(value, parts[0].start_pos, parts[-1].end_pos, members)


@cache
def _parser() -> Any:
    return Lark(_GRAMMAR, parser="lalr", transformer=_Nodes(), maybe_placeholders=False)


class Jsonc:
    """Raises `ValueError` for a text that is not valid."""

    def __init__(self, text: str) -> None:
        try:
            self._read(text if text.strip() else "{}\n")
        except UnexpectedInput as cause:
            raise ValueError(f"invalid JSON at line {cause.line}, column {cause.column}") from None
        first = self._root.members[0].member_start if self._root.members else 0
        self._step = self._indent_at(first) or "  "

    @property
    def values(self) -> Any:
        return self._root.value

    def set(self, keys: Keys, value: Any) -> None:
        """Missing containers are made. An index past the end appends."""
        node, missing = self._find(keys)
        if not missing:
            is_inline = "\n" not in self.text[node.start : node.end]
            written = self._written(value, None if is_inline else self._indent_at(node.start))
            return self._read(self.text[: node.start] + written + self.text[node.end :])
        for key in reversed(missing[1:]):
            value = [value] if isinstance(key, int) else {key: value}
        label = "" if isinstance(missing[0], int) else f"{self._written(missing[0], None)}: "
        return self._append(node, label, value)

    def delete(self, keys: Keys) -> None:
        """A container goes with its last member, unless a comment stands in it."""
        text, parent, node = self.text, self._find(keys[:-1])[0], self._find(keys)[0]
        before, after = text[: node.member_start], text[node.end :]
        if node.comma:
            after = text[node.end : node.comma] + text[node.comma + 1 :]
        elif len(parent.members) > 1 and (comma := parent.members[-2].comma):
            before = before[:comma] + before[comma + 1 :]
        if not after.partition("\n")[0].strip():  # it ended its line
            before = before.rstrip(" \t").removesuffix("\n")
        elif node.comma:
            after = after.lstrip(" ")
        else:
            before = before.rstrip(" ")
        text = before + after
        closing = parent.end - 1 - (len(self.text) - len(text))
        if text[parent.start + 1 : closing].strip():
            self._read(text)
        elif len(keys) > 1:
            self.delete(keys[:-1])
        else:
            self._read(text[: parent.start + 1] + text[closing:])

    def _read(self, text: str) -> None:
        self.text = text
        self._root: _JsonValue = _parser().parse(text)

    def _find(self, keys: Keys) -> tuple[_JsonValue, Keys]:
        """The deepest node on that way, and the keys that it lacks. A repeated key is its last."""
        node = self._root
        for depth, key in enumerate(keys):
            if not (found := [member for member in node.members if member.key == key]):
                return node, keys[depth:]
            node = found[-1]
        return node, ()

    def _append(self, parent: _JsonValue, label: str, value: Any) -> None:
        text, last = self.text, parent.members[-1] if parent.members else None
        before = text[: parent.end - 1].rstrip()
        after, outer = text[len(before) :], self._indent_at(parent.start)
        if last and not after.lstrip(" \t").startswith("\n"):
            member = f" {label}{self._written(value, None)}"
        else:
            indent = self._indent_at(last.member_start) if last else outer + self._step
            member = f"\n{indent}{label}{self._written(value, indent)}"
            after = after if last else f"\n{outer}{after.lstrip()}"
        if last and last.comma:
            member += ","
        elif last:
            before = f"{before[: last.end]},{before[last.end :]}"
        self._read(before + member + after)

    def _written(self, value: Any, indent: str | None) -> str:
        text = json.dumps(value, ensure_ascii=False, indent=None if indent is None else self._step)
        return text.replace("\n", f"\n{indent}")

    def _indent_at(self, position: int) -> str:
        line = self.text[self.text.rfind("\n", 0, position) + 1 : position]
        return line[: len(line) - len(line.lstrip())]
