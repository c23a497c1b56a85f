"""What the last `sync` learned, so that one with nothing to do reads neither files nor graph.

The file is a disposable cache. Each entry names the state that it was learned from, and one that
does not match is not used.
"""

from __future__ import annotations

import json
import os
import zlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

from graphmodel.engines.engine import Engine, Row, T, Transaction
from graphmodel.engines.location import Location, cache_file
from graphmodel.files import atomic

FORMAT_VERSION = 1

_UNUSABLE = (OSError, RuntimeError, ValueError, TypeError)  # RuntimeError: the user has no home


class LastSync:
    def __init__(self, engine: Engine, location: Location) -> None:
        self._engine, self._location = engine, location
        self._commit = ""
        self._answers: dict[str, Sequence[Row]] = {}  # of the graph at `_commit`, by statement
        self.proofs: dict[str, str] = {}  # what files gave, each with the stamps that they had
        self._saved = b""
        with suppress(*_UNUSABLE):
            checksum, _, data = _file(location).read_bytes().partition(b"\n")
            if checksum == _checksum(data):
                self._commit, self._answers, self.proofs = json.loads(data)
                self._saved = data

    def catch_up(self) -> bool:
        """True if nothing has been committed since the answers were given. Else they are dropped.

        A commit is named before it is read, so answers can only seem older than they are.
        """
        before, self._commit = self._commit, self._engine.last_commit()
        if before != self._commit:
            self._answers = {}
        return before == self._commit

    def read(self, work: Callable[[Transaction], T]) -> T:
        """Run `work`, which reads only JSON values, and open the graph only if it must."""

        def run(graph: Transaction | None) -> T:
            return work(cast(Transaction, _Answering(self._answers, graph)))

        with suppress(_Unanswered):
            return run(None)
        return self._engine.read(run, must_exist=False)

    def save(self) -> None:
        with suppress(*_UNUSABLE):
            data = json.dumps([self._commit, self._answers, self.proofs]).encode()
            if data != self._saved:
                path = _file(self._location)
                atomic.make_private_folder(path.parent)
                # A reader that meets half of the file finds the checksum wrong.
                with open(path, "wb", opener=lambda it, flags: os.open(it, flags, 0o600)) as file:
                    file.write(_checksum(data) + b"\n" + data)


def discard(location: Location) -> None:
    """Remove the file, which names folders and quotes warnings."""
    with suppress(RuntimeError):
        path = _file(location)
        try:
            path.unlink(missing_ok=True)
        except OSError as cause:
            raise atomic.unwritable(path, cause) from None


class _Unanswered(Exception):
    pass


class _Answering:
    def __init__(self, answers: dict[str, Sequence[Row]], graph: Transaction | None) -> None:
        self._answers, self._graph = answers, graph

    def read(self, cypher: str, parameters: Mapping[str, Any]) -> Sequence[Row]:
        if (asked := f"{cypher}\n{parameters}") not in self._answers:
            if self._graph is None:
                raise _Unanswered
            self._answers[asked] = self._graph.read(cypher, parameters)
        return self._answers[asked]


def _file(location: Location) -> Path:
    return Path(cache_file(location, "sync"))


def _checksum(data: bytes) -> bytes:
    return f"{FORMAT_VERSION} {zlib.crc32(data)}".encode()
