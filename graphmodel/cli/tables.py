"""An answer as a table that fits the terminal. In a pipe each row is one line, for `grep`."""

from __future__ import annotations

import json
import os
import posixpath
import shutil
import sys
from collections.abc import Iterator, Sequence
from typing import Any

from graphmodel.cli import terminal
from graphmodel.recall.results import Answer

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
    fitted = sys.stdout.isatty() or "COLUMNS" in os.environ
    width = max(shutil.get_terminal_size().columns, 20) if fitted else sys.maxsize
    for line in _lines([_cell(column) for column in columns], rows, width):
        terminal.out(line.rstrip())
    if folder:
        sys.stdout.flush()
        terminal.note(f"Sources are in {folder}/")


def _cell(value: Any) -> str:
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        value = ", ".join(value)
    elif not isinstance(value, str):
        value = "" if value is None else json.dumps(value, ensure_ascii=False)
    return terminal.safe(" ".join(value.split()))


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


def _lines(header: list[str], rows: list[list[str]], width: int) -> Iterator[str]:
    natural = [max(map(_width, column)) for column in zip(header, *rows, strict=True)]
    widths = _fit(natural, width - len(GAP) * (len(header) - 1))
    if widths is None:
        yield from _stacked(header, rows, natural.index(max(natural)), width)
        return
    if width == sys.maxsize:  # one long cell must not pad every other row
        widths = [min(each, 120) for each in widths]
    for row in (header, ["-" * each for each in widths], *rows):
        cells = [
            [cell] if width == sys.maxsize else _wrap(cell, each)
            for cell, each in zip(row, widths, strict=True)
        ]
        for n in range(max(map(len, cells))):
            parts = (cell[n] if n < len(cell) else "" for cell in cells)
            yield GAP.join(p + " " * (w - _width(p)) for p, w in zip(parts, widths, strict=True))


def _fit(natural: Sequence[int], room: int) -> list[int] | None:
    """Narrow columns keep their width and the wide ones share the rest; None if too little."""
    widths = list(natural)
    for placed, i in enumerate(sorted(range(len(natural)), key=natural.__getitem__)):
        widths[i] = min(natural[i], room // (len(natural) - placed))
        if widths[i] < min(natural[i], NARROWEST):
            return None
        room -= widths[i]
    return widths


def _stacked(header: list[str], rows: list[list[str]], main: int, width: int) -> Iterator[str]:
    """For a narrow terminal: the widest column at full width, and the others under it by name."""
    for number, row in enumerate(rows):
        if number:
            yield ""
        label = "" if header[main] == "text" else f"{header[main]}: "
        yield from _wrap(label + row[main], width)
        lines: list[str] = []
        for i, (name, cell) in enumerate(zip(header, row, strict=True)):
            if cell and i != main:
                field = f"{name}: {cell}"
                if lines and _width(f"{GAP}{lines[-1]}{GAP}{field}") <= width:
                    lines[-1] += GAP + field
                else:
                    lines += _wrap(field, width - len(GAP))
        yield from (GAP + line for line in lines)


def _wrap(text: str, width: int) -> list[str]:
    if _width(text) <= width:
        return [text]
    from rich import get_console
    from rich.text import Text

    return [line.plain.rstrip() for line in Text(text).wrap(get_console(), width, overflow="fold")]


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)
