"""Aliases that keep this machine's folders off a shared server.

In bookkeeping, `/home/me/shop/.handoff` is sent as `/private-<digest>/shop/.handoff`. The digest
is salted, and only a file in the user's data folder says what it stands for. To other machines it
is a folder that they do not have, as the real one would be.
"""

from __future__ import annotations

import os
import re
from contextlib import suppress
from functools import cached_property
from hashlib import sha256
from typing import Any

from graphmodel import git
from graphmodel.files import atomic
from graphmodel.files.paths import xdg_folder

_PATH = re.compile(r'(?<![\w.:/~-])(?:/|[A-Za-z]:[/\\])(?:(?![ `(]/)[^"])+')
_PREFIX = "/private-"
_ALIAS = re.compile(_PREFIX + "([0-9a-f]{24})")


class Aliases:
    def __init__(self) -> None:
        self._folder = xdg_folder("XDG_DATA_HOME", ".local/share") / "aliases"
        self._of: dict[str, str] = {}  # by folder
        self._for: dict[str, str] = {}  # by alias

    def hide(self, text: str) -> str:
        """`text` is a path, or JSON that may hold some."""
        return _PATH.sub(self._hidden, text)

    def reveal(self, value: Any) -> Any:
        if isinstance(value, str):
            return _ALIAS.sub(self._revealed, value) if _PREFIX in value else value
        if isinstance(value, dict):
            return {name: self.reveal(each) for name, each in value.items()}
        return list(map(self.reveal, value)) if isinstance(value, list | tuple) else value

    def known(self) -> str:
        """Changes when this machine learns an alias, as when the folder is copied to it."""
        names = sorted(os.listdir(self._folder)) if os.access(self._folder, os.R_OK) else []
        return sha256(" ".join(names).encode(errors="replace")).hexdigest()[:16]

    def _hidden(self, match: re.Match[str]) -> str:
        path = match[0]
        above = os.path.dirname(path)
        if _ALIAS.match(path) or above == os.path.dirname(above):
            return path
        if above not in self._of:
            private = _above_repository(above)
            self._of[above] = self._alias(private) + above[len(private) :]
        return self._of[above] + path[len(above) :]

    def _alias(self, folder: str) -> str:
        data = os.fsencode(folder)
        file = self._folder / sha256(self._salt + data).hexdigest()[:24]
        if not file.exists():
            atomic.write(file, data)
        return _PREFIX + file.name

    def _revealed(self, match: re.Match[str]) -> str:
        if match[0] not in self._for:
            self._for[match[0]] = match[0]
            with suppress(OSError):
                self._for[match[0]] = os.fsdecode((self._folder / match[1]).read_bytes())
        return self._for[match[0]]

    @cached_property
    def _salt(self) -> bytes:
        """Two runs that make it at once may differ, which only gives a folder two aliases."""
        file = self._folder / "salt"
        try:
            atomic.make_private_folder(self._folder)
            if not file.exists():
                atomic.write(file, os.urandom(16))
            return file.read_bytes()
        except OSError as cause:
            raise atomic.unwritable(file, cause) from None


def _above_repository(folder: str) -> str:
    """Or else the folder itself. A path within its repository is no secret, and is cited."""
    top = folder
    while (above := os.path.dirname(top)) != os.path.dirname(above):
        if git.is_top(top):
            return above
        top = above
    return folder
