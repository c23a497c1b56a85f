"""Running one function over many inputs on all cores, in this process and in helpers.

A helper is a new Python, so it needs no `fork` and never imports the caller's main module. It ends
when its pipe closes. Whatever a helper fails to do is done here.
"""

from __future__ import annotations

import os
import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from threading import Thread
from typing import Any, TypeVar

from graphmodel.executor.collector import collector_paused

MOST_HELPERS = 7

Input = TypeVar("Input")
Output = TypeVar("Output")

_START = (
    "import sys; sys.path[:] = sys.argv[1:]; from graphmodel.syncing.workers import serve; serve()"
)


def spare_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return min(cores - 1, MOST_HELPERS)


def share_out(
    function: Callable[[Input], Output],
    inputs: Sequence[Input],
    helpers: int,
    progress: Callable[[int, int], None],
) -> list[Output]:
    """The outputs, in order. The function, its inputs and its outputs must pickle."""
    waiting, outputs = deque(range(len(inputs))), dict[int, Output]()

    def attend(helper: subprocess.Popen[bytes]) -> None:
        with suppress(IndexError, OSError, ValueError, EOFError, pickle.UnpicklingError):
            _ask(helper, function)  # a helper takes no input until it has started
            while True:
                at = waiting.pop()
                outputs[at] = _ask(helper, inputs[at])

    with ExitStack() as running:
        with suppress(OSError):
            for _ in range(helpers):
                helper = _start()
                running.callback(_close, helper)
                (thread := Thread(target=attend, args=[helper], daemon=True)).start()
                running.callback(thread.join)
                running.callback(helper.kill)
        # The helpers start from the far end. Doing their last inputs again beats waiting for them.
        for at, each in enumerate(inputs):
            progress(len(outputs), len(inputs))
            with suppress(IndexError):
                waiting.popleft()
            if at not in outputs:
                outputs[at] = function(each)
    return [outputs[at] for at in range(len(inputs))]


def serve() -> None:
    requests, replies = sys.stdin.buffer, sys.stdout.buffer
    with collector_paused():
        function, reply = pickle.load(requests), None
        while True:
            replies.write(pickle.dumps(reply, pickle.HIGHEST_PROTOCOL))
            replies.flush()
            reply = function(pickle.load(requests))


def _start() -> subprocess.Popen[bytes]:
    pipe, command = subprocess.PIPE, [sys.executable, "-c", _START, *sys.path]
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)


def _close(helper: subprocess.Popen[bytes]) -> None:
    with suppress(OSError), helper:  # closes its pipes, and waits for it
        pass


def _ask(helper: subprocess.Popen[bytes], request: Any) -> Any:
    assert helper.stdin and helper.stdout
    helper.stdin.write(pickle.dumps(request, pickle.HIGHEST_PROTOCOL))
    helper.stdin.flush()
    return pickle.load(helper.stdout)
