"""`sync`, `import`, `reconcile`, `rebuild` and `snapshot`."""

from __future__ import annotations

import json
import signal
import sys
from argparse import BooleanOptionalAction
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import graphmodel
from graphmodel.cli import options, terminal
from graphmodel.cli.options import Args, Parser, Run
from graphmodel.diagnostics import GraphModelError

_SIGNS = {"create": "+", "update": "~", "delete": "-"}


def sync(parser: Parser) -> Run:
    parser.add_argument(
        "paths", nargs="+", metavar="ROOT", help="a project, handoff folder or file"
    )
    help = "also remove collections whose folder is empty or missing"
    parser.add_argument("--prune", action="store_true", help=help)
    parser.add_argument(
        "--watch", action="store_true", help="sync again whenever a handoff changes"
    )
    help = "how often `--watch` looks (default: 1)"
    parser.add_argument("--interval", type=options.seconds, default=1, metavar="SECONDS", help=help)
    _add_write(parser)

    def run(args: Args) -> None:
        def once() -> graphmodel.WriteResult:
            return _call(graphmodel.sync, args, prune=args.prune)

        if not args.watch:
            print_result(once(), args.json)
            return
        from graphmodel.ingest.watch import watch

        signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            for outcome in watch(once, args.paths, args.model, args.plan, args.interval):
                if isinstance(outcome, GraphModelError):
                    terminal.report(outcome.diagnostics)
                elif args.json:
                    terminal.out(json.dumps(outcome.to_json(), ensure_ascii=False, default=str))
                else:
                    print_result(outcome, as_json=False)
                sys.stdout.flush()
        except KeyboardInterrupt:
            terminal.note("stopped watching")

    return run


def import_(parser: Parser) -> Run:
    return _supplying(parser, lambda: graphmodel.import_handoffs)


def reconcile(parser: Parser) -> Run:
    return _supplying(parser, lambda: graphmodel.reconcile)


def rebuild(parser: Parser) -> Run:
    return _supplying(parser, lambda: graphmodel.rebuild)


def snapshot(parser: Parser) -> Run:
    options.add_target(parser)
    return lambda args: terminal.out(graphmodel.snapshot(target=options.target_of(args)), end="")


def print_result(result: graphmodel.WriteResult, as_json: bool) -> None:
    terminal.report(result.warnings)
    if as_json:
        terminal.out_json(result.to_json())
        return
    for change in result.changes:
        terminal.out("\n".join(_diff(change)))
    h, n, r = result.handoffs, result.nodes, result.relationships
    terminal.out(result.target + " (dry run: nothing was written)" * result.dry_run)
    for folder, count in result.found.items():
        terminal.out(f"  found          {count} in {terminal.short(folder)}")
    terminal.out(
        f"  handoffs       {h.changed} changed, {h.unchanged} unchanged, {h.removed} removed\n"
        f"  nodes          {n.created} created, {n.updated} updated, {n.deleted} deleted\n"
        f"  relationships  {r.created} created, {r.updated} updated, {r.deleted} deleted"
    )


def _supplying(parser: Parser, verb: Callable[[], Callable[..., graphmodel.WriteResult]]) -> Run:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="sidecars, or folders of them")
    for form, what in (
        ("facts", "facts files"),
        ("markdown", "Markdown handoffs, found as by `sync`"),
    ):
        parser.add_argument(f"--{form}", action="store_true", help=f"read {what}, not sidecars")
    _add_write(parser)

    def run(args: Args) -> None:
        if args.facts and args.markdown:
            parser.error("give `--facts` or `--markdown`, not both")
        form = "facts" if args.facts else "markdown" if args.markdown else "sidecars"
        print_result(_call(verb(), args, form=form), args.json)

    return run


def _add_write(parser: Parser) -> None:
    help = "read each committed revision of a rolling file; the graph remembers the choice"
    parser.add_argument("--git-history", action=BooleanOptionalAction, help=help)
    parser.add_argument("--headers", action="store_true", help="accepted; always on for Markdown")
    help = "commit N handoffs at a time, for input too large for one transaction"
    parser.add_argument("--batch", type=options.positive_int, metavar="N", help=help)
    options.add_write(parser)


def _call(
    verb: Callable[..., graphmodel.WriteResult], args: Args, **more: Any
) -> graphmodel.WriteResult:
    with terminal.progress() as progress:
        return verb(
            args.paths,
            target=options.target_of(args),
            model=args.model,
            plan=args.plan,
            git_history=args.git_history,
            dry_run=args.dry_run,
            batch=args.batch,
            progress=progress,
            **more,
        )


def _diff(change: Mapping[str, Any]) -> Iterator[str]:
    yield f"{_SIGNS[change['change']]} {'node' if 'node' in change else 'edge'} {change['name']}"
    if change.get("labels_before", labels := change.get("labels")) != labels:
        yield f"    labels: {':'.join(change['labels_before'])} -> {':'.join(change['labels'])}"
    for name, old in change.get("before", {}).items():
        values = (
            json.dumps(v, ensure_ascii=False, default=str) for v in (old, change["props"][name])
        )
        yield f"    {name}: {' -> '.join(values)}"
