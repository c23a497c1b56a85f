"""A server's store on this machine. It can be pulled again, so no fault of its file is an error."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

import apsw

from graphmodel.graphs.graph import T
from graphmodel.store import database
from graphmodel.store.database import DamagedFileError, UnusableFileError


class Replica:
    def __init__(self, file: str | None) -> None:
        self._file = file
        # In place of a file that is busy or cannot be written.
        self._copy = None if file else database.in_memory()

    def mended(self, action: Callable[[], T]) -> T:
        """If `action` meets damage, it is run again on an empty replica."""
        try:
            return action()
        except DamagedFileError:
            self._discard(wait=False)
            return action()

    def read(self, work: Callable[[apsw.Connection], T]) -> T:
        if self._file and not self._copy:
            with suppress(UnusableFileError):
                return database.read(self._file, work)
        self._copy = self._copy or database.in_memory()
        return work(self._copy)

    def change(
        self, work: Callable[[apsw.Connection], T], *, wait: bool, or_copy: bool = True
    ) -> T:
        """One transaction, in the file if it can be. Once `work` has returned, it is not rerun."""
        done: list[T] = []
        if file := self._file:
            try:
                with database.locked(file, wait=wait), database.changing(file, wait=wait) as db:
                    done.append(work(db))
                self._copy = None
                return done[0]
            except UnusableFileError:
                if not or_copy:
                    raise
        if not done:
            self._copy = self.read(database.copy_of)
            with self._copy:
                done.append(work(self._copy))
        if wait:  # a writer, which may have erased text that the file still has
            self._discard(wait=True)
        return done[0]

    def _discard(self, *, wait: bool) -> None:
        if file := self._file:
            try:
                with database.locked(file, wait=wait):
                    database.remove(file)
            except UnusableFileError:
                self._file = None
