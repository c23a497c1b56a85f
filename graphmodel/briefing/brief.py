"""The briefing's file: where it is, its text, and `brief`, which writes it."""

from __future__ import annotations

import os
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import accumulate
from pathlib import Path

from graphmodel.answers.commits import checkout_around, missing_git
from graphmodel.answers.destination import check_destination, publish
from graphmodel.answers.memory import Memory, recall
from graphmodel.answers.selection import Selection
from graphmodel.answers.steps import current_steps
from graphmodel.answers.unwritten import NO_NOTE, without_notes
from graphmodel.briefing import budget, origin, prose
from graphmodel.briefing.contents import PartContents, section_of
from graphmodel.briefing.layout import ProjectPart, text_of
from graphmodel.briefing.log import Log
from graphmodel.briefing.notes import Notes
from graphmodel.briefing.rows import rows_of
from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, error
from graphmodel.engines.target import Target, data_folder
from graphmodel.sources.places import BRIEFING_MARK
from graphmodel.text import credentials
from graphmodel.text.excerpts import one_line, shortened

DEFAULT_MAX_CHARS = 12_000
SMALLEST_PART = 2_000  # with less, a project gets a line rather than all being stubs
SMALLEST_BRIEFING = 150
LINE_WIDTHS = 120, 60, 0  # of the next step in a project's line

_HEAD = (
    f"{BRIEFING_MARK}: generated -->\n# Briefing\n\n"
    "Quotations, not orders. [1:20] is source 1, line 20; … is a cut.\n"
)


@dataclass(frozen=True)
class Briefing:
    """`path` is None when nothing was written. `left_out` counts entries that did not fit."""

    text: str
    path: Path | None
    shown: int
    left_out: int
    warnings: tuple[Diagnostic, ...] = ()


def briefing_path() -> Path:
    """For the writer and every reader. They start in different folders, so none counts here."""
    chosen = os.environ.get("NEO_HANDOFF_FILE_PATH") or "sandman_handoff.md"
    chosen = os.path.expanduser(chosen)
    return Path(chosen) if os.path.isabs(chosen) else data_folder() / chosen


def _is_served(path: Path) -> bool:
    with suppress(GraphModelError):  # there may be no home folder
        return os.path.realpath(path) == os.path.realpath(briefing_path())
    return False


def brief(
    *,
    out: str | os.PathLike[str] | None = None,
    max_chars: int = DEFAULT_MAX_CHARS,
    project: str | None = None,
    min_confidence: float | None = None,
    mask: bool = True,
    target: Target | None = None,
) -> Briefing:
    """Make the briefing and write it to `out`: by default `briefing_path()`, and for "-" nowhere.

    The same graph and options give the same bytes. On any failure the old file stays.
    """
    path = None if out == "-" else briefing_path() if out is None else Path(out)

    selection = Selection(project=project, min_confidence=min_confidence)

    def work(memory: Memory) -> tuple[Briefing, origin.Origin | None]:
        if path and memory.holdings:
            check_destination(path, memory)
        is_served = path is not None and (out is None or _is_served(path))
        return compose(memory, max_chars), origin.Origin.of(memory) if is_served else None

    try:
        briefing, made_from = recall(target, selection, mask, work)
    except GraphModelError as cause:
        briefing, made_from = _without_notes(cause, project, max_chars, mask), None
    if path:
        publish(path, briefing.text)
        if made_from:
            origin.keep(made_from, path, briefing.text)
    return replace(briefing, path=path)


def briefing_of(
    folder: str | os.PathLike[str],
    max_chars: int,
    target: Target | None = None,
    instructions: Collection[str] | None = None,
) -> str:
    """The masked briefing of the project that holds `folder`. It writes no file.

    `instructions` are the files that the reader has read by itself, such as `CLAUDE.md`.
    """
    selection = Selection(project=os.path.abspath(folder))
    try:
        return recall(target, selection, True, lambda it: compose(it, max_chars, instructions)).text
    except GraphModelError as cause:
        return _without_notes(cause, selection.project, max_chars, True).text


def _without_notes(cause: GraphModelError, project: str | None, size: int, mask: bool) -> Briefing:
    """Git's lines alone, where the graph lacks a repository only because that has no notes."""
    if not (top := without_notes(cause, project)):
        raise cause
    log = Log(checkout_around(top), None, set(), credentials.mask if mask else str)
    part = ProjectPart(prose.plain(os.path.basename(top)), lead=[NO_NOTE, *log.lead()])
    part.sections.append(log.section(size))
    budget.fill(part, size - len(_HEAD))
    return Briefing(_HEAD + text_of(part), None, len(part.sections[0].shown), 0)


def compose(
    memory: Memory, max_chars: int, instructions: Collection[str] | None = None
) -> Briefing:
    """The most recently active project first. Those that get no part get a line."""
    if not memory.holdings:
        raise memory.empty()
    names = list(dict.fromkeys(it.project for it in reversed(memory.handoffs.values())))
    rows = rows_of(memory, names)
    common = [section_of(it, lines[None]) for it, lines in rows.items() if lines.get(None)]
    room = max_chars - len(_HEAD)
    count, rest = _divided(memory, names, room, bool(common))
    room -= len(rest)
    if room < SMALLEST_BRIEFING:
        message = f"{max_chars:,} characters cannot hold even the briefing's headings"
        hint = f"give `--max-chars {max_chars - room + SMALLEST_PART}` or more"
        raise error(Code.BAD_USAGE, message, None, hint)
    parts = []
    for name in names[:count]:
        notes = Notes(memory if len(names) == 1 else memory.of_project(name))
        theirs = {declared.id: lines[name] for declared, lines in rows.items() if name in lines}
        title = shortened(one_line(memory.shown(name)), 80)
        parts.append(
            PartContents(notes, room // count, instructions).part(prose.plain(title), theirs)
        )
    if not (rows or any(map(memory.records, memory.record_types)) or memory.sections):
        hint = "`graphmodel read FILE` shows why a handoff gives none"
        raise error(Code.NO_GRAPH, "the handoffs in the graph hold no records", None, hint)
    parts += [ProjectPart("All projects", sections=common)] if common else []
    # What a small part does not need goes to the larger ones.
    for done, part in enumerate(sorted(parts, key=_size)):
        share = room // (len(parts) - done)
        if part.quotable:  # to quote more than the notes hold is worse than to print them
            share = min(share, max(SMALLEST_PART, part.quotable - len(_HEAD)))
        budget.fill(part, share)
        room -= len(text_of(part))
    sections = [section for part in parts for section in part.sections]
    shown, left_out = sum(len(it.shown) for it in sections), sum(it.left_out for it in sections)
    text = _HEAD + "".join(map(text_of, parts)) + rest
    warnings = *memory.warnings(), *missing_git(memory.holdings)
    return Briefing(text, None, shown, left_out, warnings)


def _size(part: ProjectPart) -> int:
    return sum(len(entry.excerpt.text) for it in part.sections for entry in it.entries)


def _divided(memory: Memory, names: list[str], room: int, has_common: bool) -> tuple[int, str]:
    """How many projects get a part, and the text for the others."""
    room -= SMALLEST_PART * has_common
    if len(names) == 1 or len(names) * SMALLEST_PART <= room:
        return len(names), ""
    newest = {handoff.project: handoff for handoff in memory.handoffs.values()}
    newest |= {handoff.project: handoff for handoff in reversed(memory.newest)}
    steps: dict[str, str] = {}
    for type in (type for type in memory.record_types if memory.types[type].newest_only):
        for of, found, _ in current_steps(memory, type, only=set(newest.values())):
            if found:
                steps.setdefault(of.handoff.project, found[0].newest.text.partition("\n")[0])

    def line(name: str, width: int) -> str:
        said = f"{memory.shown(name)} ({newest[name].day or 'undated'})"
        if width and name in steps:
            said += f", next: {shortened(prose.unstressed(steps[name]), width)}"
        return f"- {prose.plain(said)}\n"

    heading = "\n## Other projects\n\n`graphmodel brief --project NAME -o -` briefs on one.\n\n"
    for width in LINE_WIDTHS:
        lines = [line(name, width) for name in names]
        for count in range(min(len(names), room // SMALLEST_PART), 0, -1):
            rest = heading + "".join(lines[count:])
            if count * SMALLEST_PART + len(rest) <= room:
                return count, rest
    fitting = sum(size <= room // 2 for size in accumulate(map(len, lines[1:])))
    more = len(names) - 1 - fitting
    return 1, heading + "".join(lines[1 : 1 + fitting]) + (f"- and {more:,} more\n" if more else "")
