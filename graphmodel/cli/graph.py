"""`sync`, `status`, `forget` and `snapshot`."""

from __future__ import annotations

import json
import signal
import sys
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import graphmodel
from graphmodel.cli import options, terminal, warnings
from graphmodel.cli.options import Args, Parser, Run
from graphmodel.cli.writing import add_handoff_options, call_write, print_result, print_synced
from graphmodel.diagnostics import INVALID_INPUT, GraphModelError

if TYPE_CHECKING:
    from graphmodel.syncing.status import GraphStatus, QueueStatus, Status

PENDING_SHOWN = 10


def sync(parser: Parser) -> Run:
    parser.add_argument(
        "paths", nargs="+", metavar="ROOT", help="a project, handoff folder or file"
    )
    help = "also remove collections whose folder is empty or missing"
    parser.add_argument("--prune", action="store_true", help=help)
    parser.add_argument(
        "--watch", action="store_true", help="sync again whenever a handoff changes"
    )
    help = "how often `--watch` looks when no change is reported (default: 1)"
    parser.add_argument("--interval", type=options.seconds, default=1, metavar="SECONDS", help=help)
    help = "skip just a bad file, not its whole root; the exit code is still 1"
    parser.add_argument("--keep-going", action="store_true", help=help)
    parser.add_argument("--strict", action="store_true", help="exit with 1 if there is a warning")
    help = "leave out matching files and folders; the graph remembers it, and `status` shows it"
    parser.add_argument("--exclude", action="append", metavar="GLOB", help=help)
    help = "drop a remembered `--exclude`"
    parser.add_argument("--no-exclude", action="append", metavar="GLOB", help=help)
    help = "list every collection and every warning"
    parser.add_argument("--verbose", action="store_true", help=help)
    add_handoff_options(parser)

    def run(args: Args) -> int:
        from graphmodel.syncing.faults import written_by

        def once() -> graphmodel.WriteResult:
            call = partial(
                call_write,
                graphmodel.sync,
                args,
                prune=args.prune,
                keep_going=args.keep_going or args.watch,
                strict=args.strict,
                exclude=args.exclude or (),
                no_exclude=args.no_exclude or (),
            )
            result = written_by(call)
            if not args.dry_run:  # the graph has them now
                args.exclude = args.no_exclude = None
            return result

        if not args.watch:
            result = once()
            print_synced(result, args.json, verbose=args.verbose or args.strict)
            return INVALID_INPUT if result.errors else 0
        from graphmodel.syncing.watch import watch

        signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            for outcome in watch(once, args.paths, args.model, args.plan, args.interval):
                if isinstance(outcome, GraphModelError):
                    terminal.report(outcome.diagnostics)
                elif args.json:
                    terminal.report(outcome.errors)
                    terminal.out(json.dumps(outcome.to_json(), ensure_ascii=False, default=str))
                else:
                    print_synced(outcome, as_json=False, verbose=args.verbose)
                sys.stdout.flush()
        except KeyboardInterrupt:
            terminal.note("stopped watching")
        return 0

    return run


def status(parser: Parser) -> Run:
    options.add_model(parser, default=None)
    options.add_mask(parser)
    options.add_json(parser)
    options.add_target(parser)

    def run(args: Args) -> int:
        result = graphmodel.status(target=options.target_of(args), model=args.model, mask=args.mask)
        terminal.report(result.errors)
        warnings.detail(result.warnings)
        if args.json:
            terminal.out_json(result.to_json())
        else:
            terminal.out("\n".join(_status_lines(result)))
        return GraphModelError(result.errors).exit_code if result.errors else 0

    return run


def forget(parser: Parser) -> Run:
    parser.add_argument("project", metavar="PROJECT", help="a project_id, technical id or folder")
    help = "commit N handoffs at a time, for a project too large for one transaction"
    parser.add_argument("--batch", type=options.positive_int, metavar="N", help=help)
    parser.add_argument("--dry-run", action="store_true", help="print the changes; write nothing")
    options.add_mask(parser)
    options.add_json(parser)
    options.add_target(parser)

    def run(args: Args) -> None:
        with terminal.progress() as progress:
            result = graphmodel.forget(
                args.project,
                target=options.target_of(args),
                dry_run=args.dry_run,
                batch=args.batch,
                mask=args.mask,
                progress=progress,
            )
        print_result(result, args.json)

    return run


def snapshot(parser: Parser) -> Run:
    help = "name nodes by their place, so that two clones give the same bytes"
    parser.add_argument("--portable", action="store_true", help=help)
    parser.add_argument("--json", action="store_true", help="accepted; the output is JSON Lines")
    options.add_mask(parser)
    options.add_target(parser)

    def run(args: Args) -> None:
        text = graphmodel.snapshot(
            target=options.target_of(args), portable=args.portable, mask=args.mask
        )
        terminal.out(text, end="")

    return run


def _status_lines(result: Status) -> Iterator[str]:
    yield result.target
    yield _row("namespace", result.namespace)
    yield from _graph_rows(result.graph) if result.graph else [_row("graph", "not available")]
    yield from _queue_rows(result.queue) if result.queue else [_row("pending", "unknown")]
    if result.graph:
        yield from _project_lines(result.graph)


def _graph_rows(graph: GraphStatus) -> Iterator[str]:
    yield _row("model", f"{graph.model or '-'} (version {graph.model_version})")
    yield _row("projects", len(graph.projects))
    yield _row("handoffs", graph.handoffs)
    if graph.documents:
        yield _row("documents", graph.documents)
    yield _row("nodes", graph.nodes)
    yield _row("relationships", graph.relationships)
    if graph.excluded:
        yield _row("excluded", ", ".join(graph.excluded))


def _queue_rows(queue: QueueStatus) -> Iterator[str]:
    yield _row("pending", f"{len(queue.pending)} in {queue.file}" if queue.pending else 0)
    yield from (f"    {sidecar}" for sidecar in queue.pending[:PENDING_SHOWN])
    if len(queue.pending) > PENDING_SHOWN:
        yield f"    ... and {len(queue.pending) - PENDING_SHOWN} more; `--json` lists them all"


def _project_lines(graph: GraphStatus) -> Iterator[str]:
    for project in graph.projects:
        yield f"\n{project.project_id}"
        for c in project.collections:
            marks = ["gone"] * c.gone + [f"{c.stale_handoffs} stale"] * bool(c.stale_handoffs)
            yield (
                f"  {c.handoffs or c.documents:>5}  {c.folder}"
                + f"  ({', '.join(marks)})" * bool(marks)
            )
    gone = any(c.gone for project in graph.projects for c in project.collections)
    if graph.stale_handoffs or gone:
        yield ""
    if graph.stale_handoffs:
        yield "stale: built with another model version; sync or import those folders again"
    if gone:
        yield "gone: not on this machine; sync its new place, or `graphmodel forget FOLDER`"


def _row(name: str, value: object) -> str:
    return f"  {name:<15}{value}"
