"""`query`, `search`, `brief`, `view` and `serve`."""

from __future__ import annotations

import sys
from argparse import ArgumentTypeError

from graphmodel.cli import options, terminal
from graphmodel.cli.options import Args, Parser, Run
from graphmodel.cli.spreadsheet import print_csv
from graphmodel.cli.tables import print_table
from graphmodel.recall.named import Written
from graphmodel.recall.results import Answer


def query(parser: Parser) -> Run:
    help = "a query's name, or Cypher in quotes; without it the names are listed"
    parser.add_argument("question", nargs="?", metavar="NAME|CYPHER", help=help)
    help = "the named query's first parameter, as in `query about src/app.py`"
    parser.add_argument("value", nargs="?", type=Written, metavar="VALUE", help=help)
    help = "a parameter: a JSON number, bool, null, list or quoted string, or else text"
    parser.add_argument(
        "--param", action="append", type=_assignment, default=[], metavar="KEY=VALUE", help=help
    )
    _add_scope(parser)
    _add_rows(parser, limit=None)
    help = "stop Cypher, yours or a model's, after this long (default: 30)"
    parser.add_argument("--timeout", type=options.seconds, default=30, metavar="SECONDS", help=help)
    options.add_target(parser)

    def run(args: Args) -> None:
        from graphmodel.recall.querying import query

        if len(params := dict(args.param)) < len(args.param):
            parser.error("a parameter is given twice")
        answer = query(
            args.question,
            args.value,
            params=params,
            project=args.project,
            since=args.since,
            min_confidence=args.min_confidence,
            limit=args.limit,
            timeout=args.timeout,
            target=options.target_of(args),
        )
        _print(answer, args.format)

    return run


def _add_scope(parser: Parser, since: bool = True) -> None:
    parser.add_argument("--project", metavar="ID", help="only this project")
    if since:
        help = "only handoffs of this day (YYYY-MM-DD) or later"
        parser.add_argument("--since", metavar="DATE", help=help)
    help = "ignore what AI rules derived with less confidence, from 0 to 1"
    parser.add_argument("--min-confidence", type=float, metavar="N", help=help)


def _add_rows(parser: Parser, limit: int | None) -> None:
    help = f"at most N rows (default: {limit or 'all'})"
    parser.add_argument("--limit", type=options.positive_int, default=limit, metavar="N", help=help)
    formats = ["table", "json", "csv"]
    parser.add_argument("--format", choices=formats, default="table", help="default: table")
    help = "the same as `--format json`"
    parser.add_argument("--json", dest="format", action="store_const", const="json", help=help)


def _assignment(text: str) -> tuple[str, Written]:
    key, equals, value = text.partition("=")
    if not key or not equals:
        raise ArgumentTypeError(f"`{text}` is not KEY=VALUE")
    return key, Written(value)


def _print(answer: Answer, format: str) -> None:
    terminal.report(answer.warnings)
    if format == "json":
        terminal.out_json(answer.to_json())
    else:
        (print_csv if format == "csv" else print_table)(answer)
    sys.stdout.flush()
    for note in answer.notes:
        terminal.note(note)
