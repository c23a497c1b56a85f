"""`show`: the section or the note around a citation, from the graph."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import takewhile
from typing import Any

from graphmodel.answers.memory import Memory, RecalledSection, recall
from graphmodel.answers.revisions import Revisions
from graphmodel.answers.selection import Selection
from graphmodel.answers.timeline import RecalledHandoff
from graphmodel.diagnostics import Code, Diagnostic, error, nearest, warning
from graphmodel.engines.target import Target
from graphmodel.extraction.citations import in_cited_file, path_and_line
from graphmodel.files import slashed
from graphmodel.handoffs.document import text_of
from graphmodel.text.credentials import MASK, mask_keeping_lines, mask_known

_NAMED = 5  # of the notes that a path may mean


@dataclass(frozen=True)
class Shown:
    """`text` starts at `source`, and has a line for each line of the file from there on."""

    source: str
    project: str
    date: str | None
    heading: str | None  # None for a whole note
    line: int
    text: str
    warnings: tuple[Diagnostic, ...] = ()

    def to_json(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if name != "warnings"}


def show(
    source: str | os.PathLike[str],
    *,
    project: str | None = None,
    mask: bool = True,
    target: Target | None = None,
) -> Shown:
    """The note at `PATH`, or the section with its subsections at `PATH:LINE`.

    `PATH` is as a row cites it, the end of that, or the file's path on this machine. Sections are
    stored with credentials masked, so `mask=False` takes those from the file, if it is here.
    """
    path, line = path_and_line(os.fspath(source).strip().strip("`").removesuffix(":"))
    if not path:
        raise error(Code.BAD_USAGE, "`show` was given no path", None, "give a row's `source`")

    def work(memory: Memory) -> Shown:
        handoff = _note(path, list(memory.handoffs.values()))
        warnings, stored = memory.warnings(), Revisions(memory, [handoff])
        if not stored.are_whole:
            message = f"the graph holds only a part of {handoff.file}"
            hint = "it shares the rest with a revision that is gone; `sync` a full clone"
            warnings += (warning(Code.GIT, message, None, hint),)
        if not (sections := stored.sections()):
            sections = _of_records(memory, handoff, stored)
            message = f"the graph holds only the records of {handoff.file}"
            hint = "`graphmodel sync --model memory` stores whole notes"
            warnings += (warning(Code.RECORDS_ONLY, message, None, hint),)
        if line is not None:
            sections = _around(line, sections, handoff)
        first = sections[0].line or 1 if sections else 1
        part = sections[0].part if line is not None else None
        text = _joined(sections, first)
        is_latest = (
            handoff is [h for h in memory.handoffs.values() if h.location == handoff.location][-1]
        )
        if not mask and is_latest and MASK in text:
            text = _as_written(text, first, handoff.location, memory.secrets)
        return Shown(
            source=handoff.cite(first),
            project=handoff.project,
            date=(part and part.date) or handoff.date,
            heading=None if line is None else " > ".join(sections[0].headings) or None,
            line=first,
            text=text,
            warnings=warnings,
        )

    return recall(target, Selection(project=project), mask, work)


def _note(path: str, handoffs: Sequence[RecalledHandoff]) -> RecalledHandoff:
    """`handoffs` are oldest first. A rolling file without a commit means its last revision."""
    real = slashed.realpath(os.path.expanduser(path)) if "\0" not in path else ""
    bare = {h: h.working_file for h in handoffs}
    cited = in_cited_file(path, bare) or in_cited_file(path, {h: h.file for h in handoffs})
    here = [h for h in handoffs if h.location == real]
    found = [h for h in here if h in cited] or here or cited
    notes = list({h.location: h for h in found}.values())
    if len(notes) == 1:
        return notes[0]
    if notes:
        names = sorted(f"{h.file} of {h.project}" for h in notes)
        listed = ", ".join(names[:_NAMED]) + (", …" if len(names) > _NAMED else "")
        hint = f"give more of the path, or `--project`: {listed}"
        raise error(Code.UNKNOWN_NOTE, f"`{path}` is {len(notes)} notes", None, hint)
    by_name = {file.rpartition("/")[2]: file for file in bare.values()}
    hint = "give a row's `source`, as `search` prints it"
    if real and os.path.isfile(real):
        hint = "`graphmodel sync` reads new notes, and `graphmodel status` names those it skips"
    elif meant := nearest(path.replace("\\", "/").rpartition("/")[2][:200], by_name):
        hint = f"did you mean `{by_name[meant]}`?"
    raise error(Code.UNKNOWN_NOTE, f"the graph has no note `{path}`", None, hint)


def _as_written(text: str, first: int, file: str, marks: frozenset[str]) -> str:
    """Each line from the file, where masking that gives the stored line."""
    if (note := text_of(file)) is None:
        return text
    stored = mask_known(mask_keeping_lines(note), marks)
    written = zip(stored.split("\n"), note.split("\n"), strict=True)
    lines = {(number, masked): line for number, (masked, line) in enumerate(written, 1)}
    return "\n".join(lines.get((n, line), line) for n, line in enumerate(text.split("\n"), first))


def _of_records(
    memory: Memory, handoff: RecalledHandoff, stored: Revisions
) -> list[RecalledSection]:
    records = [r for type in memory.record_types for r in stored.records(type)]
    return [
        RecalledSection(
            handoff,
            r.id,
            [memory.shown(r.section)] if r.section else [],
            r.type,
            r.text,
            r.line,
            None,
        )
        for r in sorted(records, key=lambda r: (r.line or 0, r.id))
    ]


def _around(
    line: int, sections: Sequence[RecalledSection], handoff: RecalledHandoff
) -> list[RecalledSection]:
    last = max(((it.line or 1) + it.text.count("\n") for it in sections), default=0)
    if not 1 <= line <= last:
        message = f"the graph holds lines 1 to {last} of {handoff.file}, and not {line}"
        raise error(Code.UNKNOWN_NOTE, message, None, "if the note has changed, `graphmodel sync`")
    at = max((n for n, it in enumerate(sections) if (it.line or 1) <= line), default=0)
    headings = tuple(sections[at].headings)

    def is_inside(section: RecalledSection) -> bool:
        return tuple(section.headings[: len(headings) or None]) == headings

    # A section is stored in parts where its role changes, and the records of one stand alone.
    while at and is_inside(sections[at - 1]) and not sections[at].text.startswith("#"):
        at -= 1
    return list(takewhile(is_inside, sections[at:]))


def _joined(sections: Sequence[RecalledSection], first: int) -> str:
    lines: list[str] = []
    for section in sections:
        lines += [""] * ((section.line or 0) - first - len(lines))
        lines += section.text.split("\n")
    return "\n".join(lines)
