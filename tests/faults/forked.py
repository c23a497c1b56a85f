"""The real command in a process of its own, to be raced or killed.

Each process is forked from one that has done the imports, which take longer than the work. So a
kill lands in the work, and commands that start together really meet.
"""

import ctypes
import io
import itertools
import multiprocessing
import os
import signal
import sys
import tempfile
from functools import partial
from pathlib import Path

from graphmodel.cli import main
from graphmodel.files.text import decode
from graphmodel.store import pages
from graphmodel.store.delta import Delta
from tests.support import Outcome

KILLED = -signal.SIGKILL
PAGES_PER_STEP = 60
CONTEXT = multiprocessing.get_context("forkserver")
# What is missing here only costs time: each process then imports it.
MODULES = (
    *("cli.graph", "cli.writing", "cli.sidecars", "engines.embedded", "engines.server"),
    *("syncing.sync", "syncing.passes", "sidecars.queue", "searching.update"),
    *("handoffs.document", "extraction.extract", "validator.checked", "migrations.graphs"),
)
decode(b"This loads the decoder's tables.", "", [])
CONTEXT.set_forkserver_preload(
    [__name__, "pyromark", "filelock", "jsonschema_rs", *(f"graphmodel.{m}" for m in MODULES)]
)


class Forked:
    """It is bound by files' permissions, even if the tests run as root.

    With `fatal_step`, it kills itself just before that step, from 1. A step is an fsync, a rename,
    an unlink, some pages written to a store's file, or a write's last rows before its commit.
    """

    def __init__(self, *args, fatal_step=None, stdin=""):
        self.folder = tempfile.TemporaryDirectory()
        self.outputs = [Path(self.folder.name, name) for name in ("out", "err")]
        for output in self.outputs:
            output.touch()
        arguments = [*map(str, args)], dict(os.environ), self.outputs, fatal_step, stdin
        self.process = CONTEXT.Process(target=_run, args=arguments, daemon=True)
        self.process.start()

    def kill(self):
        self.process.kill()

    def finish(self):
        with self.folder:
            self.process.join(180)
            code = self.process.exitcode
            self.kill()
            out, err = (output.read_text() for output in self.outputs)
        assert code is not None and "Traceback" not in err, err
        return Outcome(code, out, err)


def _run(args, environment, outputs, fatal_step, stdin):
    os.environ.clear()
    os.environ.update(environment)
    for descriptor, output in enumerate(outputs, 1):
        os.dup2(os.open(output, os.O_WRONLY), descriptor)
    sys.stdin = io.TextIOWrapper(io.BytesIO(stdin.encode()))
    if sys.platform == "linux":  # give up every capability
        header, nothing = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
        assert ctypes.CDLL(None).capset(header, nothing) == 0
    steps, written, write = itertools.count(1), itertools.count(), pages._CheckedFile.xWrite
    pages._CheckedFile.xWrite = lambda *it: (
        write(*it) if next(written) % PAGES_PER_STEP else _step(write, steps, fatal_step, *it)
    )
    close = Delta.close
    Delta.close = lambda it: (it.store.db.cache_flush(), _step(close, steps, fatal_step, it))
    for name in ("fsync", "replace", "unlink"):
        # Not a plain function, which Python 3.10's pathlib would bind as a method.
        setattr(os, name, partial(_step, getattr(os, name), steps, fatal_step))
    sys.exit(main(args))


def _step(call, steps, fatal_step, *args, **options):
    if next(steps) == fatal_step:
        os.kill(os.getpid(), signal.SIGKILL)
    return call(*args, **options)
