"""The briefing's file: where it is, its text, and `brief`, which writes it."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from graphmodel.diagnostics import Code, Diagnostic, error
from graphmodel.engines.target import Target, data_folder
from graphmodel.handoffs.find.places import BRIEFING_MARK
from graphmodel.recall.briefing import budget
from graphmodel.recall.briefing.budget import Part
from graphmodel.recall.briefing.contents import parts_of
from graphmodel.recall.destination import check_destination, publish
from graphmodel.recall.memory import Memory, recall
from graphmodel.recall.results import counted
from graphmodel.recall.selection import Selection

DEFAULT_MAX_CHARS = 12_000
SMALLEST_PART = 1_000  # of entries; with less, a project is left out rather than all being stubs

_HEAD = (
    f"{BRIEFING_MARK}: generated; change the handoffs, not this file -->\n"
    "# Briefing\n\n"
    'Quoted from handoffs. "Not checked" may be out of date; … marks a shortened record.\n'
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

    def work(memory: Memory) -> tuple[list[Part], tuple[Diagnostic, ...]]:
        if not memory.holdings:
            raise memory.empty()
        if path:
            check_destination(path, memory)
        parts = parts_of(memory)
        if not any(map(memory.records, memory.record_types)) and not memory.model.briefing:
            hint = "`graphmodel read FILE` shows why a handoff gives none"
            raise error(Code.NO_GRAPH, "the handoffs in the graph hold no records", None, hint)
        return parts, memory.warnings()

    selection = Selection(project=project, min_confidence=min_confidence)
    parts, warnings = recall(target, selection, mask, work)
    text = _compose(parts, max_chars)
    if path:
        publish(path, text)
    sections = [section for part in parts for section in part.sections]
    shown = sum(len(section.chosen) for section in sections)
    return Briefing(text, path, shown, sum(section.total for section in sections) - shown, warnings)


def briefing_of(
    folder: str | os.PathLike[str], max_chars: int, target: Target | None = None
) -> str:
    """The masked briefing of the project that holds `folder`. It writes no file."""
    return brief(out="-", max_chars=max_chars, project=os.path.abspath(folder), target=target).text


def _compose(parts: list[Part], max_chars: int) -> str:
    # Before anything is chosen, a part's text is its frame with the longest list of omissions.
    kept, needed = 0, len(_HEAD) + len(_other_parts(parts[1:]))
    for part in parts:
        needed += len(_text_of(part)) + part.needs(SMALLEST_PART)
        if kept and needed > max_chars:
            break
        kept += 1

    def text() -> str:
        return _HEAD + "".join(map(_text_of, parts[:kept])) + _other_parts(parts[kept:])

    if (frame := len(text())) > max_chars:
        message = f"{max_chars:,} characters cannot hold even the briefing's headings"
        raise error(Code.BAD_USAGE, message, None, f"give `--max-chars {frame + 500}` or more")
    budget.choose(parts[:kept], max_chars - frame)
    budget.lengthen(parts[:kept], max_chars - len(text()))
    return text()


def _text_of(part: Part) -> str:
    pieces = [f"\n## {part.title}\n{part.lead}"]
    omitted = []
    for section in part.sections:
        if section.chosen:
            pieces += [section.heading, *(line for _, line in sorted(section.chosen.items()))]
        if rest := section.total - len(section.chosen):
            omitted.append(f"{rest:,} of {section.total:,} in {section.title}")
    if omitted or part.withheld:
        listed = "; ".join([*omitted, *part.withheld])
        pieces.append(f"\nLeft out: {listed}. `graphmodel search WORDS` finds any record.\n")
    return "".join(pieces)


def _other_parts(parts: Sequence[Part]) -> str:
    if not parts:
        return ""
    names = ", ".join(part.title for part in parts[:5]) + ", …" * (len(parts) > 5)
    more = counted(len(parts), "more part")
    return f"\n## Left out\n\n{more}: {names}. `graphmodel brief --project ID -o -` prints one.\n"
