"""What the notes say of a file: its few failures and rules."""

from __future__ import annotations

from itertools import islice

from graphmodel.agents.hook.quotes import Quotation
from graphmodel.answers.paths import former_paths
from graphmodel.answers.repeats import Repeats, lessons
from graphmodel.answers.subjects import Subject
from graphmodel.searching.matches import IndexedPlace, SearchIndex
from graphmodel.searching.question import SearchQuery
from graphmodel.searching.tables import State
from graphmodel.text.likeness import REPEATED, Said
from graphmodel.text.words import word_list

FEW = 4
NEWEST = 12  # of each type; a file that every note names must not take long


def about_file(index: SearchIndex, state: State, path: str) -> list[Quotation]:
    """`path` is from the project's folder. What was said under its former names counts too."""
    paths = path, *former_paths(index.filters.project, path)
    found = {it.source: it for each in paths for it in _about_path(index, state, each)}
    return list(found.values())[:FEW]


def _about_path(index: SearchIndex, state: State, path: str) -> list[Quotation]:
    """The newest of each type leads."""
    *folders, name = path.split("/")
    if not (question := SearchQuery(name)).terms:
        return []
    subject = Subject(path)
    is_common = name.lower().partition(".")[0] in word_list("common_file_names")
    in_folder = f"{folders[-1]}/{name}".lower() if folders and is_common else ""
    ranked: list[tuple[int, int, Repeats[IndexedPlace]]] = []
    for order, type in enumerate(state["cautions"]):
        naming = (
            id
            for id, text, _ in index.newest_records_with(question, type)
            if in_folder in text.lower().replace("\\", "/") and subject.is_in(text)
        )
        found = lessons(index, index.places([*islice(naming, NEWEST)]))
        standing = (it for it in found if it.holds)
        ranked += ((at, order, each) for at, each in enumerate(standing))
    ranked.sort(key=lambda it: it[:2])
    chosen: list[Repeats[IndexedPlace]] = []
    said = Said()
    for *_, each in ranked:
        if said.share_of(each.newest.text) < REPEATED:
            said.add(each.newest.text)
            chosen.append(each)
    return [_quote(index, each, name) for each in chosen[:FEW]]


def _quote(index: SearchIndex, found: Repeats[IndexedPlace], name: str) -> Quotation:
    record = found.newest
    remarks = record.date and record.date[:10], f"{found.count} times" if found.count > 1 else None
    focus = record.text.lower().find(name.lower())
    return Quotation(record.text, index.types[record.type].noun, record.source, remarks, focus)
