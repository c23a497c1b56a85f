"""Documents that have one key. Which of them is meant is never guessed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from graphmodel.diagnostics import Code, Diagnostic, Span
from graphmodel.store.delta import Delta
from graphmodel.store.entry import Supplied


def clashes(
    delta: Delta, supplied: Sequence[Supplied]
) -> Iterator[tuple[list[str], list[Diagnostic]]]:
    """The files of each such key, and a fault for each that must stay as it was.

    Those are the newcomers, and the file that had the key if this write would take it away.
    """
    store = delta.store
    select = "SELECT own FROM file WHERE own IS NOT NULL GROUP BY own HAVING count(*) > 1"
    given = {each.file.id: each.facts for each in supplied if each.facts.keyed}
    for node in store.column(select):
        numbers = store.column("SELECT number FROM file WHERE own = ? ORDER BY name", node)
        before = store.column("SELECT file FROM node_before WHERE id = ? AND rank IS NULL", node)
        files = {number: delta.file(number) for number in (*numbers, *before)}
        hint = "change one of them"
        if len({file.scope for file in files.values()}) > 1:
            hint = "they are of different projects, so add `project_id` to the type's `key`"
        faults = []
        for number, file in files.items():
            others = ", ".join(files[it].location for it in [n for n in numbers if n != number][:4])
            if number not in numbers:
                message = f"the key that this file had is now that of {others}"
                faults.append(Diagnostic(Code.DOCUMENT_KEY, message, Span(file.location), hint))
            elif number not in before and (facts := given.get(file.id)) and facts.keyed:
                message = f"{facts.keyed.text} is also the key of {others}"
                span = Span(facts.file, facts.keyed.line)
                faults.append(Diagnostic(Code.DOCUMENT_KEY, message, span, hint))
        yield [files[number].id for number in numbers], faults
