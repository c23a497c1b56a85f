"""Arguments and printing, over the public API alone.

`verbs` lists the verbs by group, and each group is a module. `parsing` adapts click, and `options`
has the options that verbs share. All else prints: `terminal`, `warnings`, `rows`, `tables`,
`writing` and `workbench`.
"""

from __future__ import annotations

import gc
import os
import re
import sys
from contextlib import suppress

import graphmodel
from graphmodel.diagnostics import UNAVAILABLE, Code, GraphModelError

INTERRUPTED, BROKEN_PIPE = 130, 141  # as a shell reports these signals
AGENTS = "claude", "codex", "cursor", "gemini"
HOOK_SECONDS = 10


def program() -> int:
    """The entry point. An agent runs `hook` at every step, so its usual form loads no parser."""
    gc.set_threshold(100_000)  # what imports make is no garbage
    if sys.argv[1:2] in (["sync"], ["setup"]) and "--watch" not in sys.argv:
        gc.disable()  # a write pauses the collector, whose next pass would come as the process ends
    if sys.argv[1:2] in (["sync"], ["hook"]):
        # Neo4j's driver imports these wherever they are installed, which can double its time.
        sys.modules.update(dict.fromkeys(("numpy", "pandas", "pyarrow")))  # type: ignore[arg-type]
    usual_hook = rf"hook ({'|'.join(AGENTS)})(?: --deadline ([1-9]\d?\d?))?"
    if not (given := re.fullmatch(usual_hook, " ".join(sys.argv[1:]))):
        code = _until_interrupted()
        gc.freeze()  # so that the exit does not search all modules for garbage
        return code
    with suppress(KeyboardInterrupt):
        graphmodel.hook(given[1], deadline=int(given[2] or HOOK_SECONDS))
    os._exit(0)  # it has flushed its reply, and tearing down takes a tenth of its time


def _until_interrupted() -> int:
    """Python drops a Ctrl-C that falls into a finalizer, and wraps one that falls into a class."""
    import signal

    def at_the_next_call(frame: object, event: str, _: object) -> None:
        if event == "call":
            raise KeyboardInterrupt  # which also removes this function

    def again(lost: sys.UnraisableHookArgs) -> None:
        if lost.exc_type is KeyboardInterrupt:
            sys.setprofile(at_the_next_call)
        else:
            sys.__unraisablehook__(lost)

    sys.unraisablehook = again
    try:
        try:
            return main()
        finally:
            signal.signal(signal.SIGINT, signal.SIG_IGN)  # the outcome stands
    except BaseException as cause:
        if KeyboardInterrupt not in (type(cause), type(cause.__context__), type(cause.__cause__)):
            raise
        return INTERRUPTED


def main(argv: list[str] | None = None) -> int:
    """Run one command, and give its exit code."""
    from graphmodel.cli import terminal

    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        code = _run(sys.argv[1:] if argv is None else list(argv))
        sys.stdout.flush()
    except KeyboardInterrupt:
        terminal.note("interrupted")
        return INTERRUPTED
    except BrokenPipeError:  # `| head` has what it wanted
        _discard_output()
        return BROKEN_PIPE
    except OSError as cause:
        terminal.note(
            f"error[{Code.UNWRITABLE.id}]: {cause.filename or 'output'}: {cause.strerror}"
        )
        _discard_output()
        return UNAVAILABLE
    return code


def _run(args: list[str]) -> int:
    """Not by click's `main`, which has other exit codes for Ctrl-C and a closed pipe."""
    from click.exceptions import Exit

    from graphmodel.cli import terminal
    from graphmodel.cli.verbs import command

    try:
        with command.make_context("graphmodel", args) as context:
            return command.invoke(context) or 0
    except GraphModelError as cause:
        terminal.report(cause.diagnostics)
        return cause.exit_code
    except Exit as stop:
        return stop.exit_code


def _discard_output() -> None:
    """Otherwise Python would try to flush it again as it exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
