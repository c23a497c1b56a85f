"""The verbs that write sidecars and facts files, check them and import them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import graphmodel
from graphmodel.cli import options, terminal
from graphmodel.cli.options import Args, Parser, Run, add_json, add_model, add_roots
from graphmodel.cli.outcome import show, verdict
from graphmodel.cli.terminal import short
from graphmodel.cli.writing import add_handoff_options, call_write, print_result
from graphmodel.diagnostics import UNAVAILABLE

if TYPE_CHECKING:
    from graphmodel.sidecars.export import ExportResult
    from graphmodel.sidecars.queue.retry import QueueResult


def export(parser: Parser) -> Run:
    _add_reading(parser, "PATH")

    def run(args: Args) -> None:
        result = graphmodel.export(
            args.paths, model=args.model, headers=args.headers, target=options.target_of(args)
        )
        show(result, args.json, _file_lines(result))

    return run


def validate(parser: Parser) -> Run:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="sidecars, or folders of them")
    parser.add_argument("--facts", action="store_true", help="read facts files, not sidecars")
    help = "`default`, `memory` or a model file (default: the built-in one that fits)"
    parser.add_argument("--model", metavar="MODEL", help=help)
    add_json(parser)

    def run(args: Args) -> None:
        with verdict(args.json):
            valid = graphmodel.validate(args.paths, facts=args.facts, model=args.model)
        counts = (
            f"valid: {valid.files} file(s), {valid.projects} project(s), "
            f"{valid.handoffs} handoff(s), {valid.records} record(s)"
        )
        show(valid, args.json, [counts, f"payload digest: {valid.digest}"])

    return run


def import_(parser: Parser) -> Run:
    return _supplying(parser, lambda: graphmodel.import_handoffs)


def reconcile(parser: Parser) -> Run:
    return _supplying(parser, lambda: graphmodel.reconcile)


def rebuild(parser: Parser) -> Run:
    return _supplying(parser, lambda: graphmodel.rebuild)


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


def collect(parser: Parser) -> Run:
    add_roots(parser, "ROOT")
    options.add_excluding(parser)
    parser.add_argument("--model", help="accepted; every model selects the same handoffs")
    add_json(parser)

    def run(args: Args) -> None:
        result = graphmodel.collect(args.paths, target=options.target_of(args))
        show(result, args.json, (f"{h.sha256}  {short(h.file)}" for h in result.handoffs))

    return run


def extract(parser: Parser) -> Run:
    _add_reading(parser, "ROOT")
    help = "create graph-project-id where a folder has no identity"
    parser.add_argument("--create-identity", action="store_true", help=help)

    def run(args: Args) -> None:
        result = graphmodel.extract(
            args.paths,
            model=args.model,
            headers=args.headers,
            create_identity=args.create_identity,
            target=options.target_of(args),
        )
        show(result, args.json, _file_lines(result))

    return run


def _add_reading(parser: Parser, metavar: str) -> None:
    add_roots(parser, metavar)
    options.add_excluding(parser)
    add_model(parser)
    help = "also read metadata from header lines and the file's name, as `sync` does"
    parser.add_argument("--headers", action="store_true", help=help)
    add_json(parser)


def _file_lines(result: ExportResult) -> Iterator[str]:
    for file in result.created_identities:
        terminal.note(f"created {short(file)}; keep it, since every id comes from it")
    for each in result.files:
        state = "wrote" if each.changed else "unchanged"
        yield f"{state} {short(each.file)} (v{each.schema_version}, {each.records} record(s))"


def _supplying(parser: Parser, verb: Callable[[], Callable[..., graphmodel.WriteResult]]) -> Run:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="sidecars, or folders of them")
    for form, what in (
        ("facts", "facts files"),
        ("markdown", "Markdown handoffs, found as by `sync`"),
    ):
        parser.add_argument(f"--{form}", action="store_true", help=f"read {what}, not sidecars")
    add_handoff_options(parser)

    def run(args: Args) -> None:
        if args.facts and args.markdown:
            parser.error("give `--facts` or `--markdown`, not both")
        form = "facts" if args.facts else "markdown" if args.markdown else "sidecars"
        print_result(call_write(verb(), args, form=form), args.json)

    return run


def _write_options(args: Args) -> dict[str, Any]:
    target = options.target_of(args)
    return {
        "target": target,
        "model": args.model,
        "plan": args.plan,
        "dry_run": args.dry_run,
        "mask": args.mask,
    }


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
