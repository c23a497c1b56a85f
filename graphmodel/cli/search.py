"""`search` and `show`."""

from __future__ import annotations

import sys

import graphmodel
from graphmodel.cli import options, rows, terminal
from graphmodel.cli.options import Args, Parser, Run


def search(parser: Parser) -> Run:
    help = "keywords, a sentence or an error message; after `--` if one starts with -"
    parser.add_argument("words", nargs="+", metavar="WORDS", help=help)
    parser.add_argument("--type", help="only `passage`, or a record type such as `failure`")
    rows.add_scope(parser)
    rows.add_rows(parser, limit=20)
    options.add_target(parser)

    def run(args: Args) -> None:
        # As `graphmodel.search`, whose `Target` and `Answer` take longer to import than this runs.
        from graphmodel.engines.location import locate
        from graphmodel.recall.index.current import with_index
        from graphmodel.recall.index.find import by_words
        from graphmodel.recall.index.matches import Scope

        scope = Scope(args.project, args.type, args.since, args.min_confidence)
        words = " ".join(args.words)
        work = by_words(words, scope, args.limit)
        with terminal.progress() as progress:
            found = with_index(locate(**options.target_fields(args)), work, progress)
        if args.format == "table" and found.rows and sys.stdout.isatty():
            from graphmodel.cli.excerpts import print_excerpts

            terminal.report(found.warnings)
            print_excerpts(found, words)
            rows.print_notes(found)
        else:
            rows.print_rows(found, args.format)

    return run


def show(parser: Parser) -> Run:
    help = "a row's `source`, or the end of it; without a line, the whole note"
    parser.add_argument("source", metavar="PATH[:LINE]", help=help)
    rows.add_project(parser)
    options.add_json(parser)
    options.add_target(parser)

    def run(args: Args) -> None:
        shown = graphmodel.show(args.source, project=args.project, target=options.target_of(args))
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
