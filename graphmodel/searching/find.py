"""The questions that an index answers. Each gives `work` for `current`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import apsw

from graphmodel.answers.repeats import (
    lesson_table,
    outdated_notes,
    undated_note,
)
from graphmodel.answers.results import Answer
from graphmodel.diagnostics import Code, warning
from graphmodel.searching.current import Work
from graphmodel.searching.matches import Filters, SearchIndex
from graphmodel.searching.question import SearchQuery
from graphmodel.searching.ranking import RankedRow, Ranking
from graphmodel.searching.scoring import Nearness
from graphmodel.searching.tables import PASSAGE, State


def by_words(
    words: str,
    filters: Filters,
    limit: int | None,
    nearness: Nearness | None = None,
) -> Work[Answer]:
    """The records and passages that best match keywords, a sentence or an error message."""
    question = SearchQuery(words)

    def work(db: apsw.Connection, state: State) -> Answer:
        index = SearchIndex(db, state, filters)
        cosines = nearness(index, question.text) if nearness else None
        found = Ranking(index, question, cosines).rows()
        rows = list(islice(found, limit))
        notes = list(_notes(index, rows))
        full = sum(row.holds_all for row in rows)
        if question.is_keywords and len(question.words) > 1 and full < len(rows):
            first = "Only the first row holds" if full == 1 else f"Only the first {full} rows hold"
            rest = "the others" if full else "these"
            some = "hold some, or are near in meaning" if cosines else "hold some"
            notes.append(f"{first if full else 'Nothing holds'} all of these words; {rest} {some}.")
        if nearness and cosines is None:
            notes.append("The sentence model does not know these words, so they alone rank.")
        if next(found, None):
            notes.append(f"There are more rows than these {len(rows):,}; raise the limit for them.")
        return _answer(rows, notes, state)

    return work


def _answer(rows: Sequence[RankedRow], notes: Sequence[str], state: State) -> Answer:
    warnings = tuple(
        warning(Code[code], text, None, hint) for code, text, hint in state["warnings"]
    )
    return replace(lesson_table(map(_cells, rows), notes, ("score", "heading")), warnings=warnings)


def _cells(row: RankedRow) -> dict[str, Any]:
    cells = row.found.row(score=round(row.score, 3), heading=row.found.newest.of.heading or None)
    return cells | {"type": cells["type"] or PASSAGE, "id": cells["id"] or None}


def _notes(index: SearchIndex, rows: Sequence[RankedRow]) -> Iterator[str]:
    if index.filters.since is not None and (count := index.count_undated()):
        yield undated_note(count)
    yield from outdated_notes(index, (row.found for row in rows))
