"""`import-saved`, `import-pending`, `forget` and `status`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import graphmodel
from graphmodel.cli import options, terminal
from graphmodel.cli.graph import print_result
from graphmodel.cli.options import Args, Parser, Run
from graphmodel.diagnostics import UNAVAILABLE, GraphModelError

if TYPE_CHECKING:
    from graphmodel.ingest.status import GraphStatus, QueueStatus, Status
    from graphmodel.sidecars.queue.retry import QueueResult

PENDING_SHOWN = 10


def import_saved(parser: Parser) -> Run:
    parser.add_argument("handoff", metavar="HANDOFF", help="a Markdown handoff with a sidecar")
    options.add_write(parser)

    def run(args: Args) -> None:
        _print_retry(graphmodel.import_saved(args.handoff, **_write_options(args)), args.json)

    return run


def import_pending(parser: Parser) -> Run:
    options.add_write(parser)

    def run(args: Args) -> int:
        result = graphmodel.import_pending(**_write_options(args))
        _print_retry(result, args.json)
        return UNAVAILABLE if result.pending else 0

    return run


def forget(parser: Parser) -> Run:
    parser.add_argument("project", metavar="PROJECT", help="a project_id, technical id or folder")
    help = "commit N handoffs at a time, for a project too large for one transaction"
    parser.add_argument("--batch", type=options.positive_int, metavar="N", help=help)
    parser.add_argument("--dry-run", action="store_true", help="print the changes; write nothing")
    options.add_json(parser)
    options.add_target(parser)

    def run(args: Args) -> None:
        with terminal.progress() as progress:
            result = graphmodel.forget(
                args.project,
                target=options.target_of(args),
                dry_run=args.dry_run,
                batch=args.batch,
                progress=progress,
            )
        print_result(result, args.json)

    return run


def status(parser: Parser) -> Run:
    options.add_model(parser, default=None)
    options.add_json(parser)
    options.add_target(parser)

    def run(args: Args) -> int:
        result = graphmodel.status(target=options.target_of(args), model=args.model)
        terminal.report((*result.errors, *result.warnings))
        if args.json:
            terminal.out_json(result.to_json())
        else:
            terminal.out("\n".join(_status_lines(result)))
        return GraphModelError(result.errors).exit_code if result.errors else 0

    return run


def _write_options(args: Args) -> dict[str, Any]:
    target = options.target_of(args)
    return {"target": target, "model": args.model, "plan": args.plan, "dry_run": args.dry_run}


def _print_retry(result: QueueResult, as_json: bool) -> None:
    terminal.report(result.warnings)
    if as_json:
        terminal.out_json(result.to_json())
        return
    dry_run = result.written.dry_run
    if result.imported:
        print_result(replace(result.written, warnings=()), as_json=False)
    else:
        terminal.out(f"{result.target}{' (dry run: nothing was written)' * dry_run}")
    for sidecar in result.imported:
        terminal.out(f"{'would import' if dry_run else 'imported'}: {sidecar}")
    if result.saved in result.pending:
        # Scripts that call this after a save look for these words.
        terminal.out(f"{'would queue' if dry_run else 'da importare (queued)'}: {result.saved}")
    where = f" in {result.queue}" if result.pending else ""
    terminal.out(f"pending: {len(result.pending)}{where}")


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
    yield _row("nodes", graph.nodes)
    yield _row("relationships", graph.relationships)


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
            yield f"  {c.handoffs:>5}  {c.folder}" + f"  ({', '.join(marks)})" * bool(marks)
    gone = any(c.gone for project in graph.projects for c in project.collections)
    if graph.stale_handoffs or gone:
        yield ""
    if graph.stale_handoffs:
        yield "stale: built with another model version; sync or import those folders again"
    if gone:
        yield "gone: not on this machine; sync its new place, or `graphmodel forget FOLDER`"


def _row(name: str, value: object) -> str:
    return f"  {name:<15}{value}"
