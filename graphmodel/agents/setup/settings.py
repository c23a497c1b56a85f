"""A JSON or TOML file that is someone else's: read, changed, and written back in its style."""

from __future__ import annotations

import codecs
from pathlib import Path
from typing import Any, TypeVar

from graphmodel.agents.setup.jsonc import Jsonc
from graphmodel.agents.setup.toml import Toml
from graphmodel.diagnostics import Code, GraphModelError, Span, error
from graphmodel.files.text import read_bytes

MAX_BYTES = 256 * 2**20  # Claude Code keeps its history in the file that lists a user's servers

Container = TypeVar("Container", dict[str, Any], list[Any])


class SettingsFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.changes: list[str] = []  # as the user is told of them
        data = read_bytes(path, MAX_BYTES) if path.exists() else b""
        self._encoding = "utf-8-sig" if data.startswith(codecs.BOM_UTF8) else "utf-8"
        self._line_end = "\r\n" if data.count(b"\r\n") == data.count(b"\n") > 0 else "\n"
        try:
            text = data.decode(self._encoding).replace(self._line_end, "\n")
        except UnicodeDecodeError:
            text = "\0"
        if "\0" in text:
            raise self._fault("this is not UTF-8", "save it as UTF-8")
        try:
            self._document = Toml(text) if path.suffix == ".toml" else Jsonc(text)
        except ValueError as cause:
            raise self._fault(str(cause)) from None
        if not isinstance(self._document.values, dict):
            raise self._fault("this is not a JSON object")
        self.set, self.delete = self._document.set, self._document.delete

    def get(self, keys: tuple[str, ...], kind: type[Container]) -> Container:
        """Empty if it is absent."""
        value = self.get(keys[:-1], dict).get(keys[-1], kind()) if keys else self._document.values
        if not isinstance(value, kind):
            table = "a table" if isinstance(self._document, Toml) else "an object"
            raise self._fault(f"`{'.'.join(keys)}` is not {'a list' if kind is list else table}")
        return value

    def to_bytes(self) -> bytes | None:
        """None when nothing is left, and the file can go."""
        text = self._document.text
        if text.strip() in ("", "{}") and not self.path.is_symlink():
            return None
        return text.replace("\n", self._line_end).encode(self._encoding)

    def _fault(self, message: str, fix: str = "correct it") -> GraphModelError:
        hint = f"{fix} and run `setup` again; nothing was changed"
        return error(Code.BAD_SETTINGS, message, Span(str(self.path)), hint)
