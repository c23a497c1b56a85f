"""A function that runs in a Python process of its own, which ends when its pipe closes.

`multiprocessing` and `loky` start Python with the current folder on its import path. That folder is
a user's repository, so its `random.py` or `signal.py` would be run in place of the standard one.
"""

from __future__ import annotations

import gc
import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Generic, TypeVar

Input = TypeVar("Input")
Output = TypeVar("Output")

_START = "import sys; sys.path[:] = sys.argv[1:]; from graphmodel.child import serve; serve()"


class Child(Generic[Input, Output]):
    """The function, its inputs and its outputs must pickle."""

    def __init__(self, function: Callable[[Input], Output]) -> None:
        self._function = function
        pipe, command = subprocess.PIPE, [sys.executable, "-c", _START, *sys.path]
        self._process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL
        )

    def load(self) -> None:
        """Waits until the process has the function. It comes before any `call`."""
        self._ask(self._function)

    def call(self, argument: Input) -> Output:
        """Raises `ChildProcessError` if the process has ended, which any exception does."""
        output: Output = self._ask(argument)
        return output

    def close(self) -> int:
        """Ends the process, and gives its exit code."""
        self._process.kill()
        with suppress(OSError), self._process:  # closes its pipes
            pass
        return self._process.wait()

    def _ask(self, request: object) -> Any:
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        try:
            requests.write(pickle.dumps(request, pickle.HIGHEST_PROTOCOL))
            requests.flush()
            return pickle.load(replies)
        except (OSError, ValueError, EOFError, pickle.UnpicklingError) as cause:
            raise ChildProcessError from cause


def serve() -> None:
    gc.disable()  # the process is short-lived, and the collector would take a quarter of its time
    requests, replies = sys.stdin.buffer, sys.stdout.buffer
    function, reply = pickle.load(requests), None
    while True:
        replies.write(pickle.dumps(reply, pickle.HIGHEST_PROTOCOL))
        replies.flush()
        reply = function(pickle.load(requests))
