"""What a session has been told: a file for each thing, in the user's cache folder.

Hooks of one session may run at the same time, and only one of them can create a file.
"""

from __future__ import annotations

import os
import time
from contextlib import suppress
from hashlib import sha256

from graphmodel.files.paths import xdg_folder

KEPT_SECONDS = 7 * 86_400
ECHO_SECONDS = 12  # a little more than a hook takes at most


class AgentSession:
    def __init__(self, id: str) -> None:
        self._all = os.path.join(xdg_folder("XDG_CACHE_HOME", ".cache"), "sessions")
        self._folder = os.path.join(self._all, _name(id))

    def is_first(self, *thing: object) -> bool:
        """True once for each thing. Where nothing can be written, it is always true."""
        try:
            for folder in (os.path.dirname(self._all), self._folder):
                os.makedirs(folder, 0o700, exist_ok=True)
            open(self._file(thing), "x").close()
        except OSError as cause:
            return not os.path.exists(self._file(thing)) or not isinstance(cause, FileExistsError)
        return True

    def has(self, *thing: object) -> bool:
        return os.path.exists(self._file(thing))

    def is_echo(self, *thing: object) -> bool:
        """For what happens in pairs: true of the second, if it soon follows the first."""
        if self.is_first(*thing):
            return False
        file = self._file(thing)
        with suppress(OSError):
            if os.path.getmtime(file) > time.time() - ECHO_SECONDS:
                os.unlink(file)
                return True
            os.utime(file)
        return False

    def keep(self, name: str, text: str) -> None:
        self.is_first(name)
        with suppress(OSError), open(self._file((name,)), "wb") as file:
            file.write(os.fsencode(text))

    def kept(self, name: str) -> str:
        with suppress(OSError), open(self._file((name,)), "rb") as file:
            return os.fsdecode(file.read())
        return ""

    def start_afresh(self) -> None:
        """The agent has lost its context. Sessions that are long over go too."""
        from shutil import rmtree

        rmtree(self._folder, ignore_errors=True)
        with suppress(OSError):  # another hook may be at it
            for entry in os.scandir(self._all):
                if entry.stat().st_mtime < time.time() - KEPT_SECONDS:
                    rmtree(entry, ignore_errors=True)

    def _file(self, thing: object) -> str:
        return os.path.join(self._folder, _name(thing))


def _name(thing: object) -> str:
    return sha256(ascii(thing).encode()).hexdigest()[:16]
