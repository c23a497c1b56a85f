"""`sync`, `status`, `forget`, `snapshot` and `feed`."""

from __future__ import annotations

import json
import signal
import sys
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from click import argument, option

import graphmodel
from graphmodel.cli import options, terminal, warnings
from graphmodel.cli.options import flag
from graphmodel.cli.parsing import seconds, verb
from graphmodel.cli.writing import print_result, print_synced
from graphmodel.diagnostics import GraphModelError

if TYPE_CHECKING:
    from graphmodel.cli.results import GraphStatus, QueueStatus, Status

PENDING_SHOWN = 10


@verb("sync")
@options.roots
@flag("--prune", help="also remove collections whose folder is empty or missing")
@flag("--watch", help="sync again whenever a handoff changes")
@option(
    "--interval",
    type=seconds,
    default=1,
    metavar="SECONDS",
    help="how often `--watch` looks when no change is reported (default: 1)",
)
@flag("--keep-going", help="skip just a bad file, not its whole root; the exit code is still 1")
@flag("--strict", help="exit with 1 if there is a warning")
@option(
    "--exclude",
    multiple=True,
    metavar="GLOB",
    help="leave out matching files and folders; the graph remembers it, and `status` shows it",
)
@option("--no-exclude", multiple=True, metavar="GLOB", help="drop a remembered `--exclude`")
@flag("--verbose", help="list every collection and every warning")
@options.write_handoffs
def sync(
    paths: tuple[str, ...], watch: bool, interval: float, verbose: bool, as_json: bool, **given: Any
) -> int:
    """Bring the graph up to date with your documents and handoffs."""

    def once() -> graphmodel.WriteResult:
        try:
            with terminal.progress() as progress:
                result = graphmodel.sync(paths, progress=progress, **given)
        except graphmodel.PartlySyncedError as cause:
            result = cause.result
        if not given["dry_run"]:  # the graph has them now
            given.update(exclude=(), no_exclude=())
        return result

    if watch:
        given["keep_going"] = True
        outcomes = graphmodel.watch(once, paths, given["model"], given["plan"], interval)
        _print_until_stopped(outcomes, as_json, verbose)
        return 0
    result = once()
    print_synced(result, as_json, verbose=verbose or given["strict"])
    return GraphModelError(result.errors).exit_code if result.errors else 0


def _print_until_stopped(
    outcomes: Iterable[graphmodel.WriteResult | GraphModelError], as_json: bool, verbose: bool
) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        for outcome in outcomes:
            if isinstance(outcome, GraphModelError):
                terminal.report(outcome.diagnostics)
            elif as_json:
                terminal.report(outcome.errors)
                terminal.out(json.dumps(outcome.to_json(), ensure_ascii=False, default=str))
            else:
                print_synced(outcome, as_json=False, verbose=verbose)
            sys.stdout.flush()
    except KeyboardInterrupt:
        terminal.note("stopped watching")


@verb("status")
@options.stored_model
@options.mask
@options.as_json
@options.target
def status(as_json: bool, **given: Any) -> int:
    """Show what the graph holds and what needs attention."""
    result = graphmodel.status(**given)
    terminal.report(result.errors)
    warnings.detail(result.warnings)
    if as_json:
        terminal.out_json(result.to_json())
    else:
        terminal.out("\n".join(_status_lines(result)))
    return GraphModelError(result.errors).exit_code if result.errors else 0


@verb("forget")
@argument("project", help="a project_id, technical id or folder")
@options.batch("a project")
@options.dry_run
@options.mask
@options.as_json
@options.target
def forget(as_json: bool, **given: Any) -> None:
    """Remove a project from the graph."""
    with terminal.progress() as progress:
        result = graphmodel.forget(progress=progress, **given)
    print_result(result, as_json)


@verb("snapshot")
@flag("--portable", help="name nodes by their place, so that two clones give the same bytes")
@options.ignored("--json", "the output is JSON Lines", is_flag=True)
@options.mask
@options.target
def snapshot(**given: Any) -> None:
    """Print the namespace as sorted JSON Lines."""
    with terminal.progress("reading the graph"):
        text = graphmodel.snapshot(**given)
    terminal.out(text, end="")


@verb("feed")
@option("--since", metavar="CURSOR", help="the last feed's; without it, the whole graph")
@option("-o", "--out", metavar="FILE", default="-", help="default: standard output")
@options.mask
@options.as_json
@options.target
def feed(since: str | None, out: str, as_json: bool, **given: Any) -> None:
    """Write what has changed as Cypher with parameters, for any importer."""
    with terminal.progress("reading the graph"):
        result = graphmodel.feed(since=since, out=None if out == "-" else out, **given)
    if since and result.replaces:
        terminal.note("the cursor is too old or another graph's; this feed replaces the namespace")
    if as_json:
        terminal.out_json(result.to_json())
    elif result.text is None:
        terminal.out(f"wrote {out}, up to the cursor {result.cursor}")
    else:
        sys.stdout.write(result.text)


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
    models = {(it.model, it.model_version) for it in graph.projects}
    is_uniform = models == {(graph.model, graph.model_version)}
    for project in graph.projects:
        model = f"  (model {project.model or project.model_version})"
        yield f"\n{project.project_id}{'' if is_uniform else model}"
        for c in project.collections:
            marks = ["gone"] if c.gone else []
            if c.stale_handoffs:
                marks.append(f"{c.stale_handoffs} stale")
            line = f"  {c.handoffs or c.documents:>5}  {c.folder}"
            yield f"{line}  ({', '.join(marks)})" if marks else line
    gone = any(c.gone for project in graph.projects for c in project.collections)
    if graph.stale_handoffs or gone:
        yield ""
    if graph.stale_handoffs:
        yield "stale: behind the project's model; sync or import those folders again"
    if gone:
        yield "gone: not on this machine; sync its new place, or `graphmodel forget FOLDER`"


def _row(name: str, value: object) -> str:
    return f"  {name:<15}{value}"
