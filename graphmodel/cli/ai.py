"""`ai-requests`, `ai-apply` and `ai-run`."""

from __future__ import annotations

import signal
import sys
from argparse import BooleanOptionalAction
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import graphmodel
from graphmodel.cli import options, terminal
from graphmodel.cli.options import Args, Parser, Run
from graphmodel.cli.outcome import show
from graphmodel.diagnostics import UNAVAILABLE

if TYPE_CHECKING:
    from graphmodel.ai_verbs.exchange import AiApplyResult
    from graphmodel.ai_verbs.run import AiRunResult


def ai_requests(parser: Parser) -> Run:
    help = "the JSON Lines file to write (default: standard output; none with `--json`)"
    parser.add_argument("-o", "--out", metavar="FILE", help=help)
    options.add_mask(parser)
    _add_shared(parser)

    def run(args: Args) -> None:
        if args.json and args.out == "-":
            parser.error("`--json` and `--out -` would share standard output")
        out = None if args.out == "-" else args.out
        result = graphmodel.ai_requests(
            args.roots,
            out=out,
            mask=args.mask,
            model=args.model,
            git_history=args.git_history,
            target=options.target_of(args),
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
            args.roots,
            responses=responses,
            model=args.model,
            git_history=args.git_history,
            target=options.target_of(args),
        )
        answers = (
            f"{result.added:,} added, {result.replaced:,} replaced, {result.unchanged:,} unchanged"
        )
        show(result, args.json, _state_lines(result, answers))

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
                target=options.target_of(args),
            )
        answers = f"{result.answered:,} added, {result.failed:,} failed"
        show(result, args.json, _state_lines(result, answers))
        return UNAVAILABLE if result.failed else 0

    return run


def _add_shared(parser: Parser) -> None:
    help = "a project, handoff folder or file"
    parser.add_argument("roots", nargs="+", metavar="ROOT", help=help)
    help = "read each committed revision of a rolling file; the cache remembers the choice"
    parser.add_argument("--git-history", action=BooleanOptionalAction, help=help)
    parser.add_argument("--headers", action="store_true", help="accepted; always on here")
    options.add_model(parser)
    options.add_excluding(parser)
    options.add_json(parser)


@contextmanager
def _interruptible() -> Iterator[None]:
    """`kill` and a closed terminal end the run as Ctrl-C does, unless `nohup` says otherwise."""
    ending = (n for n in signal.Signals if n.name in ("SIGTERM", "SIGHUP", "SIGBREAK"))
    fatal = [n for n in ending if signal.getsignal(n) == signal.SIG_DFL]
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


def _state_lines(result: AiApplyResult | AiRunResult, answers: str) -> Iterator[str]:
    yield from result.caches or ["no AI cache was changed"]
    yield f"  answers   {answers}"
    yield f"  requests  {result.unanswered:,} unanswered"
    yield f"  edges     {result.edges:,} derived"
    if result.caches:
        terminal.note("`graphmodel sync` brings the graph up to date")


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
