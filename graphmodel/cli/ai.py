"""`ai-run`, `ai-requests` and `ai-apply`."""

from __future__ import annotations

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from click import option

import graphmodel
from graphmodel.cli import options, terminal
from graphmodel.cli.parsing import positive_int, seconds, usage, verb
from graphmodel.diagnostics import UNAVAILABLE
from graphmodel.text.words import counted

if TYPE_CHECKING:
    from graphmodel.cli.results import AiApplyResult, AiRunResult

_shared = options.together(
    options.roots,
    options.git_history("cache"),
    options.ignored("--headers", "always on for Markdown", is_flag=True),
    options.model,
    options.as_json,
    options.target,
)


@verb("ai-run")
@option(
    "--command",
    required=True,
    metavar="COMMAND",
    help="a program that reads one request on standard input and prints the answer; no shell",
)
@option(
    "--answered-by",
    metavar="NAME",
    help="the model's name, for `derived_by_model` (default: the answer's, or the program's)",
)
@option(
    "--jobs",
    type=positive_int,
    default=4,
    metavar="N",
    help="programs that run at once (default: 4)",
)
@option(
    "--timeout",
    type=seconds,
    default=120,
    metavar="SECONDS",
    help="for each request (default: 120)",
)
@option("--limit", type=positive_int, metavar="N", help="ask at most N, newest first")
@_shared
def ai_run(paths: tuple[str, ...], as_json: bool, **given: Any) -> int:
    """Answer the open requests with a program that you name."""
    with _interruptible(), terminal.progress() as progress:
        result = graphmodel.ai_run(paths, progress=progress, **given)
    answers = f"{result.answered:,} added, {result.failed:,} failed"
    terminal.show(result, as_json, _state_lines(result, answers))
    return UNAVAILABLE if result.failed else 0


@verb("ai-requests")
@option(
    "-o",
    "--out",
    metavar="FILE",
    help="the JSON Lines file to write (default: standard output; none with `--json`)",
)
@options.mask
@_shared
def ai_requests(paths: tuple[str, ...], out: str | None, as_json: bool, **given: Any) -> None:
    """Write the requests that the AI cache does not answer."""
    if as_json and out == "-":
        raise usage("`--json` and `--out -` would share standard output")
    out = None if out == "-" else out
    with terminal.progress("reading"):
        result = graphmodel.ai_requests(paths, out=out, **given)
    terminal.report(result.warnings)
    rules = ", ".join(f"{count:,} {rule}" for rule, count in result.by_rule.items() if count)
    summary = (
        f"{counted(result.requests, 'request')}{f' ({rules})' if rules else ''}, "
        f"{result.bytes:,} bytes; {result.cached:,} already answered"
    )
    if as_json:
        terminal.out_json(result.to_json())
    elif out is None:
        terminal.out(result.jsonl, end="")
        terminal.note(summary)
    else:
        terminal.out(f"{out}: {summary}")


@verb("ai-apply")
@option(
    "--responses",
    metavar="FILE",
    required=True,
    help="the answers, as JSON Lines; `-` is standard input",
)
@_shared
def ai_apply(paths: tuple[str, ...], responses: str, as_json: bool, **given: Any) -> None:
    """Check a file of answers and store it in the AI cache."""
    source = sys.stdin.buffer.read() if responses == "-" else responses
    result = graphmodel.ai_apply(paths, responses=source, **given)
    answers = (
        f"{result.added:,} added, {result.replaced:,} replaced, {result.unchanged:,} unchanged"
    )
    terminal.show(result, as_json, _state_lines(result, answers))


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
