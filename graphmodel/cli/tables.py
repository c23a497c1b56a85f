"""An answer as a table that fits the terminal. In a pipe each row is one line, for `grep`."""

from __future__ import annotations

import json
import os
import posixpath
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from graphmodel.cli import terminal

if TYPE_CHECKING:
    from graphmodel.cli.results import Answer

GAP = "  "
NARROWEST = 36  # prose in a narrower column is harder to read than without columns

_CITATIONS = ("source", "by", "sourceAt", "targetAt")


def print_table(answer: Answer) -> None:
    if not answer.rows:
        terminal.note("no rows")
        return
    columns = list(answer.headline)
    rows = [[_cell(row[column]) for column in columns] for row in answer.rows]
    # Cypher's columns are all shown as they are; only a named query's have known meanings.
    folder = _shorten(columns, rows) if answer.headline != answer.columns else ""
    header = [_cell(column) for column in columns]
    widths = [max(map(terminal.width, column)) for column in zip(header, *rows, strict=True)]
    layout = _fitted if sys.stdout.isatty() or "COLUMNS" in os.environ else _piped
    for line in layout(header, rows, widths):
        terminal.out(line.rstrip())
    if folder:
        sys.stdout.flush()
        terminal.note(f"Sources are in {folder}/")


def _cell(value: Any) -> str:
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        value = ", ".join(value)
    elif not isinstance(value, str):
        value = "" if value is None else json.dumps(value, ensure_ascii=False)
    return terminal.one_line(value)


def _shorten(columns: list[str], rows: list[list[str]]) -> str:
    """Cut dates to days and drop what repeats; gives the folder that all citations had."""
    for i, column in enumerate(columns):
        for row in rows if column in ("date", "first_date") else ():
            row[i] = row[i][:10]
    if {"count", "first_date", "date"} <= set(columns):
        count, first, last = map(columns.index, ("count", "first_date", "date"))
        for row in rows:
            if (row[count], row[first]) == ("1", row[last]):
                row[count] = row[first] = ""
    cited = [i for i, column in enumerate(columns) if column in _CITATIONS]
    cited = [i for i in cited if not (columns[i] == "source" and "sourceAt" in columns)]
    folders = {posixpath.dirname(row[i]) for row in rows for i in cited if row[i]}
    folder = folders.pop() if len(folders) == 1 else ""
    for row in rows if folder else ():
        for i in cited:
            row[i] = row[i].removeprefix(f"{folder}/")
    return folder


def _piped(header: list[str], rows: list[list[str]], widths: list[int]) -> Iterator[str]:
    """Not rich's table, in which one long cell would be cut or would pad every other row."""
    widths = [min(each, 120) for each in widths]
    for row in (header, ["-" * each for each in widths], *rows):
        yield GAP.join(c + " " * (w - terminal.width(c)) for c, w in zip(row, widths, strict=True))


def _fitted(header: list[str], rows: list[list[str]], widths: list[int]) -> Iterator[str]:
    from rich.console import Console, RenderableType
    from rich.padding import Padding
    from rich.rule import Rule
    from rich.table import Table
    from rich.text import Text

    def text(cell: str) -> Text:  # never markup, and never cut short
        return Text(cell, overflow="fold")

    room = terminal.columns()
    parts: list[RenderableType] = []
    if sum(min(each, NARROWEST) + len(GAP) for each in widths) - len(GAP) <= room:
        table = Table.grid(padding=(0, len(GAP), 0, 0))
        table.add_row(*map(text, header))
        table.add_row(*(Rule(characters="-") for _ in header))
        for row in rows:
            table.add_row(*map(text, row))
        parts.append(table)
    else:  # the widest column at full width, and the others under it by name
        main = widths.index(max(widths))
        label = "" if header[main] == "text" else f"{header[main]}: "
        for row in rows:
            fields = [f"{header[i]}: {c}" for i, c in enumerate(row) if c and i != main]
            if parts:
                parts.append(text(" "))
            parts.append(text(label + row[main]))
            lines = _joined(fields, room - len(GAP))
            parts += (Padding(text(line), (0, 0, 0, len(GAP))) for line in lines)
    console = Console(width=room, height=1)
    for part in parts:
        for line in console.render_lines(part, pad=False):
            yield "".join(segment.text for segment in line)


def _joined(fields: list[str], room: int) -> list[str]:
    """As many on a line as fit. Wrapping them as prose would part a name from its value."""
    lines: list[str] = []
    for field in fields:
        if lines and terminal.width(lines[-1] + GAP + field) <= room:
            lines[-1] += GAP + field
        else:
            lines.append(field)
    return lines
