"""`search` and `show`."""

from __future__ import annotations

import sys
from typing import Any

from click import argument, option

import graphmodel
from graphmodel.cli import options, rows, terminal
from graphmodel.cli.options import flag
from graphmodel.cli.parsing import verb


@verb("search")
@argument(
    "words",
    nargs=-1,
    required=True,
    help="keywords, a sentence or an error message; after `--` if one starts with -",
)
@option("--type", metavar="TYPE", help="only `passage`, or a record type such as `failure`")
@flag(
    "--semantic",
    help="also rank by meaning; downloads a model once, and embeds first what is missing",
)
@option(
    "--semantic-model",
    metavar="MODEL",
    help="the same with this ONNX model, which is remembered: a folder, or a name on the hub",
)
@options.scope
@options.limit(20)
@options.row_format
@options.mask
@options.target
def search(words: tuple[str, ...], format: str, **given: Any) -> None:
    """Find the records and passages that answer some words."""
    question = " ".join(words)
    with terminal.progress("") as progress:  # a model's download has its own
        answer = graphmodel.search(question, progress=progress, **given)
    rows.print_answer(answer, format, focus=question)


@verb("show")
@argument(
    "source",
    metavar="PATH[:LINE]",
    help="a row's `source`, or the end of it; without a line, the whole note",
)
@options.project
@options.as_json
@options.mask
@options.target
def show(as_json: bool, **given: Any) -> None:
    """Print the section or the note that a row cites."""
    shown = graphmodel.show(**given)
    terminal.report(shown.warnings)
    if as_json:
        terminal.out_json(shown.to_json())
        return
    facts = shown.source, shown.project, shown.date and shown.date[:10], shown.heading
    terminal.note(" · ".join(filter(None, facts)))
    lines = shown.text.split("\n")
    if sys.stdout.isatty():
        width = len(str(shown.line + len(lines) - 1))
        lines = [f"{n:>{width}}  {line}".rstrip() for n, line in enumerate(lines, shown.line)]
    terminal.out("\n".join(lines))
