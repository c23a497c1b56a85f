"""One time limit for all the reads of a question, and for the work between them."""

from __future__ import annotations

import time

from graphmodel.engines.freequery import timed_out


class Deadline:
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._end = time.monotonic() + seconds

    def left(self) -> float:
        """The seconds that remain. Raises if none do."""
        if (left := self._end - time.monotonic()) <= 0:
            raise timed_out(self.seconds)
        return left
