"""A query of the embedded graph in a process of its own, which ends when it takes too much memory.

kglite builds all the rows of most joins before it applies a LIMIT. It can bound their number but
not their size, and a running query cannot be stopped from outside.
"""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

import psutil

from graphmodel.child import Child
from graphmodel.diagnostics import Diagnostic, GraphModelError
from graphmodel.engines.engine import Table
from graphmodel.engines.freequery import too_large

MEGABYTES = 500  # beyond what the loaded graph takes
_OVER_THE_LIMIT = 3  # the exit code

Work = Callable[[Callable[[], None]], Table]


def run(work: Work) -> Table:
    """`work` must pickle. It calls its argument when the memory that it takes starts to count."""
    child, result = Child(_watched), None
    try:
        with suppress(ChildProcessError):
            child.load()
            result = child.call(work)
    finally:
        exit_code = child.close()
    if isinstance(result, Table):
        return result
    if result is not None:
        raise GraphModelError(result)
    message = f"the query's process failed with exit code {exit_code}"
    if exit_code == _OVER_THE_LIMIT:
        message = f"the query needs more than {MEGABYTES} MB before its first row"
    raise too_large(message)


def _watched(work: Work) -> Table | Sequence[Diagnostic]:
    process = psutil.Process()

    def watch(limit: int) -> None:
        while process.memory_info().rss < limit:
            time.sleep(0.01)
        os._exit(_OVER_THE_LIMIT)

    def start_counting() -> None:
        limit = process.memory_info().rss + MEGABYTES * 2**20
        threading.Thread(target=watch, args=[limit], daemon=True).start()

    try:
        return work(start_counting)
    except GraphModelError as cause:
        return cause.diagnostics
