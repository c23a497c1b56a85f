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
        self._copy: apsw.Connection | None = None  # in place of one that is busy or unwritable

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

    def keep(self, work: Callable[[apsw.Connection], T], *, or_copy: bool = True) -> T:
        """For a reader, which does not wait, and whose `work` can be run again."""
        try:
            return self._in_file(work, wait=False)
        except UnusableFileError:
            if not or_copy:
                raise
        return self._in_copy(work)

    def write(self, work: Callable[[apsw.Connection], T]) -> T:
        """Once `work` has returned the server has committed, whatever then happens to the file."""
        done: list[T] = []
        try:
            self._in_file(lambda db: done.append(work(db)), wait=True)
        except UnusableFileError:
            if not done:
                done.append(self._in_copy(work))
            self._discard(wait=True)  # it may have text that was just erased
        return done[0]

    def _in_file(self, work: Callable[[apsw.Connection], T], *, wait: bool) -> T:
        if not (file := self._file):
            return self._in_copy(work)
        with database.locked(file, wait=wait), database.changing(file, wait=wait) as db:
            result = work(db)
        self._copy = None
        return result

    def _in_copy(self, work: Callable[[apsw.Connection], T]) -> T:
        with (db := self._copy or self.read(database.copy_of)):
            result = work(db)
        self._copy = db
        return result

    def _discard(self, *, wait: bool) -> None:
        if file := self._file:
            try:
                with database.locked(file, wait=wait):
                    database.remove(file)
            except UnusableFileError:
                self._file = None
