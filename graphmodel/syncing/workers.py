"""Running one function over many inputs on all cores, in this process and in helpers."""

from __future__ import annotations

import os
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from threading import Thread

from graphmodel.child import Child, Input, Output

MOST_HELPERS = 7


def spare_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return min(cores - 1, MOST_HELPERS)


def share_out(
    function: Callable[[Input], Output],
    inputs: Sequence[Input],
    helpers: int,
    progress: Callable[[int, int], None],
) -> Iterator[Output]:
    """The outputs, in order, as they come. What a helper fails to do is done here."""
    waiting, outputs = deque(range(len(inputs))), dict[int, Output]()

    def attend(helper: Child[Input, Output]) -> None:
        with suppress(IndexError, ChildProcessError):
            helper.load()
            while True:
                at = waiting.popleft()
                outputs[at] = helper.call(inputs[at])

    with ExitStack() as running:
        with suppress(OSError):
            for _ in range(helpers):
                helper = Child(function)
                (thread := Thread(target=attend, args=[helper], daemon=True)).start()
                running.callback(thread.join)
                running.callback(helper.close)
        for due in range(len(inputs)):
            progress(due, len(inputs))
            while due not in outputs:
                try:
                    at = waiting.popleft()
                except IndexError:  # doing a helper's last input again beats waiting for it
                    at = due
                outputs[at] = function(inputs[at])
            yield outputs.pop(due)
