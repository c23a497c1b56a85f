"""An answer as JSON, CSV or a table or, where a person reads it, as excerpts or a digest."""

from __future__ import annotations

import csv
import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import graphmodel
from graphmodel.cli import terminal
from graphmodel.cli.tables import print_table

if TYPE_CHECKING:
    from graphmodel.cli.results import Answer

Row = Mapping[str, Any]

DIGEST_ROWS = 12  # so that the summary is still on the screen
EXCERPT_LINES = 3
WIDEST = 110
INDENT = 4

_FORMULA_STARTS = tuple("=+-@＝＋－＠")
# Each line of a record is a paragraph. One that no mark ends, such as a title, would run on.
_OPEN_LINE = re.compile(r"(?<=[^\s.:;!?。：；！？])\n+(?![\s*+|-])")


def print_answer(answer: Answer, format: str, *, focus: str | None, whole: bool = False) -> None:
    """Excerpts show the words of `focus`. A digest leaves rows out unless it is to be `whole`."""
    terminal.report(answer.warnings)
    is_read = answer.rows and sys.stdout.isatty()
    notes = answer.notes
    if format == "json":
        terminal.out_json(answer.to_json())
    elif format == "csv":
        _print_csv(answer)
    else:
        for part in _parts(answer):
            if is_read and focus:
                _print_excerpts(part, focus)
            elif is_read and answer.summary:
                _print_digest(part, whole)
            else:
                print_table(part)
                notes += answer.summary
    sys.stdout.flush()
    for note in notes:
        terminal.note(note)


def _parts(answer: Answer) -> Iterator[Answer]:
    """The rows as a person reads them. Prints the heading of those that stand apart."""
    is_named = answer.headline != answer.columns  # Cypher's columns have no known meaning
    rows = [
        {**row, "text": _OPEN_LINE.sub(" · ", row["text"])}
        if is_named and row.get("short_id")
        else row
        for row in answer.rows
    ]
    apart = [row for row in rows if answer.apart and row["heading"] == answer.apart]
    headline = tuple(it for it in answer.headline if not answer.apart or it != "heading")
    if (sure := rows[: len(rows) - len(apart)]) or not apart:
        yield replace(answer, rows=tuple(sure), headline=headline)
    if apart:
        terminal.out("\n" * bool(sure) + terminal.one_line(f"{answer.apart}:") + "\n")
        yield replace(
            answer, rows=tuple({**it, "heading": None} for it in apart), headline=headline
        )


def _print_csv(answer: Answer) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(map(_csv_cell, answer.columns))
    writer.writerows([_csv_cell(row[column]) for column in answer.columns] for row in answer.rows)


def _csv_cell(value: Any) -> str:
    """Never a formula. Not by defusedcsv, which misses leading space and full-width signs."""
    if not isinstance(value, str):
        return "" if value is None else terminal.safe(json.dumps(value, ensure_ascii=False))
    text = terminal.safe(value)
    # Spreadsheets skip leading space, and read a cell that starts with an apostrophe as text.
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) or text[:1] == "\t" else text


def _print_excerpts(answer: Answer, words: str) -> None:
    from rich.text import Text

    room = min(terminal.columns(), WIDEST) - INDENT
    for number, row in enumerate(answer.rows):
        # Half as many wide characters fit.
        size = (EXCERPT_LINES * room - 15) * len(row["text"]) // (terminal.width(row["text"]) or 1)
        excerpt = Text()  # of a row that is masked already, if it is to be
        for piece in graphmodel.excerpt(row["text"], words, size, mask=False):
            excerpt.append(terminal.safe(piece.text), "bold yellow" if piece.is_match else None)
        if number:
            terminal.out("")
        source = terminal.safe(row["source"]).replace("\n", "\\n")
        terminal.styled(Text(source, "cyan"), sys.stdout)
        for text in (Text(_facts(row, answer), "dim"), excerpt):
            for line in terminal.wrapped(text, room) if text else ():
                terminal.styled(Text(" " * INDENT) + line, sys.stdout)


def _facts(row: Row, answer: Answer) -> str:
    status = None if row["status"] == "not checked" else row["status"]
    first, last = (row["first_date"] or "")[:10], (row["date"] or "")[:10]
    facts = (
        "project" in answer.headline and row["project"],
        row["type"] != "passage" and row["type"].replace("_", " "),
        status and (f"{status} by {row['by']}" if row["by"] else status),
        row["dropped_in"] and f"dropped in {row['dropped_in']}",
        last,
        row["count"] > 1 and f"{row['count']} times" + (f" since {first}" if first != last else ""),
        (row["heading"] or "").rpartition(" > ")[2][:80],
    )
    return " · ".join(terminal.one_line(fact) for fact in facts if fact)


def _print_digest(answer: Answer, whole: bool) -> None:
    """The summary, and the first rows of each kind."""
    from rich.text import Text

    room = terminal.columns()
    for sentence in answer.summary:
        first, *others = terminal.wrapped(Text(terminal.safe(sentence)), room - 2)
        terminal.out("\n  ".join(line.plain for line in (first, *others)))
    kinds: dict[str, list[Row]] = defaultdict(list)
    for row in answer.rows:
        kinds[f"{row['change']}: {row['type'].replace('_', ' ')}"].append(row)
    each = len(answer.rows)
    if not whole and each > DIGEST_ROWS:
        each = max(1, DIGEST_ROWS // len(kinds))
    for kind, rows in kinds.items():
        terminal.out(f"\n{kind} ({each} of {len(rows):,})" if each < len(rows) else f"\n{kind}")
        for row in rows[:each]:
            text = Text(f"  {terminal.one_line(row['text'])}")
            text.truncate(room, overflow="ellipsis")
            project = f"{row['project']}: " if "project" in answer.headline else ""
            terminal.out(f"{text.plain}\n    {terminal.one_line(project + row['source'])}")
    if rest := sum(len(rows[each:]) for rows in kinds.values()):
        terminal.out(f"\n{rest:,} more: give `--limit N`, or pipe the output for whole rows.")
