"""TOML, edited in place by `tomlkit`."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from functools import reduce
from itertools import takewhile
from operator import getitem
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError


class Toml:
    """Raises `ValueError` for a text that is not valid."""

    def __init__(self, text: str) -> None:
        self._read(text)

    def set(self, keys: Sequence[Any], value: Any) -> None:
        if isinstance(value, dict):
            # At the end, a new table comes between no comment and the table that it describes.
            table = tomlkit.dumps(reduce(lambda inner, key: {key: inner}, reversed(keys), value))
            with suppress(ValueError):  # its parent is an inline table, which is closed
                return self._read(f"{self.text}\n{table}" if self.text else table)
        document = tomlkit.parse(self.text)
        reduce(getitem, keys[:-1], document)[keys[-1]] = value
        return self._read(document.as_string())

    def delete(self, keys: Sequence[Any]) -> None:
        document = tomlkit.parse(self.text)
        del reduce(getitem, keys[:-1], document)[keys[-1]]
        old, new = self.text.splitlines(True), document.as_string().splitlines(True)
        kept: list[str] = []
        for change, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
            kept += new[new_start:new_end]
            if change != "equal":  # `tomlkit` takes the comments above the next table along
                above = [*takewhile(lambda line: line.strip()[:1] in "#", old[start:end][::-1])]
                kept += above[::-1] if "".join(above).strip() else []
        text = "".join(kept).strip("\n")
        self._read(text and f"{text}\n")

    def _read(self, text: str) -> None:
        try:
            self.values: Any = tomlkit.parse(text).unwrap()
        except TOMLKitError as cause:
            raise ValueError(f"invalid TOML: {cause}") from None
        self.text = text
