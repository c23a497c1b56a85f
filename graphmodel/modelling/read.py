"""`read`: what the reader makes of one Markdown file."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from graphmodel.diagnostics import Diagnostic
from graphmodel.extraction.secrets import marks_in_handoff
from graphmodel.files.jsontext import JsonResult
from graphmodel.files.paths import ModelLike, StrPath
from graphmodel.handoffs.accounting import account_for_lines
from graphmodel.handoffs.handoff import MetadataValue
from graphmodel.modelling.load import load_model
from graphmodel.modelling.reader import MarkdownReader, conventions_of
from graphmodel.text.exits import learn


@dataclass(frozen=True)
class ReadRecord:
    id: str
    type: str
    text: str
    source_section: str
    source_line_start: int
    source_line_end: int


@dataclass(frozen=True)
class Reading(JsonResult):
    metadata: Mapping[str, MetadataValue | None]  # every declared field
    records: tuple[ReadRecord, ...]
    skipped_sections: tuple[Mapping[str, Any], ...]  # heading, line and reason
    warnings: tuple[Diagnostic, ...]
    lines: tuple[Mapping[str, Any], ...] = ()  # start, end, use and reason; each line is in one


def read(
    file: StrPath, *, model: ModelLike = "default", headers: bool = True, mask: bool = True
) -> Reading:
    """What the reader makes of one Markdown file."""
    warnings: list[Diagnostic] = []
    loaded = load_model(model, warnings)
    handoff = MarkdownReader(loaded, warnings).read_one(file, headers=headers)
    learn(marks_in_handoff(handoff))
    return Reading(
        {name: handoff.metadata.get(name) for name in conventions_of(loaded, handoff.set).fields},
        tuple(ReadRecord(*record[:6]) for record in handoff.records),
        tuple(section._asdict() for section in handoff.skipped),
        (*warnings, *handoff.warnings),
        tuple(lines._asdict() for lines in account_for_lines(handoff)),
    )
