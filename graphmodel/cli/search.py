"""`search` and `show`."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

import graphmodel
from graphmodel.cli import options, rows, terminal
from graphmodel.cli.options import Args, Parser, Run

if TYPE_CHECKING:
    from graphmodel.answers.results import Answer
    from graphmodel.searching.find import Found
    from graphmodel.searching.update import Progress


def search(parser: Parser) -> Run:
    help = "keywords, a sentence or an error message; after `--` if one starts with -"
    parser.add_argument("words", nargs="+", metavar="WORDS", help=help)
    parser.add_argument("--type", help="only `passage`, or a record type such as `failure`")
    help = "also rank by meaning; downloads a model once, and embeds first what is missing"
    parser.add_argument("--semantic", action="store_true", help=help)
    help = "the same with this ONNX model, which is remembered: a folder, or a name on the hub"
    parser.add_argument("--semantic-model", metavar="MODEL", help=help)
    rows.add_scope(parser)
    rows.add_rows(parser, limit=20)
    options.add_mask(parser)
    options.add_target(parser)

    def run(args: Args) -> None:
        words = " ".join(args.words)
        with terminal.progress() as progress:
            found = _found(words, args, progress)
        if args.format == "table" and found.rows and sys.stdout.isatty():
            from graphmodel.cli.excerpts import print_excerpts

            terminal.report(found.warnings)
            print_excerpts(found, words)
            rows.print_notes(found)
        else:
            rows.print_rows(found, args.format)

    return run


def _found(words: str, args: Args, progress: Progress | None) -> Answer | Found:
    if args.semantic or args.semantic_model is not None:
        return graphmodel.search(
            words,
            type=args.type,
            limit=args.limit,
            mask=args.mask,
            semantic=True,
            semantic_model=args.semantic_model,
            progress=progress,
            **rows.scope_of(args),
        )
    # As `graphmodel.search`, whose `Target` and `Answer` take longer to import than this runs.
    from graphmodel.engines.location import locate
    from graphmodel.searching.current import with_index
    from graphmodel.searching.find import by_words
    from graphmodel.searching.matches import Filters

    work = by_words(
        words,
        Filters(rows.project_of(args), args.type, args.since, args.min_confidence, args.mask),
        args.limit,
    )
    return with_index(locate(**options.target_fields(args)), work, progress)


def show(parser: Parser) -> Run:
    help = "a row's `source`, or the end of it; without a line, the whole note"
    parser.add_argument("source", metavar="PATH[:LINE]", help=help)
    rows.add_project(parser)
    options.add_json(parser)
    options.add_mask(parser)
    options.add_target(parser)

    def run(args: Args) -> None:
        shown = graphmodel.show(
            args.source,
            mask=args.mask,
            project=rows.project_of(args),
            target=options.target_of(args),
        )
        terminal.report(shown.warnings)
        if args.json:
            terminal.out_json(shown.to_json())
            return
        facts = shown.source, shown.project, shown.date and shown.date[:10], shown.heading
        terminal.note(" · ".join(filter(None, facts)))
        lines = shown.text.split("\n")
        if sys.stdout.isatty():
            width = len(str(shown.line + len(lines) - 1))
            lines = [f"{n:>{width}}  {line}".rstrip() for n, line in enumerate(lines, shown.line)]
        terminal.out("\n".join(lines))

    return run
