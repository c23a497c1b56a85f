"""An answer with a summary, on a terminal: that summary, and the first rows of each kind."""

from __future__ import annotations

import shutil
import textwrap
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from graphmodel.answers.results import Answer
from graphmodel.cli import terminal

ROWS = 12  # so that the summary is still on the screen

Row = Mapping[str, Any]


def print_digest(answer: Answer, *, whole: bool) -> None:
    room = max(shutil.get_terminal_size().columns, 20)
    for line in answer.summary:
        terminal.out(textwrap.fill(terminal.safe(line), room, subsequent_indent="  "))
    kinds: dict[str, list[Row]] = defaultdict(list)
    for row in answer.rows:
        kinds[f"{row['change']}: {row['type'].replace('_', ' ')}"].append(row)
    each = len(answer.rows)
    if not whole and each > ROWS:
        each = max(1, ROWS // len(kinds))
    for kind, rows in kinds.items():
        terminal.out(f"\n{kind}" + f" ({each} of {len(rows):,})" * (each < len(rows)))
        for row in rows[:each]:
            project = f"{row['project']}: " * ("project" in answer.headline)
            terminal.out(f"  {_fitted(row['text'], room - 2)}")
            terminal.out(f"    {_one_line(project + row['source'])}")
    if rest := sum(len(rows[each:]) for rows in kinds.values()):
        terminal.out(f"\n{rest:,} more: give `--limit N`, or pipe the output for whole rows.")


def _one_line(text: str) -> str:
    return terminal.safe(" ".join(text.split()))


def _fitted(text: str, room: int) -> str:
    shown = text = _one_line(text)
    for end in range(min(len(text), room), 0, -1):
        if terminal.width(shown) <= room:
            break
        shown = text[:end] + "…"
    return shown
