"""Search results on a terminal: a citation, what is known of it, and an excerpt with marks.

Not through `rich`, whose console takes longer to import than a search takes.
"""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from graphmodel.answers.repeats import NOT_CHECKED
from graphmodel.cli import terminal
from graphmodel.searching.excerpt import Piece, excerpt
from graphmodel.searching.file import PASSAGE
from graphmodel.searching.find import Found
from graphmodel.searching.question import Question

if TYPE_CHECKING:
    from graphmodel.answers.results import Answer

LINES = 3
WIDEST = 110
INDENT = "    "
CITED, DIM, MARKED = "36", "2", "1;33"

_TOKEN = re.compile(r" |[!-~]+|.")  # a line may end between any two wide characters


def print_excerpts(found: Answer | Found, words: str) -> None:
    question = Question(words)
    room = min(max(_columns(), 20), WIDEST) - len(INDENT)
    for number, row in enumerate(found.rows):
        # Half as many wide characters fit.
        size = (LINES * room - 15) * len(row["text"]) // (terminal.width(row["text"]) or 1)
        if number:
            terminal.out("")
        lines = [
            _styled(_line(row["source"]), CITED),
            *(INDENT + line for line in _wrapped([Piece(_facts(row, found))], room, DIM)),
            *(INDENT + line for line in _wrapped(excerpt(row["text"], question, size), room)),
        ]
        sys.stdout.write("\n".join(lines) + "\n")


def _facts(row: Mapping[str, Any], found: Answer | Found) -> str:
    status = None if row["status"] == NOT_CHECKED else row["status"]
    first, last = (row["first_date"] or "")[:10], (row["date"] or "")[:10]
    facts = (
        "project" in found.headline and row["project"],
        row["type"] != PASSAGE and row["type"].replace("_", " "),
        status and (f"{status} by {row['by']}" if row["by"] else status),
        row["dropped_in"] and f"dropped in {row['dropped_in']}",
        last,
        row["count"] > 1 and f"{row['count']} times" + f" since {first}" * (first != last),
        (row["heading"] or "").rpartition(" > ")[2][:80],
    )
    return " · ".join(" ".join(fact.split()) for fact in facts if fact)


def _wrapped(pieces: Iterable[Piece], room: int, style: str | None = None) -> Iterator[str]:
    line: list[Piece] = []
    used = 0

    def finished() -> str:
        runs: list[Piece] = []
        for token in line:
            joins = runs and runs[-1].is_match == token.is_match
            runs.append(Piece(runs.pop().text + token.text, token.is_match) if joins else token)
        return "".join(_styled(run.text, MARKED if run.is_match else style) for run in runs)

    for piece in pieces:
        for text in _TOKEN.findall(terminal.safe(piece.text)):
            width = terminal.width(text)
            if used + width > room and line:
                # A mark may start inside a word, which then moves down whole.
                at = len(line)
                while at and text.isascii() and text != " " and "!" <= line[at - 1].text <= "~~":
                    at -= 1
                line, moved = line[: at or None], line[at or len(line) :]
                yield finished()
                line, used = moved, sum(len(token.text) for token in moved)
            if text != " " or line:
                line.append(Piece(text, piece.is_match))
                used += width
    if line:
        yield finished()


def _line(text: str) -> str:
    return terminal.safe(text).replace("\n", "\\n")


def _styled(text: str, style: str | None) -> str:
    is_plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    return text if is_plain or not style else f"\x1b[{style}m{text}\x1b[0m"


def _columns() -> int:
    if (columns := os.environ.get("COLUMNS", "")).isdecimal():
        return int(columns)
    try:
        return os.get_terminal_size().columns or 80
    except OSError:
        return 80
