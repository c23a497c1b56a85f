"""`search`: the records and passages that best answer some words."""

from __future__ import annotations

from collections.abc import Callable

from graphmodel.engines.target import Target, resolve
from graphmodel.recall.index.current import with_index
from graphmodel.recall.index.find import by_words
from graphmodel.recall.index.matches import Scope
from graphmodel.recall.results import Answer
from graphmodel.recall.selection import check_limit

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
    work = by_words(words, Scope(project, type, since, min_confidence, mask), limit)
    return Answer(*with_index(resolve(target, create=True), work, progress))
