"""A sync that wrote nothing gives the same again, until something that it looked at changes.

Most syncs end here, so this loads no model, no reader and no writer.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any, TypeVar, cast

from graphmodel.diagnostics import Code, Diagnostic, Span
from graphmodel.engines.target import Location
from graphmodel.files import disk
from graphmodel.graphs.kept import kept
from graphmodel.syncing.results import Counts, HandoffCounts, WriteResult
from graphmodel.text.exits import shown

R = TypeVar("R", bound=WriteResult | None)


def unless_idle(location: Location, roots: object, options: object, sync: Callable[[], R]) -> R:
    """The result of `sync`, masked."""
    stored = kept(location, f"sync {roots!a}", options, lambda: _stored(shown(sync())))
    return cast(R, stored and _restored(stored))


def _stored(result: WriteResult | None) -> Any:
    def plain(fault: Diagnostic) -> dict[str, Any]:
        if fault.span and fault.span.excerpt:  # a line of a file that the graph may never hold
            disk.unrepeatable()
        return asdict(fault) | {"code": fault.code.name}

    if result is None:
        return None
    faults = {"warnings": [*map(plain, result.warnings)], "errors": [*map(plain, result.errors)]}
    return asdict(replace(result, warnings=(), errors=())) | faults


def _restored(stored: dict[str, Any]) -> WriteResult:
    def fault(it: dict[str, Any]) -> Diagnostic:
        it.update(code=Code[it["code"]], span=it["span"] and Span(**it["span"]))
        return Diagnostic(**it)

    parts: dict[str, Any] = {
        **{name: HandoffCounts(**stored[name]) for name in ("handoffs", "documents")},
        **{name: Counts(**stored[name]) for name in ("nodes", "relationships")},
        **{name: tuple(map(fault, stored[name])) for name in ("warnings", "errors")},
        **{name: tuple(stored[name]) for name in ("changes", "excluded", "folders")},
        "projects": {name: tuple(its) for name, its in stored["projects"].items()},
    }
    return WriteResult(**stored | parts)
