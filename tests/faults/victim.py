"""The real command, in a process made to be killed: `python victim.py STEP VERB ...`.

It kills itself just before its STEP-th fsync, rename or unlink. With STEP 0 it never does, but
says when its imports are over, so that a kill from outside lands in the work.
"""

import itertools
import os
import signal
import sys
from functools import partial

from graphmodel.cli import main


def deadly(call, steps, fatal, *args, **options):
    if next(steps) == fatal:
        os.kill(os.getpid(), signal.SIGKILL)
    return call(*args, **options)


if __name__ == "__main__":
    steps, fatal = itertools.count(1), int(sys.argv[1])
    for name in ("fsync", "replace", "unlink"):
        # Not a plain function, which Python 3.10's pathlib would bind as a method.
        setattr(os, name, partial(deadly, getattr(os, name), steps, fatal))
    if not fatal:
        __import__("graphmodel.sidecars.queue.retry")
        __import__("kglite" if "--db" in sys.argv else "neo4j")
        print("working", flush=True)
    sys.exit(main(sys.argv[2:]))
