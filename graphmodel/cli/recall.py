"""`brief`, `query`, `view` and `serve`."""

from __future__ import annotations

import os
from typing import Any

from click import BadParameter, argument, option

import graphmodel
from graphmodel.cli import options, rows, terminal
from graphmodel.cli.options import flag
from graphmodel.cli.parsing import positive_int, seconds, usage, verb
from graphmodel.text.words import counted


@verb("brief")
@option(
    "-o",
    "--out",
    metavar="FILE",
    help="`-` prints it (default: NEO_HANDOFF_FILE_PATH, else in the data folder)",
)
@option(
    "--max-chars",
    type=positive_int,
    default=12_000,
    metavar="N",
    help="the most characters that it may have (default: 12000)",
)
@options.project
@options.min_confidence
@options.mask
@options.target
def brief(**given: Any) -> None:
    """Write a briefing for the next person or agent."""
    with terminal.progress("briefing"):
        briefing = graphmodel.brief(**given)
    terminal.report(briefing.warnings)
    if briefing.path is None:
        terminal.out(briefing.text, end="")
    else:
        terminal.note(
            f"wrote {briefing.path}: {len(briefing.text):,} characters, "
            f"{briefing.shown:,} listed, {briefing.left_out:,} left out for size"
        )


def _assignment(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not key or not equals:
        raise BadParameter(f"`{text}` is not KEY=VALUE")
    return key, graphmodel.Written(value)


@verb("query")
@argument(
    "question",
    required=False,
    metavar="[NAME|CYPHER]",
    help="a query's name, or Cypher in quotes; without it the names are listed",
)
@argument(
    "value",
    required=False,
    help="the named query's first parameter, as in `query about src/app.py`",
)
@option(
    "--param",
    "params",
    multiple=True,
    type=_assignment,
    metavar="KEY=VALUE",
    help="a parameter: a JSON number, bool, null, list or quoted string, or else text",
)
@options.scope
@options.limit(None)
@options.row_format
@option(
    "--timeout",
    type=seconds,
    default=30,
    metavar="SECONDS",
    help="stop any question after this long (default: 30)",
)
@options.mask
@options.target
def query(
    value: str | None, params: tuple[tuple[str, str], ...], format: str, **given: Any
) -> None:
    """Run a named query or read-only Cypher."""
    if len(dict(params)) < len(params):
        raise usage("a parameter is given twice")
    written = None if value is None else graphmodel.Written(value)
    with terminal.progress("querying"):
        answer = graphmodel.query(value=written, params=dict(params), **given)
    rows.print_answer(answer, format, focus=answer.focus, whole=given["limit"] is not None)


@verb("view")
@option(
    "-o", "--out", metavar="FILE", default="graph.html", help="`-` prints it (default: graph.html)"
)
@options.scope
@options.mask
@options.target
def view(**given: Any) -> None:
    """Write the graph as one offline web page."""
    with terminal.progress("drawing"):
        page = graphmodel.view(**given)
    terminal.report(page.warnings)
    if page.path is None:
        terminal.out(page.html, end="")
    else:
        counts = {"handoff": page.handoffs, "document": page.documents, "record": page.records}
        held = ", ".join(counted(count, noun) for noun, count in counts.items() if count)
        terminal.note(f"wrote {page.path}: {held}")


@verb("serve")
@flag(
    "--http", help="listen on HTTP, not stdio; clients must send the token in GRAPHMODEL_MCP_TOKEN"
)
@option("--host", metavar="HOST", help="with `--http` (default: 127.0.0.1)")
@option(
    "--port", type=int, metavar="PORT", help="with `--http`; 0 takes a free one (default: 8765)"
)
@option(
    "--allow-host",
    multiple=True,
    metavar="NAME",
    help="with `--http`: also answer to this name, such as a TLS proxy's; may be repeated",
)
@option(
    "--project",
    metavar="NAME|PATH",
    help="the one project to serve, or `*` (default: the one that you are in; with `--http`, all)",
)
@flag("--any-project", help="let a call name another project, or `*`")
@options.mask
@options.target
def serve(http: bool, project: str | None, **given: Any) -> None:
    """Answer coding agents over MCP."""
    given = {name: value for name, value in given.items() if value not in (None, ())}
    if not http and given.keys() & {"host", "port", "allow_host"}:
        raise usage("`--host`, `--port` and `--allow-host` need `--http`")
    graphmodel.serve(
        http=http,
        project=graphmodel.Here(os.curdir) if project is None and not http else project,
        ready=lambda url: terminal.note(f"serving MCP at {url}"),
        **given,
    )
