"""`search`: the records and passages that best answer some words."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, Literal

from graphmodel.answers.projects import narrowed
from graphmodel.answers.repeats import lesson_table, outdated_notes, undated_note
from graphmodel.answers.results import Answer
from graphmodel.answers.selection import check_limit
from graphmodel.answers.unwritten import NO_NOTE, without_notes
from graphmodel.diagnostics import Code, GraphModelError, as_warnings, error, warning
from graphmodel.engines.target import Location, Target, resolve
from graphmodel.files.paths import StrPath
from graphmodel.searching import excerpt as excerpts
from graphmodel.searching.current import with_index
from graphmodel.searching.matches import Filters, SearchIndex
from graphmodel.searching.question import SearchQuery
from graphmodel.searching.ranking import RankedRow, Ranking
from graphmodel.searching.scoring import Nearness
from graphmodel.searching.tables import CHOSEN_MODEL, PASSAGE
from graphmodel.store.store import Store
from graphmodel.text.exits import shown

DEFAULT_LIMIT = 20
_COLUMNS = "score", "heading"


def search(
    words: str,
    *,
    type: str | None = None,
    project: str | None = None,
    since: str | None = None,
    min_confidence: float | None = None,
    limit: int | None = DEFAULT_LIMIT,
    mask: bool = True,
    semantic: bool | Literal["if_built"] = False,
    semantic_model: StrPath | None = None,
    target: Target | None = None,
    progress: Callable[[str, int, int], None] | None = None,
) -> Answer:
    """The records and passages that match `words`, which are keywords or a sentence, best first.

    `type` is a record type, or `passage`. `mask` hides values shaped like credentials, from the
    search too. `progress` is called while the index or the vectors are made.

    `semantic` also ranks by meaning, and first downloads the model and embeds what is missing.
    With `"if_built"` it does so only for a graph that has vectors, and never downloads.
    `semantic_model` is a folder or a name on the hub, and is remembered for the graph.
    """
    check_limit(limit)
    question = SearchQuery(words)
    location = narrowed(resolve(target, create=True), project)
    filters = Filters(project, type, since, min_confidence, mask)
    nearness, warnings = None, []

    def answer(store: Store) -> Answer:
        index = SearchIndex(store, filters)
        cosines = nearness(index, question.text) if nearness else None
        ranked = Ranking(index, question, cosines).rows()
        rows = list(islice(ranked, limit))
        notes = list(_notes(index, question, rows, bool(cosines)))
        if question.is_keywords and question.literals and rows and not rows[0].is_exact:
            notes.append("Nothing holds this exactly as it was typed.")
        if nearness and cosines is None:
            notes.append("The sentence model does not know these words, so they alone rank.")
        if next(ranked, None):
            notes.append(f"There are more rows than these {len(rows):,}; raise the limit for them.")
        kept = store.state["index"]["warnings"]
        stale = tuple(warning(Code[code], text, None, hint) for code, text, hint in kept)
        return replace(lesson_table(map(_cells, rows), notes, _COLUMNS), warnings=stale)

    is_asked = semantic is True or (semantic_model is not None and not semantic)
    try:
        try:
            if is_asked or semantic:
                nearness = _nearness(location, filters, semantic_model, is_asked, progress)
        except GraphModelError as cause:
            if is_asked or cause.diagnostics[0].code is not Code.SEMANTIC:
                raise
            warnings = as_warnings(cause.diagnostics)
        found = with_index(location, answer, progress)
    except GraphModelError as cause:
        if not without_notes(cause, project):
            raise
        unread = "`graphmodel sync . --model memory` makes its other Markdown searchable."
        found = lesson_table((), [NO_NOTE, unread], _COLUMNS)
    return replace(found, warnings=(*found.warnings, *warnings))


def excerpt(text: str, words: str, size: int, *, mask: bool = True) -> list[excerpts.Fragment]:
    """About `size` characters of a row's text, on one line, that best show why `words` found it.

    Each piece has `text` and `is_match`.
    """
    return excerpts.excerpt(shown(text), SearchQuery(words), size)


def _cells(row: RankedRow) -> dict[str, Any]:
    cells = row.found.row(score=round(row.score, 3), heading=row.found.newest.of.heading or None)
    return cells | {"type": cells["type"] or PASSAGE, "id": cells["id"] or None}


def _notes(
    index: SearchIndex, question: SearchQuery, rows: Sequence[RankedRow], by_meaning: bool
) -> Iterator[str]:
    if index.filters.since is not None and (count := index.count_undated()):
        yield undated_note(count)
    yield from outdated_notes(index, (row.found for row in rows))
    full = sum(row.holds_all for row in rows)
    if question.is_keywords and len(question.words) > 1 and full < len(rows):
        first = "Only the first row holds" if full == 1 else f"Only the first {full} rows hold"
        some = "hold some, or are near in meaning" if by_meaning else "hold some"
        rest = f"the others {some}" if full else f"these {some}"
        yield f"{first if full else 'Nothing holds'} all of these words; {rest}."


def _nearness(
    location: Location,
    filters: Filters,
    name: StrPath | None,
    is_asked: bool,
    progress: Callable[[str, int, int], None] | None,
) -> Nearness | None:
    def last_used(store: Store) -> str | None:
        SearchIndex(store, filters)  # refuses bad filters before a model is loaded
        return store.state.get(CHOSEN_MODEL)

    if not ((last := with_index(location, last_used, progress)) or is_asked):
        return None
    try:
        from graphmodel.searching.semantic import model, similar
    except ImportError as cause:
        message = f"a search by meaning needs the `semantic` extra, and `{cause.name}` is missing"
        hint = "install it with `pip install 'graphmodel[semantic]'`"
        raise error(Code.SEMANTIC, message, None, hint) from None
    chosen = (last or model.DEFAULT) if name is None else os.fspath(name)
    return similar.nearness(location, filters, model.load(chosen, is_asked), is_asked, progress)
