"""A JSON or TOML file that is someone else's: read, changed, and written back in its style."""

from __future__ import annotations

import codecs
import json
import re
import sys
from collections.abc import MutableMapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from graphmodel.diagnostics import Code, GraphModelError, Span, error
from graphmodel.files import jsontext
from graphmodel.files.text import read_bytes

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

MAX_BYTES = 256 * 2**20  # Claude Code keeps its history in the file that lists a user's servers
_HINT = "correct it and run `setup` again; nothing was changed"
_COMMENT = re.compile(r'^(?:"(?:[^"\\\n]|\\.)*"|[^"/\n])*/[/*]', re.MULTILINE)
# A table or one inside it, up to its last value: a comment after that belongs to the next table.
_TABLE = (
    r"""(?:^\n)?^[ \t]*\[{}\.["']?{}["']?[\].].*\n(?:(?:[ \t]*(?:#.*)?\n)*[ \t]*[^\s#\[].*\n)*"""
)


class SettingsFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._is_toml = path.suffix == ".toml"
        data = read_bytes(path, MAX_BYTES) if path.exists() else b""
        self._encoding = "utf-8-sig" if data.startswith(codecs.BOM_UTF8) else "utf-8"
        try:
            text = data.decode(self._encoding)
        except UnicodeDecodeError:
            text = "\0"
        if "\0" in text:
            raise self._fault("this is not UTF-8", "save it as UTF-8; nothing was changed")
        self._line_end = "\r\n" if "\r\n" in text else "\n"
        self._text = text.replace("\r\n", "\n")
        self.values: dict[str, Any] = self._parsed()

    def table(self, parent: MutableMapping[str, Any], key: str) -> dict[str, Any]:
        """The mapping under `key`, made if it is absent."""
        if key not in parent:
            parent[key] = {}
        table = parent[key]
        if not isinstance(table, dict):
            raise self._fault(f"`{key}` is not {'a table' if self._is_toml else 'an object'}")
        return table

    def array(self, parent: MutableMapping[str, Any], key: str) -> list[Any]:
        array = parent.setdefault(key, [])
        if not isinstance(array, list):
            raise self._fault(f"`{key}` is not a list")
        return array

    def to_bytes(self) -> bytes | None:
        """None when nothing is left, and the file can go."""
        if self._is_toml:
            text = self._toml()
        else:
            indent = re.search(r"^[ \t]+(?=\")", self._text, re.MULTILINE)
            text = json.dumps(self.values, ensure_ascii=False, indent=indent[0] if indent else 2)
        if text.strip() in ("", "{}") and not self.path.is_symlink():
            return None
        text = text.rstrip("\n") + ("\n" if self._text.endswith("\n") or not self._text else "")
        return text.replace("\n", self._line_end).encode(self._encoding)

    def _toml(self) -> str:
        """The text with each changed table `[A.B]` cut out and added at the end. The rest stays."""
        text, before = self._text, self._parsed()
        for top in {**before, **self.values}:
            old, new = before.get(top, {}), self.values.get(top, {})
            names = {**old, **new} if old != new else {}
            for name in (name for name in names if old.get(name) != new.get(name)):
                text = re.sub(_TABLE.format(top, name), "", f"{text}\n", flags=re.M).strip("\n")
                if name in new:
                    pairs = "".join(f"\n{_pair(*pair)}" for pair in new[name].items())
                    text = f"{text}\n\n[{top}.{name}]{pairs}".lstrip("\n")
        with suppress(tomllib.TOMLDecodeError):
            written = tomllib.loads(text)
            if all(
                written.get(top, {}) == self.values.get(top, {}) for top in before | self.values
            ):
                return text
        hint = "give each server a `[…]` heading of its own; nothing was changed"
        raise self._fault("an inline table or a dotted key is in the way", hint)

    def _parsed(self) -> dict[str, Any]:
        if self._is_toml:
            try:
                return dict(tomllib.loads(self._text))
            except tomllib.TOMLDecodeError as cause:
                raise self._fault(f"invalid TOML: {cause}") from None
        try:
            values = jsontext.parse(
                self._text if self._text.strip() else "{}", Code.BAD_SETTINGS, str(self.path), _HINT
            )
        except GraphModelError:
            if not (comment := _COMMENT.search(self._text)):
                raise
            span = Span(str(self.path), self._text.count("\n", 0, comment.end()) + 1)
            message = "this JSON has a comment, which writing it would lose"
            hint = "take the comments out while `setup` runs; nothing was changed"
            raise error(Code.BAD_SETTINGS, message, span, hint) from None
        if not isinstance(values, dict):
            raise self._fault("this is not a JSON object")
        return values

    def _fault(self, message: str, hint: str = _HINT) -> GraphModelError:
        return error(Code.BAD_SETTINGS, message, Span(str(self.path)), hint)


def _pair(key: str, value: Any) -> str:
    """In TOML, which writes all but its tables as JSON does."""
    name = key if re.fullmatch(r"[\w-]+", key, re.ASCII) else json.dumps(key, ensure_ascii=False)
    if isinstance(value, dict):
        return f"{name} = {{ {', '.join(_pair(*pair) for pair in value.items())} }}"
    return f"{name} = {json.dumps(value, ensure_ascii=False, default=str)}"
