"""What a write verb did or, in a dry run, would do."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from graphmodel.diagnostics import Diagnostic, GraphModelError
from graphmodel.files.jsontext import JsonResult

Progress = Callable[[str, int, int], None]  # what is under way, how much is done, of how much


@dataclass(frozen=True)
class HandoffCounts:
    changed: int = 0
    unchanged: int = 0
    removed: int = 0


@dataclass(frozen=True)
class Counts:
    created: int = 0
    updated: int = 0
    deleted: int = 0


@dataclass(frozen=True)
class WriteResult(JsonResult):
    """Counts leave bookkeeping out. `changes` is filled in a dry run only."""

    target: str
    handoffs: HandoffCounts
    nodes: Counts
    relationships: Counts
    stale_handoffs: int = 0  # stored ones that are behind their project's model
    dry_run: bool = False
    changes: tuple[Mapping[str, Any], ...] = ()
    warnings: tuple[Diagnostic, ...] = ()
    found: Mapping[str, int] = field(default_factory=dict)  # handoffs by collection, if listed
    model: str = ""  # `default`, `memory` or a file; empty for a plan. Of several, the first
    errors: tuple[Diagnostic, ...] = ()  # the faults that `sync` set aside, and what they cost
    projects: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # their keys in `found`
    excluded: tuple[str, ...] = ()  # the patterns in force
    documents: HandoffCounts = HandoffCounts()  # the files of document sets
    folders: tuple[str, ...] = ()  # the real paths behind `found`: for a set, its project

    def to_json(self) -> dict[str, Any]:
        unsaid = {"folders"} if self.dry_run else {"folders", "changes"}
        return {key: value for key, value in super().to_json().items() if key not in unsaid}


class PartlySyncedError(GraphModelError):
    """The faults of a `sync` that wrote all the rest. `result` says what it wrote."""

    result: WriteResult
