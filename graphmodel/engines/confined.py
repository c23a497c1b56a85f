"""A query of the embedded graph in a process of its own, which ends when it takes too much memory.

kglite builds all the rows of most joins before it applies a LIMIT. It can bound their number but
not their size, and a running query cannot be stopped from outside.
"""

from __future__ import annotations

import os
import pickle
import resource
import subprocess
import sys
import threading
import time
from collections.abc import Callable

from graphmodel.diagnostics import Code, GraphModelError, error
from graphmodel.engines.engine import Table

MEGABYTES = 600  # beyond what the loaded graph takes

_MAXRSS_PER_MEGABYTE = 2**20 if sys.platform == "darwin" else 2**10
_START = "from graphmodel.engines.confined import serve; serve()"


def run(work: Callable[[Callable[[], None]], Table]) -> Table:
    """`work` must pickle. It calls its argument when the memory that it takes starts to count."""
    done = subprocess.run(
        [sys.executable, "-P", "-c", _START],
        input=pickle.dumps(work),
        capture_output=True,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
    )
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
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / _MAXRSS_PER_MEGABYTE
