"""A query of the embedded graph in a process of its own, which ends when it takes too much memory.

kglite builds all the rows of most joins before it applies a LIMIT. It can bound their number but
not their size, and a running query cannot be stopped from outside.
"""

from __future__ import annotations

import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable

from graphmodel.diagnostics import Code, GraphModelError, error
from graphmodel.engines.engine import Table

MEGABYTES = 600  # beyond what the loaded graph takes

_START = (
    "import sys; sys.path[:] = sys.argv[1:]; from graphmodel.engines.confined import serve; serve()"
)


def run(work: Callable[[Callable[[], None]], Table]) -> Table:
    """`work` must pickle. It calls its argument when the memory that it takes starts to count."""
    command = [sys.executable, "-c", _START, *sys.path]
    done = subprocess.run(command, input=pickle.dumps(work), capture_output=True)
    if done.returncode:
        message = f"the query needs more than {MEGABYTES} MB before its first row"
        hint = "check that its patterns are joined, or return properties in place of whole nodes"
        if said := done.stderr.decode(errors="replace").strip():
            message = f"the query's process failed: {said.splitlines()[-1]}"
        raise error(Code.TOO_LARGE, message, None, hint)
    result = pickle.loads(done.stdout)
    if isinstance(result, Table):
        return result
    raise GraphModelError(result)


def serve() -> None:
    work = pickle.load(sys.stdin.buffer)
    try:
        result = work(lambda: threading.Thread(target=_watch, args=[_peak()], daemon=True).start())
    except GraphModelError as cause:
        result = cause.diagnostics
    pickle.dump(result, sys.stdout.buffer)


def _watch(start: float) -> None:
    while _peak() - start < MEGABYTES:
        time.sleep(0.01)
    os._exit(1)


def _peak() -> float:
    """The most megabytes that this process has held."""
    if sys.platform == "win32":
        import ctypes

        counters, own = (ctypes.c_uint64 * 9)(), ctypes.c_void_p(-1)  # PROCESS_MEMORY_COUNTERS
        ctypes.windll.psapi.GetProcessMemoryInfo(own, counters, ctypes.sizeof(counters))
        return int(counters[1]) / 2**20
    else:  # noqa: RET505, since mypy checks only the branch of its platform
        import resource

        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        return peak / (2**20 if sys.platform == "darwin" else 2**10)
