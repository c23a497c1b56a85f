"""`search` and `show`."""

from __future__ import annotations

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
        work = by_words(" ".join(args.words), scope, args.limit)
        with terminal.progress() as progress:
            found = with_index(locate(**options.target_fields(args)), work, progress)
        rows.print_rows(found, args.format)

    return run
