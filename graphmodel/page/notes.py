"""The text of the notes, rendered, and where their links lead."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Mapping
from functools import cache
from typing import Any

from graphmodel.answers.timeline import RecalledHandoff
from graphmodel.page.contents import Json, Listed
from graphmodel.page.markdown import rendered
from graphmodel.store.names import outcomes
from graphmodel.store.store import AMONG, Store, listed

PER_PART = 200
_DEFINITION = re.compile(r"(?m)^\[[^\]\n]+\]: .*")  # a link may use one of another section


def note_parts(store: Store, held: Listed, places: Mapping[str, int]) -> Json:
    """A text that notes or revisions share is held once. `places` are those of the nodes."""
    render, linked = cache(rendered), _linked(store, held, places)
    files = {(h.project, h.working_file): place for h, place in held.handoffs.items()}
    texts: dict[tuple[str, bool, bool], int] = {}
    outlines: list[Any] = []
    for handoff, place in held.handoffs.items():
        sections, outline, links = held.sections[handoff], [], {"": place}
        definitions = "\n\n".join(["", *(d for s in sections for d in _DEFINITION.findall(s.text))])
        for section in sections:
            key = section.text + definitions * ("[" in section.text), False, section.line == 1
            heading = section.headings[-1] if section.headings else ""
            outline.append((texts.setdefault(key, len(texts)), section.line or 1, heading))
            for target in render(*key).targets - {""}:
                found = linked.get((handoff.id, target), _file_at(target, handoff, files))
                links |= {} if found is None else {target: found}
        outlines.append((outline, sorted(links.items())))
    return in_parts("outlines", outlines) | in_parts("texts", [render(*it).blocks for it in texts])


def in_parts(name: str, items: list[Any]) -> Json:
    starts = range(0, len(items), PER_PART)
    return {f"{name}-{at // PER_PART}": items[at : at + PER_PART] for at in starts}


def _linked(store: Store, held: Listed, places: Mapping[str, int]) -> dict[tuple[str, str], int]:
    """For a file and a link's target, the node at which the model's edge ends."""
    ids = listed([handoff.id for handoff in held.handoffs])
    return {
        (it.file.id, it.reference.name): places[end]
        for it in outcomes(
            store, store.column(f"SELECT number FROM file WHERE id {AMONG}", ids), {}
        )
        if it.edge and (end := it.edge[1 if it.reference.incoming else 2]) in places
    }


def _file_at(
    target: str, note: RecalledHandoff, files: Mapping[tuple[str, str], int]
) -> int | None:
    """Where the model makes no edge of a link: from the note's folder, or from the project's."""
    paths = posixpath.join(posixpath.dirname(note.working_file), target), target.lstrip("/")
    keys = ((note.project, posixpath.normpath(path) + end) for path in paths for end in ("", ".md"))
    return next((files[key] for key in keys if key in files), None)
