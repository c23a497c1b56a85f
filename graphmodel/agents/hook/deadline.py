"""Giving up in time, and leaving nothing running."""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress

from graphmodel.text.exits import shown

_abandoned: list[threading.Thread] = []


def within(seconds: float | None, work: Callable[[], object]) -> threading.Thread:
    """Wait so long for `work`. If it is late, it runs on until `leave`. Errors go to stderr."""

    def guarded() -> None:
        try:
            work()
        except Exception as cause:  # nothing may fail the agent
            reported(cause)

    thread = threading.Thread(target=guarded, daemon=True)
    thread.start()
    thread.join(seconds)
    if thread.is_alive():
        _abandoned.append(thread)
    return thread


def reported(cause: Exception) -> str:
    """As one masked line, which has gone to stderr."""
    line = shown(" ".join(str(cause).split())) or type(cause).__name__
    print(f"graphmodel hook: {line!a}", file=sys.stderr)
    return line


def leave() -> None:
    """If work was abandoned, end this process and the `git` that it may be waiting for.

    That is safe, since a write is all or nothing and a lock dies with its process.
    """
    if not any(thread.is_alive() for thread in _abandoned):
        return
    sys.setswitchinterval(0.0001)  # or each file that is opened from here on waits 5 ms for it
    import psutil

    # The abandoned work must start no further process.
    sys.addaudithook(lambda event, _: event == "subprocess.Popen" and threading.Event().wait())
    children = psutil.Process().children(recursive=True)
    for child in children:
        with suppress(psutil.Error):
            child.kill()
    psutil.wait_procs(children, timeout=1)
    os._exit(0)
