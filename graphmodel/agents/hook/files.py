"""What the notes say of a file: its few failures and rules."""

from __future__ import annotations

import re
from itertools import islice

from graphmodel.agents.hook.quotes import Quote
from graphmodel.answers.repeats import Repeats, lessons
from graphmodel.answers.subjects import Subject
from graphmodel.searching.file import State
from graphmodel.searching.joining import with_a_like
from graphmodel.searching.matches import Index, Place
from graphmodel.searching.question import Question

FEW = 4
NEWEST = 12  # of each type; a file that every note names must not take long

# A project has many files of these names, so a note must also give the folder.
_COMMON = (
    r"(?i)(?:__init__|mod|lib|main|index|page|route|layout|types|utils|readme|cargo|package)\."
)


def about_file(index: Index, state: State, path: str) -> list[Quote]:
    """`path` is from the project's folder. The newest of each type leads."""
    *folders, name = path.split("/")
    if not (question := Question(name)).terms:
        return []
    subject = Subject(path)
    in_folder = f"{folders[-1]}/{name}".lower() if folders and re.match(_COMMON, name) else ""
    ranked: list[tuple[int, int, Repeats[Place]]] = []
    for order, type in enumerate(state["cautions"]):
        naming = (
            id
            for id, text, _ in index.newest_records_with(question, type)
            if in_folder in text.lower().replace("\\", "/") and subject.is_in(text)
        )
        found = lessons(index, index.places([*islice(naming, NEWEST)]), with_a_like)
        standing = (it for it in found if it.holds)
        ranked += ((at, order, each) for at, each in enumerate(standing))
    ranked.sort(key=lambda it: it[:2])
    chosen: list[Repeats[Place]] = []
    for *_, each in ranked:
        if not any(_repeats(each.newest.of.terms, other.newest.of.terms) for other in chosen):
            chosen.append(each)
    return [_quote(index, each, name) for each in chosen[:FEW]]


def _repeats(terms: str, others: str) -> bool:
    """Whether it says little that the other does not."""
    own, theirs = frozenset(terms.split()), frozenset(others.split())
    if len(own - theirs) > len(own) // 8:
        return False
    from graphmodel.text.likeness import are_exchanged  # slow to load, and seldom needed

    return not are_exchanged(own, theirs)


def _quote(index: Index, found: Repeats[Place], name: str) -> Quote:
    record = found.newest
    remarks = record.date and record.date[:10], f"{found.count} times" * (found.count > 1)
    focus = record.text.lower().find(name.lower())
    return Quote(record.text, index.types[record.type].noun, record.source, remarks, focus)
