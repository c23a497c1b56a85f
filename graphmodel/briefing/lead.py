"""The paragraph that opens a project's part: what it quotes, and how far to trust that."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from graphmodel.answers.newest import COLLECTION_DAYS, listed
from graphmodel.answers.results import counted
from graphmodel.answers.steps import Steps
from graphmodel.briefing import prose, trust
from graphmodel.briefing.notes import Notes
from graphmodel.handoffs.metadata.dates import days_between
from graphmodel.text.excerpts import one_line, shortened

STEP_WIDTH = 100


def lead_of(notes: Notes, steps: Sequence[Steps]) -> Iterator[str]:
    """Sentences of Markdown, the most needed first."""
    memory, note, checkout = notes.memory, notes.newest, notes.checkout
    documents = counted(len(memory.handoffs) - len(memory.series), "document")
    if note is None:
        yield f"{documents}, and no note."
        return
    when = (note.day or "undated") + (", archived" if note.archived else "")
    branch = memory.shown(trust.branch_remark(note, checkout, notes.since))
    yield f"Quoted first: [1] {prose.code(notes.name(note))} ({when}){branch}."
    for doubt in dict.fromkeys(d for it in steps if it.newest.handoff is note for d in it.doubts):
        yield prose.plain(doubt.replace(f" {notes.folder}", " "))
    if notes.since:
        yield from trust.drift(note, notes.since, notes.paths)
        yield from trust.newer_documents(notes.since, notes.files, notes.paths)
    else:
        yield "Git cannot say what has changed since."
    if others := list(_others(notes, steps)):
        yield f"Also live: {listed(others)}."
    if files := [prose.code(it.file) for it in notes.instructions if "/" not in it.file]:
        yield f"Standing instructions, not repeated here: {listed(sorted(files))}."


def _others(notes: Notes, steps: Sequence[Steps]) -> Iterator[str]:
    """The newest notes of other branches and folders. Those of other tracks are quoted."""
    note = notes.newest
    first = {it.newest.handoff: it.lessons[0].newest.text for it in steps if it.lessons}
    for other in notes.memory.newest:
        if note is None or notes.is_beside(other) or other not in notes.live:
            continue
        if other.day and note.day and days_between(other.day, note.day) > COLLECTION_DAYS:
            continue
        named = f"{prose.code(notes.name(other))} ({other.day or 'undated'}"
        if other.branch and other.branch != note.branch:
            named = f"branch {prose.code(notes.memory.shown(other.branch))} in {named}"
            if other in first:
                step = prose.unstressed(one_line(first[other].partition("\n")[0]))
                named += f", next: {prose.inert(shortened(step, STEP_WIDTH))}"
        yield f"{named})"
