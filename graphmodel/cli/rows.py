"""What the verbs that read share: their options, and printing rows."""

from __future__ import annotations

import os
import sys
from typing import TYPE_CHECKING, Any

from graphmodel.answers.projects import Here
from graphmodel.cli import options, terminal
from graphmodel.cli.options import Args, Parser

if TYPE_CHECKING:
    from graphmodel.answers.results import Answer
    from graphmodel.searching.find import Found


def add_project(parser: Parser) -> None:
    help = "this project, that folder's, or `*` for all (default: the one that you are in)"
    parser.add_argument("--project", metavar="NAME|PATH", help=help)


def project_of(args: Args) -> str:
    return Here(os.curdir) if args.project is None else str(args.project)


def add_scope(parser: Parser, since: bool = True) -> None:
    add_project(parser)
    if since:
        help = "only handoffs from then on: a date, a time, `yesterday`, `7d` or `2w`"
        parser.add_argument("--since", metavar="DATE", help=help)
    help = "ignore what AI rules derived with less confidence, from 0 to 1"
    parser.add_argument("--min-confidence", type=float, metavar="N", help=help)


def scope_of(args: Args) -> dict[str, Any]:
    given = (name for name in ("since", "min_confidence") if name in args)
    scope = {"project": project_of(args), "target": options.target_of(args)}
    return {name: getattr(args, name) for name in given} | scope


def add_rows(parser: Parser, limit: int | None) -> None:
    help = f"at most N rows (default: {limit or 'all'})"
    parser.add_argument("--limit", type=options.positive_int, default=limit, metavar="N", help=help)
    formats = ["table", "json", "csv"]
    parser.add_argument("--format", choices=formats, default="table", help="default: table")
    help = "the same as `--format json`"
    parser.add_argument("--json", dest="format", action="store_const", const="json", help=help)


def print_rows(answer: Answer | Found, format: str) -> None:
    terminal.report(answer.warnings)
    if format == "json":
        terminal.out_json([dict(row) for row in answer.rows])
    elif format == "csv":
        from graphmodel.cli.spreadsheet import print_csv

        print_csv(answer)
    else:
        from graphmodel.cli.tables import print_table

        print_table(answer)
    print_notes(answer)


def print_notes(answer: Answer | Found) -> None:
    sys.stdout.flush()
    for note in answer.notes:
        terminal.note(note)
