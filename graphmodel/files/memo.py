"""Results of slow steps, kept in the user's cache folder. Losing one costs only time."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path

from graphmodel.files import bundled
from graphmodel.files.paths import xdg_folder

MAX_ENTRIES = 200

_held: dict[str, bytes] = {}  # so that a long run is quick on a read-only home too


def recall(subject: bytes) -> bytes | None:
    """What this very code and these bundled files last kept about `subject`."""
    name = _name(subject)
    if name not in _held:
        with suppress(OSError, RuntimeError):  # RuntimeError: the user has no home
            checksum, _, result = (_folder() / name).read_bytes().partition(b"\n")
            if checksum == _checksum(result):
                _held[name] = result
    return _held.get(name)


def keep(subject: bytes, result: bytes = b"") -> None:
    name = _name(subject)
    _held[name] = result
    with suppress(OSError, RuntimeError):
        folder = _folder()
        folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(mode=0o700, exist_ok=True)
        # A reader that meets half of an entry finds the checksum wrong.
        (folder / name).write_bytes(_checksum(result) + b"\n" + result)
        for old in sorted(folder.iterdir(), key=os.path.getmtime)[:-MAX_ENTRIES]:
            old.unlink()


def once(subject: bytes, make: Callable[[], bytes]) -> bytes:
    if (result := recall(subject)) is None:
        keep(subject, result := make())
    return result


def _folder() -> Path:
    return xdg_folder("XDG_CACHE_HOME", ".cache") / "checked"


def _name(subject: bytes) -> str:
    return sha256(_installation() + subject).hexdigest()


def _checksum(result: bytes) -> bytes:
    return sha256(result).hexdigest().encode()


@cache
def _installation() -> bytes:
    """A digest of the whole package, so that no list of what a check depends on can go stale."""
    digest = sha256()
    for top in (bundled.PACKAGE, bundled.MODELS):
        for folder, folders, names in os.walk(top):
            folders[:] = sorted(set(folders) - {"__pycache__"})
            for name in sorted(n for n in names if n.endswith((".py", ".yaml", ".json"))):
                with open(f"{folder}/{name}", "rb") as file:
                    digest.update(file.read())
    return digest.digest()
