"""Aliases that keep this machine's folders off every server, since loopback may be a tunnel.

`/home/me/shop/.handoff` is sent as `/private-<digest>/shop/.handoff`. The digest is salted, and
only a file in the user's data folder says what it stands for. To other machines it is a folder that
they do not have, as the real one would be.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import cache, partial
from hashlib import sha256
from typing import Any

from graphmodel import git
from graphmodel.diagnostics import GraphModelError
from graphmodel.engines.target import data_folder
from graphmodel.files import atomic
from graphmodel.files.slashed import is_within
from graphmodel.sources.register import ALIAS, innermost, is_elsewhere

# A path may hold any character, so in a message it ends only where the next one starts.
_START = r"(?:/|[A-Za-z]:[/\\])"
_PATH = re.compile(rf"""(?<![^\s`("']){_START}(?:(?![ `(]{_START}).)+""", re.DOTALL)
_ALIAS = re.compile(ALIAS + "([0-9a-f]{24})")
_UNSAVED_SALT = os.urandom(16)


class Aliases:
    """`tops` are the projects' folders. A path within one is no secret, and is cited."""

    def __init__(self, tops: Collection[str] = (), *, dry_run: bool = False) -> None:
        self._tops = tops
        self._hidden, self._alias = cache(self._hide_path), cache(partial(_alias, dry_run))
        self._revealed = cache(_folder_of)

    def hide(self, value: Any) -> Any:
        """In every text of a JSON value."""
        return _each_text(value, partial(_PATH.sub, lambda match: self._hidden(match[0])))

    def reveal(self, value: Any) -> Any:
        return _each_text(value, partial(_ALIAS.sub, lambda match: self._revealed(match[1])))

    def _hide_path(self, path: str) -> str:
        if is_elsewhere(path):
            return path
        top = innermost(path, self._tops)
        if not top and any(is_within(each, path) for each in self._tops):
            return self._alias(path)
        private = os.path.dirname(top or git.top_of(os.path.dirname(path)) or path).rstrip("/")
        return self._alias(private) + path[len(private) :]


def known() -> str:
    """Changes when this machine learns an alias, as when the folder is copied to it."""
    with suppress(OSError, RuntimeError):
        names = " ".join(sorted(os.listdir(data_folder() / "aliases")))
        return sha256(names.encode(errors="replace")).hexdigest()[:16]
    return ""


def _each_text(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, str):
        return change(value)
    if isinstance(value, dict):
        return {change(name): _each_text(each, change) for name, each in value.items()}
    return [_each_text(it, change) for it in value] if isinstance(value, list | tuple) else value


def _alias(dry_run: bool, path: str) -> str:
    """Where none can be saved, the next run takes what this one wrote for another machine's."""
    data = os.fsencode(path)
    try:
        folder = data_folder() / "aliases"
        if not ((salt := folder / "salt").exists() or dry_run):
            atomic.make_private_folder(folder)
            atomic.write(salt, os.urandom(16))  # two at once only give a folder two aliases
        file = folder / sha256(salt.read_bytes() + data).hexdigest()[:24]
        if not (file.exists() or dry_run):
            atomic.write(file, data)
        return ALIAS + file.name
    except (OSError, RuntimeError, GraphModelError):
        return ALIAS + sha256(_UNSAVED_SALT + data).hexdigest()[:24]


def _folder_of(digest: str) -> str:
    with suppress(OSError, RuntimeError):
        return os.fsdecode((data_folder() / "aliases" / digest).read_bytes())
    return ALIAS + digest
