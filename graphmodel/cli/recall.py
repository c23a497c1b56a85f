"""`query`, `brief`, `view` and `serve`."""

from __future__ import annotations

import os
import sys
from argparse import ArgumentTypeError

import graphmodel
from graphmodel.answers.named import Written
from graphmodel.answers.results import Answer
from graphmodel.cli import options, rows, terminal
from graphmodel.cli.options import Args, Parser, Run


def query(parser: Parser) -> Run:
    help = "a query's name, or Cypher in quotes; without it the names are listed"
    parser.add_argument("question", nargs="?", metavar="NAME|CYPHER", help=help)
    help = "the named query's first parameter, as in `query about src/app.py`"
    parser.add_argument("value", nargs="?", type=Written, metavar="VALUE", help=help)
    help = "a parameter: a JSON number, bool, null, list or quoted string, or else text"
    parser.add_argument(
        "--param", action="append", type=_assignment, default=[], metavar="KEY=VALUE", help=help
    )
    rows.add_scope(parser)
    rows.add_rows(parser, limit=None)
    help = "stop any question after this long (default: 30)"
    parser.add_argument("--timeout", type=options.seconds, default=30, metavar="SECONDS", help=help)
    options.add_mask(parser)
    options.add_target(parser)

    def run(args: Args) -> None:
        if len(params := dict(args.param)) < len(args.param):
            parser.error("a parameter is given twice")
        answer = graphmodel.query(
            args.question,
            args.value,
            params=params,
            limit=args.limit,
            timeout=args.timeout,
            mask=args.mask,
            **rows.scope_of(args),
        )
        _print_answer(answer, args)

    return run


def _print_answer(answer: Answer, args: Args) -> None:
    is_read = args.format == "table" and answer.rows and sys.stdout.isatty()
    if not (is_read and (answer.summary or answer.focus)):
        rows.print_rows(answer, args.format)
        for line in answer.summary if args.format == "table" else ():
            terminal.note(line)
        return
    from graphmodel.cli.digest import print_digest
    from graphmodel.cli.excerpts import print_excerpts

    terminal.report(answer.warnings)
    if answer.focus:
        print_excerpts(answer, answer.focus)
    else:
        print_digest(answer, whole=args.limit is not None)
    rows.print_notes(answer)


def brief(parser: Parser) -> Run:
    help = "`-` prints it (default: NEO_HANDOFF_FILE_PATH, else in the data folder)"
    parser.add_argument("-o", "--out", metavar="FILE", help=help)
    help = "the most characters that it may have (default: 12000)"
    parser.add_argument(
        "--max-chars", type=options.positive_int, default=12_000, metavar="N", help=help
    )
    rows.add_scope(parser, since=False)
    options.add_mask(parser)
    options.add_target(parser)

    def run(args: Args) -> None:
        briefing = graphmodel.brief(
            out=args.out, max_chars=args.max_chars, mask=args.mask, **rows.scope_of(args)
        )
        terminal.report(briefing.warnings)
        if briefing.path is None:
            terminal.out(briefing.text, end="")
        else:
            terminal.note(
                f"wrote {briefing.path}: {len(briefing.text):,} characters, "
                f"{briefing.shown:,} listed, {briefing.left_out:,} left out for size"
            )

    return run


def view(parser: Parser) -> Run:
    help = "`-` prints it (default: graph.html)"
    parser.add_argument("-o", "--out", metavar="FILE", default="graph.html", help=help)
    rows.add_scope(parser)
    options.add_mask(parser)
    options.add_target(parser)

    def run(args: Args) -> None:
        from graphmodel.answers.results import counted

        page = graphmodel.view(out=args.out, mask=args.mask, **rows.scope_of(args))
        terminal.report(page.warnings)
        if page.path is None:
            terminal.out(page.html, end="")
        else:
            terminal.note(
                f"wrote {page.path}: {counted(page.handoffs, 'handoff')}, "
                f"{counted(page.records, 'record')}"
            )

    return run


def serve(parser: Parser) -> Run:
    help = "listen on HTTP, not stdio; clients must send the token in GRAPHMODEL_MCP_TOKEN"
    parser.add_argument("--http", action="store_true", help=help)
    parser.add_argument("--host", help="with `--http` (default: 127.0.0.1)")
    parser.add_argument(
        "--port", type=int, help="with `--http`; 0 takes a free one (default: 8765)"
    )
    help = "with `--http`: also answer to this name, such as a TLS proxy's; may be repeated"
    parser.add_argument("--allow-host", action="append", default=[], metavar="NAME", help=help)
    help = "the one project to serve, or `*` (default: the one that you are in; with `--http`, all)"
    parser.add_argument("--project", metavar="NAME|PATH", help=help)
    help = "let a call name another project, or `*`"
    parser.add_argument("--any-project", action="store_true", help=help)
    options.add_mask(parser)
    options.add_target(parser)

    def run(args: Args) -> None:
        from graphmodel.agents.graphs import graph_for
        from graphmodel.agents.serve import DEFAULT_HOST, DEFAULT_PORT

        if not args.http and (args.host, args.port, args.allow_host) != (None, None, []):
            parser.error("`--host`, `--port` and `--allow-host` need `--http`")
        target = options.target_fields(args)
        if args.project and not any(target.values()):
            target = graph_for(args.project if os.path.isdir(args.project) else ".")
        graphmodel.serve(
            http=args.http,
            host=DEFAULT_HOST if args.host is None else args.host,
            port=DEFAULT_PORT if args.port is None else args.port,
            project=args.project if args.http else rows.project_of(args),
            any_project=args.any_project,
            allow_host=args.allow_host,
            mask=args.mask,
            ready=lambda url: terminal.note(f"serving MCP at {url}"),
            target=graphmodel.Target(**target),
        )

    return run


def _assignment(text: str) -> tuple[str, Written]:
    key, equals, value = text.partition("=")
    if not key or not equals:
        raise ArgumentTypeError(f"`{text}` is not KEY=VALUE")
    return key, Written(value)
