"""`search`: the records and passages that best answer some words."""

from __future__ import annotations

import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from graphmodel.diagnostics import Code, error, suggest, warning
from graphmodel.engines.target import Target, resolve
from graphmodel.recall.index.current import with_index
from graphmodel.recall.index.file import PASSAGE, State
from graphmodel.recall.index.matches import Index
from graphmodel.recall.index.question import Question
from graphmodel.recall.index.ranking import Ranking, Row, is_old_step
from graphmodel.recall.repeats import lesson_table, old_steps_note, undated_note
from graphmodel.recall.results import Answer
from graphmodel.recall.selection import Selection, check_limit

DEFAULT_LIMIT = 20


def search(
    words: str,
    *,
    type: str | None = None,
    project: str | None = None,
    since: str | None = None,
    min_confidence: float | None = None,
    limit: int | None = DEFAULT_LIMIT,
    mask: bool = False,
    target: Target | None = None,
    progress: Callable[[str, int, int], None] | None = None,
) -> Answer:
    """The records and passages that match `words`, which are keywords or a sentence, best first.

    `type` is a record type, or `passage`. `mask` hides values shaped like credentials, from the
    search too. `progress` is called while the index is made.
    """
    check_limit(limit)
    question = Question(words)
    selection = Selection(project=project, since=since, min_confidence=min_confidence)

    def work(db: sqlite3.Connection, state: State) -> Answer:
        index = Index(db, state, selection, _stored_type(type, state), mask)
        ranking = Ranking(index, question)
        found = ranking.rows()
        rows = list(islice(found, limit))
        notes = list(_notes(index, rows))
        if rows and question.is_keywords and len(question.words) > 1 and not ranking.holds_all:
            notes.append("Nothing holds all of these words; these hold some.")
        if next(found, None):
            notes.append(f"There are more rows than these {len(rows):,}; raise the limit for them.")
        table = lesson_table(map(_cells, rows), notes, ("score", "heading"))
        warnings = (warning(Code[code], text, None, hint) for code, text, hint in state["warnings"])
        return replace(table, warnings=tuple(warnings))

    return with_index(resolve(target, create=True), work, progress)


def _stored_type(type: str | None, state: State) -> str | None:
    """Empty for passages."""
    if type is None or type in state["types"]:
        return type
    if type == PASSAGE:
        return ""
    hint = suggest(type, [*state["types"], PASSAGE])
    raise error(Code.BAD_QUERY, f"there is no record type `{type}`", None, hint)


def _cells(row: Row) -> tuple[Any, ...]:
    type, *cells, id = row.found.row()
    return (
        type or PASSAGE,
        *cells,
        id or None,
        round(row.score, 3),
        row.found.newest.of.heading or None,
    )


def _notes(index: Index, rows: Sequence[Row]) -> Iterator[str]:
    if index.selection.since is not None and (count := index.count_undated()):
        yield undated_note(count)
    old = Counter(row.found.newest.type for row in rows if is_old_step(index, row.found))
    for type, count in old.items():
        yield old_steps_note(count, index.types[type].noun)
