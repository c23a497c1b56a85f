"""The paragraph that opens a project's part: what it quotes, and how far to trust that."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from graphmodel.answers.commits import merge_of, trunk_of
from graphmodel.answers.newest import COLLECTION_DAYS, listed
from graphmodel.answers.steps import Steps
from graphmodel.answers.timeline import RecalledHandoff
from graphmodel.answers.unwritten import NO_NOTE
from graphmodel.briefing import prose
from graphmodel.briefing.log import Log
from graphmodel.briefing.notes import Notes
from graphmodel.briefing.prose import code
from graphmodel.git import Checkout, unless_refused
from graphmodel.git.merges import Merge
from graphmodel.git.repository import TRUNKS
from graphmodel.handoffs.metadata.dates import days_between
from graphmodel.text.excerpts import one_line, shortened

STEP_WIDTH = 100
BESIDE_DAYS = 7  # so long after it, a note of the same branch is no longer parallel work


def lead_of(notes: Notes, steps: Sequence[Steps], log: Log) -> Iterator[str]:
    """Sentences of Markdown, the most needed first."""
    if note := notes.newest:
        when = (note.day or "undated") + (", archived" if note.archived else "")
        named = f"[1] {code(notes.name(note))} ({when}){notes.memory.shown(_branch(notes, note))}"
        if notes.is_deleted:
            yield f"The latest note's state and steps are left out, as the file is gone: {named}."
        elif notes.is_far:
            yield f"The latest note is far behind, so its state and steps are left out: {named}."
        else:
            yield f"Quoted first: {named}."
            doubts = (doubt for it in steps if it.newest.handoff is note for doubt in it.doubts)
            for doubt in dict.fromkeys(doubts):
                of_others = doubt.replace(f" of {note.working_file}.", ".")
                yield prose.plain(of_others.replace(f" {notes.folder}", " "))
        if not notes.since:
            yield "Git cannot say what has changed since."
    if notes.memory.model.document.handoff and not notes.memory.series:
        yield NO_NOTE
    yield from log.lead()
    first = {it.newest.handoff: it.lessons[0].newest.text for it in steps if it.lessons}
    if others := [_named(notes, it, first.get(it)) for it in _others(notes)]:
        yield f"Also live: {listed(others)}."
    if files := [code(it.file) for it in notes.instructions if "/" not in it.file]:
        yield f"Standing instructions, not repeated here: {listed(sorted(files))}."


def _branch(notes: Notes, note: RecalledHandoff) -> str:
    with unless_refused():
        if note.branch and notes.checkout and (state := _merge(notes, note, notes.checkout)):
            return f", on {code(note.branch)}, which is {state}"
    return f", on {code(note.branch)}" if note.branch else ""


def _merge(notes: Notes, note: RecalledHandoff, checkout: Checkout) -> str | None:
    if note.branch != checkout.branch:
        state = merge_of(note, checkout, ["HEAD"])
        into = code(checkout.branch) if checkout.branch else "this checkout"
        if state is None and not (notes.since and notes.since.holds_named):
            return "not in this clone"
        state = state or Merge.MERGED
    elif note.branch in TRUNKS:
        return None
    else:
        state, into = merge_of(note, checkout, trunk_of(checkout)), "the trunk"
    if state is Merge.UNMERGED:
        return f"not merged into {into}"
    return f"merged into {into}" if state is Merge.MERGED else None


def _others(notes: Notes) -> Iterator[RecalledHandoff]:
    """The newest notes of other branches and folders. Those of other tracks are quoted."""
    note, live = notes.newest, set(notes.live)
    if not note or notes.is_far or note.set:
        return
    for other in notes.memory.newest:
        most = COLLECTION_DAYS if other.branch not in (None, note.branch) else BESIDE_DAYS
        is_recent = days_between(other.day or "", note.day or "") < most
        if is_recent and other in live and not notes.is_beside(other):
            yield other


def _named(notes: Notes, other: RecalledHandoff, step: str | None) -> str:
    named = f"{code(notes.name(other))} ({other.day or 'undated'}"
    if other.branch and notes.newest and other.branch != notes.newest.branch:
        named = f"branch {code(notes.memory.shown(other.branch))} in {named}"
        if step:
            step = prose.unstressed(one_line(step.partition("\n")[0]))
            named += f", next: {prose.inert(shortened(step, STEP_WIDTH))}"
    return f"{named})"
