"""`search`: the records and passages that best answer some words."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import replace
from typing import Literal

from graphmodel.answers.projects import narrowed
from graphmodel.answers.repeats import lesson_table
from graphmodel.answers.results import Answer
from graphmodel.answers.selection import check_limit
from graphmodel.answers.unwritten import NO_NOTE, without_notes
from graphmodel.diagnostics import Code, GraphModelError, as_warnings, error
from graphmodel.engines.target import Location, Target, resolve
from graphmodel.files.paths import StrPath
from graphmodel.searching import excerpt as excerpts
from graphmodel.searching.current import with_index
from graphmodel.searching.find import by_words
from graphmodel.searching.matches import Filters, SearchIndex
from graphmodel.searching.question import SearchQuery
from graphmodel.searching.scoring import Nearness
from graphmodel.searching.semantic import vectors
from graphmodel.text.exits import shown

DEFAULT_LIMIT = 20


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
    SearchQuery(words)  # refused before a model is loaded
    location = narrowed(resolve(target, create=True), project)
    filters = Filters(project, type, since, min_confidence, mask)
    nearness, warnings = None, []
    if semantic is True or (semantic_model is not None and not semantic):
        with_index(
            location, lambda db, state: SearchIndex(db, state, filters), progress
        )  # likewise
        nearness = _nearness(location, filters, semantic_model, True, progress)
    elif semantic and vectors.chosen_model(location):
        try:
            nearness = _nearness(location, filters, semantic_model, False, progress)
        except GraphModelError as cause:
            if cause.diagnostics[0].code is not Code.SEMANTIC:
                raise
            warnings = as_warnings(cause.diagnostics)
    try:
        found = with_index(location, by_words(words, filters, limit, nearness), progress)
    except GraphModelError as cause:
        if not without_notes(cause, project):
            raise
        unread = "`graphmodel sync . --model memory` makes its other Markdown searchable."
        found = lesson_table((), [NO_NOTE, unread], ("score", "heading"))
    return replace(found, warnings=(*found.warnings, *warnings))


def excerpt(text: str, words: str, size: int, *, mask: bool = True) -> list[excerpts.Fragment]:
    """About `size` characters of a row's text, on one line, that best show why `words` found it.

    Each piece has `text` and `is_match`.
    """
    return excerpts.excerpt(shown(text), SearchQuery(words), size)


def _nearness(
    location: Location,
    filters: Filters,
    name: StrPath | None,
    is_asked: bool,
    progress: Callable[[str, int, int], None] | None,
) -> Nearness:
    try:
        from graphmodel.searching.semantic import model, similar
    except ImportError as cause:
        message = f"a search by meaning needs the `semantic` extra, and `{cause.name}` is missing"
        hint = "install it with `pip install 'graphmodel[semantic]'`"
        raise error(Code.SEMANTIC, message, None, hint) from None
    chosen = (vectors.chosen_model(location) or model.DEFAULT) if name is None else os.fspath(name)
    return similar.nearness(location, filters, model.load(chosen, is_asked), is_asked, progress)
