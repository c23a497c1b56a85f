"""`ai-requests`, `ai-apply` and `ai-run`."""

from __future__ import annotations

import signal
import sys
from argparse import BooleanOptionalAction
from collections.abc import Iterator
from contextlib import contextmanager

import graphmodel
from graphmodel.cli import options, terminal
from graphmodel.cli.options import Args, Parser, Run
from graphmodel.diagnostics import UNAVAILABLE


def ai_requests(parser: Parser) -> Run:
    help = "the JSON Lines file to write (default: standard output; none with `--json`)"
    parser.add_argument("-o", "--out", metavar="FILE", help=help)
    _add_shared(parser)

    def run(args: Args) -> None:
        if args.json and args.out == "-":
            parser.error("`--json` and `--out -` would share standard output")
        out = None if args.out == "-" else args.out
        result = graphmodel.ai_requests(
            args.roots, out=out, model=args.model, git_history=args.git_history
        )
        terminal.report(result.warnings)
        rules = ", ".join(f"{count:,} {rule}" for rule, count in result.by_rule.items() if count)
        summary = (
            f"{_count(result.requests, 'request')}{f' ({rules})' if rules else ''}, "
            f"{result.bytes:,} bytes; {result.cached:,} already answered"
        )
        if args.json:
            terminal.out_json(result.to_json())
        elif out is None:
            terminal.out(result.jsonl, end="")
            terminal.note(summary)
        else:
            terminal.out(f"{out}: {summary}")

    return run


def ai_apply(parser: Parser) -> Run:
    help = "the answers, as JSON Lines; `-` is standard input"
    parser.add_argument("--responses", metavar="FILE", required=True, help=help)
    _add_shared(parser)

    def run(args: Args) -> None:
        responses = sys.stdin.buffer.read() if args.responses == "-" else args.responses
        result = graphmodel.ai_apply(
            args.roots, responses=responses, model=args.model, git_history=args.git_history
        )
        terminal.report(result.warnings)
        if args.json:
            terminal.out_json(result.to_json())
        else:
            answers = (
                f"{result.added:,} added, {result.replaced:,} replaced, "
                f"{result.unchanged:,} unchanged"
            )
            _print_state(result.caches, answers, result.unanswered, result.edges)

    return run


def ai_run(parser: Parser) -> Run:
    add = parser.add_argument
    help = "a program that reads one request on standard input and prints the answer; no shell"
    add("--command", required=True, help=help)
    help = "the model's name, for `derived_by_model` (default: the answer's, or the program's)"
    add("--answered-by", metavar="NAME", help=help)
    help = "programs that run at once (default: 4)"
    add("--jobs", type=options.positive_int, default=4, metavar="N", help=help)
    help = "for each request (default: 120)"
    add("--timeout", type=options.seconds, default=120, metavar="SECONDS", help=help)
    add("--limit", type=options.positive_int, metavar="N", help="ask at most N, newest first")
    _add_shared(parser)

    def run(args: Args) -> int:
        with _interruptible(), terminal.progress() as progress:
            result = graphmodel.ai_run(
                args.roots,
                command=args.command,
                answered_by=args.answered_by,
                jobs=args.jobs,
                timeout=args.timeout,
                limit=args.limit,
                model=args.model,
                git_history=args.git_history,
                progress=progress,
            )
        terminal.report(result.warnings)
        if args.json:
            terminal.out_json(result.to_json())
        else:
            answers = f"{result.answered:,} added, {result.failed:,} failed"
            _print_state(result.caches, answers, result.unanswered, result.edges)
        return UNAVAILABLE if result.failed else 0

    return run


def _add_shared(parser: Parser) -> None:
    help = "a project, handoff folder or file"
    parser.add_argument("roots", nargs="+", metavar="ROOT", help=help)
    help = "read each committed revision of a rolling file; the cache remembers the choice"
    parser.add_argument("--git-history", action=BooleanOptionalAction, help=help)
    parser.add_argument("--headers", action="store_true", help="accepted; always on here")
    options.add_model(parser)
    options.add_json(parser)


@contextmanager
def _interruptible() -> Iterator[None]:
    """`kill` and a closed terminal end the run as Ctrl-C does, unless `nohup` says otherwise."""
    fatal = [n for n in (signal.SIGTERM, signal.SIGHUP) if signal.getsignal(n) == signal.SIG_DFL]
    for number in fatal:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    except KeyboardInterrupt:
        terminal.note("the answers so far are stored; run the same command to resume")
        raise
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)


def _print_state(caches: tuple[str, ...], answers: str, unanswered: int, edges: int) -> None:
    terminal.out("\n".join(caches) or "no AI cache was changed")
    terminal.out(f"  answers   {answers}\n  requests  {unanswered:,} unanswered")
    terminal.out(f"  edges     {edges:,} derived")
    if caches:
        terminal.note("`graphmodel sync` brings the graph up to date")


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
