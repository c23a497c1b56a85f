"""What is timed inside the process of the command.

python -m bench.inside write ARGUMENT...    the seconds of the write of one `sync`
python -m bench.inside verbs PROJECT        those of each verb's public function, as JSON
"""

from __future__ import annotations

import io
import json
import os
import sys
import time
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import graphmodel
from graphmodel.cli import main

taken: list[float] = []


def timed(function: Callable[..., Any]) -> Callable[..., Any]:
    def run(*args: Any, **options: Any) -> Any:
        started = time.perf_counter()
        result = function(*args, **options)
        taken.append(time.perf_counter() - started)
        return result

    return run


def command(*arguments: str) -> str:
    taken.clear()
    with redirect_stdout(io.StringIO()) as output:
        assert not main([*arguments]), arguments
    return output.getvalue()


def write(*arguments: str) -> None:
    from graphmodel.syncing.writer import Writer

    Writer.write = timed(Writer.write)  # type: ignore[method-assign]
    command("sync", *arguments)
    print(sum(taken))


def verbs(project: str) -> None:
    from bench.verbs import script

    os.chdir(project)
    for name in vars(graphmodel)["__all__"]:  # which imports them all
        if not isinstance(public := getattr(graphmodel, name), type):
            setattr(graphmodel, name, timed(public))
    seconds = {}
    for title, arguments in script(Path(project), command):
        command(*arguments)
        seconds[title] = taken[0]
    print(json.dumps(seconds))


if __name__ == "__main__":
    measure: Callable[..., None] = write if sys.argv[1] == "write" else verbs
    measure(*sys.argv[2:])
