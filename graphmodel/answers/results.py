"""What `query` and `search` return."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from graphmodel.diagnostics import Diagnostic
from graphmodel.text.words import counted as counted


@dataclass(frozen=True)
class Answer:
    """`rows` hold JSON values under `columns`, of which `headline` are those worth a table's width.

    `notes` say what the rows cannot: what was left out, or why there are none. `summary` sums
    the rows up, and `focus` is the word around which a long text may be cut. Rows whose
    `heading` is `apart` come last, and are shown under it.
    """

    columns: tuple[str, ...]
    rows: tuple[Mapping[str, Any], ...]
    headline: tuple[str, ...]
    notes: tuple[str, ...] = ()
    warnings: tuple[Diagnostic, ...] = ()
    summary: tuple[str, ...] = ()
    focus: str | None = None
    apart: str | None = None

    def to_json(self) -> list[dict[str, Any]]:
        return [dict(row) for row in self.rows]


def tabulate(
    columns: Sequence[str],
    rows: Iterable[Sequence[Any]],
    headline: Sequence[str] | None = None,
    notes: Iterable[str] = (),
) -> Answer:
    objects = tuple(dict(zip(columns, row, strict=True)) for row in rows)
    return Answer(tuple(columns), objects, tuple(headline or columns), tuple(notes))


def limited(answer: Answer, limit: int | None, *, is_whole: bool = True) -> Answer:
    if limit is None or len(answer.rows) <= limit:
        return answer
    total = f"{len(answer.rows):,}{'' if is_whole else ' or more'}"
    note = f"These are the first {limit:,} of {total} rows; raise the limit for more."
    return replace(answer, rows=answer.rows[:limit], notes=(*answer.notes, note))
