"""An answer as CSV in which no cell can become a formula."""

from __future__ import annotations

import csv
import json
import sys
from typing import TYPE_CHECKING, Any

from graphmodel.cli import terminal

if TYPE_CHECKING:
    from graphmodel.answers.results import Answer
    from graphmodel.searching.find import Found

_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def print_csv(answer: Answer | Found) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(map(_cell, answer.columns))
    writer.writerows([_cell(row[column]) for column in answer.columns] for row in answer.rows)


def _cell(value: Any) -> str:
    if not isinstance(value, str):
        return "" if value is None else terminal.safe(json.dumps(value, ensure_ascii=False))
    text = terminal.safe(value)
    # Spreadsheets skip leading space, and read a cell that starts with an apostrophe as text.
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) or text[:1] == "\t" else text
