"""Argument parsing and printing, over the public API.

Nothing heavy is imported until a verb is chosen, and then only what that verb needs.
"""

from __future__ import annotations

import gc
import os
import sys

import graphmodel
from graphmodel.cli.verbs import VERBS, overview


def program() -> int:
    """`main` for a process of its own, which need not search for cycles as it starts and ends."""
    gc.set_threshold(50_000)
    code = main()
    # Without handlers or threads to wait for, the system frees memory far faster than Python.
    if sys.modules.keys().isdisjoint(("atexit", "threading")):
        for stream in filter(None, (sys.stdout, sys.stderr)):
            stream.flush()
        os._exit(code)
    gc.freeze()
    return code


def main(argv: list[str] | None = None) -> int:
    args = sys.argv[1:] if argv is None else argv
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        code = _dispatch(args)
        sys.stdout.flush()
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
        return 130
    except BrokenPipeError:  # `| head` has what it wanted
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as cause:
        print(f"error[H040]: {cause.filename or 'output'}: {cause.strerror}", file=sys.stderr)
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 3
    return code


def _dispatch(args: list[str]) -> int:
    if args[:1] == ["help"]:
        args = [*args[1:2], "--help"]
    if not args or args[0] in ("-h", "--help"):
        print(overview(), file=sys.stdout if args else sys.stderr)
        return 0 if args else 2
    if args[0] == "--version":
        print(f"graphmodel {graphmodel.__version__}")
        return 0

    from graphmodel.cli import options, terminal

    try:
        if args[0] not in VERBS:
            from graphmodel.diagnostics import Code, error, suggest

            name = args[0].partition("=")[0]
            hint = "options go after the verb" if name[:1] == "-" else suggest(name, VERBS)
            raise error(Code.BAD_USAGE, f"there is no verb `{name}`", None, hint)
        parser, run = options.parser_of(args[0], for_help="-h" in args or "--help" in args)
        return run(parser.parsed(args[1:])) or 0
    except graphmodel.GraphModelError as cause:  # imported only if something is raised
        terminal.report(cause.diagnostics)
        return cause.exit_code
    except SystemExit as stop:  # argparse, after printing a verb's help
        return int(stop.code or 0)
